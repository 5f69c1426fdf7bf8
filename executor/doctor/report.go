package doctor

import (
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/doctor/remedy"
	"copyinto/executor/load/digest"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// Report is the diagnosis of one load. Only its Site and its Edits may hold secrets.
type Report struct {
	// Place is where the statement stands in its script.
	Place, Statement string
	Site             session.Site
	// Format is the named file format that the load reads by, and Table the external table that it is; "" for none.
	Format, Table string
	Causes        []Cause
	// Changes show, for each column, a value that loads now and that the fix gives another.
	Changes []Change
	// Files has the counts of each file, where the load has several.
	Files []FileCounts

	// Rows counts the records that are data, and Loaded those that load, after the fix if there is one.
	Rows, Loaded                int64
	RejectsBefore, RejectsAfter int64
	// Broken is set when the statement as written fails before it has read its rows.
	Broken bool
	// Searched is set when the files had a reading, and statements were tried against it.
	Searched bool

	// IsSureToLoad is set for a large load with no fault, into a table that has no rule which a real run could break.
	IsSureToLoad bool

	// FixedSQL is "" when no fix was found.
	FixedSQL string
	// Proven says that FixedSQL runs, and gives every sound row of the files with its values, and no other.
	Proven bool
	// Unproven says why not, of a fix that is not Proven.
	Unproven string
	// IsStaged is set when the fix reads the fields as text, and a query makes the rows.
	IsStaged bool
	// ReadsTwice is set when the fix has no staging table, and so reads the files once more to list their bad rows.
	ReadsTwice bool
	// Edits make a fix in the user's sources. Unfit says why a proven one has none.
	Edits []Edit
	Unfit string
	// Fails is set when the real run, as fixed unless the mode is AsWritten, ended in an error.
	Fails bool
	// Account is nil unless the mode asks for it.
	Account *Account

	runsAsWritten bool
	scripts       []*remedy.Script
	// readsRight is set when the fix gives the right rows, although bad data may still make it fail.
	readsRight bool
	// explainsFailure is set when the statement rejects more than the bad data.
	explainsFailure bool
}

// Cause is one reason why a load loses or damages rows.
type Cause struct {
	// Code names the kind of cause, for programs.
	Code string
	Text string
	// Files names those that it is in, unless that is all of them. Column is "" unless it is in one.
	Files  []string
	Column string
	// Rows counts those that it affects; AtLeast says that only a part of the input was counted.
	Rows    int64
	AtLeast bool
	// Fix is the change that mends it; "" when there is none, and Advice then says what can be done.
	Fix, Advice string
	// BadData marks values that no statement could rightly load.
	BadData bool
	Samples []digest.Sample
}

// Count says how many rows a cause affects.
func (c Cause) Count() string {
	if c.AtLeast {
		return "at least " + session.Count(c.Rows, "row")
	}
	return session.Count(c.Rows, "row")
}

// Heading is the load's place and its statement, on one line.
func (r *Report) Heading() string {
	return r.Place + ": " + strings.Join(strings.Fields(r.Statement), " ")
}

// Change is one value as it loads now, and as it loads after the fix, both as SQL would show them.
type Change struct{ Column, Before, After string }

// FileCounts says how one file fares as the statement is written, and after the fix.
type FileCounts struct {
	Name                              string
	Rows, RejectsBefore, RejectsAfter int64
}

// samplesOf marks in each example its field or, failing that, a text.
func samplesOf(seen *reading.Seen, mark string) (samples []digest.Sample) {
	for _, e := range seen.Examples[:min(len(seen.Examples), digest.SamplesKept)] {
		start, length := 0, 0
		if text := e.Field; text != "" && strings.Contains(e.Raw[min(e.From, len(e.Raw)):], text) {
			start, length = e.From+strings.Index(e.Raw[e.From:], text), len(text)
		} else if at := strings.Index(e.Raw, mark); at >= 0 {
			start, length = at, len(mark)
		}
		samples = append(samples, digest.SampleAt(e.File, e.Line, e.Raw, start, length))
	}
	return samples
}

func causeOf(err error) Cause {
	failure := diag.From(err)
	return Cause{Code: "error", Text: failure.Error(), Advice: failure.Hint}
}

// AddFailure records the error that the real run ended in.
func (r *Report) AddFailure(err error) {
	isKnown := !r.Proven && r.RejectsAfter > 0 ||
		slices.ContainsFunc(r.Causes, func(c Cause) bool { return c.Code == "error" || c.BadData && !r.Proven })
	r.Fails = true
	if r.Proven && r.runsAsWritten {
		return // that is what the fix is for
	}
	if r.Proven {
		r.Proven, r.Unproven, r.Edits = false, "run as fixed, it fails: "+diag.From(err).Error(), nil
	} else if !isKnown {
		r.Causes = append(r.Causes, causeOf(err))
	}
}

// confirm holds the real run's count against the trial's. It may be lower, for files that were loaded before.
func (r *Report) confirm(loaded int64) {
	if r.Proven && !r.runsAsWritten && loaded > r.Loaded && len(r.scripts) > 1 {
		r.Proven, r.Edits = false, nil
		r.Unproven = fmt.Sprintf("run as fixed, it loads %d rows, where the files have %d", loaded, r.Loaded)
	}
}

// hint is one line on the causes that a fix mends.
func (r *Report) hint() string {
	var causes, changes []string
	for _, c := range r.Causes {
		if c.Fix != "" && r.readsRight && len(r.scripts) == 1 {
			causes, changes = append(causes, c.Text), append(changes, c.Fix)
		} else if c.Advice == unmended {
			causes = append(causes, c.Text)
		}
	}
	switch {
	case causes == nil || !r.explainsFailure:
		return ""
	case changes == nil:
		return strings.Join(causes, "; ") + ": copyinto doctor looks for a fix"
	}
	return strings.Join(causes, "; ") + ": try " + strings.Join(slices.Compact(changes), " and ")
}

// ListOf names the first few of some things.
func ListOf(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
