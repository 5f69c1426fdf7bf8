package pipeline

import (
	"unicode/utf8"
	"unsafe"

	"copyinto/executor/format/delimited"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// convertField converts the field at one place in each record of the frame, by the quickest way open to each.
func (w *worker) convertField(f *field, place int, traits chunkTraits) {
	if f.Metadata != plan.NoMetadata {
		if f.Metadata == plan.RecordObject {
			w.convertRecords(f, traits)
		}
		return
	}
	rows, unread := w.everyRow(), w.engine.discards && !f.read
	unusual := !traits.valid || traits.foreign || traits.garbled
	verbatim := f.parser.Verbatim
	if traits.ascii {
		verbatim = f.parser.VerbatimASCII
	}
	switch {
	case place < 0:
	case w.isSparse(f, place):
		rows = w.passEmpty(f, place, unread)
	case f.numbers != nil && w.engine.plainNumbers && !w.isLong(place):
		rows = w.convertNumbers(f, place, unread)
	case verbatim > 0 && !unusual && f.cast == nil:
		rows = w.passVerbatim(f, place, verbatim, unread)
	case f.parser.StoredLength > 0 && !unusual && f.cast == nil:
		rows = w.passMoments(f, place, unread)
	}
	switch {
	case place < 0:
		for row := range w.rows {
			w.setNull(row, f)
		}
	case unusual:
		for _, row := range rows {
			w.convertUnusual(int(row), f, place, traits)
		}
	case unread:
		w.checkPlain(rows, f, place, traits)
	default:
		w.convertPlain(rows, f, place, traits)
	}
	if f.cast != nil {
		for _, row := range rows {
			w.runStep(int(row), f.cast)
		}
	}
}

// isSparse guesses, from its first rows, whether a field is mostly empty and so NULL.
func (w *worker) isSparse(f *field, place int) bool {
	const sample = 4
	if !w.engine.emptyIsNull || f.required || f.cast != nil || len(w.rows) < sample {
		return false
	}
	empty := 0
	for row := range sample {
		if cell := w.cursor.Fields[row*w.cursor.Keep+place]; cell.Start == cell.End {
			empty++
		}
	}
	return empty > sample/2
}

// isLong guesses, from its first rows, whether a field's numbers are too long for a column parser.
func (w *worker) isLong(place int) bool {
	const sample = 3
	for row := range min(sample, len(w.rows)) {
		if cell := w.cursor.Fields[row*w.cursor.Keep+place]; cell.End-cell.Start <= convert.LongestInColumn {
			return false
		}
	}
	return true
}

// passEmpty makes the field NULL, and lists the rows where it is not empty. It does not branch on which those are.
func (w *worker) passEmpty(f *field, place int, unread bool) []int32 {
	cells, keep, rest, n := w.cursor.Fields[place:], w.cursor.Keep, w.someRows, 0
	for row := range len(w.rows) {
		cell := &cells[row*keep]
		rest[n] = int32(row)
		n += int(-(uint32(cell.End-cell.Start) | cell.Flags) >> 31)
	}
	for i := f.slot; i < len(w.values) && !unread; i += w.stride {
		w.values[i] = value.Null
	}
	return rest[:n]
}

// passVerbatim takes the field as it stands where it is plain text of at most so many bytes, and lists the other rows.
func (w *worker) passVerbatim(f *field, place, longest int, unread bool) []int32 {
	data, cells, keep, suspect := w.batch.data, w.cursor.Fields[place:], w.cursor.Keep, &w.engine.suspect
	rest := w.someRows[:0]
	for row := range len(w.rows) {
		if text := plainText(data, cells[row*keep], suspect); uint(len(text)-1) >= uint(longest) {
			rest = rest[:len(rest)+1]
			rest[len(rest)-1] = int32(row)
		} else if !unread {
			w.values[row*w.stride+f.slot] = value.OfText(text)
		}
	}
	return rest
}

// passMoments is passVerbatim for dates and timestamps that are in stored form.
func (w *worker) passMoments(f *field, place int, unread bool) []int32 {
	data, cells, keep, suspect := w.batch.data, w.cursor.Fields[place:], w.cursor.Keep, &w.engine.suspect
	rest, length := w.someRows[:0], f.parser.StoredLength
	for row := range len(w.rows) {
		if text := plainText(data, cells[row*keep], suspect); len(text) != length || !convert.IsStoredMoment(text) {
			rest = append(rest, int32(row))
		} else if !unread {
			w.values[row*w.stride+f.slot] = value.OfText(text)
		}
	}
	return rest
}

// convertNumbers converts the field where it is a plain number, and lists the other rows.
func (w *worker) convertNumbers(f *field, place int, unread bool) []int32 {
	column := convert.Column{Data: w.batch.data, Spans: w.cursor.Fields[place:], Step: w.cursor.Keep, Left: w.someRows}
	switch {
	case f.cast != nil:
		f.numbers.Parse(&column, w.values[f.cast.column-1:], w.stride)
	case unread:
		f.numbers.Check(&column)
	default:
		f.numbers.Parse(&column, w.values[f.slot:], w.stride)
	}
	return column.Left
}

// everyRow lists the frame's rows, and makes room in someRows for as many.
func (w *worker) everyRow() []int32 {
	for len(w.allRows) < len(w.rows) {
		w.allRows, w.someRows = append(w.allRows, int32(len(w.allRows))), append(w.someRows, 0)
	}
	return w.allRows[:len(w.rows)]
}

// plainText gives a field's text when nothing has to be done to it before conversion, and otherwise "".
func plainText(data []byte, cell delimited.Field, suspect *[256]bool) string {
	if cell.Flags > delimited.Quoted || cell.Start == cell.End {
		return ""
	}
	first := &data[cell.Start]
	if suspect[*first] {
		return ""
	}
	return unsafe.String(first, uint32(cell.End-cell.Start))
}

func (w *worker) convertPlain(rows []int32, f *field, place int, traits chunkTraits) {
	data, cells, keep, suspect := w.batch.data, w.cursor.Fields[place:], w.cursor.Keep, &w.engine.suspect
	values, stride, parse, scratch := w.values[f.slot:], w.stride, f.parser.Parse, w.scratch
	emptyIsNull := w.engine.emptyIsNull && !f.required
	for _, i := range rows {
		row := int(i)
		cell := cells[row*keep]
		switch text := plainText(data, cell, suspect); {
		case text != "":
			v, outcome := parse(text, scratch)
			values[row*stride] = v
			if outcome != (convert.Outcome{}) {
				w.judge(row, f, text, outcome)
			}
		case emptyIsNull && cell.Flags == 0 && cell.Start == cell.End:
			values[row*stride] = value.Null
		default:
			w.convertUnusual(row, f, place, traits)
		}
	}
}

// checkPlain is convertPlain for a value that nobody will read.
func (w *worker) checkPlain(rows []int32, f *field, place int, traits chunkTraits) {
	data, cells, keep, suspect := w.batch.data, w.cursor.Fields[place:], w.cursor.Keep, &w.engine.suspect
	check, scratch := f.parser.Check, w.scratch
	emptyIsNull := w.engine.emptyIsNull && !f.required
	for _, i := range rows {
		row := int(i)
		cell := cells[row*keep]
		switch text := plainText(data, cell, suspect); {
		case text != "":
			if outcome := check(text, scratch); outcome != (convert.Outcome{}) {
				w.judge(row, f, text, outcome)
			}
		case !emptyIsNull || cell.Flags != 0 || cell.Start != cell.End:
			w.convertUnusual(row, f, place, traits)
		}
	}
}

func (w *worker) convertUnusual(row int, f *field, place int, traits chunkTraits) {
	if w.rows[row].unread {
		return
	}
	cell := w.cursor.Fields[row*w.cursor.Keep+place]
	text, isNull := w.engine.scanner.Read(w.batch.data, cell, w.engine.nulls, w.scratch)
	if isNull {
		w.setNull(row, f)
		return
	}
	if w.engine.keepsQuotes && isQuoted(text) && f.Type.Kind == value.Text {
		w.note(row, fault.QuotesKept, f.column)
	}
	if traits.foreign && !convert.IsASCII(text) && utf8.ValidString(text) {
		w.note(row, fault.CodePage, f.column)
	}
	if cell.Flags == delimited.Escaped && w.watches(fault.StrayEscape) &&
		w.engine.scanner.HasStrayEscape(w.batch.data, cell) {
		w.note(row, fault.StrayEscape, f.column)
	}
	if traits.garbled {
		text = w.mendUTF8(row, f, text)
	}
	w.convertText(row, f, text, traits.valid)
}

// mendUTF8 notes a field that is UTF-8 in spite of the stated code page, and gives the text to load.
func (w *worker) mendUTF8(row int, f *field, text string) string {
	mended, isUTF8 := w.engine.statedPage.AsUTF8(text, w.scratch)
	if !isUTF8 {
		return text
	}
	if w.plan.Bulk.RawBytes && f.Type.Kind == value.Text && f.Type.Unit == value.UTF8Bytes {
		return mended
	}
	w.note(row, fault.UTF8InCodePage, f.column)
	if w.plan.Settings.Exact {
		return text
	}
	return mended
}
