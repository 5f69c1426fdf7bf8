package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// excerptReach is how many bytes of a long line are shown on each side of the caret.
const excerptReach = 60

// Place names where the error is in its script, as file:line:column; "" when it has no source.
func (e *Error) Place() string {
	if e.Source == nil {
		return ""
	}
	p := e.Source.ScriptPosition(e.Span.Start)
	script, _ := e.Source.scriptAt(e.Span.Start)
	return fmt.Sprintf("%s:%d:%d", script.Name, p.Line, p.Column)
}

// Excerpt draws the first line of span, secrets masked, with a caret under it.
func (s *Source) Excerpt(span Span) string {
	text := s.Masked()
	start := min(span.Start, len(text))
	before := text[strings.LastIndexByte(text[:start], '\n')+1 : start]
	rest, _, _ := strings.Cut(text[start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	if len(before) > excerptReach {
		before = "..." + strings.ToValidUTF8(before[len(before)-excerptReach:], "")
	}
	rest = Clip(rest, 2*excerptReach)
	marked := rest[:max(0, min(span.End-start, len(rest)))]

	number := strconv.Itoa(s.ScriptPosition(start).Line)
	return fmt.Sprintf("  %s | %s\n  %s | %s", number, showSQL(before+rest),
		strings.Repeat(" ", len(number)), Caret(showSQL(before), showSQL(marked)))
}

// Caret returns the line that underlines marked when it is printed after before.
func Caret(before, marked string) string {
	indent := strings.Repeat(" ", runewidth.StringWidth(before))
	return indent + "^" + strings.Repeat("~", max(0, runewidth.StringWidth(marked)-1))
}

func showSQL(text string) string { return Escape(strings.ReplaceAll(text, "\t", "    ")) }

// Clip shortens text to about limit bytes, between characters, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "..."
}

// Escape spells out control characters and bytes that are not UTF-8, so that data cannot drive a terminal.
func Escape(text string) string { return escape(text, "") }

// EscapeLines is Escape for text whose line breaks and tabs are meant.
func EscapeLines(text string) string { return escape(text, "\n\t") }

// reordersText reports whether a character sets the direction of what follows it, to the end of the line if nothing
// closes it. The marks that only stand for a letter of one direction do not.
func reordersText(r rune) bool {
	return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

func escape(text, keep string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if text[i] >= ' ' && text[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || reordersText(r) || unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			quoted := strconv.Quote(text[i : i+size])
			out.WriteString(text[copied:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}
