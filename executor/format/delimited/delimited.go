package delimited

import (
	"unicode/utf8"

	"copyinto/planner/plan/fault"
)

// ending is the terminator after a field. At the end of the file it is empty, and ends the row.
type ending struct {
	at, length int
	endsRow    bool
}

// delimited scans a record of any number of fields, with quotes and escapes. A flaw never
// ends the record early, so that the next record starts where a reader would expect it.
func (s *Scanner) delimited(data []byte, width int, r *Record, fields []Field) {
	pos := int(r.Start)
	for {
		r.Fields++
		field, end := s.field(data, pos, int(r.Fields) == width, r)
		if int(r.Fields) <= len(fields) {
			fields[r.Fields-1] = field
		}
		pos = end.at + end.length
		if end.endsRow {
			r.TextEnd, r.End = int32(end.at), int32(pos)
			break
		}
		if int(r.Fields) == width && !s.format.Ragged {
			r.flaw(fault.TooManyFields, r.Fields+1, end.at)
		}
		if s.hasLoneSeparator && int(r.Fields) > max(width, len(fields)) {
			pos = s.countSurplus(data, pos, r)
		}
	}
	if int(r.Fields) < width && !s.format.Ragged {
		r.flaw(fault.TooFewFields, r.Fields+1, int(r.TextEnd))
	}
}

// countSurplus passes over plain fields that nothing wants, of which a file with the wrong row terminator has millions.
// It returns the start of the first field that is not plain, or of the last.
func (s *Scanner) countSurplus(data []byte, pos int, r *Record) int {
	separator, next, count := s.format.FieldTerminator[0], pos, int32(0)
	for i, c := range data[pos:] {
		if c == separator {
			next, count = pos+i+1, count+1
		} else if s.special[c] {
			break
		}
	}
	r.Fields += count
	return next
}

func (s *Scanner) field(data []byte, pos int, last bool, r *Record) (Field, ending) {
	opening := pos
	if s.trim {
		opening = s.skipSpaces(data, pos)
	}
	if !startsWith(data[opening:], s.format.Quote) {
		return s.unquoted(data, pos, last, r)
	}
	field, after, closed := s.quoted(data, opening, r)
	if closed && (s.trim || !s.format.StrictQuotes) {
		after = s.skipSpaces(data, after)
	}
	length, endsRow := s.terminatorAt(data[after:], s.format.FieldTerminator, last)
	if length > 0 || after == len(data) {
		return field, ending{after, length, endsRow || length == 0}
	}
	r.flaw(fault.TextAfterQuote, r.Fields, after)
	// With no right reading, the field keeps all its bytes for whoever mends it.
	rest, end := s.unquoted(data, after, last, r)
	return Field{Start: int32(pos), End: rest.End}, end
}

// skipSpaces passes over blanks, unless they are a terminator.
func (s *Scanner) skipSpaces(data []byte, pos int) int {
	for ; pos < len(data) && isSpace(data[pos]); pos++ {
		if length, _ := s.terminatorAt(data[pos:], s.format.FieldTerminator, false); length > 0 {
			break
		}
	}
	return pos
}

func (s *Scanner) unquoted(data []byte, pos int, last bool, r *Record) (Field, ending) {
	field := Field{Start: int32(pos)}
	for {
		pos = s.skipPlain(data, pos)
		field.End = int32(pos)
		if pos == len(data) {
			return field, ending{pos, 0, true}
		}
		if escape, literal := s.escapeAt(data[pos:], false); escape > 0 {
			field.Flags |= Escaped
			pos += escape + literal
			continue
		}
		if length, endsRow := s.terminatorAt(data[pos:], s.format.FieldTerminator, last); length > 0 {
			return field, ending{pos, length, endsRow}
		}
		if s.format.StrictQuotes && startsWith(data[pos:], s.format.Quote) {
			r.flaw(fault.QuoteInField, r.Fields, pos)
		}
		pos++
	}
}

// quoted scans from an opening quote, and gives the place after the closing one or where the search stopped.
func (s *Scanner) quoted(data []byte, opening int, r *Record) (field Field, after int, closed bool) {
	pos := opening + len(s.format.Quote)
	field = Field{Start: int32(pos), Flags: Quoted}
	for {
		for pos < len(data) && !s.specialInQuotes[data[pos]] {
			pos++
		}
		field.End = int32(pos)
		escape, literal := s.escapeAt(data[pos:], true)
		switch {
		case pos == len(data):
			r.flaw(fault.UnclosedQuote, r.Fields, opening)
			return field, pos, false
		case escape > 0:
			field.Flags |= Escaped
			pos += escape + literal
		case startsWith(data[pos:], s.format.Quote):
			return field, pos + len(s.format.Quote), true
		case s.format.SingleLine && s.endsRowAt(data[pos:]):
			r.flaw(fault.LineBreakInField, r.Fields, opening)
			return field, pos, false
		default:
			pos++
		}
	}
}

func (s *Scanner) endsRowAt(data []byte) bool {
	_, endsRow := s.terminatorAt(data, s.format.FieldTerminator, true)
	return endsRow
}

// escapeAt gives the lengths of the escape that data starts with, or 0, and of the text that it makes literal.
func (s *Scanner) escapeAt(data []byte, inQuotes bool) (escape, literal int) {
	f := &s.format
	mark := f.EscapeUnquoted
	if inQuotes {
		if startsWith(data, f.Quote) && startsWith(data[len(f.Quote):], f.Quote) {
			return len(f.Quote), len(f.Quote)
		}
		mark = f.Escape
	}
	if !startsWith(data, mark) {
		return 0, 0
	}
	next := data[len(mark):]
	switch {
	case startsWith(next, mark):
		literal = len(mark)
	case f.EscapeAnything && startsWith(next, f.Quote):
		return len(mark), 0
	case inQuotes && startsWith(next, f.Quote):
		literal = len(f.Quote)
	case !inQuotes:
		literal, _ = s.terminatorAt(next, f.FieldTerminator, false)
	}
	if literal == 0 && !f.EscapeAnything {
		return 0, 0
	}
	return len(mark), literal
}

var flawKinds = map[fault.Detail]fault.Kind{
	fault.TooManyFields: fault.ColumnCount, fault.TooFewFields: fault.ColumnCount,
	fault.EndOfFileInRecord: fault.ColumnCount,
	fault.TextAfterQuote:    fault.Quoting, fault.QuoteInField: fault.Quoting, fault.UnclosedQuote: fault.Quoting,
	fault.LineBreakInField: fault.Quoting, fault.TerminatorInQuotes: fault.Quoting, fault.RunawayField: fault.Syntax,
}

// Fault describes the record's flaw.
func (r *Record) Fault(data []byte) fault.Fault {
	f := fault.Fault{Kind: flawKinds[r.Flaw], Detail: r.Flaw, Field: int(r.FlawField), Offset: int(r.FlawAt - r.Start)}
	if r.Flaw == fault.TextAfterQuote {
		_, size := utf8.DecodeRune(data[r.FlawAt:])
		f.Value = string(data[r.FlawAt:][:size])
	}
	return f
}
