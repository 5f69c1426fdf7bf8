// Package diag holds the one error value that every layer raises, the vendors'
// wordings of it, and the places in SQL text that it points to.
package diag

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Source is the text of one statement or T-SQL batch, and where it came from.
type Source struct {
	Name string // a script's path, or a label such as "<stdin>"
	Text string
	// Line and Column count the lines, and the characters on its first line, that precede Text in the script.
	Line, Column int
	// Secrets are the spans of Text that hold credentials, in order.
	Secrets []Span
	// Splices mark, in order, where Text goes on in another script, as it does around an include.
	Splices []Splice
}

// Splice says that the text from Offset on starts after Line lines of the script Name.
type Splice struct {
	Offset int
	Name   string
	Line   int
}

// Span is a half-open range of bytes in a Source's text. The zero Span points nowhere.
type Span struct{ Start, End int }

// IsZero reports whether the span points nowhere.
func (s Span) IsZero() bool { return s == Span{} }

// Position is a place in a Source's text, counted from 1.
type Position struct{ Line, Column int }

// Position locates a byte offset within the statement or batch, as vendors count.
func (s *Source) Position(offset int) Position {
	before := s.Text[:min(offset, len(s.Text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return Position{strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1}
}

// scriptAt returns the part of the source that comes from the same script as offset, and the offset within it.
func (s *Source) scriptAt(offset int) (*Source, int) {
	for _, splice := range slices.Backward(s.Splices) {
		if splice.Offset <= min(offset, len(s.Text)) {
			return &Source{Name: splice.Name, Text: s.Text[splice.Offset:], Line: splice.Line}, offset - splice.Offset
		}
	}
	return s, offset
}

// ScriptName names the script that a byte offset comes from.
func (s *Source) ScriptName(offset int) string {
	script, _ := s.scriptAt(offset)
	return script.Name
}

// ScriptPosition locates a byte offset within the whole script.
func (s *Source) ScriptPosition(offset int) Position {
	s, offset = s.scriptAt(offset)
	p := s.Position(offset)
	if p.Line == 1 {
		p.Column += s.Column
	}
	p.Line += s.Line
	return p
}

// Hide adds spans to the secrets. It leaves the old list as it was, since a copy of the source may share it.
func (s *Source) Hide(spans ...Span) {
	if len(spans) == 0 {
		return
	}
	all := slices.Concat(s.Secrets, spans)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	s.Secrets = nil
	for _, span := range all {
		last := len(s.Secrets) - 1
		switch {
		case span.Start >= span.End:
		case last >= 0 && span.Start <= s.Secrets[last].End:
			s.Secrets[last].End = max(span.End, s.Secrets[last].End)
		default:
			s.Secrets = append(s.Secrets, span)
		}
	}
}

// HideText adds every place where a secret stands in the text.
func (s *Source) HideText(secret string) {
	var spans []Span
	for end := 0; secret != ""; {
		i := strings.Index(s.Text[end:], secret)
		if i < 0 {
			break
		}
		end += i + len(secret)
		spans = append(spans, Span{end - len(secret), end})
	}
	s.Hide(spans...)
}

// Within returns the parts of spans that lie in a stretch of text, as they would be if that began at offset.
func Within(spans []Span, stretch Span, offset int) (inside []Span) {
	by := offset - stretch.Start
	for _, span := range spans {
		start, end := max(span.Start, stretch.Start), min(span.End, stretch.End)
		if start < end {
			inside = append(inside, Span{start + by, end + by})
		}
	}
	return inside
}

// Masked returns the text with each byte of every secret starred out, so spans stay valid.
// Only masked text may be stored or shown.
func (s *Source) Masked() string {
	if len(s.Secrets) == 0 {
		return s.Text
	}
	text := []byte(s.Text)
	for _, secret := range s.Secrets {
		for i := secret.Start; i < secret.End; i++ {
			if text[i] != '\n' {
				text[i] = '*'
			}
		}
	}
	return string(text)
}
