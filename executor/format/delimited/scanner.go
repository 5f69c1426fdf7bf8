// Package delimited splits delimited text into records and fields. One scanner
// serves every vendor: their differences are fields of the plan's format.
//
// Ordinary records take a path that finds terminators a word at a time. Anything
// unusual makes it hand that one record to the general path, which defines the result.
package delimited

import (
	"slices"
	"strings"
	"unicode/utf8"

	"copyinto/planner/plan"
)

// MaxRecord is the longest record that can be read, in bytes.
const MaxRecord = 128 << 20

// Scanner is a compiled format. It is safe for concurrent use.
type Scanner struct {
	format plan.DelimitedFormat
	trim   bool
	// special marks the bytes that can start a terminator, a quote or an escape.
	special [256]bool
	// specialInQuotes marks those of them that matter inside quotes.
	specialInQuotes [256]bool
	// hasLoneSeparator is set when the field terminator is one byte, with which no other token starts.
	hasLoneSeparator bool
	// token is the length of the longest thing that the scanner matches at one place.
	token int
	// words is nil when the format is beyond the word-at-a-time path.
	words *wordFormat
	// quoteAware reads a Stream as if it honoured quotes, to notice where that would matter.
	quoteAware *Scanner
	// joiner is nil unless the format is a Stream whose records may span lines.
	joiner *joiner
}

// New compiles a format.
func New(format *plan.Format) *Scanner { return NewGuided(format, Guide{}) }

// NewGuided compiles the format of a load.
func NewGuided(format *plan.Format, guide Guide) *Scanner {
	s := &Scanner{format: format.Delimited, trim: format.TrimSpace}
	f := &s.format
	f.RowTerminators = slices.DeleteFunc(slices.Clone(f.RowTerminators), func(t string) bool { return t == "" })
	slices.SortStableFunc(f.RowTerminators, func(a, b string) int { return len(b) - len(a) })
	if f.Escape == f.Quote {
		f.Escape = ""
	}
	if f.Stream {
		f.Quote, f.Escape, f.EscapeUnquoted, f.Width = "", "", "", max(f.Width, 1)
		s.quoteAware = quoteAwareOf(f)
	}
	tokens := append([]string{f.FieldTerminator, f.Quote, f.Escape, f.EscapeUnquoted}, f.RowTerminators...)
	for _, field := range f.Layout {
		tokens = append(tokens, field.Terminator)
	}
	startsAlike := func(token string) bool { return strings.HasPrefix(token, f.FieldTerminator) }
	s.hasLoneSeparator = len(f.FieldTerminator) == 1 && !slices.ContainsFunc(tokens[1:], startsAlike)
	longest := utf8.UTFMax
	for _, token := range tokens {
		if token != "" {
			s.special[token[0]] = true
			longest = max(longest, len(token))
		}
	}
	for _, token := range []string{f.Quote, f.Escape} {
		if token != "" {
			s.specialInQuotes[token[0]] = true
		}
	}
	if f.SingleLine {
		s.specialInQuotes = s.special
	}
	s.token = 2 * longest // an escape and what it escapes
	s.words = wordFormatOf(s)
	if canJoin(f) {
		s.joiner = newJoiner(s, guide)
	}
	return s
}

// Lookahead is how many bytes past a record's end the scanner may need to see.
func (s *Scanner) Lookahead() int {
	switch {
	case s.joiner != nil:
		return s.token + joinReach
	case s.quoteAware != nil:
		return s.token + quoteReach
	}
	return s.token
}

// SplitsCharacters reports whether a field of valid UTF-8 text could be invalid on its own.
func (s *Scanner) SplitsCharacters() bool {
	return slices.Contains(s.special[utf8.RuneSelf:], true) || s.format.Layout != nil
}

// IsBlank reports whether the format passes over a record with this text.
func (s *Scanner) IsBlank(text []byte) bool {
	f := &s.format
	if !f.SkipBlankRows {
		return f.SkipBlankLines && len(text) == 0
	}
	for len(text) > 0 {
		switch {
		case isSpace(text[0]):
			text = text[1:]
		case startsWith(text, f.FieldTerminator):
			text = text[len(f.FieldTerminator):]
		case startsWith(text, f.Quote) && startsWith(text[len(f.Quote):], f.Quote):
			text = text[2*len(f.Quote):]
		default:
			return false
		}
	}
	return true
}

// startsWith is false for an empty token, which is one that is switched off.
func startsWith(data []byte, token string) bool {
	return len(data) >= len(token) && token != "" && data[0] == token[0] && string(data[:len(token)]) == token
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// rowTerminatorAt gives the length of the row terminator that data starts with, or 0.
func (s *Scanner) rowTerminatorAt(data []byte) int {
	for _, t := range s.format.RowTerminators {
		if startsWith(data, t) {
			return len(t)
		}
	}
	return 0
}

// terminatorAt gives the length of the terminator that data starts with, or 0. The longer
// of the two kinds wins. When they are the same text, it ends the row after the last field only.
func (s *Scanner) terminatorAt(data []byte, fieldTerminator string, last bool) (length int, endsRow bool) {
	row := s.rowTerminatorAt(data)
	if field := len(fieldTerminator); startsWith(data, fieldTerminator) && (field > row || field == row && !last) {
		return field, false
	}
	return row, row > 0
}

// skipPlain returns the first place from pos that could start a token, or the end of data.
func (s *Scanner) skipPlain(data []byte, pos int) int {
	for i, c := range data[pos:] {
		if s.special[c] {
			return pos + i
		}
	}
	return len(data)
}
