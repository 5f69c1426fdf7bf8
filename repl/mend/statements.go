package mend

import (
	"errors"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

var errOneStatement = errors.New("it has several statements, and there is room for only one")

// hunksOf gives an edit as changes to its site's source. The statement that is most like the old one is made from
// it, and the others stand around that.
func hunksOf(edit doctor.Edit) (hunks []hunk, err error) {
	site := edit.Site
	old := wordsOf(edit.Dialect, trimmed(site.Text()))
	all := make([]words, len(edit.Statements))
	main := 0
	for i, statement := range edit.Statements {
		all[i] = wordsOf(edit.Dialect, trimmed(statement))
		if distance(old, all[i])-len(all[i].tokens) < distance(old, all[main])-len(all[main].tokens) {
			main = i
		}
	}
	for _, h := range hunksBetween(old, all[main]) {
		h.Start, h.End = h.Start+site.Span.Start, h.End+site.Span.Start
		hunks = append(hunks, h)
	}
	if len(all) > 1 {
		if hunks, err = surround(edit, hunks, all[:main], all[main+1:]); err != nil {
			return nil, err
		}
	}
	var placed []hunk
	for _, h := range hunks {
		placed = append(placed, belowComment(h, site.Source.Text)...)
	}
	return joined(placed), nil
}

// joined makes one hunk of those that meet.
func joined(hunks []hunk) (all []hunk) {
	slices.SortStableFunc(hunks, func(a, b hunk) int { return a.Start - b.Start })
	for _, h := range hunks {
		if last := len(all) - 1; last >= 0 && all[last].End == h.Start {
			all[last].End, all[last].text = h.End, all[last].text+h.text
		} else {
			all = append(all, h)
		}
	}
	return all
}

// surround adds the statements that come before and after the edited one, each on a line of its own.
func surround(edit doctor.Edit, hunks []hunk, before, after []words) ([]hunk, error) {
	site := edit.Site
	start, end := site.Span.Start, site.Span.Start+len(trimmed(site.Text()))
	if !edit.Dialect.IsTSQL() && !followsStatement(edit) {
		return nil, errOneStatement
	}
	indent := indentAt(site.Source, start)
	var opening, closing strings.Builder
	isGuarded := edit.Dialect.IsTSQL() && isLoneBody(edit)
	if isGuarded {
		opening.WriteString("BEGIN" + lineBreak + indent)
	}
	for _, statement := range before {
		opening.WriteString(statement.spell(0, len(statement.tokens), indent) + ";" + lineBreak + indent)
	}
	isClosed := strings.HasPrefix(site.Source.Text[end:], ";")
	for _, statement := range after {
		closing.WriteString(";" + lineBreak + indent + statement.spell(0, len(statement.tokens), indent))
	}
	hunks = slices.Insert(hunks, 0, hunk{diag.Span{Start: start, End: start}, opening.String()})
	hunks = append(hunks, hunk{diag.Span{Start: end, End: end}, closing.String()})
	if isGuarded {
		if isClosed { // no semicolon may stand between END and ELSE
			end++
		}
		hunks = append(hunks, hunk{diag.Span{Start: end, End: end}, lineBreak + indent + "END"})
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool { return h.text == "" && h.Start == h.End }), nil
}

func indentAt(source *diag.Source, offset int) string {
	line := source.Text[strings.LastIndexByte(source.Text[:offset], '\n')+1 : offset]
	if offset == 0 {
		return strings.Repeat(" ", min(source.Column, widestIndent))
	}
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// widestIndent keeps a statement that starts far along its line from indenting its new neighbours as far.
const widestIndent = 8

// followsStatement reports whether a Snowflake statement is first in its source, or stands in a list of them.
func followsStatement(edit doctor.Edit) bool {
	keys := wordsOf(edit.Dialect, edit.Site.Source.Text[:edit.Site.Span.Start]).keys()
	openers := []string{";", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT"}
	return len(keys) == 0 || slices.Contains(openers, keys[len(keys)-1])
}

// isLoneBody reports whether a T-SQL statement is all that an IF, an ELSE or a WHILE runs.
func isLoneBody(edit doctor.Edit) (found bool) {
	holdsIt := func(body grammar.Body) bool {
		return len(body.Statements) == 1 && body.Statements[0].Span() == edit.Site.Span
	}
	list, _ := grammar.Parse(edit.Dialect, edit.Site.Source) // it has run, so it parses
	for _, stmt := range list {
		found = found || grammar.Has(stmt, func(n *grammar.Branch) bool { return holdsIt(n.Body) }) ||
			grammar.Has(stmt, func(n *grammar.If) bool { return holdsIt(n.Else) }) ||
			grammar.Has(stmt, func(n *grammar.Loop) bool { return holdsIt(n.Body) })
	}
	return found
}
