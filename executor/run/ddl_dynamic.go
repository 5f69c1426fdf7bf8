package run

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/query"
	"copyinto/planner/value/rows"
)

var (
	errDynamicReads     = &diag.Kind{Text: "the query of a dynamic table cannot read {1}"}
	errDynamicTemporary = &diag.Kind{Text: "a dynamic table cannot be temporary"}
	errUninitialized    = &diag.Kind{Snowflake: diag.Snowflake{
		Text: "Dynamic Table '{1}' is not initialized. Please run a manual refresh or wait for a scheduled refresh before querying.",
	}}
)

// createDynamicTable makes the table and, unless INITIALIZE says otherwise, gives it its rows. Both happen or neither.
func createDynamicTable(ctx context.Context, s *session.Session, stmt *grammar.CreateTable) (*session.Result, error) {
	if stmt.Temporary {
		return nil, errDynamicTemporary.New().WithHint("write TRANSIENT")
	}
	var result *session.Result
	err := Define(s, func() error {
		name, err := ddl.Name(s.Scope, catalog.TableKind, stmt.Name)
		if err != nil {
			return err
		}
		p, err := compileDynamic(ctx, inTable(s, name), stmt.Query)
		if err != nil {
			return err
		}
		old, wanted := s.Scope.FindTable(name), *stmt
		if old != nil && old.Dynamic != nil && stmt.OrAlter {
			if old.Dynamic.Query == grammar.Text(s.Scope.Source, stmt.Query) && stmt.Columns == nil {
				result = s.Status(session.Executed)
				return alterInPlace(s, old, stmt.Options.Items)
			}
			wanted.OrAlter, wanted.OrReplace = false, true
		}
		result, err = createTableAs(ctx, s, &wanted, p.Describe(), func(*catalog.Table) error { return nil })
		if err != nil {
			return err
		}
		t := s.DB.Catalog.PermanentTable(s.Dialect(), name)
		if t == nil || old != nil && old.ID == t.ID || t.Dynamic.Is("INITIALIZE", "ON_SCHEDULE") || s.WithoutData {
			return nil
		}
		return NewRefresher(byCreation).Refresh(ctx, s, t)
	})
	return result, err
}

// alterInPlace is CREATE OR ALTER with the same query, which gives each option that it leaves out its default.
func alterInPlace(s *session.Session, old *catalog.Table, options []*grammar.Option) (err error) {
	t, d := old.Clone(), *old.Dynamic
	d.Options = nil
	t.Comment, _ = ddl.Comment(options)
	if t.Dynamic, err = ddl.WithOptions(s.Scope, d, options); err != nil {
		return err
	}
	return s.DB.PutTable(t)
}

// inTable is the session as a dynamic table's query sees it.
func inTable(s *session.Session, name catalog.Name) *session.Session {
	fork := s.Fork()
	ddl.EnterView(fork.Scope, name)
	return fork
}

func compileDynamic(ctx context.Context, s *session.Session, q *grammar.Query) (*query.Plan, error) {
	if variable, found := grammar.Find(q, isSessionVariable); found {
		return nil, errDynamicReads.New("a session variable").At(variable.Span()).WithHint("write its value")
	}
	p, err := query.Compile(s.Scope, dynamicSources{Relations(ctx, s)}, q)
	switch {
	case err != nil:
		return nil, err
	case len(p.Streams) > 0:
		return nil, errDynamicReads.New("a stream").At(q.Span()).WithHint("read the stream's table")
	case readsFiles(p):
		return nil, errDynamicReads.New("a stage or an external table").At(q.Span()).
			WithHint("load the files into a table, with a pipe or a task, and read that")
	}
	return p, nil
}

func isSessionVariable(v *grammar.Variable) bool { return strings.HasPrefix(v.Name, "$") }

func readsFiles(p *query.Plan) bool {
	return slices.ContainsFunc(p.Inputs, func(input *query.Input) bool { return input.Load != nil })
}

// dynamicSources keeps directory tables from a dynamic table's query.
type dynamicSources struct{ query.Relations }

func (d dynamicSources) Named(request query.Request) (*rows.Source, error) {
	if request.Call && slices.Equal(request.Name, []string{"DIRECTORY"}) {
		return nil, errDynamicReads.New("a directory table")
	}
	return d.Relations.Named(request)
}

// checkInitialized refuses a query of a dynamic table that has never been refreshed.
func checkInitialized(s *session.Session, p *query.Plan) error {
	for id := range p.Tables {
		t := s.DB.Catalog.Tables[id]
		if t != nil && t.Dynamic != nil && t.Dynamic.Refreshed.IsZero() && !s.WithoutData {
			return errUninitialized.New(t.Name.String()).WithHint("CALL copyinto.catch_up() first")
		}
	}
	return nil
}

func alterDynamicTable(s *session.Session, stmt *grammar.AlterObject) (*session.Result, error) {
	return define(s, func() (string, error) {
		old, err := ddl.FindDynamicTable(s.Scope, stmt.Name)
		switch {
		case err != nil && stmt.IfExists:
			return session.Executed, nil
		case err != nil:
			return "", err
		case stmt.RenameTo != nil:
			return session.Executed, renameTable(s, old, stmt.RenameTo)
		case stmt.SwapWith != nil:
			if _, err := ddl.FindDynamicTable(s.Scope, stmt.SwapWith); err != nil {
				return "", err
			}
			return session.Executed, swapTables(s, old, stmt.SwapWith)
		}
		t := old.Clone()
		if t.Dynamic, err = ddl.WithOptions(s.Scope, *old.Dynamic, stmt.Options); err != nil {
			return "", err
		}
		if stmt.Action == "SUSPEND" || stmt.Action == "RESUME" {
			t.Dynamic.Suspended = stmt.Action == "SUSPEND"
		}
		if slices.ContainsFunc(stmt.Options, func(o *grammar.Option) bool { return o.Name == "COMMENT" }) {
			t.Comment, _ = ddl.Comment(stmt.Options)
		}
		return session.Executed, s.DB.PutTable(t)
	})
}

func refreshTables(ctx context.Context, s *session.Session, stmt *grammar.RefreshTables) (*session.Result, error) {
	var tables []*catalog.Table
	for _, name := range stmt.Names {
		t, err := ddl.FindDynamicTable(s.Scope, name)
		switch {
		case err == nil:
			tables = append(tables, t)
		case !stmt.IfExists:
			return nil, err
		}
	}
	if s.WithoutData {
		return nil, session.ErrUnknowable.New()
	}
	r := NewRefresher(byStatement)
	for _, t := range tables {
		if err := r.Refresh(ctx, s, t); err != nil {
			return nil, err
		}
	}
	in := newInventory(ctx, s)
	return list(in, tables, &catalog.Table{}, func(row *row, t *catalog.Table) {
		row.text("dt_name", t.Name.String())
		row.text("statistics", r.statistics(t))
		row.number("refreshed_dt_count", int64(len(r.Changed)))
		row.moment("data_timestamp", s.Scope.Now)
	}).result(), nil
}

// showTablesOf lists the dynamic tables, or the event tables, that a SHOW selects.
func showTablesOf(in *inventory, stmt *grammar.Show, kind catalog.Kind) (*session.Result, error) {
	if err := in.narrow(stmt); err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(in.tables(), func(e entry) bool { return e.table.Kind() != kind })
	entries, err := filter(in, stmt, entries, func(e entry) string { return e.name.Last() })
	if err != nil {
		return nil, err
	}
	return list(in, entries, entry{}, func(r *row, e entry) {
		r.moment("created_on", e.created)
		r.text("name", e.name.Last())
		showPlace(r, e)
		if kind == catalog.DynamicTable {
			showDynamic(r, e)
		} else {
			r.text("comment", e.comment)
		}
	}).result(), in.err
}

func showDynamic(r *row, e entry) {
	d := &catalog.Dynamic{}
	if e.table != nil {
		d = e.table.Dynamic
	}
	r.number("rows", r.in.rowCount(e))
	for _, name := range []string{"target_lag", "scheduler"} {
		r.optionalText(name, d.Options[strings.ToUpper(name)])
	}
	r.text("refresh_mode", "FULL")
	r.text("refresh_mode_reason", "copyinto runs the whole query at each refresh")
	r.optionalText("warehouse", d.Options["WAREHOUSE"])
	r.text("comment", e.comment)
	r.text("text", d.Statement)
	r.either("scheduling_state", d.Suspended, "SUSPENDED", "RUNNING")
	r.moment("data_timestamp", d.Refreshed)
	r.text("cluster_by", "") // not kept
	r.optionalText("immutable_where", "")
}
