package mend

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/dialect"
)

// view is a script's text, or the text that one of its strings holds, at any depth.
type view struct {
	file *File
	text string
	// offsets has the place in the file of each byte of a string, and of its end. It is nil for the script itself.
	offsets []int
	// escape writes text as it must stand in the file to be read as itself here.
	escape func(string) string
	// isRaw is set within $$, which nothing can escape. isJavaScript is set within such a body.
	isRaw, isJavaScript bool
}

func (v *view) inFile(offset int) int {
	if v.offsets == nil {
		return offset
	}
	return v.offsets[offset]
}

// viewsOf lists a file's views that reach into a span of it, each before those within it.
func viewsOf(f *File, d dialect.Dialect, start, end int) []*view {
	root := &view{file: f, text: f.Text, escape: func(text string) string { return text }}
	return root.appendWithin([]*view{root}, d, start, end)
}

func (v *view) appendWithin(all []*view, d dialect.Dialect, start, end int) []*view {
	isJavaScript := false
	for _, token := range grammar.Tokens(d, v.text) {
		isJavaScript = isJavaScript && token.Text != ";" || strings.EqualFold(token.Text, "JAVASCRIPT")
		if token.Kind != grammar.StringToken || v.inFile(token.Span.End) < start || v.inFile(token.Span.Start) > end {
			continue
		}
		inner := v.within(d, token)
		inner.isJavaScript = isJavaScript || v.isJavaScript
		// JavaScript's strings in backticks or double quotes are no tokens of SQL, so the body stands in for them.
		shown := *inner
		if isJavaScript {
			shown.escape = func(text string) string { return inner.escape(strings.ReplaceAll(text, `\`, `\\`)) }
		}
		all = inner.appendWithin(append(all, &shown), d, start, end)
	}
	return all
}

func (v *view) within(d dialect.Dialect, token grammar.Token) *view {
	inner := &view{file: v.file, escape: v.escape, isRaw: v.isRaw || token.Text[0] == '$'}
	inner.text, inner.offsets = grammar.Unquote(d, token.Text)
	for i, offset := range inner.offsets {
		inner.offsets[i] = v.inFile(token.Span.Start + offset)
	}
	if token.Text[0] == '$' {
		return inner
	}
	pairs := []string{"'", "''"}
	if !d.IsTSQL() && (v.isJavaScript || strings.Count(token.Text, `\'`) > strings.Count(token.Text, "''")) {
		pairs[1] = `\'`
	}
	if !d.IsTSQL() {
		pairs = slices.Concat(pairs, []string{`\`, `\\`})
	}
	inner.escape = func(text string) string { return v.escape(strings.NewReplacer(pairs...).Replace(text)) }
	return inner
}
