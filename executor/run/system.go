package run

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/builtin"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// systemRelation resolves a system view, and returns nil for any other name and for a view that is not supported.
func systemRelation(ctx context.Context, s *session.Session, r session.Request) (*rows.Source, error) {
	name, err := s.Scope.Qualify(catalog.TableKind, r.Name...)
	if r.Call || err != nil {
		return nil, nil
	}
	in := newInventory(ctx, s)
	if len(r.Name) == 3 {
		in.place = in.databaseNamed(name.Database)
		in.namesMaster = name.Database == "MASTER"
	}
	lookup, isDeferred := lookups[viewName(name)]
	blank := *in
	if isDeferred {
		blank.among = &catalog.Catalog{}
	}
	source, err := blank.source(name)
	if source == nil || err != nil || !isDeferred {
		return source, err
	}
	source.Matching = func(wanted map[int]value.Value) *rows.Source {
		part := *in
		part.among = lookup.part(s.Scope.Catalog, source.Columns, wanted)
		if part.among == nil && wanted != nil {
			return nil
		}
		listed, err := part.source(name)
		if err != nil {
			fail := func(context.Context) (rows.Cursor, error) { return nil, err }
			return &rows.Source{Columns: source.Columns, Open: fail}
		}
		return listed
	}
	source.Open = func(ctx context.Context) (rows.Cursor, error) { return source.Matching(nil).Open(ctx) }
	return source, nil
}

// source is nil for a view that is not supported.
func (in *inventory) source(name catalog.Name) (*rows.Source, error) {
	view, list, err := in.view(name)
	if list == nil {
		return nil, err
	}
	source := rows.Of(list.columns, list.data)
	source.Imitates = view
	return source, in.err
}

func viewName(name catalog.Name) string {
	if strings.EqualFold(name.Schema, "INFORMATION_SCHEMA") {
		return "INFORMATION_SCHEMA." + name.Object
	}
	return "sys." + strings.ToLower(name.Object)
}

// view gives the vendor's name for a system view, and its rows if it is supported.
func (in *inventory) view(name catalog.Name) (string, *listing, error) {
	schema, view := strings.ToUpper(name.Schema), name.Object
	has := func(class builtin.Class) bool {
		return builtin.Has(in.dialect, class, name.Database, name.Schema, name.Object)
	}
	switch {
	case view == "SPT_VALUES" && has(builtin.Table):
		return "master.dbo.spt_values", listValues(in), nil
	case !has(builtin.View), schema != "INFORMATION_SCHEMA" && !in.vendor.sysViews, schema == "QUERYINSIGHTS":
		return "", nil, nil
	case in.isUnstocked():
		return "", nil, diag.NotSupported.New("the catalog of the database " + in.place.Database)
	case schema == "INFORMATION_SCHEMA":
		return viewName(name), informationSchema(in, view), nil
	}
	return viewName(name), sysView(in, view), nil
}

// isUnstocked reports whether the place is a database that is full on the server, and empty here.
func (in *inventory) isUnstocked() bool {
	all := *in
	all.among = nil
	return slices.Contains(in.vendor.stocked, strings.ToUpper(in.place.Database)) && len(all.relations()) == 0
}
