package reading

import (
	"slices"
	"strings"

	"copyinto/planner/plan/fault"
)

// Seen counts the records that show something, and keeps the first of them.
type Seen struct {
	Count    int64
	Examples []Example
	// Files names those that they are in.
	Files []string
}

func (s *Seen) countIn(file string) {
	s.Count++
	if n := len(s.Files); n == 0 || s.Files[n-1] != file {
		s.Files = append(s.Files, file)
	}
}

// Example is a record, with the field that is of interest.
type Example struct {
	File     string
	Line     int64
	Raw, End string
	// Field is the text of interest, which is no earlier in Raw than From.
	Field     string
	From      int
	FieldsHad int
}

// Census is what the records read so far have shown.
type Census struct {
	// Rows counts the sound rows, and Bad the records that are data and are not sound.
	Rows, Bad int64
	// LastData is the number of the last record that is no aside, from the top of its file.
	LastData int64
	// Trailing counts the records below that one.
	Trailing int64
	// Ends counts the records by their terminator.
	Ends   map[string]int64
	Asides [asideCount]Seen
	Faults map[Fault]*Seen
	// Orphans are lines with no separator beside a row, of whose first or last text they could be a part.
	All, Quoted, Escaped, Spaced, Foreign, Multiline, Short, Orphans Seen
	Columns                                                          []ColumnCensus
	// Coded are the records with an escape that stands for a character, as \n does. Codes has the letters of those.
	Coded Seen
	Codes string
}

// ColumnCensus is what one column's fields have shown.
type ColumnCensus struct {
	Filled, Cleaned, NullWords, Empty, Rounded, LeadingZeros Seen
	// Odd are texts that still have a control character or garbled letters, and Lost those with U+FFFD.
	Odd, Lost Seen
	// Misread are the dates, of a column that has several forms, that the statement rejects or takes for others.
	Misread Seen
	// Coded counts the values that had a backslash or a control character escaped, and QuotedEmpty those written "".
	Coded, QuotedEmpty int64
	// Longest has the longest of the values that the column is too small for.
	Longest Seen
	// Faults counts the bad values by their kind, whether or not they were their row's first fault.
	Faults [fault.NotNull + 1]int64
}

const (
	examplesKept = 3
	// badKept is how many bad records of one kind may become witnesses.
	badKept     = 200
	longestKept = 64 << 10
)

// Witnesses are the records, but for those up to a line of one file, that are unlike the rest.
// The bad ones come in proportion to their share.
func (c *Census) Witnesses(file string, after int64) (records []string) {
	taken := map[Example]bool{}
	add := func(seen *Seen, most int64) {
		for _, e := range seen.Examples[:min(int64(len(seen.Examples)), most)] {
			place := Example{File: e.File, Line: e.Line}
			if (e.File != file || e.Line > after) && e.End != "" && !taken[place] && len(e.Raw) < longestKept {
				records, taken[place] = append(records, e.Raw+e.End), true
			}
		}
	}
	for _, f := range c.FaultsInOrder() {
		seen := c.Faults[f]
		add(seen, max(examplesKept+3, seen.Count*mostRecords/(c.Rows+c.Bad)))
	}
	for _, seen := range []*Seen{&c.Quoted, &c.Escaped, &c.Spaced, &c.Foreign, &c.Multiline, &c.Short, &c.Coded,
		&c.Asides[Blank], &c.Asides[Repeated], &c.Asides[Rule], &c.Asides[Comment]} {
		add(seen, examplesKept)
	}
	for i := range c.Columns {
		column := &c.Columns[i]
		for _, seen := range []*Seen{&column.Odd, &column.Empty, &column.Rounded, &column.NullWords, &column.Longest} {
			add(seen, 1)
		}
	}
	return records
}

// FaultsInOrder lists the kinds of bad record as they first came.
func (c *Census) FaultsInOrder() []Fault {
	var faults []Fault
	for f := range c.Faults {
		faults = append(faults, f)
	}
	slices.SortFunc(faults, func(a, b Fault) int {
		first, second := c.Faults[a].Examples[0], c.Faults[b].Examples[0]
		if first.File != second.File {
			return strings.Compare(first.File, second.File)
		}
		return int(first.Line - second.Line)
	})
	return faults
}
