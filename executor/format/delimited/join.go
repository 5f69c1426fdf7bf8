package delimited

import (
	"bytes"
	"cmp"
	"strings"

	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// A Stream has no quotes, so a line break in a value looks like the end of a short row. A server always reads on.
// This file tells the two apart, so that the value loads and the short row spoils no other.

const (
	// joinReach is how far past its first line a record is weighed.
	joinReach = 16 << 10
	// firstFieldReach is the same for the first field. It is short, because a file with
	// another separator has only such lines, and each of them searches that far.
	firstFieldReach = 512
	// mostBrokenFields bounds the texts with line breaks in one record, and so the cost of many short rows.
	mostBrokenFields = 8
)

// Fit is what a text says about being the value of a field.
type Fit int8

const (
	// Unknown is the fit of an empty text, and of any other that a text column holds.
	Unknown Fit = iota
	Fits
	// Misfits is the fit of a text that does not convert, and TooLong of one that a text column does not hold.
	Misfits
	TooLong
)

// Guide is what a load knows of a Stream beyond its format.
type Guide struct {
	// Fit judges a text as the field at a position, from 1. Without it every fit is Unknown.
	Fit func(position int, text []byte) Fit
	// ServerTerminator is the only one of the row terminators that the server takes; "" when it takes them all.
	ServerTerminator string
}

// joiner weighs the two readings of a Stream's lines.
type joiner struct {
	Guide
	// byLine ends a record where its line ends, and runOn where its last field does.
	byLine, runOn *Scanner
	// wantsCR is set when a line feed alone ends a record here, but not on the server.
	wantsCR bool
}

func newJoiner(s *Scanner, guide Guide) *joiner {
	byLine, runOn := *s, *s
	byLine.format.RunOn, runOn.format.RunOn = false, true
	wantsCR := len(s.format.RowTerminators) > 1 && strings.HasSuffix(guide.ServerTerminator, "\r\n") &&
		s.format.Width > 1
	return &joiner{Guide: guide, byLine: &byLine, runOn: &runOn, wantsCR: wantsCR}
}

// canJoin is false where a field has a fixed size: a line break within that is a short row.
func canJoin(f *plan.DelimitedFormat) bool {
	for _, field := range f.Layout {
		if field.Size != 0 {
			return false
		}
	}
	return f.Stream && f.Width > 1
}

// verdict says whether some lines are one record.
type verdict uint8

const (
	apart verdict = iota
	// perhapsOne is for lines that add up to a record, where no value rules out that they are short rows.
	perhapsOne
	one
)

// join makes a record that starts with a short line of all its lines, if they are one.
func (j *joiner) join(data []byte, r *Record, fields []Field) {
	verdict := j.weigh(data, int(r.Start))
	if verdict == apart {
		return
	}
	if r.Flaw == fault.TooFewFields {
		*r = Record{Start: r.Start}
		j.runOn.streamFields(data, r, fields)
		r.Vanishes = false
	}
	r.Hazards &^= fault.HazardsOf(fault.ShortRow)
	if verdict == perhapsOne {
		r.Hazards |= fault.HazardsOf(fault.LinesJoined)
	}
}

func (j *joiner) weigh(data []byte, start int) verdict {
	first, width := j.lineAt(data, start, nil), int32(j.runOn.format.Width)
	if first.Flaw != fault.TooFewFields {
		return apart
	}
	ofFirstField := apart
	if first.Fields == 1 {
		ofFirstField = j.weighFirstField(data[:min(int(first.End)+firstFieldReach, len(data))], first)
		if ofFirstField == apart {
			return apart
		}
	}
	reach := int(first.End) + joinReach
	data = data[:min(reach, len(data))]
	if j.breaksTooOften(data, first) {
		return apart
	}
	var room [32]Field
	fields := room[:min(int(width), len(room))]
	if int(width) > len(room) {
		fields = make([]Field, width)
	}
	joined := Record{Start: first.Start}
	j.runOn.streamFields(data, &joined, fields)
	switch {
	case int(joined.End) == reach && joined.Fields == first.Fields:
		// No terminator at all follows the short line, so no other row does: this is a long text.
		return one
	case int(joined.End) == reach, joined.Flaw != fault.Plain, joined.Hazards.Has(fault.SurplusJoined):
		return apart
	case first.Fields == 1:
		return ofFirstField
	}
	return j.compare(data, first, joined, fields)
}

func (j *joiner) breaksTooOften(data []byte, first Record) bool {
	broken := 0
	for line, fields := first, first.Fields; int(fields) < j.runOn.format.Width && int(line.End) < len(data); {
		if line.Fields > 1 {
			broken++
		}
		if broken > mostBrokenFields {
			return true
		}
		line = j.lineAt(data, int(line.End), nil)
		fields += line.Fields - 1
	}
	return false
}

// weighFirstField judges a line with no field terminator.
// A number takes the blank lines before it, and a text does not.
func (j *joiner) weighFirstField(data []byte, first Record) verdict {
	if !bytes.Contains(data[first.End:], []byte(cmp.Or(j.runOn.layout(0).Terminator, j.runOn.format.FieldTerminator))) {
		return apart
	}
	r := Record{Start: first.Start, Fields: 1}
	end := j.runOn.streamField(data, int(first.Start), &r)
	if end.endsRow {
		return apart
	}
	switch fit := j.fit(1, data[first.Start:end.at]); {
	case fit == Fits && first.Start == first.TextEnd:
		return one
	case fit == Fits, fit == Unknown && first.Start < first.TextEnd:
		return perhapsOne
	}
	return apart
}

// compare sets the last of a record's lines as its end against the same line as the start of a row.
func (j *joiner) compare(data []byte, first, joined Record, fields []Field) verdict {
	last := first
	for last.End < joined.End {
		last = j.lineAt(data, int(last.End), nil)
	}
	asEnd := 0
	for i, f := range fields {
		switch fit := j.fit(i+1, data[f.Start:f.End]); {
		case fit == Misfits && f.Start <= first.TextEnd && f.End > first.TextEnd:
			return apart // a line break in a column that is not text
		case fit == Misfits, f.Start >= last.Start:
			asEnd = addFit(asEnd, fit)
		}
	}
	asStart, mayBeRow := 0, true
	j.lineAt(data, int(last.Start), fields)
	for i, f := range fields[:last.Fields] {
		fit := j.fit(i+1, data[f.Start:f.End])
		asStart = addFit(asStart, fit)
		mayBeRow = mayBeRow && fit != Misfits && fit != TooLong
	}
	switch {
	case asEnd > asStart && mayBeRow:
		return perhapsOne
	case asEnd > asStart:
		return one
	case asEnd < asStart:
		return apart
	case last.Fields != first.Fields:
		return perhapsOne
	case int(joined.End) < len(data) && j.lineAt(data, int(joined.End), nil).Fields != first.Fields:
		return perhapsOne
	}
	return apart // lines of one length, as in a file with fewer fields than the table has columns
}

// addFit counts the values that fit, or gives -1 once one does not.
func addFit(count int, fit Fit) int {
	switch {
	case count < 0, fit == Misfits:
		return -1
	case fit == Fits:
		return count + 1
	}
	return count
}

func (j *joiner) fit(position int, text []byte) Fit {
	if j.Fit == nil || len(text) == 0 {
		return Unknown
	}
	return j.Fit(position, text)
}

func (j *joiner) lineAt(data []byte, start int, fields []Field) Record {
	r := Record{Start: int32(start)}
	j.byLine.streamFields(data, &r, fields)
	return r
}

// extendLast lets a text in the last field run over line feeds to a CR LF, unless another field starts on the way.
func (j *joiner) extendLast(data []byte, r *Record, fields []Field) {
	terminator, separator := j.ServerTerminator, j.runOn.format.FieldTerminator
	if r.Flaw != fault.Plain || r.TextEnd == r.End || int(r.End-r.TextEnd) == len(terminator) {
		return
	}
	rest := data[r.End:min(int(r.End)+joinReach, len(data))]
	rest, _, _ = bytes.Cut(rest, []byte(separator))
	length := bytes.Index(rest, []byte(terminator))
	if length < 0 || j.fit(int(r.Fields), data[r.TextEnd:int(r.End)+length]) == Misfits {
		return
	}
	r.TextEnd = r.End + int32(length)
	r.End = r.TextEnd + int32(len(terminator))
	if int(r.Fields) <= len(fields) {
		fields[r.Fields-1].End = r.TextEnd
	}
}

// failsAtBlankEnd reports whether the server would not take the empty line that ends a file for one.
func (j *joiner) failsAtBlankEnd(line []byte) bool {
	return j.ServerTerminator != "" && len(line) > len(j.ServerTerminator)
}

// whole splits a text that is known to be one record, whatever lines it has.
func (j *joiner) whole(record []byte) []Field {
	fields, r := make([]Field, j.runOn.format.Width), Record{}
	j.runOn.streamFields(record, &r, fields)
	if int(r.End) < len(record) {
		fields[r.Fields-1].End = int32(len(bytes.TrimSuffix(record, []byte(j.runOn.format.RowTerminators[0]))))
	}
	return fields[:r.Fields]
}
