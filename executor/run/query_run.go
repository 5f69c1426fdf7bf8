package run

import (
	"context"
	"errors"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// startPlan starts a plan. The caller closes the cursor, whose rows' text stays valid after the next is read.
func startPlan(ctx context.Context, s *session.Session, p *query.Plan) (rows.Cursor, error) {
	open := func() (rows.Cursor, error) { return openPlan(ctx, s, p) }
	if p.AdvancesSequence {
		return s.DB.ReadLocked(open)
	}
	return open()
}

// EachRowNested runs a function's query, whose parameters ?1, ?2, ... take args, in the middle of its caller's.
func EachRowNested(
	ctx context.Context, s *session.Session, p *query.Plan, args []value.Value, visit func(row []value.Value) error,
) error {
	return s.DB.Nested(sqlgen.ScalarFunction, sqlgen.AggregateFunction, func() error {
		cursor, err := openPlan(ctx, s, p, args...)
		if err != nil {
			return err
		}
		return rows.Each(cursor, visit)
	})
}

func openPlan(ctx context.Context, s *session.Session, p *query.Plan, args ...value.Value) (rows.Cursor, error) {
	r, err := beginRun(ctx, s, p)
	if err != nil {
		return nil, err
	}
	return r.open(ctx, args...)
}

// queryRun is what a plan's SQL reaches outside SQLite while it runs.
type queryRun struct {
	db   *sqlite.DB
	plan *query.Plan
	// scan is set for a plan that needs no SQL.
	scan     *load.Scan
	releases sqlite.Releases
	scalar   sqlite.Function
	start    func() function.Accumulator
}

// beginRun makes ready a plan's Scanned, or failing that the plan itself. The run must be opened, stored or released.
func beginRun(ctx context.Context, s *session.Session, p *query.Plan) (*queryRun, error) {
	if err := checkInitialized(s, p); err != nil {
		return nil, err
	}
	if p.Scanned != nil {
		r, err := beginRun(ctx, s, p.Scanned)
		if err == nil || ctx.Err() != nil || s.DB.HasFailed() {
			return r, err
		}
	}
	r := &queryRun{db: s.DB, plan: p}
	var err error
	if p.Scan != nil {
		r.scan, err = load.OpenScan(ctx, s, p.Scan)
	} else {
		err = r.expose(ctx, s)
	}
	if err != nil {
		return nil, r.fail(err)
	}
	return r, nil
}

func (r *queryRun) open(ctx context.Context, args ...value.Value) (rows.Cursor, error) {
	if r.scan != nil {
		return r.scan, nil
	}
	if err := r.enter(); err != nil {
		return nil, r.fail(err)
	}
	cursor, err := r.db.Query(ctx, r.plan.SQL, args...)
	if err != nil {
		return nil, r.fail(err)
	}
	return finished(ctx, &queryCursor{r, cursor}, r.plan.Finish), nil
}

// finished computes a list, unless that is nil, over a cursor's rows.
func finished(ctx context.Context, c rows.Cursor, list []expr.Expr) rows.Cursor {
	if list == nil {
		return c
	}
	return &projection{c, ctx, expr.CompileRow(list)}
}

// store puts the rows in a spool, without the plan's Finish, and ends the run.
func (r *queryRun) store(ctx context.Context, name string) (*sqlite.Spool, error) {
	if r.scan != nil {
		return r.scan.Spool(name)
	}
	if err := r.enter(); err != nil {
		return nil, r.fail(err)
	}
	spool, err := r.db.SpoolQuery(ctx, name, r.plan.Width(), r.plan.SQL)
	if err != nil {
		return nil, r.fail(err)
	}
	if err := r.releases.Run(); err != nil {
		return nil, errors.Join(err, spool.Release())
	}
	return spool, nil
}

// expose stores the inputs that SQLite might read twice, so a file is read, and its rejects are counted, once.
func (r *queryRun) expose(ctx context.Context, s *session.Session) error {
	p := r.plan
	p.Program.Interrupted = ctx.Err
	if p.ReadsMany {
		r.releases.Add(s.DB.UseSmallCache())
	}
	if p.ReadsMany && !p.Program.ShowsTies {
		r.releases.Add(s.DB.SortInParallel())
	}
	for _, input := range p.Inputs {
		if err := r.exposeInput(ctx, s, input); err != nil {
			return err
		}
	}
	return nil
}

func (r *queryRun) exposeInput(ctx context.Context, s *session.Session, input *query.Input) error {
	switch {
	case input.Scan != nil:
		return r.exposeScan(ctx, s, input)
	case r.plan.Rescans || input.IsSorted:
		spool, err := s.DB.Spool(ctx, input.Name, project(s, input, input.Columns))
		return r.releases.Keep(spool.Release, err)
	}
	return r.releases.Keep(s.DB.Stream(ctx, input.Name, project(s, input, input.Columns)))
}

// fail ends the run. The first failure is the one to report.
func (r *queryRun) fail(err error) error {
	_ = r.releases.Run()
	return explainRefusal(err)
}

// enter points SQLite's calls into Go at this plan. Other queries may run between two of its rows.
func (r *queryRun) enter() error {
	program := r.plan.Program
	if r.scalar == nil {
		r.scalar = func(args []value.Value) (value.Value, error) { return program.Scalars[args[0].Int()](args[1:]) }
		r.start = func() function.Accumulator { return &group{program: program} }
	}
	if program.Scalars != nil {
		if err := r.db.SetFunction(sqlgen.ScalarFunction, false, r.scalar); err != nil {
			return err
		}
	}
	if program.Aggregates == nil {
		return nil
	}
	return r.db.SetAggregate(sqlgen.AggregateFunction, r.start)
}

// group learns from its first row which aggregate it is.
type group struct {
	program     *sqlgen.Program
	accumulator function.Accumulator
}

func (g *group) Step(args []value.Value) error {
	if g.accumulator == nil {
		g.accumulator = g.program.Aggregates[args[0].Int()]()
	}
	return g.accumulator.Step(args[1:])
}

func (g *group) Result() (value.Value, error) {
	if g.accumulator == nil {
		return value.Null, nil
	}
	return g.accumulator.Result()
}

type queryCursor struct {
	*queryRun
	rows rows.Cursor
}

func (c *queryCursor) Next() ([]value.Value, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	row, err := c.rows.Next()
	if err != nil {
		return nil, explainRefusal(err)
	}
	return row, nil
}

func (c *queryCursor) Close() error {
	err := c.rows.Close()
	if released := c.releases.Run(); err == nil {
		err = released
	}
	return err
}
