package ledger

import (
	"time"

	"copyinto/planner/catalog"
	"copyinto/planner/plan"
)

// Load is one run of a load plan.
type Load struct {
	// ID is given by Begin, and rises with time.
	ID               int64
	QueryID, Session string
	Statement        plan.Statement
	// Pipe names the pipe that ran the load, if any.
	Pipe string
	// TableID is 0 when the rows went to a query.
	TableID int64
	Table   catalog.Name
	// Columns names the plan's columns.
	Columns []string
	DryRun  bool
	// Ended is zero while the load runs, and for good if its process died.
	Started, Ended time.Time
	// Committed is set, by Loads, where the main file has a commit of the load.
	Committed bool
	// Error is why the statement failed; "" when it did not.
	Error string
	// Details belong to the package that ran the statement.
	Details string

	// Files are indexed by fault.Reject's File. A file that the load never reached has no Status.
	Files []File
}

// Status is what became of one file of a load.
type Status string

// The statuses that a load records.
const (
	Loaded          Status = "Loaded"
	PartiallyLoaded Status = "Partially loaded"
	Failed          Status = "Load failed"
	Skipped         Status = "Load skipped"
)

// The statuses that Loads derives.
const (
	// RolledBack is a file whose rows were undone, by a later failure, a ROLLBACK or a crash.
	RolledBack Status = "Rolled back"
	// Validated is a file of a dry run.
	Validated Status = "Validated"
	// Unfinished is a file that is being read, or was when its process died. Record it as "".
	Unfinished Status = "Unfinished"
)

// File is one file of a load. Its names hold no credentials.
type File struct {
	// Name is the file as reports name it, URL its full path, and Location the stage or folder that holds it.
	Name, URL, Location      string
	Size                     int64
	Status                   Status
	Parsed, Loaded, Rejected int64
	ErrorLimit               int64
	FirstError               FirstError
	// Charset names the character set that the file was read in, and so that of its rejected records; "" is UTF-8.
	Charset string
	// Header holds the names of the file's fields, where the load found fields by name.
	Header []string
}

// FirstError is a file's first fault in its vendor's terms. It outlasts Clear.
type FirstError struct {
	Message         string
	Line, Character int64
	Column          string
}

// Skipped counts the sound rows that were not kept.
func (f *File) Skipped() int64 { return f.Parsed - f.Loaded - f.Rejected }

// WasPassedOver reports whether the load did not open the file: it never got there, skipped it or did not find it.
func (f File) WasPassedOver() bool {
	return f.Status == "" || f.Status == Skipped || f.Parsed == 0 && f.Size == 0 && f.FirstError.Message != ""
}

// Rejected counts the rejected rows of all files.
func (l *Load) Rejected() int64 {
	var n int64
	for i := range l.Files {
		n += l.Files[i].Rejected
	}
	return n
}

func (l *Load) setFile(index int, file File) {
	if missing := index + 1 - len(l.Files); missing > 0 {
		l.Files = append(l.Files, make([]File, missing)...)
	}
	l.Files[index] = file
}

// settle brings the files' counts and statuses into line with the rows that the main file holds.
// Batches commit in file order, so the committed rows are the first ones.
func (l *Load) settle(commits map[int64]int64) {
	kept, committed := commits[l.ID]
	l.Committed = committed
	for i := range l.Files {
		f := &l.Files[i]
		switch {
		case f.Status == "" || f.Status == Skipped:
		case l.DryRun:
			f.Status, f.Loaded = Validated, 0
		case l.TableID != 0:
			f.keep(min(kept, f.Loaded), committed)
			kept -= f.Loaded
		}
	}
}

func (f *File) keep(rows int64, committed bool) {
	whole := committed && rows == f.Loaded
	f.Loaded = rows
	switch {
	case whole && (f.Status == Loaded || f.Status == PartiallyLoaded):
	case rows > 0:
		f.Status = PartiallyLoaded
	case f.Status == Loaded || f.Status == PartiallyLoaded:
		f.Status = RolledBack
	}
}
