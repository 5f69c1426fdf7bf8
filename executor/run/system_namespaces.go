package run

import (
	"slices"
	"strings"

	"copyinto/planner/catalog"
)

// unmadeID is that of the current database or schema until something is put in it. The catalog's follow it.
const unmadeID = 5

// namespaces joins the built-in names, the catalog's entries and the current name, and gives each
// the ID that the sys views show.
func namespaces(builtIn []catalog.Name, made []entry, current catalog.Name) []entry {
	var all []entry
	index := func(name catalog.Name) int {
		return slices.IndexFunc(all, func(e entry) bool {
			return e.name == name || e.object == nil && strings.EqualFold(e.name.String(), name.String())
		})
	}
	for i, name := range builtIn {
		all = append(all, entry{id: int64(i + 1), name: name})
	}
	for _, e := range made {
		if i := index(e.name); i >= 0 {
			all[i].created, all[i].comment = e.created, e.comment
		} else {
			e.id += unmadeID
			all = append(all, e)
		}
	}
	isCurrent := func(e entry) bool { return strings.EqualFold(e.name.String(), current.String()) }
	if current.Database != "" && !slices.ContainsFunc(all, isCurrent) {
		all = append(all, entry{id: unmadeID, name: current})
	}
	return all
}

func (in *inventory) databases() []entry {
	var builtIn []catalog.Name
	for _, name := range in.vendor.databases {
		builtIn = append(builtIn, catalog.Name{Database: name})
	}
	return namespaces(builtIn, in.everywhere().objects(catalog.Database), in.Scope.Here().OfDatabase())
}

// schemas lists those of the place's database.
func (in *inventory) schemas() []entry {
	var builtIn []catalog.Name
	for _, name := range in.vendor.schemas {
		builtIn = append(builtIn, catalog.Name{Database: in.place.Database, Schema: name})
	}
	var current catalog.Name
	if in.place.Database == in.Scope.Database && !in.vendor.mayLackCurrent {
		current = in.Scope.Here()
	}
	return namespaces(builtIn, in.objects(catalog.Schema), current)
}

func (in *inventory) allSchemas() []entry {
	if in.place.Database != "" {
		inDatabase := *in
		inDatabase.place = in.place.OfDatabase()
		return inDatabase.schemas()
	}
	var all []entry
	for _, database := range in.databases() {
		inDatabase := *in
		inDatabase.place = database.name
		all = append(all, inDatabase.schemas()...)
	}
	return all
}

// databaseNamed finds a database whatever the letter case. One that does not exist yet is empty.
func (in *inventory) databaseNamed(name string) catalog.Name {
	if e, found := named(in.databases(), name); found {
		return e.name
	}
	return catalog.Name{Database: name}
}
