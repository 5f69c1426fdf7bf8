package run

import (
	"context"
	"fmt"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/noeffect"
	"copyinto/planner/value/types"
)

func describe(ctx context.Context, s *session.Session, stmt *grammar.Describe) (*session.Result, error) {
	in := newInventory(ctx, s)
	switch kind := catalog.Kind(stmt.Kind); kind {
	case "", catalog.TableKind, catalog.DynamicTable, catalog.EventTable, catalog.View, catalog.ExternalTable,
		"MATERIALIZED VIEW":
		e, err := in.relation(stmt.Name)
		if err != nil {
			return nil, err
		}
		return list(in, columnsOf([]entry{e}), column{}, describeColumn).result(), nil
	case catalog.Function:
		return describeFunction(in, stmt)
	case catalog.Task:
		task, err := ddl.FindObject(in.Scope, kind, stmt.Name)
		if err != nil {
			return nil, err
		}
		return listTasks(in, []*catalog.Object{task}, describeTask)
	case catalog.Database, catalog.Schema:
		return describeNamespace(in, kind, stmt.Name)
	case catalog.Procedure, catalog.Sequence:
		return describeObject(in, kind, stmt.Name)
	}
	if !noeffect.IsDeclared(in.dialect, stmt.Kind) {
		return nil, diag.NotSupported.New("DESCRIBE " + string(stmt.Kind))
	}
	kind, _ := declaredKind(string(stmt.Kind))
	name := in.declaredName(kind, stmt.Name)
	object := in.Scope.FindObject(kind, name)
	if object == nil {
		in.Out.Note(fmt.Sprintf("%s %s was not declared here, so nothing is known of it", strings.ToLower(string(kind)),
			name.Object))
	}
	return listProperties(in, declarationOf(object).Properties), nil
}

func listProperties(in *inventory, properties []property) *session.Result {
	return list(in, properties, property{}, func(r *row, p property) {
		r.text("property", p.Name)
		r.text("property_value", p.Value)
	}).result()
}

func (in *inventory) relation(name *grammar.Name) (entry, error) {
	table, view, err := in.Scope.Relation(in.Scope.Parts(name)...)
	switch {
	case err != nil:
		return entry{}, diag.From(err).At(name.Span())
	case table != nil:
		return in.ofTable(table), nil
	}
	return in.ofObject(view), nil
}

func describeColumn(r *row, c column) {
	r.text("name", c.Name)
	r.text("type", types.Spell(c.Type))
	r.either("kind", c.Computed != "", "VIRTUAL", "COLUMN")
	r.either("null?", c.NotNull, "N", "Y")
	if c.Identity != nil {
		c.Default = fmt.Sprintf("IDENTITY START %d INCREMENT %d ORDER", c.Identity.Start, c.Identity.Step)
	}
	r.optionalText("default", c.Default)
	r.either("primary key", c.isKey(catalog.PrimaryKey), "Y", "N")
	r.either("unique key", c.isKey(catalog.Unique), "Y", "N")
	r.optionalText("check", "") // clients find the comment by its position
	r.optionalText("expression", c.Computed)
	r.optionalText("comment", c.Comment)
}

// describeNamespace lists a database's schemas, or a schema's tables and views.
func describeNamespace(in *inventory, kind catalog.Kind, name *grammar.Name) (*session.Result, error) {
	var err error
	if in.place, err = ddl.Name(in.Scope, kind, name); err != nil {
		return nil, err
	}
	entries := in.relations()
	if kind == catalog.Database {
		entries = sorted(in.schemas())
	}
	return list(in, entries, entry{}, func(r *row, e entry) {
		r.moment("created_on", e.created)
		r.text("name", e.name.Last())
		r.either("kind", kind == catalog.Database, string(catalog.Schema), string(e.kind))
	}).result(), nil
}

func describeObject(in *inventory, kind catalog.Kind, name *grammar.Name) (*session.Result, error) {
	object, err := ddl.FindObject(in.Scope, kind, name)
	if err != nil {
		return nil, err
	}
	if object.Sequence != nil {
		return list(in, []entry{in.ofObject(object)}, entry{}, showSequence).result(), nil
	}
	return listProperties(in, []property{{"name", object.Name.Object}, {"definition", object.SQL}}), nil
}
