package mend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/dialect"
)

// The guards refuse an edit that would pass one rehearsal, and yet change what the script means.

// linesOf gives the bytes of a file's lines that a statement stands on, or for built SQL all of them.
func linesOf(f *File, site session.Site) (start, end int) {
	if script.IsBuilt(site.Source) {
		return 0, len(f.Text)
	}
	start, _, _ = f.lineSpan(site.Source.ScriptPosition(site.Span.Start).Line)
	_, end, _ = f.lineSpan(site.Source.ScriptPosition(site.Span.End).Line)
	return start, max(start, end)
}

// checkRoom is for a fix of several statements, in a view.
func checkRoom(edit doctor.Edit, hunks []hunk, v *view) error {
	site := edit.Site
	isFirst := len(grammar.Tokens(edit.Dialect, site.Source.Text[:site.Span.Start])) == 0
	if !edit.Dialect.IsTSQL() && v.offsets != nil && isFirst {
		return errOneStatement // Snowflake takes one statement from a string
	}
	last := hunks[len(hunks)-1]
	if last.End < site.Span.Start+len(trimmed(site.Text())) || !strings.Contains(last.text, lineBreak) {
		return nil // the load is still the last of them
	}
	following := site.Source.Text[site.Span.End:]
	if _, end := linesOf(v.file, site); v.offsets == nil && trimmed(grammar.Flatten(edit.Dialect, following)) == "" {
		following = v.file.Text[end:]
	}
	return checkFollower(edit.Dialect, following)
}

// aboutLastStatement are the ways in which a script asks what the statement before did.
var aboutLastStatement = []string{
	"@@ROWCOUNT", "@@ERROR", "ROWCOUNT_BIG", "SQLROWCOUNT", "SQLID", "LAST_QUERY_ID", "'_LAST'",
}

// checkFollower refuses to put a statement between a load and a question about it in the text that follows.
func checkFollower(d dialect.Dialect, following string) error {
	const reach = 4 << 10
	for i, token := range grammar.Tokens(d, following[:min(len(following), reach)]) {
		if token.Text == ";" && i > 0 {
			break
		}
		if slices.Contains(aboutLastStatement, strings.ToUpper(token.Text)) {
			return fmt.Errorf("it adds a statement after the load, so %s would no longer be the load's", token.Text)
		}
	}
	return nil
}

// checkNothingFilledIn refuses to write out what a variable gave in this run.
func checkNothingFilledIn(edit doctor.Edit, hunks []hunk, v *view) error {
	start, end := linesOf(v.file, edit.Site)
	written := map[string]bool{}
	for _, token := range grammar.Tokens(edit.Dialect, v.text) {
		if at := v.inFile(token.Span.End); at >= start && v.inFile(token.Span.Start) <= end {
			written[token.Text] = true
		}
	}
	for _, token := range grammar.Tokens(edit.Dialect, edit.Site.Text()) {
		if token.Kind == grammar.SymbolToken || token.Kind == grammar.NumberToken || written[token.Text] {
			continue
		}
		filled := strings.Trim(token.Text, `"[]`)
		word := regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(filled, "")) + `($|\W)`)
		if slices.ContainsFunc(hunks, func(h hunk) bool { return word.MatchString(h.text) }) {
			return fmt.Errorf("it would repeat %s, which comes from a variable", token.Text)
		}
	}
	return nil
}

// Uses counts the places where the scripts read or write by a file format, or by one whose name they work out.
func (s *Scripts) Uses(d dialect.Dialect, format string) (count int) {
	const (
		option    = `(FILE_FORMAT|FORMAT_NAME)\s*=>?[\s'\\]*`
		workedOut = `[$:&{<@?]|IDENTIFIER\b|\|\||\+`
	)
	name := `([\w$"\[\]]+\.)*["\[]?` + regexp.QuoteMeta(format) + `\b`
	use := regexp.MustCompile(`(?i)` + option + `(` + name + `|` + workedOut + `)|\bCLONE\s+` + name)
	for _, f := range s.Files {
		count += len(use.FindAllStringIndex(grammar.Flatten(d, f.Text), -1))
	}
	return count
}
