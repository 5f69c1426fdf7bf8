package run

import (
	"errors"

	"copyinto/executor/load"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

func (r *Runner) insert(w *writer, p *dml.Insert) (*session.Result, error) {
	if p.Values != nil {
		w.prepared = &r.prepared
	}
	n, err := w.insert(p)
	if err != nil {
		return nil, err
	}
	return w.reply(n, p.Output, session.RowCount{Name: countNames[dml.Inserting], Rows: n})
}

func (w *writer) insert(p *dml.Insert) (n int64, err error) {
	consume(w.Session, p.Query)
	t := p.Load.Target
	var source rows.Cursor
	switch {
	case p.ReadsFiles:
	case p.Values != nil:
		source, err = w.values(p)
	case p.Query.Tables[t.ID] || p.Query.RunsFunctions || p.Overwrite || p.Load.Redirect != nil || w.hasTriggers(t),
		p.Query.ReadsMany && !p.Query.IsScan(): // a spool is read far sooner than the driver's rows
		var release func() error
		source, release, err = w.readWhole(p.Query)
		if release != nil {
			defer func() { err = errors.Join(err, release()) }()
		}
	case p.Query.Projection != nil && !p.Query.AdvancesSequence: // SQLite would only hand the values back
		source, err = project(w.Session, p.Query.Inputs[0], p.Query.Projection).Open(w.ctx)
	default:
		source, err = startPlan(w.ctx, w.Session, p.Query)
	}
	if err != nil {
		return 0, err
	}
	if p.Overwrite {
		if err := w.DB.Do(w.ctx, "DELETE FROM "+t.SQL()); err != nil {
			return 0, errors.Join(err, source.Close())
		}
	}
	if p.Output == nil {
		return w.load(p.Load, source, nil)
	}
	add, before := w.reporter(p.Output), make([]value.Value, len(t.Columns))
	return w.load(p.Load, source, func(after []value.Value) error { return add(before, after, nil) })
}

// readWhole runs a query to its end first, so that it does not see, and is not disturbed by, what the statement writes.
// release may be nil.
func (w *writer) readWhole(p *query.Plan) (_ rows.Cursor, release func() error, err error) {
	if held, ok, err := w.few(p); ok || err != nil {
		return rows.Slice(held), nil, err
	}
	r, err := beginRun(w.ctx, w.Session, p)
	if err != nil {
		return nil, nil, err
	}
	spool, err := r.store(w.ctx, query.ScratchName())
	if err != nil {
		return nil, nil, err
	}
	cursor, err := readSpool(w.ctx, w.Session, spool, r.plan.Finish, nil)
	return cursor, spool.Release, err
}

func (w *writer) hasTriggers(t *catalog.Table) bool { return w.Scope.Catalog.Triggers(t.ID) != nil }

// load writes the rows of a cursor, or with none those of the plan's files. inserted may be nil.
func (w *writer) load(p *plan.Load, source rows.Cursor, inserted func(row []value.Value) error) (int64, error) {
	if source != nil {
		return load.Insert(w.ctx, w.Session, p, source, inserted, w.prepared)
	}
	result, err := load.Run(w.ctx, w.Session, p)
	if err != nil {
		return 0, err
	}
	return result.Loaded, nil
}

func (w *writer) values(p *dml.Insert) (rows.Cursor, error) {
	var leaves []value.Value
	if p.Query != nil {
		err := eachRow(w.ctx, w.Session, p.Query, func(row []value.Value) error {
			leaves = rows.Clone(row)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, cell := range p.Computed {
		var err error
		if p.Values[cell.Row][cell.Field], err = expr.Compile(cell.Value)(leaves); err != nil {
			t := p.Load.Target
			return nil, w.failedIn(err, t, t.Column(t.Dialect, p.Load.Fields[cell.Field].Name))
		}
	}
	return rows.Slice(p.Values), nil
}

// failedIn words the failure of a column's new value as a load's insert does.
func (w *writer) failedIn(err error, t *catalog.Table, ordinal int) error {
	return wording.ValueError(w.Scope.Settings.Dialect, t, t.Columns[ordinal].Name, err)
}
