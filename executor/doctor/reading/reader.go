package reading

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// Row is what a reading makes of one record.
type Row struct {
	Line  int64
	Aside Aside
	// Fault is the first thing wrong with the record. Its Kind is None in a sound row.
	Fault Fault
	// Values has one for each of the wanted columns, in a sound row.
	Values []value.Value

	faults int
	record *Record
}

// Text is the record as it is written, with a terminator; "" for one that is not delimited text.
func (r *Row) Text() string {
	if r.record == nil {
		return ""
	}
	return r.record.Raw + cmp.Or(r.record.End, "\n")
}

// IsSound reports whether the record is a row that should load.
func (r *Row) IsSound() bool { return r.Aside == Data && r.Fault.Kind == fault.None }

// Fault is what makes a record bad data. Column counts from 0, and is -1 for the whole record.
type Fault struct {
	Kind   fault.Kind
	Detail fault.Detail
	Column int
}

// reader turns records into rows, and takes their census.
type reader struct {
	*Reading
	census     *Census
	converters []*converter
	file       string
	// number is that of the current record in its file, and place that of the field being read.
	number int64
	place  int
	record *Record
	row    Row
	// asWritten has, for each column with dates of several forms, the converter that the statement has; else nil.
	asWritten []*converter
	// end is the terminator of the latest run of records, of which ends have not been counted.
	end  string
	ends int64
	// hasTextEdge is set when a row's first or last field is text.
	hasTextEdge bool
}

func newReader(r *Reading) *reader {
	reader := &reader{Reading: r}
	reader.census = &Census{
		Ends: map[string]int64{}, Faults: map[Fault]*Seen{}, Columns: make([]ColumnCensus, len(r.Spellings)),
	}
	reader.asWritten = make([]*converter, len(r.Spellings))
	reader.row.Values = make([]value.Value, len(r.Spellings))
	for i := range r.Spellings {
		s := &r.Spellings[i]
		reader.converters = append(reader.converters, r.converter(i, s))
		if s.Dates != nil && len(s.Dates.Models) > 1 {
			plain := *s
			plain.Dates = nil
			reader.asWritten[i] = r.converter(i, &plain)
		}
		isAtEdge := s.Field == 0 || s.Field == r.Width-1
		reader.hasTextEdge = reader.hasTextEdge || isAtEdge && s.Type.Kind == value.Text && r.IsDelimited()
	}
	return reader
}

func (r *reader) see(seen *Seen, field string) {
	seen.countIn(r.file)
	if seen.Count <= examplesKept {
		r.keep(seen, field)
	}
}

func (r *reader) keep(seen *Seen, field string) {
	record := *r.record
	record.Raw = cmp.Or(record.Raw, field) // a sound document is not kept as text
	from := 0
	for _, earlier := range record.Fields[:min(r.place, len(record.Fields))] {
		from += len(earlier.Text) + len(r.Separator)
	}
	seen.Examples = append(seen.Examples, Example{
		From: from,
		File: r.file, Line: record.Line, Raw: strings.Clone(record.Raw[:min(len(record.Raw), longestKept)]),
		End: record.End, Field: strings.Clone(field[:min(len(field), longestKept)]), FieldsHad: len(record.Fields),
	})
}

func (r *reader) countEnds() {
	if r.end != "" {
		r.census.Ends[r.end] += r.ends
	}
	r.ends = 0
}

// read gives a row that lasts until the next call.
func (r *reader) read(record *Record) *Row {
	row, census := &r.row, r.census
	r.record, r.number, r.place = record, r.number+1, 0
	row.Line, row.Fault, row.faults, row.record = record.Line, Fault{}, 0, record
	if record.End != r.end {
		r.countEnds()
		r.end = record.End
	}
	r.ends++
	if row.Aside = r.asideOf(record); row.Aside == Data {
		r.readFields(record)
	}
	if row.Fault.Kind != fault.None && isComment(record.Raw) && !strings.HasPrefix(record.Raw, "#N") {
		row.Aside, row.Fault = Comment, Fault{}
	}
	switch {
	case row.Aside != Data:
		r.see(&census.Asides[row.Aside], "")
		census.Trailing++
		return row
	case row.Fault.Kind != fault.None:
		census.Bad++
	default:
		census.Rows++
	}
	census.LastData, census.Trailing = r.number, 0
	r.see(&census.All, "")
	if record.Quoted {
		r.see(&census.Quoted, "")
	}
	if record.Escaped {
		r.see(&census.Escaped, "")
		r.noteCodes(record)
	}
	if record.Spaced {
		r.see(&census.Spaced, "")
	}
	if (record.Quoted || record.Escaped || r.Joins || r.End != "") && strings.Contains(record.Raw, "\n") {
		r.see(&census.Multiline, "")
	}
	return row
}

func (r *reader) noteCodes(record *Record) {
	if r.Escaping != AllEscapes {
		return
	}
	isCoded := false
	for at := 0; at+1 < len(record.Raw); at++ {
		if record.Raw[at] != '\\' {
			continue
		}
		at++
		if _, isCode := ControlEscapes[record.Raw[at]]; isCode {
			isCoded = true
			if strings.IndexByte(r.census.Codes, record.Raw[at]) < 0 {
				r.census.Codes += record.Raw[at : at+1]
			}
		}
	}
	if isCoded {
		r.see(&r.census.Coded, "")
	}
}

func (r *reader) asideOf(record *Record) Aside {
	last := r.Want.Format.Delimited.LastRecord
	switch {
	case !r.IsDelimited():
		return Data
	case r.number <= int64(len(r.Top)):
		return AtTop
	case last > 0 && r.number > last:
		return Footer
	case isBlank(record) &&
		(r.Width > 1 || r.Spellings[0].NotNull || record.Raw == "\x1a" || r.Want.Format.Delimited.SkipBlankLines):
		return Blank
	case len(r.Top) > 0 && r.repeats(record):
		return Repeated
	case len(r.Footers) > 0 && len(record.Raw) < longestFooter && r.isKnownFooter(record):
		return Footer
	case record.Raw != "" && strings.IndexByte("-=+| ", record.Raw[0]) >= 0 && isRule(record.Raw):
		return Rule
	}
	return Data
}

const longestFooter = 200

// isKnownFooter also knows another file's footer, which has the same words and other figures.
func (r *reader) isKnownFooter(record *Record) bool {
	return slices.ContainsFunc(r.Footers, func(footer string) bool {
		return footer == record.Raw || record.Raw != "" && footer[0] == record.Raw[0] && !isDigit(rune(footer[0])) &&
			withoutFigures(footer) == withoutFigures(record.Raw) && r.closes(record, nil)
	})
}

func withoutFigures(text string) string {
	return strings.Join(strings.FieldsFunc(text, isDigit), "0")
}

func (r *reader) fail(f Fault, field string) {
	r.row.faults++
	if f.Column >= 0 && f.Kind <= fault.NotNull {
		r.census.Columns[f.Column].Faults[f.Kind]++
	}
	if r.row.Fault.Kind != fault.None {
		return
	}
	r.row.Fault = f
	if isComment(r.record.Raw) && !strings.HasPrefix(r.record.Raw, "#N") {
		return
	}
	seen := r.census.Faults[f]
	if seen == nil {
		seen = &Seen{}
		r.census.Faults[f] = seen
	}
	seen.countIn(r.file)
	if seen.Count <= examplesKept || seen.Count <= badKept && len(r.record.Raw) < 4<<10 {
		r.keep(seen, field)
	}
	if f.Column >= 0 && (f.Kind == fault.Truncation || f.Kind == fault.Overflow) {
		longest := &r.census.Columns[f.Column].Longest
		if longest.Examples == nil || len(field) > len(longest.Examples[0].Field) {
			longest.Examples = nil
			r.keep(longest, field)
		}
	}
}

func (r *reader) readFields(record *Record) {
	fields := record.Fields
	isShort := len(fields) < r.Width
	isCut := record.End == "" && !r.Want.TakesShortRows || len(fields) == 1 && !r.Want.TakesShortRows
	switch {
	case record.Malformed:
		r.fail(Fault{Kind: fault.Quoting, Column: -1}, "")
		return
	case isShort && r.EndsInSeparator && len(fields) == r.Width-1 && record.End != "":
	case isShort && (!r.Ragged || isCut):
		if len(fields) == 1 && r.hasTextEdge && record.End != "" && !isComment(record.Raw) {
			r.see(&r.census.Orphans, "")
		}
		r.fail(Fault{fault.ColumnCount, fault.TooFewFields, -1}, "")
		return
	case isShort:
		r.see(&r.census.Short, "")
	case len(fields) > r.Width && !r.Want.TakesShortRows,
		r.EndsInSeparator && strings.TrimSpace(fields[r.Width-1].Text) != "":
		r.fail(Fault{fault.ColumnCount, fault.TooManyFields, -1}, "")
		return
	}
	isPlain := isPrintableText(record.Raw)
	if !isPlain && !utf8.ValidString(record.Raw) {
		r.fail(Fault{Kind: fault.Encoding, Column: -1}, "")
		return
	}
	if !isPlain && !isASCII(record.Raw) {
		r.see(&r.census.Foreign, "")
	}
	for i := range r.Spellings {
		var field Field
		if place := r.Spellings[i].Field; place >= 0 && place < len(fields) {
			field, r.place = fields[place], place
		}
		r.row.Values[i] = r.valueOf(i, field, isPlain)
	}
}

// isPrintableText reports whether a text has nothing but printable ASCII and tabs.
func isPrintableText(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-' ' > '~'-' ' && c != '\t' {
			return false
		}
	}
	return true
}

func (r *reader) valueOf(column int, field Field, isPlain bool) value.Value {
	s, census := &r.Spellings[column], &r.census.Columns[column]
	written := field.Text
	if r.record.Escaped && strings.ContainsFunc(written, func(c rune) bool { return c == '\\' || c < ' ' }) {
		census.Coded++
	}
	if s.Clean != nil {
		if field.Text = applyAll(s.Clean, written); field.Text != written {
			r.see(&census.Cleaned, written)
		}
	}
	switch {
	case field.Text == "":
		if s.Field >= 0 {
			r.see(&census.Empty, "")
		}
		if field.Quoted {
			census.QuotedEmpty++
		}
		if s.Empty == EmptyIsText || s.Empty == QuotedEmptyIsText && field.Quoted ||
			s.Empty == EitherEmpty && s.NotNull && field.Quoted && s.Type.Kind == value.Text {
			break
		}
		return r.null(column, written)
	case s.isNull(field):
		r.see(&census.NullWords, written)
		return r.null(column, written)
	}
	v, outcome := r.converters[column].convert(field.Text)
	switch {
	case outcome.Fault != fault.None && r.Want.Columns[column].Lenient:
		return r.null(column, written)
	case outcome.Fault != fault.None:
		r.fail(Fault{Kind: outcome.Fault, Column: column}, written)
		return value.Null
	case outcome.Flags&convert.Rounded != 0:
		r.see(&census.Rounded, written)
	case s.Type.Kind == value.Text && !isPlain:
		r.inspectText(census, field.Text)
	case len(field.Text) > 2 && field.Text[0] == '0' && isDigit(rune(field.Text[1])) && s.Type.Kind.IsExact():
		r.see(&census.LeadingZeros, written)
	}
	if plain := r.asWritten[column]; plain != nil {
		if read, outcome := plain.convert(field.Text); outcome.Fault != fault.None || read != v {
			r.see(&census.Misread, written)
		}
	}
	r.see(&census.Filled, written)
	return v
}

func (r *reader) inspectText(census *ColumnCensus, text string) {
	switch {
	case isPrintableText(text):
	case strings.ContainsRune(text, '\uFFFD'):
		r.see(&census.Lost, text)
	case strings.ContainsFunc(text, isStray) || len(garbledIn(text)) > 0:
		r.see(&census.Odd, text)
	}
}

func (r *reader) null(column int, written string) value.Value {
	c := &r.Want.Columns[column]
	if r.Spellings[column].NotNull && c.WhenNull.IsNull() && !c.Optional {
		r.fail(Fault{Kind: fault.NotNull, Column: column}, written)
	}
	return c.WhenNull
}
