package delimited

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// quoteReach is how far past its line a quoted field of a Stream may close and still be taken for one.
const quoteReach = 4 << 10

const usualQuote = `"`

func quoteAwareOf(f *plan.DelimitedFormat) *Scanner {
	for _, field := range f.Layout {
		if field.Terminator != "" || field.Size != 0 {
			return nil
		}
	}
	if strings.Contains(f.FieldTerminator+strings.Join(f.RowTerminators, ""), usualQuote) {
		return nil
	}
	return New(&plan.Format{Delimited: plan.DelimitedFormat{
		FieldTerminator: f.FieldTerminator, RowTerminators: f.RowTerminators,
		Quote: usualQuote, StrictQuotes: true, Ragged: true,
	}})
}

// stream scans a record whose fields each end in their own way. The empty line at the end of a file
// is no record, so it returns false, unless there is a hazard to report.
func (s *Scanner) stream(data []byte, r *Record, fields []Field) bool {
	pos := int(r.Start)
	if rest := len(data) - pos; s.format.Width > 1 && rest == s.recordEndAt(data[pos:]) {
		r.End = int32(len(data))
		if s.joiner != nil && s.joiner.failsAtBlankEnd(data[pos:]) {
			r.TextEnd, r.Vanishes, r.Hazards = r.Start, true, fault.HazardsOf(fault.LineEnding)
		}
		return r.Vanishes
	}
	quoted := s.streamFields(data, r, fields)
	if s.joiner != nil && r.Hazards.Has(fault.ShortRow) {
		s.joiner.join(data, r, fields)
		quoted = quoted && r.Hazards.Has(fault.ShortRow)
	}
	if quoted && s.quoteAware != nil {
		s.noticeQuotes(data, r, fields)
	}
	if s.joiner != nil && s.joiner.wantsCR {
		s.joiner.extendLast(data, r, fields)
	}
	return true
}

// streamFields reads the fields of the record at r.Start, and reports whether any starts with a quote.
func (s *Scanner) streamFields(data []byte, r *Record, fields []Field) (quoted bool) {
	for pos := int(r.Start); ; {
		r.Fields++
		quoted = quoted || startsWith(data[pos:], usualQuote)
		end := s.streamField(data, pos, r)
		if int(r.Fields) <= len(fields) {
			fields[r.Fields-1] = Field{Start: int32(pos), End: int32(end.at)}
		}
		pos = end.at + end.length
		if end.endsRow {
			r.TextEnd, r.End = int32(end.at), int32(pos)
			return quoted
		}
	}
}

func (s *Scanner) layout(index int) plan.FieldLayout {
	if s.format.Layout == nil {
		return plan.FieldLayout{}
	}
	return s.format.Layout[index]
}

// recordEndAt gives the length of the last field's terminator if data starts with it, or 0.
func (s *Scanner) recordEndAt(data []byte) int {
	last := s.layout(s.format.Width - 1)
	switch {
	case last.Size != 0:
		return 0
	case last.Terminator == "":
		return s.rowTerminatorAt(data)
	case startsWith(data, last.Terminator):
		return len(last.Terminator)
	}
	return 0
}

func (s *Scanner) streamField(data []byte, start int, r *Record) ending {
	layout, last := s.layout(int(r.Fields)-1), int(r.Fields) == s.format.Width
	if layout.Size != 0 {
		return s.fixedField(data, start, layout.Size, last, r)
	}
	if last && start == len(data) {
		r.Hazards |= fault.HazardsOf(fault.VanishingRow)
		r.Vanishes = s.format.RunOn
	}
	terminator := layout.Terminator
	if terminator == "" && (!last || s.format.Layout == nil || s.quoteAware != nil) {
		terminator = s.format.FieldTerminator
	}
	limit := len(data)
	if s.format.RunOn && layout.Limit != 0 {
		limit = s.advance(data, start, layout.Limit)
	}
	for pos := start; ; pos++ {
		pos = s.skipPlain(data[:min(limit+1, len(data))], pos)
		if pos > limit {
			r.flaw(fault.RunawayField, r.Fields, start)
			return ending{pos, 0, true}
		}
		if pos == len(data) {
			return endOfFile(pos, last, r)
		}
		if end := s.streamEnding(data, pos, terminator, last, r); end.length > 0 {
			return end
		}
	}
}

// streamEnding judges what stands at pos. An ending of no length means that the field goes on.
func (s *Scanner) streamEnding(data []byte, pos int, terminator string, last bool, r *Record) ending {
	row, isField := s.recordEndAt(data[pos:]), startsWith(data[pos:], terminator)
	switch {
	case last && row == 0 && isField:
		r.Hazards |= fault.HazardsOf(fault.SurplusJoined)
	case last:
		return ending{pos, row, true}
	case isField && (len(terminator) >= row || s.format.RunOn):
		return ending{pos, len(terminator), false}
	case row > 0:
		return s.shortRow(data, pos, row, r)
	}
	return ending{}
}

// shortRow is the end of a line before the last field.
func (s *Scanner) shortRow(data []byte, pos, length int, r *Record) ending {
	if rest := data[pos+length:]; !s.format.RunOn && len(rest) == s.recordEndAt(rest) {
		// With no further line to run into, a server says so itself.
		r.flaw(fault.EndOfFileInRecord, r.Fields+1, pos)
		return ending{pos, length, true}
	}
	r.Hazards |= fault.HazardsOf(fault.ShortRow)
	if s.format.RunOn {
		return ending{}
	}
	r.flaw(fault.TooFewFields, r.Fields+1, pos)
	return ending{pos, length, true}
}

func endOfFile(pos int, last bool, r *Record) ending {
	if !last {
		r.flaw(fault.EndOfFileInRecord, r.Fields+1, pos)
	}
	return ending{pos, 0, true}
}

func (s *Scanner) fixedField(data []byte, start, size int, last bool, r *Record) ending {
	end := s.advance(data, start, size)
	for pos := s.skipPlain(data[:min(end, len(data))], start); pos < min(end, len(data)); pos++ {
		if row := s.recordEndAt(data[pos:]); row > 0 {
			if short := s.shortRow(data, pos, row, r); short.length > 0 {
				return short
			}
		}
	}
	if end > len(data) {
		return endOfFile(len(data), false, r)
	}
	return ending{end, 0, last}
}

// advance gives the place so many of the layout's units after pos, which may be past the end of data.
func (s *Scanner) advance(data []byte, pos, units int) int {
	for ; s.format.LayoutInCharacters && units > 0 && pos < len(data); units-- {
		_, size := utf8.DecodeRune(data[pos:])
		pos += size
	}
	return pos + units
}

// noticeQuotes reads the record again with quotes honoured. If that reading is sound and has a terminator
// inside quotes, the Stream's reading misplaces values, and the other replaces it as a flawed record.
func (s *Scanner) noticeQuotes(data []byte, r *Record, fields []Field) {
	reach := int(r.End) + quoteReach
	data = data[:min(reach+s.token, len(data))]
	aware := Record{Start: r.Start}
	var culprit Field
	var culpritField int32
	for pos := int(r.Start); aware.End == 0; {
		aware.Fields++
		field, end := s.quoteAware.field(data, pos, int(aware.Fields) == s.format.Width, &aware)
		if culpritField == 0 && field.Flags&Quoted != 0 && s.holdsTerminator(data[field.Start:field.End]) {
			culprit, culpritField = field, aware.Fields
		}
		pos = end.at + end.length
		if end.endsRow {
			aware.TextEnd, aware.End = int32(end.at), int32(pos)
		}
	}
	spansLines := aware.End != r.End
	if culpritField == 0 || aware.Flaw != fault.Plain || int(aware.End) > reach ||
		spansLines && int(aware.Fields) != s.format.Width {
		return
	}
	hazard := fault.HazardsOf(fault.QuotedTerminator)
	if s.format.RunOn {
		r.Hazards = r.Hazards&^fault.HazardsOf(fault.SurplusJoined) | hazard
		return
	}
	*r = Record{Start: r.Start, Hazards: hazard}
	s.quoteAware.delimited(data, s.format.Width, r, fields)
	for i := range fields[:min(len(fields), int(r.Fields))] {
		if fields[i].Flags&Quoted != 0 {
			fields[i] = Field{Start: fields[i].Start - 1, End: fields[i].End + 1}
		}
	}
	r.flaw(fault.TerminatorInQuotes, culpritField, int(culprit.Start)-len(usualQuote))
}

func (s *Scanner) holdsTerminator(text []byte) bool {
	if s.format.Width > 1 && s.format.FieldTerminator != "" && bytes.Contains(text, []byte(s.format.FieldTerminator)) {
		return true
	}
	for _, t := range s.format.RowTerminators {
		if bytes.Contains(text, []byte(t)) {
			return true
		}
	}
	return false
}
