package run

import (
	"context"
	"errors"
	"slices"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/query"
)

// guesses collects the rowsets of one statement whose sampled types were not checked against the rest of their files.
type guesses struct {
	plans []*plan.Load
	// peek is set when the statement reads no further than the sample.
	peek bool
}

type guessesKey struct{}

// trustSample spares a statement over OPENROWSET the pass that checks inferred types, where that
// cannot change its result.
// A write is tried with the sampled types, tolerating no reject;
// if that fails, it is undone and run again with checked ones.
func trustSample(stmt grammar.Statement, action session.Action) session.Action {
	switch stmt := stmt.(type) {
	case *grammar.Insert:
		if stmt.Redirect != nil {
			return action
		}
	case *grammar.CreateTable:
		if stmt.Redirect != nil {
			return action
		}
	case *grammar.Update, *grammar.Delete, *grammar.Merge:
	case *grammar.Query:
		if query.Into(stmt) != nil {
			break
		} else if !isPeek(stmt) {
			return action
		}
		return func(ctx context.Context, s *session.Session) (*session.Result, error) { return peek(ctx, s, action) }
	default:
		return action
	}
	return func(ctx context.Context, s *session.Session) (*session.Result, error) { return try(ctx, s, action) }
}

// isPeek reports whether a query is SELECT TOP n of some columns of one rowset, with n well inside the sample.
func isPeek(q *grammar.Query) bool {
	selection, ok := q.Body.(*grammar.Select)
	if !ok || q.With != nil || q.OrderBy != nil || selection.Top == nil || selection.Top.Percent ||
		selection.Distinct || selection.Where != nil || selection.GroupBy != nil ||
		len(selection.From) != 1 || selection.From[0].Joins != nil {
		return false
	}
	_, fromFiles := selection.From[0].Table.Source.(*grammar.OpenRowset)
	count, literal := selection.Top.Count.(*grammar.Literal)
	const mostDigits = 3
	return fromFiles && literal && len(count.Text) <= mostDigits &&
		!slices.ContainsFunc(selection.Items, func(item *grammar.SelectItem) bool {
			_, star := item.X.(*grammar.Star)
			_, column := item.X.(*grammar.ColumnRef)
			return !star && !column
		})
}

// guessesOf returns nil for a statement that makes none.
func guessesOf(ctx context.Context) *guesses {
	g, _ := ctx.Value(guessesKey{}).(*guesses)
	return g
}

func (g *guesses) peeking() bool { return g != nil && g.peek }

// trust reports whether the running statement can do with a plan's sampled types, and if so prepares the plan for that.
func (g *guesses) trust(p *plan.Load) bool {
	switch {
	case g == nil, p.Bulk.ErrorFile != nil:
		return false
	case g.peek && !sqlite.Streams: // the whole file is read, to a temporary table
		return false
	case !g.peek:
		p.Policy.MaxRejects = 0
		refuseAlteration(p)
		g.plans = append(g.plans, p)
	}
	return true
}

const invalidColumnName = 207

// peek runs a query on the sampled columns, and again on them all if it names one that the sample lacks.
func peek(ctx context.Context, s *session.Session, action session.Action) (*session.Result, error) {
	attempt := load.BeginAttempt(s)
	result, err := action(context.WithValue(ctx, guessesKey{}, &guesses{peek: true}), attempt.Session)
	if err == nil || diag.From(err).In(s.Scope.Settings.Dialect).Code != invalidColumnName {
		attempt.Keep()
		return result, err
	}
	if err := attempt.Forget(); err != nil {
		return nil, err
	}
	return action(ctx, s)
}

// try runs a write on the sampled types, and again on checked ones if they do not hold. Checking first would read
// every file twice: an INSERT from OPENROWSET with inferred types then takes about 30% longer.
func try(ctx context.Context, s *session.Session, action session.Action) (result *session.Result, err error) {
	// What a trigger shows, or writes to a file, cannot be taken back.
	if s.Scope.Catalog.Has(catalog.Trigger) {
		return action(ctx, s)
	}
	g, attempt := &guesses{}, load.BeginAttempt(s)
	again := func() bool { return len(g.plans) > 0 && ctx.Err() == nil }
	err = s.DB.Attempt(func() error {
		result, err = action(context.WithValue(ctx, guessesKey{}, g), attempt.Session)
		if err != nil || !attempt.Warned() {
			return err
		}
		// A warning may be of fields that the sample did not foresee.
		for _, p := range g.plans {
			if fits, err := (&bulkFiles{ctx, attempt.Session}).fits(*p); !fits {
				return errors.Join(errMisfit, err)
			}
		}
		return nil
	}, again)
	if err == nil || !again() || s.DB.Lost() {
		attempt.Keep()
		return result, err
	}
	if err := attempt.Forget(); err != nil {
		return nil, err
	}
	return action(ctx, s)
}
