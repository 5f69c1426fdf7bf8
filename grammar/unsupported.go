package grammar

import (
	"slices"

	"copyinto/grammar/diag"
)

// Valid syntax that cannot run here is read like any other, so that a mistake after it is still
// found, and noted with lack. The innermost statement around it then becomes an Unsupported, which
// fails when it is reached. What encloses that statement, or comes before it, runs.

// Unsupported is a valid statement that cannot run here. What names it, such as "COPY FILES".
type Unsupported struct {
	statement
	What string
	// at and original are set when only a part of the statement is at fault.
	at       diag.Span
	original Statement
}

// Err is the error that the statement fails with.
func (u *Unsupported) Err() *diag.Error { return diag.NotSupported.New(u.What).At(u.at).At(u.Span()) }

// Original is the statement without its unsupported syntax, or nil. It must not run: it serves to
// find the variables and labels that the rest of a batch may use. Walk does not enter it.
func (u *Unsupported) Original() Statement { return u.original }

// lacking is the first unsupported syntax in a statement. Its what is "" when there is none.
type lacking struct {
	what string
	// index is that of its first token.
	index int
}

// lack notes that unsupported syntax starts at the next token.
func (c cursor) lack(what string) { c.lackAt(c.Cursor(), what) }

func (c cursor) lackAt(index int, what string) {
	if c.lacking().what == "" {
		c.setLacking(lacking{what, index})
	}
}

func (c cursor) spanOf(l lacking) diag.Span {
	t := c.token(l.index)
	return diag.Span{Start: t.Pos.Offset, End: tokenEnd(t)}
}

// gap is a form of unsupported syntax, with its name for the user.
type gap struct {
	what string
	form form
}

func gapOf(what, diagram string) gap { return gap{what, formOf(diagram)} }

// gaps are those that may stand at one place in the grammar.
type gaps struct{ tsql, snowflake []gap }

// takeGap consumes and notes one of the gaps, if it comes next.
func (c cursor) takeGap(place *gaps) bool {
	list := place.snowflake
	if c.tsql() {
		list = place.tsql
	}
	start, before := c.Cursor(), c.lacking()
	for _, g := range list {
		c.lackAt(start, g.what)
		if c.takeForm(g.form) {
			return true
		}
		c.setLacking(before)
	}
	return false
}

// takeGaps consumes any number of them.
func (c cursor) takeGaps(place *gaps) {
	for c.takeGap(place) {
	}
}

// refusing makes the statement that fails in place of s. The branches of an IF before the fault still run.
func refusing(s Statement, what string, at diag.Span) Statement {
	if chain, ok := s.(*If); ok {
		faulty := slices.IndexFunc(chain.Branches, func(b *Branch) bool { return b.Span().End > at.Start })
		if faulty > 0 {
			rest := &If{Branches: chain.Branches[faulty:], Else: chain.Else}
			rest.place = place{rest.Branches[0].Pos, chain.EndPos}
			chain.Branches, chain.Else = chain.Branches[:faulty], Body{[]Statement{refusing(rest, what, at)}}
			return chain
		}
	}
	return &Unsupported{statement: statement{*s.bounds()}, What: what, at: at, original: s}
}

// gapStatement reads a statement that is one of the statementGaps.
func (c cursor) gapStatement() Statement {
	if !c.takeGap(&statementGaps) {
		c.failAhead(1)
	}
	return &Nothing{}
}
