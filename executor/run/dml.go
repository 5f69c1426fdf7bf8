package run

import (
	"context"

	"copyinto/executor/load"
	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/planner/dml"
	"copyinto/planner/query"
	"copyinto/planner/scope"
)

// writer runs one statement.
type writer struct {
	*session.Session
	ctx context.Context
	// output holds the rows of the OUTPUT clause.
	output scratch.Rows
	// prepared is set for a statement whose load is likely to come again.
	prepared *load.Prepared
}

// atomically plans a statement under its savepoint, where the catalog cannot change, and runs it.
func atomically[Statement, Plan any](
	ctx context.Context, s *session.Session, stmt Statement,
	plan func(*scope.Scope, query.Relations, Statement) (Plan, error),
	run func(*writer, Plan) (*session.Result, error),
) (result *session.Result, err error) {
	err = s.DB.Atomic(func() error {
		p, err := plan(s.Scope, Relations(ctx, s), stmt)
		if err == nil {
			result, err = run(&writer{Session: s, ctx: ctx}, p)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// reply gives the rows of the OUTPUT clause, if they go nowhere else, or the counts.
func (w *writer) reply(affected int64, output *dml.Output, counts ...session.RowCount) (*session.Result, error) {
	switch {
	case output == nil:
	case output.Into == nil:
		return &session.Result{Columns: output.Columns, Rows: w.output.Read()}, nil
	default:
		if _, err := w.load(output.Into, w.output.Read(), nil); err != nil {
			return nil, err
		}
	}
	return w.Changed(affected, counts...), nil
}
