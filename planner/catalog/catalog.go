// Package catalog describes the objects of a database. It is held in memory;
// the executor stores it in the database file, in the same transaction as the data.
//
// An entry never changes once it is in a catalog: to alter one, put a changed copy.
package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"copyinto/grammar/dialect"
)

// Catalog is every object in a database file. The zero Catalog is empty.
type Catalog struct {
	// Tables and Objects are by ID, and for reading only.
	Tables  map[int64]*Table
	Objects map[int64]*Object
	named   map[key][]entry
	// These spare each statement a look at every object.
	ofKind   groups[Kind]
	parts    groups[int64]
	children groups[int64]
	// namesakes are by the last part of a name, spelled loosely. A table is under its constraints' names too.
	namesakes groups[string]
}

// groups are sets of IDs.
type groups[K comparable] map[K]map[int64]bool

func (g groups[K]) add(group K, id int64) {
	if g[group] == nil {
		g[group] = map[int64]bool{}
	}
	g[group][id] = true
}

func (g groups[K]) remove(group K, id int64) {
	delete(g[group], id)
	if len(g[group]) == 0 {
		delete(g, group)
	}
}

// key gathers the names that differ only in letter case.
type key struct {
	kind Kind
	name Name
}

type entry struct {
	id        int64
	name      Name
	maker     dialect.Dialect
	temporary bool
	// anyCase is set for a table whose maker, another program, ignores letter case.
	anyCase bool
}

func keyOf(kind Kind, n Name) key {
	return key{kind, Name{strings.ToUpper(n.Database), strings.ToUpper(n.Schema), strings.ToUpper(n.Object)}}
}

// PutTable adds a table, or replaces the one with its ID.
func (c *Catalog) PutTable(t *Table) {
	c.add(TableKind, entry{t.ID, t.Name, t.Dialect, t.Temporary, t.Adopted})
	c.Tables[t.ID] = t
	for _, name := range t.ownNames() {
		c.namesakes.add(loosely(name), t.ID)
	}
	for i := range t.Constraints {
		if parent := t.Constraints[i].References; parent != 0 {
			c.children.add(parent, t.ID)
		}
	}
}

// PutObject adds an object, or replaces the one with its ID.
func (c *Catalog) PutObject(o *Object) {
	c.add(o.Kind, entry{id: o.ID, name: o.Name, maker: o.Dialect, temporary: o.Temporary})
	c.Objects[o.ID] = o
	c.ofKind.add(o.Kind, o.ID)
	c.parts.add(o.Table, o.ID)
	c.namesakes.add(loosely(o.Name.Object), o.ID)
}

func (c *Catalog) add(kind Kind, e entry) {
	if c.named == nil {
		*c = Catalog{
			Tables: map[int64]*Table{}, Objects: map[int64]*Object{}, named: map[key][]entry{},
			ofKind: groups[Kind]{}, parts: groups[int64]{}, children: groups[int64]{}, namesakes: groups[string]{},
		}
	}
	c.Delete(e.id)
	k := keyOf(kind, e.name)
	c.named[k] = append(c.named[k], e)
}

// Delete removes the table or object with this ID, if there is one.
func (c *Catalog) Delete(id int64) {
	var k key
	if t := c.Tables[id]; t != nil {
		k = keyOf(TableKind, t.Name)
		for _, name := range t.ownNames() {
			c.namesakes.remove(loosely(name), id)
		}
		for i := range t.Constraints {
			c.children.remove(t.Constraints[i].References, id)
		}
	} else if o := c.Objects[id]; o != nil {
		k = keyOf(o.Kind, o.Name)
		c.ofKind.remove(o.Kind, id)
		c.parts.remove(o.Table, id)
		c.namesakes.remove(loosely(o.Name.Object), id)
	} else {
		return
	}
	delete(c.Tables, id)
	delete(c.Objects, id)
	c.named[k] = slices.DeleteFunc(c.named[k], func(e entry) bool { return e.id == id })
	if len(c.named[k]) == 0 {
		delete(c.named, k)
	}
}

// Table finds a table by dialect d's rules, or returns nil. A temporary table hides a permanent one.
func (c *Catalog) Table(d dialect.Dialect, name Name) *Table {
	return c.Tables[c.find(d, TableKind, name, true)]
}

// PermanentTable is Table without the temporary ones.
func (c *Catalog) PermanentTable(d dialect.Dialect, name Name) *Table {
	return c.Tables[c.find(d, TableKind, name, false)]
}

// Object finds an object by dialect d's rules, or returns nil.
func (c *Catalog) Object(d dialect.Dialect, kind Kind, name Name) *Object {
	return c.Objects[c.find(d, kind, name, true)]
}

func (c *Catalog) find(asker dialect.Dialect, kind Kind, name Name, temporary bool) int64 {
	answersAsker := func(e entry) bool { return (temporary || !e.temporary) && e.answers(asker, name) }
	if id := best(c.named[keyOf(kind, name)], name, answersAsker); id != 0 {
		return id
	}
	for _, maker := range dialect.All {
		if maker == asker {
			continue
		}
		theirs := name.Translate(asker, maker)
		isMakers := func(e entry) bool { return (temporary || !e.temporary) && e.maker == maker }
		if id := best(c.named[keyOf(kind, theirs)], theirs, isMakers); id != 0 {
			return id
		}
	}
	return 0
}

func (e entry) answers(asker dialect.Dialect, n Name) bool {
	if e.anyCase {
		return true
	}
	same := func(a, b string) bool { return Same(asker, e.maker, a, b) }
	return same(e.name.Object, n.Object) && same(e.name.Schema, n.Schema) && same(e.name.Database, n.Database)
}

// best prefers the latest temporary entry, then the exact spelling.
func best(entries []entry, name Name, eligible func(entry) bool) int64 {
	var found entry
	for _, e := range entries {
		if !eligible(e) {
			continue
		}
		if found.id == 0 || e.temporary && (!found.temporary || e.id > found.id) || !found.temporary && e.name == name {
			found = e
		}
	}
	return found.id
}

// AllTables lists every table in order of name.
func (c *Catalog) AllTables() []*Table { return c.TablesThat(func(*Table) bool { return true }) }

// TablesThat lists the tables that pass a test, in order of name.
func (c *Catalog) TablesThat(passes func(*Table) bool) []*Table {
	var tables []*Table
	for _, t := range c.Tables {
		if passes(t) {
			tables = append(tables, t)
		}
	}
	slices.SortFunc(tables, func(a, b *Table) int {
		return cmp.Or(compareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return tables
}

// AllObjects lists the objects of one kind in order of name.
func (c *Catalog) AllObjects(kind Kind) []*Object {
	var objects []*Object
	for id := range c.ofKind[kind] {
		objects = append(objects, c.Objects[id])
	}
	slices.SortFunc(objects, func(a, b *Object) int {
		return cmp.Or(compareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return objects
}

// Namesakes is the part of the catalog that has a name in any schema and letter case, as its own or a constraint's.
func (c *Catalog) Namesakes(name string) *Catalog {
	return c.part(slices.Collect(maps.Keys(c.namesakes[loosely(name)])))
}

// loosely spells alike the names that differ in letter case or trailing spaces.
func loosely(name string) string {
	return strings.ToLower(strings.ToUpper(strings.TrimRight(name, " ")))
}

// Family is the part of the catalog that has one of these IDs, or belongs to a table that has.
func (c *Catalog) Family(ids ...int64) *Catalog {
	all := slices.Clone(ids)
	for _, id := range ids {
		if id != 0 {
			all = slices.AppendSeq(all, maps.Keys(c.parts[id]))
		}
	}
	return c.part(all)
}

func (c *Catalog) part(ids []int64) *Catalog {
	part := &Catalog{}
	for _, id := range ids {
		if t := c.Tables[id]; t != nil {
			part.PutTable(t)
		} else if o := c.Objects[id]; o != nil {
			part.PutObject(o)
		}
	}
	return part
}

// ownNames lists the names of the table, its constraints and its defaults.
func (t *Table) ownNames() []string {
	names := []string{t.Name.Object}
	for i := range t.Constraints {
		names = append(names, t.Constraints[i].Name)
	}
	for i := range t.Columns {
		if name := t.Columns[i].DefaultName; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Has reports whether any object is of this kind.
func (c *Catalog) Has(kind Kind) bool { return len(c.ofKind[kind]) > 0 }

// Triggers lists those of a table or a view, the oldest first.
func (c *Catalog) Triggers(subject int64) (triggers []*Object) {
	for id := range c.parts[subject] {
		if o := c.Objects[id]; o.Kind == Trigger {
			triggers = append(triggers, o)
		}
	}
	slices.SortFunc(triggers, func(a, b *Object) int { return cmp.Compare(a.ID, b.ID) })
	return triggers
}

func compareNames(a, b Name) int {
	return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Object, b.Object))
}

// Reference is a foreign key, seen from the table that it points at.
type Reference struct {
	Child      *Table
	Constraint *Constraint
}

// References lists the foreign keys that point at a table, its own included, in order of creation.
func (c *Catalog) References(parent int64) []Reference {
	var found []Reference
	for id := range c.children[parent] {
		t := c.Tables[id]
		for i := range t.Constraints {
			if t.Constraints[i].References == parent {
				found = append(found, Reference{t, &t.Constraints[i]})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Reference) int { return cmp.Compare(a.Child.ID, b.Child.ID) })
	return found
}
