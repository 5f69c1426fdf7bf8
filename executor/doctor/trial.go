package doctor

import (
	"cmp"
	"context"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/plan/fault"
	"copyinto/planner/scope"
)

// observe makes a dry run of the statement under some fixes, over at most limit records unless that is 0.
func (x *examination) observe(ctx context.Context, fixes []*fix, limit int64) *evidence {
	e := &evidence{byKey: map[symptom]*group{}, columns: map[int]*columnFaults{}}
	d, err := x.original.with(fixes)
	e.err = err
	if err != nil {
		return e
	}
	s := x.Session.ShownTo(progressOnly{shown: x.Session.Out})
	d.setDateOrder(s.Scope)
	run := func() error { return x.dryRun(ctx, s, d, e, limit) }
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

func (x *examination) dryRun(ctx context.Context, s *session.Session, d draft, e *evidence, limit int64) (err error) {
	if e.stmt, err = x.prepare(ctx, s, d); err != nil {
		return err
	}
	if e.plan, err = x.Plan(ctx, s, e.stmt); err != nil {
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
	result, err := load.Rehearse(ctx, s, e.plan, e.add)
	if result != nil {
		e.result, e.partial = *result, limit > 0 && result.Parsed >= limit
	}
	e.err = err
	x.lookInto(ctx, e)
	return err
}

func (d draft) setDateOrder(sc *scope.Scope) {
	sc.Settings.DateOrder = cmp.Or(d.dateOrder, sc.Settings.DateOrder)
}

// prepare runs what comes before a draft's statement in a fork of the session, and leaves its scope ready for that.
func (d *Doctor) prepare(ctx context.Context, s *session.Session, fixed draft) (stmt grammar.Statement, err error) {
	sc := s.Scope
	for _, text := range fixed.prelude {
		if stmt, sc.Source, err = fixed.parse(text); err != nil {
			return nil, err
		}
		result, err := d.Run(ctx, s, stmt)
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
