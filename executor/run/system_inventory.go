package run

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"copyinto/executor/session"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
)

// inventory reads the catalog as the current dialect sees it.
type inventory struct {
	*session.Session
	ctx     context.Context
	dialect dialect.Dialect
	vendor  *vendor
	// place is the database or schema whose contents are listed; the zero name lists all.
	place catalog.Name
	// among, unless nil, is the only part of the catalog that is listed, besides databases and schemas.
	among *catalog.Catalog
	// namesMaster is set when a query names the database master, as opposed to starting in it.
	namesMaster bool
	// err is the first failure to count a table's rows.
	err error
}

func newInventory(ctx context.Context, s *session.Session) *inventory {
	d := s.Scope.Settings.Dialect
	return &inventory{Session: s, ctx: ctx, dialect: d, vendor: &vendors[d], place: s.Scope.Here().OfDatabase()}
}

// entry is a table, a constraint or any other object.
type entry struct {
	id        int64
	kind      catalog.Kind
	name      catalog.Name
	temporary bool
	created   time.Time
	comment   string
	// definition is the text of a view's query, a routine, a CHECK or a default.
	definition string
	columns    []catalog.Column
	// parent is the table of a constraint, a default or a trigger.
	parent int64

	// At most one of these is set.
	table      *catalog.Table
	object     *catalog.Object
	constraint *catalog.Constraint
	// clustered is set for the index that holds its table's rows.
	clustered bool
}

// defaultKind is the kind of a column's named default, which in T-SQL is an object.
const defaultKind catalog.Kind = "DEFAULT"

func (in *inventory) ofTable(t *catalog.Table) entry {
	return entry{id: t.ID, kind: catalog.TableKind, name: t.NameIn(in.dialect), temporary: t.Temporary,
		created: t.Created, comment: t.Comment, columns: t.Columns, table: t}
}

func (in *inventory) ofObject(o *catalog.Object) entry {
	kind := o.Kind
	if kind == catalog.Function && o.Routine.Form != "" {
		kind = catalog.Kind(o.Routine.Form)
	}
	return entry{id: o.ID, kind: kind, name: o.NameIn(in.dialect), temporary: o.Temporary,
		created: o.Created, comment: o.Comment, definition: o.SQL, columns: o.Columns, parent: o.Table, object: o}
}

func (in *inventory) holds(name catalog.Name, maker dialect.Dialect) bool {
	return in.place.Database == "" || name.Database == "" || name.Within(in.place, maker, in.dialect)
}

func (in *inventory) listed() *catalog.Catalog { return cmp.Or(in.among, in.Scope.Catalog) }

func (in *inventory) tables() []entry {
	var found []entry
	for _, t := range in.listed().AllTables() {
		if !t.IsVariable() && in.holds(t.Name, t.Dialect) {
			found = append(found, in.ofTable(t))
		}
	}
	return found
}

func (in *inventory) objects(kinds ...catalog.Kind) []entry {
	var found []entry
	for _, kind := range kinds {
		listed := in.listed()
		if kind == catalog.Schema || kind == catalog.Database {
			listed = in.Scope.Catalog
		}
		for _, o := range listed.AllObjects(kind) {
			if in.holds(o.Name, o.Dialect) {
				found = append(found, in.ofObject(o))
			}
		}
	}
	return found
}

// relations lists tables and views together, in order of name.
func (in *inventory) relations() []entry {
	return sorted(append(in.tables(), in.objects(catalog.View, catalog.ExternalTable)...))
}

func sorted(entries []entry) []entry {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.name.String(), b.name.String()) })
	return entries
}

// A table's constraints and defaults have no IDs in the catalog, so theirs derive from the table's.
const (
	firstPartID   = 1 << 30
	partBits      = 12
	partsPerTable = 1 << partBits
	// firstDefault numbers the default of a table's first column.
	firstDefault = partsPerTable / 2
)

func partID(table, number int64) int64 { return firstPartID + table*partsPerTable + number }

// parts lists the constraints, indexes and named defaults of tables.
func parts(tables []entry) []entry {
	var found []entry
	for _, t := range tables {
		add := func(number int, part entry) {
			part.id, part.parent = partID(t.id, int64(number)), t.id
			part.name.Database, part.name.Schema, part.created = t.name.Database, t.name.Schema, t.created
			found = append(found, part)
		}
		for i := range t.table.Constraints {
			c := &t.table.Constraints[i]
			part := entry{
				kind: catalog.Kind(c.Kind), name: catalog.Name{Object: c.Name}, definition: c.Condition, constraint: c,
			}
			part.clustered = c == t.table.ClusteredIndex()
			add(i, part)
		}
		for i, c := range t.columns {
			if c.DefaultName != "" {
				add(firstDefault+i, entry{
					kind: defaultKind, name: catalog.Name{Object: c.DefaultName}, definition: c.Default,
				})
			}
		}
	}
	return found
}

func ofKind(entries []entry, kinds ...catalog.Kind) []entry {
	return slices.DeleteFunc(entries, func(e entry) bool { return !slices.Contains(kinds, e.kind) })
}

func (in *inventory) everywhere() *inventory {
	all := *in
	all.place = catalog.Name{}
	return &all
}

func named(entries []entry, name string) (entry, bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name.Last() == name })
	if i < 0 {
		i = slices.IndexFunc(entries, func(e entry) bool { return strings.EqualFold(e.name.Last(), name) })
	}
	if i < 0 {
		return entry{}, false
	}
	return entries[i], true
}

// rowCount counts the rows of a table; anything else has none.
func (in *inventory) rowCount(e entry) int64 {
	if e.table == nil || in.err != nil {
		return 0
	}
	count, err := in.DB.Row(in.ctx, "SELECT count(*) FROM "+e.table.SQL())
	in.err = err
	if err != nil {
		return 0
	}
	return count[0].Int()
}

// column is a column of a table or a view.
type column struct {
	catalog.Column
	of      entry
	ordinal int64
}

func columnsOf(relations []entry) []column {
	var found []column
	for _, e := range relations {
		for i, c := range e.columns {
			found = append(found, column{c, e, int64(i + 1)})
		}
	}
	return found
}

// isKey reports whether the column is in a constraint of that kind.
func (c column) isKey(kind catalog.ConstraintKind) bool {
	return c.of.table != nil && slices.ContainsFunc(c.of.table.Constraints, func(key catalog.Constraint) bool {
		return key.Kind == kind && slices.Contains(key.Columns, c.Name)
	})
}
