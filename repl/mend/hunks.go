package mend

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// hunk puts text in the place of a span of a statement.
type hunk struct {
	diag.Span
	text string
}

// lineBreak marks a line ending that is layout, and not a string's own, until the file's kind is known.
const lineBreak = "\x00\n"

// words is a statement with its tokens.
type words struct {
	text   string
	tokens []grammar.Token
}

func wordsOf(d dialect.Dialect, text string) words { return words{text, grammar.Tokens(d, text)} }

// keys are the tokens as they are compared: keywords and names in any letter case.
func (w words) keys() []string {
	keys := make([]string, len(w.tokens))
	for i, token := range w.tokens {
		keys[i] = token.Text
		mayBeJSONKey := i > 0 && (keys[i-1] == ":" || keys[i-1] == ".")
		if token.Kind == grammar.WordToken && !mayBeJSONKey {
			keys[i] = strings.ToUpper(token.Text)
		}
	}
	return keys
}

// IsSame reports whether two statements differ only in layout, comments and letter case.
func IsSame(d dialect.Dialect, a, b string) bool {
	return slices.Equal(wordsOf(d, trimmed(a)).keys(), wordsOf(d, trimmed(b)).keys())
}

func trimmed(statement string) string { return strings.TrimRight(statement, "; \t\r\n") }

// gapBefore is the space and the comments before a token.
func (w words) gapBefore(i int) string {
	if i == 0 || i >= len(w.tokens) {
		return ""
	}
	return w.text[w.tokens[i-1].Span.End:w.tokens[i].Span.Start]
}

func hasComment(gap string) bool { return strings.TrimSpace(gap) != "" }

// spacing is a gap without its comments. A line break in it is followed by indent.
func spacing(gap, indent string) string {
	at := strings.LastIndexByte(gap, '\n')
	switch {
	case at >= 0:
		line := gap[at+1:]
		return lineBreak + indent + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	case hasComment(gap):
		return " "
	}
	return gap
}

// spell writes some tokens with their spacing. Their comments are the user's, and stay where the user has them.
func (w words) spell(from, to int, indent string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		if i > from {
			text.WriteString(spacing(w.gapBefore(i), indent))
		}
		text.WriteString(w.tokens[i].Text)
	}
	return text.String()
}

// commentsAmong gives the gaps between some tokens that hold comments.
func (w words) commentsAmong(from, to int) string {
	var kept strings.Builder
	for i := from + 1; i < to; i++ {
		if hasComment(w.gapBefore(i)) {
			kept.WriteString(w.gapBefore(i))
		}
	}
	return kept.String()
}

// distance counts the tokens that two statements do not share.
func distance(old, mended words) (tokens int) {
	for _, d := range lcs.DiffLines(old.keys(), mended.keys()) {
		tokens += d.End - d.Start + d.ReplEnd - d.ReplStart
	}
	return tokens
}

// hunksBetween changes only the tokens that differ, and keeps every comment.
func hunksBetween(old, mended words) (hunks []hunk) {
	for _, d := range lcs.DiffLines(old.keys(), mended.keys()) {
		text := mended.spell(d.ReplStart, d.ReplEnd, "")
		before, after := spacing(mended.gapBefore(d.ReplStart), ""), spacing(mended.gapBefore(d.ReplEnd), "")
		if old.gapBefore(d.End) != "" {
			after = ""
		}
		switch {
		case d.Start == d.End && d.Start == 0:
			hunks = append(hunks, hunk{text: text + after})
		case d.Start == d.End:
			at := old.tokens[d.Start-1].Span.End
			hunks = append(hunks, hunk{diag.Span{Start: at, End: at}, before + text + after})
		case text == "":
			hunks = append(hunks, old.removal(d.Start, d.End, after))
		default:
			span := diag.Span{Start: old.tokens[d.Start].Span.Start, End: old.tokens[d.End-1].Span.End}
			if old.gapBefore(d.Start) != "" || d.Start == 0 || old.tokens[d.Start-1].Kind == grammar.SymbolToken {
				before = ""
			}
			hunks = append(hunks, hunk{span, before + text + old.commentsAmong(d.Start, d.End) + after})
		}
	}
	return hunks
}

// removal takes out some tokens with the space on one side of them. after is the space that must then follow.
func (w words) removal(from, to int, after string) hunk {
	span := diag.Span{Start: w.tokens[from].Span.Start, End: w.tokens[to-1].Span.End}
	switch leading, trailing := w.gapBefore(from), w.gapBefore(to); {
	case leading != "" && !hasComment(leading):
		span.Start -= len(leading)
	case trailing != "" && !hasComment(trailing) && (leading != "" || w.tokens[to].Kind != grammar.SymbolToken) &&
		(leading != "" || from == 0 || w.tokens[from-1].Text == "("):
		span.End += len(trailing)
	}
	return hunk{span, w.commentsAmong(from, to) + after}
}

// belowComment moves a new line that would push a comment off its own line to after that comment.
// source is the text that the hunk's span is in.
func belowComment(h hunk, source string) []hunk {
	mark, line, isNewLine := strings.Cut(h.text, lineBreak)
	rest, _, _ := strings.Cut(source[h.End:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	if !isNewLine || !strings.HasPrefix(strings.TrimSpace(rest), "--") {
		return []hunk{h}
	}
	end := h.End + len(rest)
	below := hunk{diag.Span{Start: end, End: end}, lineBreak + line}
	if mark == "" && h.Start == h.End {
		return []hunk{below}
	}
	return []hunk{{h.Span, mark}, below}
}
