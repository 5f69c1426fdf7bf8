package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// form is syntax that is read only to find its end, written much as in the vendors' diagrams:
//
//	A|B      either token
//	[ A B ]  optional, and with ]* repeated
//	...      anything up to the parenthesis that closes the open one
//	<name>   a placeholder, which item explains
type form []string

func formOf(diagram string) form { return strings.Fields(diagram) }

var parenthesized = formOf("( ... )")

// takeForm consumes a form if the whole of it comes next.
func (c cursor) takeForm(f form) bool {
	start := c.MakeCheckpoint()
	for len(f) > 0 {
		if f[0] == "[" {
			f = c.takeGroup(f)
			continue
		}
		if !c.item(f[0]) {
			c.rewind(start)
			return false
		}
		f = f[1:]
	}
	return true
}

// expectForm consumes a form that must come next.
func (c cursor) expectForm(f form) {
	if !c.takeForm(f) {
		c.fail()
	}
}

// atForm reports whether a form comes next.
func (c cursor) atForm(f form) bool {
	defer c.rewind(c.MakeCheckpoint())
	return c.takeForm(f)
}

func (c cursor) rewind(to lexer.Checkpoint) {
	c.reached(c.Cursor())
	c.LoadCheckpoint(to)
}

// takeGroup reads the optional part that a form starts with, and returns the rest of the form.
func (c cursor) takeGroup(f form) form {
	end := 0
	for depth := 1; depth > 0; {
		end++
		switch f[end] {
		case "[":
			depth++
		case "]", "]*":
			depth--
		}
	}
	for c.takeForm(f[1:end]) && f[end] == "]*" {
	}
	return f[end+1:]
}

// item consumes one item of a form. Those that are read by a rule fail as the rule does.
func (c cursor) item(item string) bool {
	switch item {
	case "...":
		return c.skipToClosingParenthesis()
	case "<expr>":
		c.nested(orLevel)
	case "<operand>":
		c.nested(concatLevel)
	case "<type>":
		c.descend()
		c.dataType()
		c.ascend()
	case "<query>":
		c.descend()
		c.query()
		c.ascend()
	case "<from>":
		c.descend()
		own[From](c)
		c.ascend()
	case "<statement>":
		c.single()
	case "<name>":
		if !isName(c.Peek()) && c.Peek().Type != tokenVariable {
			return false
		}
		c.name()
	default:
		if !matchesChoice(c.Peek(), item) {
			return false
		}
		c.Next()
	}
	return true
}

func matchesChoice(t *lexer.Token, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		switch {
		case choice == t.Value,
			choice == "<word>" && (isWord(t) || t.Type == tokenQuoted),
			choice == "<string>" && t.Type == tokenString,
			choice == "<number>" && t.Type == tokenNumber,
			choice == "<variable>" && t.Type == tokenVariable,
			choice == "<assign>" && assignmentOperators.has(t.Value):
			return true
		}
	}
	return false
}

func (c cursor) skipToClosingParenthesis() bool {
	for depth := 0; !c.Peek().EOF(); c.Next() {
		switch c.Peek().Value {
		case "(":
			depth++
		case ")":
			if depth == 0 {
				return true
			}
			depth--
		}
	}
	return false
}
