package delimited

import (
	"bytes"

	"copyinto/planner/value"
)

// Offset is where a field starts, its opening quote included.
func (s *Scanner) Offset(f Field) int {
	if f.Flags&Quoted != 0 {
		return int(f.Start) - len(s.format.Quote)
	}
	return int(f.Start)
}

// Text is a field's text, with escapes removed and, where the format says so, trimmed.
// It aliases data, or bytes appended to *scratch.
func (s *Scanner) Text(data []byte, f Field, scratch *[]byte) string {
	text := data[f.Start:f.End]
	if f.Flags&Escaped != 0 {
		start := len(*scratch)
		*scratch = s.appendUnescaped(*scratch, text, f.Flags&Quoted != 0)
		text = (*scratch)[start:]
	}
	if s.trim && f.Flags&Quoted == 0 {
		return TrimSpace(value.Alias(text))
	}
	return value.Alias(text)
}

// HasStrayEscape reports whether an unquoted field with escapes also has one that escapes nothing.
// A program that writes escapes would have doubled that one, so they are all data.
// Nor would it have escaped the file's last row terminator.
func (s *Scanner) HasStrayEscape(data []byte, f Field) bool {
	for text := data[f.Start:f.End]; len(text) > 0; {
		escape, literal := s.escapeAt(text, false)
		if escape == 0 && startsWith(text, s.format.EscapeUnquoted) {
			return true
		}
		endsFile := int(f.End) == len(data) && escape+literal == len(text)
		if escape > 0 && endsFile && s.rowTerminatorAt(text[escape:]) > 0 {
			return true
		}
		text = text[max(escape+literal, 1):]
	}
	return false
}

// MarkPadded finds the batch's fields whose text TrimSpace would change, among those that have no other flag.
func (c *Cursor) MarkPadded() {
	for i := range c.Fields {
		f := &c.Fields[i]
		if f.Flags == 0 && f.Start < f.End && (isSpace(c.Data[f.Start]) || isSpace(c.Data[f.End-1])) {
			f.Flags = Padded
		}
	}
}

// TrimSpace removes the spaces and tabs around a field's text.
func TrimSpace(text string) string {
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	for text != "" && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// Read gives a field's Text, or says that the field is NULL.
func (s *Scanner) Read(data []byte, f Field, nulls *Nulls, scratch *[]byte) (text string, isNull bool) {
	if f.Flags&Missing != 0 {
		return "", true
	}
	text = s.Text(data, f, scratch)
	switch {
	case text == "" && f.Flags&Quoted != 0:
		return "", s.format.QuotedEmptyIsNull || nulls.Has("")
	case text == "":
		return "", !s.format.EmptyIsText || nulls.Has("")
	case text == "\x00" && s.format.NulIsEmpty:
		return "", false
	case f.Flags&Escaped != 0:
		// An escape is how a file says that it means the text \N, and not NULL.
		return text, nulls.Has(value.Alias(data[f.Start:f.End]))
	}
	return text, nulls.Has(text)
}

func (s *Scanner) appendUnescaped(dst, text []byte, inQuotes bool) []byte {
	if quote := s.format.Quote; inQuotes && s.format.Escape == "" && len(quote) == 1 {
		return appendUndoubled(dst, text, quote[0])
	}
	for {
		plain := s.skipPlain(text, 0)
		dst, text = append(dst, text[:plain]...), text[plain:]
		if len(text) == 0 {
			return dst
		}
		escape, literal := s.escapeAt(text, inQuotes)
		if escape == 0 {
			literal = 1
		}
		dst, text = append(dst, text[escape:escape+literal]...), text[escape+literal:]
	}
}

// appendUndoubled unescapes the usual case, where every quote in the text is one of a pair.
func appendUndoubled(dst, text []byte, quote byte) []byte {
	for {
		end := bytes.IndexByte(text, quote) + 1
		if end == 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:end]...), text[min(end+1, len(text)):]
	}
}
