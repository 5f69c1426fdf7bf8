package doctor

import (
	"context"
	"slices"

	"copyinto/executor/doctor/remedy"
	"copyinto/planner/plan/fault"
)

// attempt is one script for a group, and how it did.
type attempt struct {
	form    remedy.Form
	choices []remedy.Choice
	script  *remedy.Script
	*outcome
	// failsNeedlessly is set when it would fail although the statement tolerates the bad data, or for other rows.
	failsNeedlessly bool
	// rejectsFooter is set when it rejects the lines below the data only because LASTROW is denied to it.
	rejectsFooter bool
}

func (a *attempt) changesNothing() bool { return a.form == remedy.AsWritten && a.choices == nil }

// harm is how far the rows are from the truth. The earlier figures count for more.
func (a *attempt) harm() []int64 {
	return []int64{count(a.err != nil), a.wrong + a.missing, count(a.failsNeedlessly)}
}

// flaws goes on from harm to what is only untidy, or would go wrong on the server alone.
func (a *attempt) flaws() []int64 { return append(a.harm(), int64(len(a.hazards)), a.rejected) }

func count(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// suffices reports whether there is no reason to try a less plain form.
func (a *attempt) suffices(g *group) bool {
	// The server refuses some functions in a COPY's SELECT, of which the planner warns.
	isRefused := a.form == remedy.Transformed && a.warnings > g.written.warnings
	dropsFields := a.saw(fault.SurplusDropped) && g.reading.Unread != nil
	isClean := !a.failsNeedlessly && !a.rejectsFooter
	return a.isExact() && isClean && !isRefused && !dropsFields && !a.saw(fault.ShortHeader)
}

func (x *examination) caseOf(g *group, t *truth, isPartial bool) *remedy.Case {
	return &remedy.Case{
		Subject: x.subject, Found: g.reading, Census: t.census, Files: g.files,
		Partial: isPartial, Number: slices.Index(x.groups, g) + 1,
	}
}

// attempt writes a script and tries it. It gives nil when the form cannot serve.
func (x *examination) attempt(
	ctx context.Context, c *remedy.Case, form remedy.Form, choices []remedy.Choice, t *truth,
) *attempt {
	script := c.Write(form, choices, x.mayAlterFormat())
	if script == nil || x.hintOnly && (script.Setup != "" || script.Query != "") {
		return nil
	}
	return x.judge(ctx, &attempt{form: form, choices: choices, script: script}, t)
}

// judge gives a copy of an attempt, with its outcome on a truth.
func (x *examination) judge(ctx context.Context, tried *attempt, t *truth) *attempt {
	a := *tried
	a.outcome = x.try(ctx, a.script, t)
	if a.isExact() {
		// The reading has settled what these only suspect.
		a.hazards = slices.DeleteFunc(a.hazards, func(h hazard) bool {
			return h.Hazard == fault.LinesJoined || h.Hazard == fault.HeaderOrder ||
				h.Hazard == fault.QuotesKept && a.form >= remedy.Transformed ||
				a.form >= remedy.Staged && (h.Hazard == fault.FieldsMissing || h.Hazard == fault.BlankLine)
		})
	}
	bad := t.census.Bad + t.refused + a.excused
	a.failsNeedlessly = a.fails() && (x.subject.Tolerates(bad) || a.rejected > bad)
	a.rejectsFooter = x.subject.ForgoesLastRow() && t.census.Trailing > 0 && a.rejected > bad
	return &a
}

// search finds the plainest script that gives the rows of a group's excerpt or, failing that, the nearest.
func (x *examination) search(ctx context.Context, g *group) *attempt {
	c := x.caseOf(g, g.excerpt, false)
	best := x.attempt(ctx, c, remedy.AsWritten, nil, g.excerpt)
	if best.suffices(g) && best.hazards == nil && best.rejected <= g.excerpt.census.Bad {
		return best
	}
	for _, form := range c.Forms() {
		a := x.climb(ctx, c, form, g)
		if a == nil {
			continue
		}
		isBetter := slices.Compare(a.harm(), best.harm()) < 0
		if form == remedy.AsWritten {
			isBetter = slices.Compare(a.flaws(), best.flaws()) < 0
		}
		if isBetter || a.suffices(g) && !best.suffices(g) {
			best = a
		}
		if best.suffices(g) {
			break
		}
	}
	return x.pare(ctx, c, best, g.excerpt)
}

// climb starts from the values that the file calls for, and turns one option at a time while that helps.
func (x *examination) climb(ctx context.Context, c *remedy.Case, form remedy.Form, g *group) *attempt {
	const asWritten, mostPasses = -1, 3
	dials := c.Dials(form)
	picks := make([]int, len(dials))
	for i, dial := range dials {
		picks[i] = asWritten + int(count(dial.Drawn))
	}
	try := func() *attempt {
		var choices []remedy.Choice
		for i, pick := range picks {
			if pick != asWritten {
				choices = append(choices, dials[i].Choices[pick])
			}
		}
		return x.attempt(ctx, c, form, choices, g.excerpt)
	}
	best := try()
	isDone := func() bool {
		return best == nil || ctx.Err() != nil ||
			best.suffices(g) && len(best.hazards) == 0 && best.rejected <= g.excerpt.census.Bad
	}
	for pass, improved := 0, true; improved && pass < mostPasses; pass++ {
		improved = false
		for i := range dials {
			kept := picks[i]
			for pick := asWritten; pick < len(dials[i].Choices) && !isDone(); pick++ {
				if picks[i] = pick; pick == kept {
					continue
				}
				if a := try(); a != nil && slices.Compare(a.flaws(), best.flaws()) < 0 {
					best, kept, improved = a, pick, true
				}
			}
			picks[i] = kept
		}
	}
	return best
}

// pare drops each choice that the rest do as well without.
func (x *examination) pare(ctx context.Context, c *remedy.Case, best *attempt, t *truth) *attempt {
	for i := len(best.choices) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(best.choices), i, i+1)
		if len(fewer) == 0 {
			fewer = nil
		}
		if a := x.attempt(ctx, c, best.form, fewer, t); a != nil && slices.Compare(a.flaws(), best.flaws()) <= 0 {
			best = a
		}
	}
	return best
}

// mostRounds bounds how often a search starts again because the rest of the input is unlike its sample.
const mostRounds = 3

// surveyAll reports whether every group's files could be read through.
func (x *examination) surveyAll(ctx context.Context) bool {
	// A survey of text takes one core and does not use the session, so the statement as written is tried beside it.
	usesSession := slices.ContainsFunc(x.groups, func(g *group) bool { return !g.reading.IsDelimited() })
	if x.before == nil && !x.hintOnly && !usesSession && !x.subject.InfersColumns() {
		defer meanwhile(func() { x.before = x.rehearseWritten(ctx) })()
	}
	return !slices.ContainsFunc(x.groups, func(g *group) bool { return x.survey(ctx, g) != nil })
}

// meanwhile starts some work. wait ends when that has, and passes on its panic.
func meanwhile(work func()) (wait func()) {
	ended := make(chan any)
	go func() {
		defer func() { ended <- recover() }()
		work()
	}()
	return func() {
		if cause := <-ended; cause != nil {
			panic(cause)
		}
	}
}

// survey reads all of a group's files, and adds to its sample the records that are unlike it, until those no
// longer change the reading.
func (x *examination) survey(ctx context.Context, g *group) (err error) {
	for round := 1; g.whole == nil && !x.hintOnly; round++ {
		if g.whole, err = x.truthOf(ctx, g.reading, g.files, 0); err != nil {
			return err
		}
		before, whole := g.reading, g.whole
		if !before.IsDelimited() || round == mostRounds {
			return nil
		}
		if !g.sample.Witness(whole.census.Witnesses(g.sample.File.Name, g.sample.Lines(before))) {
			return nil
		}
		if err := x.read(ctx, g); err != nil {
			return err
		}
		if g.reading.ReadsAs(before) {
			g.whole = whole
		}
	}
	return nil
}

// settle finds a group's fix on its excerpt, and holds that against all its files. The records that it misses
// there join the excerpt, and the search starts again.
func (x *examination) settle(ctx context.Context, g *group) error {
	for round := 1; ; round++ {
		if err := x.survey(ctx, g); err != nil {
			return err
		}
		g.best = x.search(ctx, g)
		if g.truth() == g.excerpt {
			return nil
		}
		onExcerpt := g.best
		g.best = x.onWhole(ctx, g, false)
		if g.best.isExact() || !onExcerpt.isExact() || round == mostRounds || g.best.err != nil {
			return nil
		}
		missed, err := x.missed(ctx, g.whole, g.best.outcome)
		if err != nil || !g.sample.Witness(missed) {
			return err
		}
		if err := x.read(ctx, g); err != nil {
			return err
		}
	}
}

// onWhole writes a group's best attempt for all its files, and tries it on them.
func (x *examination) onWhole(ctx context.Context, g *group, isPartial bool) *attempt {
	t := g.truth()
	c := x.caseOf(g, t, isPartial)
	if a := x.attempt(ctx, c, g.best.form, c.Redrawn(g.best.choices), t); a != nil {
		return a
	}
	return &attempt{script: &remedy.Script{}, outcome: &outcome{err: errInseparable.New()}}
}

// unite looks among the groups' fixes for one that serves them all, and else gives each a statement of its own.
func (x *examination) unite(ctx context.Context) (isUnited bool) {
	if len(x.groups) == 1 {
		return true
	}
	var tried []string
	for _, g := range x.groups {
		if slices.Contains(tried, g.best.script.Reader+g.best.script.Query) {
			continue
		}
		tried = append(tried, g.best.script.Reader+g.best.script.Query)
		if all := x.onEvery(ctx, g); all != nil {
			for i, other := range x.groups {
				other.own, other.best = other.best, all[i]
			}
			x.groups[0], x.groups[slices.Index(x.groups, g)] = g, x.groups[0]
			return true
		}
	}
	for _, g := range x.groups {
		g.best = x.onWhole(ctx, g, true)
	}
	return false
}

// onEvery tries one group's fix on each group. It gives nil if any does worse by it than by its own.
func (x *examination) onEvery(ctx context.Context, from *group) (all []*attempt) {
	for _, g := range x.groups {
		a := g.best
		if g != from {
			a = x.judge(ctx, from.best, g.truth())
		}
		if slices.Compare(a.flaws(), g.best.flaws()) > 0 {
			return nil
		}
		all = append(all, a)
	}
	return all
}
