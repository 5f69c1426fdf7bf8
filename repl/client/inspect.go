package client

import (
	"context"
	"slices"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Relation is a table or a view, named as SQL can from the current schema.
type Relation struct{ Name, Kind string }

// Relations lists the tables and views by name.
func (c *Client) Relations() []Relation {
	sc := c.Session.Scope
	var all []Relation
	for _, table := range sc.Catalog.AllTables() {
		all = append(all, Relation{sc.Spell(table.NameIn(sc.Settings.Dialect)), "table"})
	}
	for _, view := range sc.Catalog.AllObjects(catalog.View) {
		all = append(all, Relation{sc.Spell(view.NameIn(sc.Settings.Dialect)), "view"})
	}
	slices.SortFunc(all, func(a, b Relation) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func listTables(ctx context.Context, c *Client, _ string) error {
	if err := c.Session.DB.Refresh(); err != nil {
		return err
	}
	var data [][]value.Value
	for _, relation := range c.Relations() {
		data = append(data, []value.Value{value.OfText(relation.Name), value.OfText(relation.Kind)})
	}
	text := value.Type{Kind: value.Text}
	columns := []rows.Column{{Name: "name", Type: text}, {Name: "kind", Type: text}}
	_, err := c.receiver(ctx).ResultSet(columns, rows.Slice(data), c.Session.Scope.Settings)
	return err
}

func showSchema(_ context.Context, c *Client, name string) error {
	sc := c.Session.Scope
	if err := c.Session.DB.Refresh(); err != nil {
		return err
	}
	tables, views := sc.Catalog.AllTables(), sc.Catalog.AllObjects(catalog.View)
	if name != "" {
		parts, err := sc.Split(name)
		if err != nil {
			return err
		}
		table, view, err := sc.Relation(parts...)
		if err != nil {
			return err
		}
		tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool { return t != table })
		views = slices.DeleteFunc(views, func(v *catalog.Object) bool { return v != view })
	}
	for _, table := range tables {
		c.Console.Text(strings.TrimRight(ddl.Script(sc, table), ";\n") + ";")
	}
	for _, view := range views {
		c.Console.Text("CREATE VIEW " + sc.Spell(view.Name) + " AS " + view.SQL + ";")
	}
	return nil
}
