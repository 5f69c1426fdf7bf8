package doctor

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/executor/load/wording"
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// Report is the diagnosis of one load. It holds no secrets.
type Report struct {
	// Place is where the statement stands in its script.
	Place, Statement string
	Causes           []Cause
	// Rows counts the rows that the statement reads, once it is fixed.
	Rows                        int64
	RejectsBefore, RejectsAfter int64
	// Broken is set when the statement as written fails before it has read its rows.
	Broken bool
	// FixedSQL is "" when no fix helped.
	FixedSQL string

	fixed draft
}

// Cause is one reason why a load loses or damages rows.
type Cause struct {
	Text string
	// Rows counts those that it affects; AtLeast says that only the start of the input was counted.
	Rows    int64
	AtLeast bool
	// Fix is the proven change; "" when there is none, and Advice then says what can be done.
	Fix, Advice string
	// BadData marks values that no statement could rightly load.
	BadData bool
	Samples []Sample
}

// AddFailure records an error that only the real load could show, such as a duplicate key.
func (r *Report) AddFailure(err error) {
	r.Causes = append(r.Causes, causeOf(err))
}

func (x *examination) report(original, final *evidence) (*Report, error) {
	fixed, err := x.original.with(x.fixes)
	r := &Report{
		Statement: grammar.Mask(x.original.dialect, x.original.text), fixed: fixed, Broken: original.err != nil,
		Rows: final.result.Parsed, RejectsBefore: original.result.Rejected, RejectsAfter: final.result.Rejected,
	}
	if len(x.fixes) > 0 {
		r.FixedSQL = fixed.script()
	}
	for _, f := range x.fixes {
		r.Causes = append(r.Causes, mended(f, original, final))
	}
	r.Causes = append(r.Causes, x.remaining(final)...)
	return r, err
}

// mended describes a fix by the rows that go wrong without it.
func mended(f *fix, original, final *evidence) Cause {
	cause := Cause{Text: f.cause, Fix: f.change}
	cause.Rows, cause.Samples = f.without.mendedIn(f.column-1, f.with)
	if cause.Rows > 0 {
		inWhole, _ := original.mendedIn(f.column-1, final)
		cause.Rows, cause.AtLeast = max(cause.Rows, inWhole), f.without.partial && inWhole < cause.Rows
		return cause
	}
	for _, g := range f.without.groups {
		gone := g.rows - f.with.rowsOf(g.symptom)
		if gone <= 0 {
			continue
		}
		if inWhole := original.rowsOf(g.symptom); f.without.partial && inWhole >= g.rows {
			gone = max(gone, inWhole-final.rowsOf(g.symptom))
		} else if f.without.partial && (g.sort != topRow || len(final.result.Files) > 1) {
			cause.AtLeast = true
		}
		cause.Rows, cause.Samples = cause.Rows+gone, append(cause.Samples, g.samples...)
	}
	for _, seen := range f.without.result.Hazards {
		if f.with.saw(seen.Hazard) == nil {
			cause.Rows = max(cause.Rows, cmp.Or(original.saw(seen.Hazard), &seen).Rows)
		}
	}
	cause.Rows = max(cause.Rows, f.without.skipped-f.with.skipped)
	if cause.Rows == 0 { // it mended no row's first fault
		for column := range f.without.columns {
			count, _ := f.without.mendedIn(column, f.with)
			cause.Rows = max(cause.Rows, count)
		}
		cause.AtLeast = f.without.partial
	}
	cause.Samples = cause.Samples[:min(len(cause.Samples), samplesKept)]
	return cause
}

func ambiguity(rivals []remedy) Cause {
	var causes, changes []string
	for _, r := range rivals {
		causes, changes = append(causes, r[0].cause), append(changes, r[0].change)
	}
	return Cause{
		Text:   "either " + strings.Join(causes, ", or ") + "; no row says which",
		Advice: "ask the file's producer, then use " + strings.Join(changes, " or "),
	}
}

// remaining lists what is still wrong after the fixes.
func (x *examination) remaining(e *evidence) []Cause {
	var causes []Cause
	switch {
	case e.err != nil:
		causes = append(causes, causeOf(e.err))
	case e.suspect == nil:
		causes = append(causes, Cause{Text: "no file is at the statement's location", Advice: e.result.Listing.Hint})
	}
	if len(x.ambiguous) > 0 {
		causes = append(causes, ambiguity(x.ambiguous))
	}
	c := &clues{evidence: e}
	for _, g := range e.groups {
		cause := c.explain(g)
		if len(x.ambiguous) > 0 && c.hasOwnDateFormat(g) {
			cause = ambiguity(x.ambiguous)
		}
		cause.BadData = cause.BadData && len(x.ambiguous) == 0 && !slices.Contains(e.misplaced, g.column)
		if i := slices.IndexFunc(causes, func(other Cause) bool { return other.Text == cause.Text }); i >= 0 {
			causes[i].Rows += g.rows
			samples := append(causes[i].Samples, g.samples...)
			causes[i].Samples = samples[:min(samplesKept, len(samples))]
			continue
		}
		cause.Rows, cause.Samples = g.rows, g.samples
		causes = append(causes, cause)
	}
	for _, seen := range e.result.Hazards {
		if !seen.Hazard.Rejects() || e.plan.Settings.Exact {
			warning := wording.Hazard(e.plan, e.fileOf(seen), seen)
			causes = append(causes, Cause{Text: warning.Error(), Rows: seen.Rows, Advice: warning.Hint})
		}
	}
	if e.skipped > 0 {
		causes = append(causes, e.stillSkipping())
	}
	for _, o := range e.result.Files {
		if o.IsSwallowed() && len(e.result.Hazards) == 0 {
			text := "the rows of " + o.File.Name + " are skipped as part of its header"
			const advice = "give the statement the row terminator that this file has"
			causes = append(causes, Cause{Text: text, Advice: advice})
		}
	}
	causes = append(causes, c.serialDates()...)
	switch {
	case len(e.reordered) > 0:
		causes = append(causes, Cause{
			Text:   "the header of " + e.suspect.Name + " has another order than that of " + listOf(e.reordered),
			Advice: "load them with separate statements, or match fields to columns by name",
		})
	case len(e.misplaced) > 0:
		causes = append(causes, Cause{
			Text:   "the header names " + listOf(e.misplaced) + " in other places than the statement reads",
			Advice: "give the target its columns in the file's order",
		})
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Rows, a.Rows) })
	return causes
}

// hint is one line on the first causes.
func hint(fixes []*fix) string {
	if len(fixes) == 0 {
		return ""
	}
	var causes, changes []string
	for _, f := range fixes {
		causes, changes = append(causes, f.cause), append(changes, f.change)
	}
	return strings.Join(causes, "; ") + ": try " + strings.Join(changes, " and ")
}

// IsMended reports whether every cause has its fix.
func (r *Report) IsMended() bool {
	return !slices.ContainsFunc(r.Causes, func(c Cause) bool { return c.Fix == "" })
}

func causeOf(err error) Cause {
	failure := diag.From(err)
	return Cause{Text: failure.Error(), Advice: failure.Hint}
}
