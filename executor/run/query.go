package run

import (
	"context"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

func runQuery(ctx context.Context, s *session.Session, q *grammar.Query) (*session.Result, error) {
	columns, cursor, err := OpenQuery(ctx, s, q)
	if err != nil {
		return nil, err
	}
	return &session.Result{Columns: columns, Rows: cursor}, nil
}

// CompileQuery plans a query.
func CompileQuery(ctx context.Context, s *session.Session, q *grammar.Query) (*query.Plan, error) {
	return query.Compile(s.Scope, Relations(ctx, s), q)
}

// compileToRun plans a query, and plans it again under the write lock if its transaction must take that first.
func compileToRun(ctx context.Context, s *session.Session, q *grammar.Query) (*query.Plan, error) {
	p, err := CompileQuery(ctx, s, q)
	if err != nil || !locksBeforeReading(s, p) {
		return p, err
	}
	if err := s.DB.LockTransaction(); err != nil {
		return nil, err
	}
	return CompileQuery(ctx, s, q)
}

// OpenQuery starts a query. The caller closes the cursor.
func OpenQuery(ctx context.Context, s *session.Session, q *grammar.Query) ([]rows.Column, rows.Cursor, error) {
	p, err := compileToRun(ctx, s, q)
	if err != nil {
		return nil, nil, err
	}
	return openCompiled(ctx, s, q, p)
}

func openCompiled(
	ctx context.Context, s *session.Session, q *grammar.Query, p *query.Plan,
) ([]rows.Column, rows.Cursor, error) {
	if p.AdvancesSequence {
		cursor, err := startPlan(ctx, s, p)
		return p.Describe(), cursor, err
	}
	if p.Projection != nil { // SQLite would only hand the values back
		cursor, err := project(s, p.Inputs[0], p.Projection).Open(ctx)
		return p.Describe(), cursor, err
	}
	r, err := beginRun(ctx, s, p)
	if err != nil {
		return nil, nil, err
	}
	if r.scan != nil {
		if err := r.scan.AwaitFirst(); err != nil {
			_ = r.scan.Close() // the first failure is the one to report
			return nil, nil, err
		}
	} else if readsOnce(q, p) {
		r.releases.Add(s.DB.UseSmallCache())
	}
	cursor, err := r.open(ctx)
	return p.Describe(), cursor, err
}

// DescribeQuery gives a query's columns without running it.
func DescribeQuery(ctx context.Context, s *session.Session, q *grammar.Query) ([]rows.Column, error) {
	p, err := CompileQuery(ctx, s, q)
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
	bound, p, err := query.Expression(s.Scope, Relations(ctx, s), e, test)
	if err != nil {
		return scope.Datum{}, err
	}
	if p != nil && locksBeforeReading(s, p) {
		if err := s.DB.LockTransaction(); err != nil {
			return scope.Datum{}, err
		}
		return evaluate(ctx, s, e, test) // the catalog may have changed during the wait
	}
	var v value.Value
	if p == nil {
		v, err = expr.Eval(bound)
	} else {
		err = eachRow(ctx, s, p, func(row []value.Value) error {
			v = row[0]
			return nil
		})
	}
	if err != nil {
		return scope.Datum{}, diag.From(err).At(e.Span())
	}
	return scope.Datum{Type: bound.Type(), Value: v}, nil
}

// eachRow runs a plan and visits its rows.
func eachRow(ctx context.Context, s *session.Session, p *query.Plan, visit func(row []value.Value) error) error {
	cursor, err := startPlan(ctx, s, p)
	if err != nil {
		return err
	}
	return rows.Each(cursor, visit)
}
