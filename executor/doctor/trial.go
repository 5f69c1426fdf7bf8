package doctor

import (
	"cmp"
	"context"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
)

// observe makes a dry run of the statement under some fixes, over at most limit records unless that is 0.
func (x *examination) observe(ctx context.Context, fixes []*fix, limit int64) *evidence {
	e := &evidence{byKey: map[symptom]*group{}, columns: map[int]*columnFaults{}}
	d, err := x.original.with(fixes)
	e.err = err
	if err != nil {
		return e
	}
	s := x.Session
	source, settings, warn, out := s.Scope.Source, s.Scope.Settings, s.Scope.Warn, s.Out
	defer func() { s.Scope.Source, s.Scope.Settings, s.Scope.Warn, s.Out = source, settings, warn, out }()
	s.Scope.Warn, s.Out = func(*diag.Error) {}, progressOnly{shown: out}
	run := func() error { return x.dryRun(ctx, d, e, limit) }
	if len(d.prelude) == 0 {
		e.err = run()
	} else {
		e.err = s.DB.Rehearse(run)
	}
	return e
}

// progressOnly keeps a trial's messages from the user.
type progressOnly struct {
	session.Silence
	shown session.Receiver
}

func (o progressOnly) Progress(label string, done, total int64) { o.shown.Progress(label, done, total) }

func (x *examination) dryRun(ctx context.Context, d draft, e *evidence, limit int64) (err error) {
	if e.stmt, err = x.prepare(ctx, d); err != nil {
		return err
	}
	if e.plan, err = x.Plan(ctx, e.stmt); err != nil {
		e.plan = nil
		return err
	}
	if format := &e.plan.Format.Delimited; d.text == x.original.text && d.prelude == nil {
		x.original.inherited, x.countsFields = inheritedFormat(e.plan), !format.Ragged
	} else if x.countsFields {
		format.Ragged = false // a list of columns turns Snowflake's count off, which must not pass for a cure
	}
	e.plan.Limit = limit
	// The doctor has rules of its own for these, which say more.
	e.plan.Hazards &^= fault.HazardsOf(fault.HeaderOrder, fault.DayNumber)
	result, err := load.Rehearse(ctx, x.Session, e.plan, e.add)
	if result != nil {
		e.result, e.partial = *result, limit > 0 && result.Parsed >= limit
	}
	e.err = err
	x.lookInto(ctx, e)
	return err
}

// prepare runs what comes before a draft's statement, and leaves the scope ready for that.
func (d *Doctor) prepare(ctx context.Context, fixed draft) (stmt grammar.Statement, err error) {
	sc := d.Session.Scope
	sc.Settings.DateOrder = cmp.Or(fixed.dateOrder, sc.Settings.DateOrder)
	for _, text := range fixed.prelude {
		if stmt, sc.Source, err = fixed.parse(text); err != nil {
			return nil, err
		}
		result, err := d.Run(ctx, stmt)
		if err == nil && result != nil && result.Rows != nil {
			err = result.Rows.Close()
		}
		if err != nil {
			return nil, err
		}
	}
	stmt, sc.Source, err = fixed.parse(fixed.text)
	return stmt, err
}
