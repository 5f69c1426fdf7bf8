// Package query runs queries, and evaluates the expressions that may hold them.
package query

import (
	"context"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr"
	planner "copyinto/planner/query"
	"copyinto/planner/rows"
	"copyinto/planner/scope"
	"copyinto/planner/value"
)

// Route returns the action of a query that creates no table, and nil for any other statement.
func Route(stmt grammar.Statement) session.Action {
	q, ok := stmt.(*grammar.Query)
	if !ok || planner.Into(q) != nil {
		return nil
	}
	return func(ctx context.Context, s *session.Session) (*session.Result, error) {
		columns, cursor, err := Open(ctx, s, q)
		if err != nil {
			return nil, err
		}
		return &session.Result{Columns: columns, Rows: cursor}, nil
	}
}

// Compile plans a query.
func Compile(ctx context.Context, s *session.Session, q *grammar.Query) (*planner.Plan, error) {
	return planner.Compile(s.Scope, Relations(ctx, s), q)
}

// Open starts a query. The caller closes the cursor.
func Open(ctx context.Context, s *session.Session, q *grammar.Query) ([]rows.Column, rows.Cursor, error) {
	p, err := Compile(ctx, s, q)
	if err != nil {
		return nil, nil, err
	}
	if p.AdvancesSequence {
		cursor, err := Run(ctx, s, p)
		return p.Describe(), cursor, err
	}
	if p.Projection != nil { // SQLite would only hand the values back
		cursor, err := project(s, p.Inputs[0], p.Projection).Open(ctx)
		return p.Describe(), cursor, err
	}
	c := newCursor(s, p)
	if readsOnce(q, p) {
		c.useSmallCache()
	}
	cursor, err := c.open(ctx, s, p)
	return p.Describe(), cursor, err
}

// Describe gives a query's columns without running it.
func Describe(ctx context.Context, s *session.Session, q *grammar.Query) ([]rows.Column, error) {
	p, err := Compile(ctx, s, q)
	if err != nil {
		return nil, err
	}
	return p.Describe(), nil
}

// Eval evaluates an expression, which may have subqueries.
func Eval(ctx context.Context, s *session.Session, e grammar.Expr) (scope.Datum, error) {
	return evaluate(ctx, s, e, false)
}

// Test evaluates a condition. One that is unknown does not hold.
func Test(ctx context.Context, s *session.Session, e grammar.Expr) (bool, error) {
	d, err := evaluate(ctx, s, e, true)
	return d.Value.IsTrue(), err
}

func evaluate(ctx context.Context, s *session.Session, e grammar.Expr, test bool) (scope.Datum, error) {
	bound, p, err := planner.Expression(s.Scope, Relations(ctx, s), e, test)
	if err != nil {
		return scope.Datum{}, err
	}
	var v value.Value
	if p == nil {
		v, err = expr.Eval(bound)
	} else {
		err = Each(ctx, s, p, func(row []value.Value) error {
			v = row[0]
			return nil
		})
	}
	if err != nil {
		return scope.Datum{}, diag.From(err).At(e.Span())
	}
	return scope.Datum{Type: bound.Type(), Value: v}, nil
}

// Each runs a plan and visits its rows.
func Each(ctx context.Context, s *session.Session, p *planner.Plan, visit func(row []value.Value) error) error {
	cursor, err := Run(ctx, s, p)
	if err != nil {
		return err
	}
	return rows.Each(cursor, visit)
}
