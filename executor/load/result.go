package load

import (
	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
)

// Result is what a load did. A load that fails after it began has one too.
type Result struct {
	// ID is the load's id in the ledger; 0 when it has no entry.
	ID int64
	// Listing holds the files that were found, and the names that were not.
	Listing *files.Listing
	// Selection divides the listed files into those to read and those that were loaded before.
	Selection *Selection
	// Files holds the outcome of each file that the load reached, indexed as a reject's File is.
	Files []Outcome
	// Parsed, Loaded and Rejected are the sums over the files.
	Parsed, Loaded, Rejected int64
	// Ignored counts the bad values that the redirection clause let pass.
	Ignored int64
	// Hazards are those that the load met.
	Hazards []fault.Sighting
}

// Outcome is what became of one file.
type Outcome struct {
	// File is nil when the rows came from a cursor.
	File   *files.File
	Status ledger.Status
	// Loaded counts the rows that stay in the table or, in a dry run, that would.
	Parsed, Loaded, Rejected int64
	// Blank counts the blank lines and, under DISTINCT, the repeats that were passed over. They are among the Parsed.
	Blank int64
	// First is the file's first reject; nil when it has none.
	First *FirstReject
	// Header holds the names in the file's header, where the format has one.
	Header []string
	// Overran is set when what was skipped as the file's header had more lines than it should.
	Overran bool
	// NotText says what a file is that was read as text, as the server would, although it is none.
	NotText *diag.Error
	// Hazards are those that the file's own rows met.
	Hazards fault.Hazards

	charset string
}

// FirstReject is what is kept of a file's first reject: all but the record itself, which only the ledger holds.
type FirstReject struct {
	*fault.Reject
	// FaultLine and FaultCharacter place its first fault in the file.
	FaultLine, FaultCharacter int64
	// Error is that fault as the server words and places it.
	Error ledger.FirstError
}

// IsSwallowed reports whether all of the file's rows were skipped with its header.
func (o *Outcome) IsSwallowed() bool { return o.Overran && o.Parsed == o.Blank }
