// Package doctor names the causes of a load's bad rows, and proves a fix.
//
// Rules read the evidence of a dry run and propose changes to the statement. A change is kept only if
// another dry run is better for it, and no rule proposes one that merely tolerates or discards bad data.
package doctor

import (
	"cmp"
	"context"
	"slices"

	"copyinto/executor/format/sniff"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/plan"
)

// window is how many records a quick trial reads. Most causes show within it, which spares passes over the whole input.
const window = 2000

// mostFixes bounds the search.
const mostFixes = 64

// Doctor examines loads in a session, and leaves it as it was.
type Doctor struct {
	Session *session.Session
	// Plan plans a load statement whose source is that of the given session's scope.
	Plan func(context.Context, *session.Session, grammar.Statement) (*plan.Load, error)
	// Run runs a statement whose source is that of the given session's scope.
	Run func(context.Context, *session.Session, grammar.Statement) (*session.Result, error)
}

// fix is a proposed change.
type fix struct {
	cause string
	// change says in brief what the edits do, such as "SKIP_HEADER = 1".
	change string
	edits  []edit
	// altersTable marks a change that is too slow to try for a mere hint.
	altersTable bool
	// column is the only one, from 1, that the change can affect; 0 when it may affect any.
	column int
	// without and with are the two dry runs that showed the fix to help.
	without, with *evidence
}

// remedy is what one rule proposes: fixes that work only together. A rule that gives several remedies
// offers rival readings, of which one must prove better than the rest.
type remedy []*fix

// examination is the search for one statement's fixes.
type examination struct {
	*Doctor
	original draft
	fixes    []*fix
	// tried holds the remedies that did not help since the last that did.
	tried map[string]bool
	// ambiguous holds the rival remedies that proved equally good.
	ambiguous []remedy
	hintOnly  bool
	// layouts holds those of the files that have been compared with a suspect.
	layouts map[string]*sniff.Layout
	// countsFields is set when the statement as written rejects a record of another width.
	countsFields bool
}

func (d *Doctor) begin(text string) *examination {
	return &examination{
		Doctor: d, original: draft{dialect: d.Session.Scope.Settings.Dialect, text: text},
		tried: map[string]bool{}, layouts: map[string]*sniff.Layout{},
	}
}

// Examine diagnoses the load statement in text.
func (d *Doctor) Examine(ctx context.Context, text string) (*Report, error) {
	x := d.begin(text)
	original := x.observe(ctx, nil, 0)
	final := original
	if original.score() > 0 && original.result.Parsed > window {
		x.improve(ctx, x.observe(ctx, nil, window), window)
		if len(x.fixes) > 0 {
			final = x.observe(ctx, x.fixes, 0)
		}
		if final.score() > original.score() {
			x.fixes, final = nil, original // the window was not typical
		}
		x.ambiguous = nil
	}
	final = x.improve(ctx, final, 0)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return x.report(original, final)
}

// Hint gives one line on the first fixes that help the start of the input, or "".
func (d *Doctor) Hint(ctx context.Context, text string) string {
	x := d.begin(text)
	x.hintOnly = true
	x.improve(ctx, x.observe(ctx, nil, window), window)
	return hint(x.fixes)
}

// improve takes remedies until none helps, and returns the last evidence.
func (x *examination) improve(ctx context.Context, current *evidence, limit int64) *evidence {
	for current.score() > 0 && len(x.fixes) < mostFixes && ctx.Err() == nil {
		next := x.step(ctx, current, limit)
		if next == nil {
			break
		}
		current, x.tried, x.ambiguous = next, map[string]bool{}, nil
	}
	x.tried = map[string]bool{}
	return current
}

// step takes the first rule's remedy that helps, and returns its evidence; nil when none does.
func (x *examination) step(ctx context.Context, current *evidence, limit int64) *evidence {
	for _, rule := range rules {
		var best remedy
		var rivals []remedy
		outcome := current
		for _, r := range rule(&clues{current, x.Session.Scope, wordsFor(current.stmt)}) {
			if !x.isWorthTrying(r) {
				continue
			}
			switch trial := x.observe(ctx, slices.Concat(x.fixes, r), limit); {
			case trial.score() < outcome.score():
				best, outcome, rivals = r, trial, nil
			case best != nil && trial.score() == outcome.score():
				rivals = append(rivals, r)
			}
		}
		if rivals != nil {
			x.ambiguous = append(append(x.ambiguous, best), rivals...)
		} else if best != nil {
			best, outcome = x.pare(ctx, best, current, outcome, limit)
			for _, f := range best {
				f.without, f.with = cmp.Or(f.without, current), outcome
			}
			x.fixes = append(x.fixes, best...)
			return outcome
		}
	}
	return nil
}

func (x *examination) isWorthTrying(r remedy) bool {
	key := ""
	for _, f := range r {
		key += f.change + "\n"
		if f.altersTable && x.hintOnly {
			return false
		}
	}
	fresh := key != "" && !x.tried[key]
	x.tried[key] = true
	return fresh
}

// pare drops the fixes of a remedy that the rest do as well without. One that has mended its own column needs no trial.
func (x *examination) pare(ctx context.Context, r remedy, current, outcome *evidence, limit int64) (remedy, *evidence) {
	for i := len(r) - 1; i >= 0 && len(r) > 1; i-- {
		if mended, _ := current.mendedIn(r[i].column-1, outcome); mended > 0 {
			continue
		}
		without := slices.Delete(slices.Clone(r), i, i+1)
		trial := x.observe(ctx, slices.Concat(x.fixes, without), limit)
		if trial.score() <= outcome.score() {
			r, outcome = without, trial
		} else {
			r[i].without = trial
		}
	}
	return r, outcome
}

// Apply runs a report's statement with its fixes, and adds to the report the keys that its rows break.
// It shows nothing. A fix to the order of dates holds for the rest of the session, as the SET that makes it would.
func (d *Doctor) Apply(ctx context.Context, r *Report) (*session.Result, error) {
	r.fixed.setDateOrder(d.Session.Scope)
	s := d.Session.ShownTo(session.Silence{})
	stmt, err := d.prepare(ctx, s, r.fixed)
	if err != nil {
		return nil, err
	}
	r.Causes = append(r.Causes, d.violations(ctx, s, stmt)...)
	return d.Run(ctx, s, stmt)
}
