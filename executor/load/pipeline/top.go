package pipeline

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"copyinto/executor/format/delimited"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value/charset"
)

var duplicateHeader = &diag.Kind{Text: "the header of '{1}' names the column \"{2}\" twice"}

func (f *openFile) openDelimited(ctx context.Context, e *engine) error {
	if err := f.openText(ctx, e); err != nil {
		return err
	}
	format, text := &e.plan.Format.Delimited, f.cutter.text
	if text.Charset() != charset.UTF8 {
		f.Charset = text.Charset().Name
	}
	// A server heeds the mark of UTF-16, and not that of UTF-8.
	f.oemOnServer = e.watches(fault.CodePage) && (f.Charset == "" || !text.Marked())
	f.markIsJunk = f.oemOnServer && text.Marked()
	if e.watches(fault.WideText) && text.IsMisreadWide() {
		f.sight(fault.WideText, 1)
	}
	f.shape = e.shape
	if err := f.readTop(e); err != nil {
		return err
	}
	if e.watches(fault.UnreadValue) {
		f.shape.watchUnread(f.Header, e.plan.Omitted)
	}
	f.lines = f.cutter.lines
	if format.LastRecord > 0 {
		f.lastRecord = format.LastRecord
	}
	if format.SkipLast > 0 {
		last, err := lastRecordToKeep(ctx, e, f.File)
		f.lastRecord = min(f.lastRecord, last)
		return err
	}
	return nil
}

// readTop passes over the skipped lines and records, and reads the header.
func (f *openFile) readTop(e *engine) error {
	format := &e.plan.Format.Delimited
	endings := "\n"
	if slices.Contains(format.RowTerminators, "\r") {
		endings = "\r\n"
	}
	count := newLineCount(format.RowTerminators)
	for ; f.Skipped < format.SkipLines; f.Skipped++ {
		if f.Skipped == format.SkipLines-1 && e.watches(fault.HeaderOrder) {
			header, err := f.cutter.peekLine(endings)
			if err != nil {
				return err
			}
			f.checkHeaderOrder(e, header)
		}
		more, err := f.cutter.skipLine(endings, count)
		f.Overran = count.lines > format.SkipLines
		if !more {
			return err
		}
	}
	var r delimited.Record
	short := 0
	for skip := format.SkipRecords; skip > 0 || format.Header && f.Header == nil; skip-- {
		data, err := f.cutter.peekRecord(f.URL, f.shape.width, &r)
		if data == nil {
			return err
		}
		f.Skipped++
		f.inspectSkipped(e, data, &r)
		f.Overran = f.Overran || overruns(format, data, &r)
		if skip <= 0 && !e.scanner.IsBlank(data[:r.TextEnd]) {
			if err := f.readHeader(e, data, &r); err != nil {
				return err
			}
		}
		if skip == 1 && !format.Header && e.watches(fault.HeaderOrder) {
			f.checkHeaderOrder(e, data[:r.End])
		}
		if r.Flaw == fault.TooFewFields && e.watches(fault.ShortHeader) {
			short++
		}
		f.cutter.take(int(r.End))
	}
	if short > 0 {
		return f.skipTitled(e, short)
	}
	return nil
}

// overruns reports whether a record has several lines, and no quotes to account for them.
func overruns(format *plan.DelimitedFormat, data []byte, r *delimited.Record) bool {
	text, count := data[:r.TextEnd], newLineCount(nil)
	count.add(text)
	mayBeQuoted := r.End > r.TextEnd && format.Quote != "" && bytes.Contains(text, []byte(format.Quote))
	return count.lines > 1 && !mayBeQuoted
}

// inspectSkipped looks at a record that is not data, whose faults still matter where they can swallow some.
func (f *openFile) inspectSkipped(e *engine, data []byte, r *delimited.Record) {
	format, line := &e.plan.Format.Delimited, f.cutter.lines+1
	endsInHeader := format.RunOn && f.Skipped == format.SkipRecords && f.isHeader(e, data[:r.End])
	if e.watches(fault.LineEnding) && serverWantsCR(e.plan) && endsOtherwise(e.plan, &f.shape, data, r) {
		f.sight(fault.LineEnding, line)
	} else if e.watches(fault.ShortHeader) && r.Hazards.Has(fault.ShortRow) && !endsInHeader {
		f.sight(fault.ShortHeader, line)
	}
	swallows := r.Flaw == fault.UnclosedQuote || r.Flaw == fault.RunawayField ||
		r.Flaw == fault.EndOfFileInRecord && format.RunOn
	if f.malformed != nil || r.Flaw == fault.Plain || !swallows && !format.CheckSkipped {
		return
	}
	cause := r.Fault(data)
	if format.CheckSkipped {
		cause.Detail = fault.InSkippedRecord
	}
	reject := fault.Reject{
		File: f.index, Line: line, Record: f.Skipped, Fields: int(r.Fields), Faults: []fault.Fault{cause},
	}
	f.setSource(&reject, data[:r.End], f.cutter.offset)
	f.malformed = reject.Clone()
}

func (f *openFile) sight(h fault.Hazard, line int64) {
	if !slices.ContainsFunc(f.sightings, func(s fault.Sighting) bool { return s.Hazard == h }) {
		f.sightings = append(f.sightings, fault.Sighting{Hazard: h, Rows: 1, File: f.index, Line: line})
	}
}

// setSource gives a reject the bytes that its text was decoded from.
func (f *openFile) setSource(r *fault.Reject, text []byte, offset int64) {
	r.Raw, r.Offset = f.cutter.text.Source(text, offset)
	if f.Charset != "" {
		r.Text = text
	}
}

func (f *openFile) readHeader(e *engine, data []byte, r *delimited.Record) error {
	if r.Fields > delimited.MaxFields {
		return diag.OverLimit.New("the header of '"+f.URL+"'", "65,536 fields")
	}
	f.Header = e.scanner.Texts(data[:r.End])
	for i, name := range f.Header {
		f.Header[i] = strings.Clone(name)
	}
	if e.plan.Format.Delimited.Width == plan.HeaderWidth {
		f.shape.width = len(f.Header)
	}
	f.shape.places, f.present = e.plan.Places(f.Header), make([]bool, len(e.fields))
	for i := range e.fields {
		if f.shape.places[i] == plan.AmbiguousPlace {
			return duplicateHeader.New(f.URL, e.fields[i].Name)
		}
		f.present[i] = f.shape.places[i] >= 0
	}
	f.shape.index(e.fields)
	return nil
}

// looksLikeHeader reports whether most fields of a record are the names of the columns that they go to.
func looksLikeHeader(e *engine, shape *shape, record []byte) bool {
	named, used := 0, 0
	for i, text := range e.scanner.Texts(record) {
		if column := shape.columnAt(i + 1); column > 0 {
			used++
			if strings.EqualFold(bareName(text), bareName(e.plan.Columns[column-1].Name)) {
				named++
			}
		}
	}
	return 2*named > used
}

// bareName drops what differs between a header's spelling of a name and a table's.
func bareName(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"_- \r", r) {
			return -1
		}
		return r
	}, name)
}
