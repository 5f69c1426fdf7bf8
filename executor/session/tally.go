package session

import "copyinto/grammar/diag"

// Tally counts what a run's closing summary and exit status depend on.
type Tally struct {
	// Loads are the ids of the loads that ran.
	Loads []int64
	// Untold are those that have ended since a front end last emptied this list.
	Untold []int64
	// Rejected counts rejected rows; Dropped, those lost to a tolerance that the script did not write.
	Rejected, Dropped int64
	// CaughtErrors are the failed loads that a handler swallowed.
	CaughtErrors []*diag.Error
	// Empty are the loads that got no row from a file that had some.
	Empty []EmptyLoad
	// Setbacks are the errors that kept loads from running, or had them rolled back.
	Setbacks []*Setback
	// Omissions is other work that the run left out.
	Omissions []Omission
	// Procedures holds a call of each load procedure that the run defined.
	Procedures []string
	// NoFiles counts paths and patterns that matched nothing.
	NoFiles int
	// FailedLoads counts loads that ended in an error.
	FailedLoads int
	// Errors counts statements that failed without ending the run.
	Errors int
}

// Site is a statement, for a summary to point at.
type Site struct {
	Source *diag.Source
	Span   diag.Span
	// Label is the statement's opening words, such as "BULK INSERT orders".
	Label string
	// Built is the text that the statement would run, if it runs a string whose value is known.
	Built string
}

// Place is the statement's file, line and column.
func (s Site) Place() string { return (&diag.Error{Source: s.Source, Span: s.Span}).Place() }

// Text is the statement as written, secrets included.
func (s Site) Text() string { return s.Source.Text[s.Span.Start:s.Span.End] }

func (s Site) String() string { return s.Place() + ": " + s.Label }

// EmptyLoad is a load that kept no row of some files that had rows.
type EmptyLoad struct {
	// Site is nil for a load that no statement asked for.
	Site *Site
	// Table is the ID of the load's table; 0 where a query read the files.
	Table int64
	Files []EmptyFile
}

// EmptyFile is one of those files. Reason says what became of its rows.
type EmptyFile struct{ URL, Name, Reason string }

// Setback is an error, and what it cost beyond its own statement.
type Setback struct {
	Cause *diag.Error
	// Shown is set once the user has seen the error, or will among the CaughtErrors.
	Shown bool
	// Skipped are the loads that did not run, and Undone those that ran and were rolled back.
	Skipped, Undone []Site
}

// Omission is work that a statement left out without failing.
type Omission struct {
	Site Site
	// Text says what was left out.
	Text string
}

// Omit records an omission, once however often its statement runs.
func (t *Tally) Omit(site Site, text string) {
	for _, known := range t.Omissions {
		if known.Text == text && known.Site.Place() == site.Place() {
			return
		}
	}
	t.Omissions = append(t.Omissions, Omission{site, text})
}

// IsIncomplete reports whether any work was left out.
func (t *Tally) IsIncomplete() bool {
	for _, setback := range t.Setbacks {
		if len(setback.Skipped)+len(setback.Undone) > 0 {
			return true
		}
	}
	return len(t.Omissions) > 0
}
