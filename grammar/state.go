package grammar

import (
	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/dialect"
)

// Participle hands a hand-written rule nothing but the token stream. So all that rules share, besides their
// place in that stream, is kept in its first token: a header that no rule consumes. Only this file knows its layout.
//
//	State    Field of the header        Reset
//	dialect  Type                       when the window is filled
//	text     Value                      when the window is filled
//	depth    Pos.Line                   at each attempt to parse a statement
//	reach    Pos.Offset                 at each attempt
//	lacking  Pos.Filename, Pos.Column   at each attempt, and for each statement inside another
//
// Participle's checkpoints do not cover the header: a rule that rewinds puts back what it changed.
//
// Rules see no other state. A scanner lives only while it fills the window, and a window's own fields serve
// between attempts: to slide or grow, to word an error, and to go on after one.

func (c cursor) header() *lexer.Token { return c.token(0) }

func (c cursor) resetHeader(d dialect.Dialect, text string) {
	*c.header() = lexer.Token{Type: lexer.TokenType(d), Value: text}
}

// startAttempt forgets what the last attempt to parse a statement left behind.
func (c cursor) startAttempt() {
	c.header().Pos = lexer.Position{}
	c.setDepth(-1) // the statement itself is not nested
}

func (c cursor) dialect() dialect.Dialect { return dialect.Dialect(c.header().Type) }
func (c cursor) tsql() bool               { return c.dialect().IsTSQL() }

// text is the whole source, into which the tokens' offsets point.
func (c cursor) text() string { return c.header().Value }

// depth is how deeply the rule at work is nested in its statement.
func (c cursor) depth() int         { return c.header().Pos.Line }
func (c cursor) setDepth(depth int) { c.header().Pos.Line = depth }

// reach is the index of the furthest token that a long look ahead has seen.
// If that is near the window's edge, the statement is parsed again with more tokens.
func (c cursor) reach() int { return c.header().Pos.Offset }

// reached notes that a rule has looked ahead as far as the token at index.
func (c cursor) reached(index int) { c.header().Pos.Offset = max(c.reach(), index) }

// lacking is the first unsupported syntax in the statement so far.
func (c cursor) lacking() lacking {
	pos := &c.header().Pos
	return lacking{what: pos.Filename, index: pos.Column}
}

func (c cursor) setLacking(l lacking) {
	pos := &c.header().Pos
	pos.Filename, pos.Column = l.what, l.index
}
