package run

import (
	"cmp"
	"context"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/planner/expr"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// project is a Source of expressions over an input's rows.
func project(s *session.Session, input *query.Input, list []expr.Expr) *rows.Source {
	source := input.Source
	if source == nil {
		source = load.Stream(s, input.Load)
	}
	columns := make([]rows.Column, len(list))
	for i, e := range list {
		columns[i].Type = e.Type()
	}
	return &rows.Source{Columns: columns, Open: func(ctx context.Context) (rows.Cursor, error) {
		cursor, err := source.Open(ctx)
		if err != nil {
			return nil, err
		}
		if input.Filters != nil {
			cursor = &filtered{cursor, ctx, new(expr.Evaluator).Test(&expr.Logic{Args: input.Filters})}
		}
		return &projection{cursor, ctx, expr.CompileRow(list)}, nil
	}}
}

type projection struct {
	rows.Cursor
	ctx     context.Context
	compute expr.RowFunc
}

func (p *projection) Next() ([]value.Value, error) {
	row, err := p.Cursor.Next()
	if err = cmp.Or(err, p.ctx.Err()); err != nil {
		return nil, err
	}
	return p.compute(row)
}

type filtered struct {
	rows.Cursor
	ctx   context.Context
	holds expr.Test
}

func (f *filtered) Next() ([]value.Value, error) {
	for {
		row, err := f.Cursor.Next()
		if err = cmp.Or(err, f.ctx.Err()); err != nil {
			return nil, err
		}
		if holds, err := f.holds(row); holds || err != nil {
			return row, err
		}
	}
}
