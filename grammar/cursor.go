package grammar

import (
	"reflect"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/diag"
)

// cursor is the token stream as hand-written rules see it. state.go says where it keeps the state of the parse.
type cursor struct{ *lexer.PeekingLexer }

func (c cursor) token(index int) *lexer.Token {
	return &c.Range(lexer.RawCursor(index), lexer.RawCursor(index+1))[0]
}

// ahead returns the token n after the next one, or the end.
func (c cursor) ahead(n int) *lexer.Token {
	i := c.Cursor()
	for ; n > 0 && !c.token(i).EOF(); n-- {
		i++
	}
	return c.token(i)
}

// previous returns the last token consumed, or the header.
func (c cursor) previous() *lexer.Token { return c.token(c.Cursor() - 1) }

// at reports whether the next tokens are these words or symbols.
func (c cursor) at(words ...string) bool {
	for i, word := range words {
		if c.token(c.Cursor()+i).Value != word {
			return false
		}
	}
	return true
}

// take consumes the words if they all come next.
func (c cursor) take(words ...string) bool {
	if c.Peek().Value != words[0] || !c.at(words...) {
		return false
	}
	for range words {
		c.Next()
	}
	return true
}

func (c cursor) expect(word string) {
	if !c.take(word) {
		c.fail()
	}
}

// itemsAhead guesses the length of a list, by its run of items that are one token each.
func (c cursor) itemsAhead() int {
	const usual = 4
	n := 1
	for i := c.Cursor(); !c.token(i).EOF() && c.token(i+1).Value == ","; i += 2 {
		n++
	}
	return max(n, usual)
}

func (c cursor) offset() int { return c.Peek().Pos.Offset }

// since spans from start to the end of the last token consumed.
func (c cursor) since(start int) diag.Span { return diag.Span{Start: start, End: c.Peek().Pos.Column} }

// spelling is a token as it was written. One that is tried as a repair may be longer than the text.
func (c cursor) spelling(t *lexer.Token) string {
	return c.text()[t.Pos.Offset:min(tokenEnd(t), len(c.text()))]
}

// bailout is the panic that ends a parse. No rule backtracks, so the first error is final.
type bailout struct {
	index int // of the token at fault
	// err is nil for a plain syntax error.
	err *diag.Error
}

func (c cursor) fail() { panic(bailout{index: c.Cursor()}) }

func (c cursor) failAhead(n int) { panic(bailout{index: c.Cursor() + n}) }

func (c cursor) refuse(err *diag.Error) { panic(bailout{c.Cursor(), err}) }

// descend guards the Go stack, whose overflow cannot be recovered from.
func (c cursor) descend() {
	c.setDepth(c.depth() + 1)
	if c.depth() > MaxNesting {
		c.refuse(diag.OverLimit.New("the nesting of this statement", "200 levels"))
	}
}

func (c cursor) ascend() { c.setDepth(c.depth() - 1) }

// parsers holds a participle parser for each rule in use. Building them all would slow every start.
var parsers sync.Map

var allowTrailing = participle.AllowTrailing(true)

func parserFor[T any]() *participle.Parser[T] {
	key := reflect.TypeFor[T]()
	parser, ok := parsers.Load(key)
	if !ok {
		parser, _ = parsers.LoadOrStore(key, participle.MustBuild[T](
			participle.Lexer(vocabulary{}), participle.UseLookahead(0),
			production(cursor.optionalExpr), production(cursor.queryBody),
			production(cursor.tableSource), production(cursor.statement),
		))
	}
	return parser.(*participle.Parser[T])
}

// production lets tags use a hand-written rule, which returns nil when it does not apply.
func production[T Node](rule func(cursor) T) participle.Option {
	return participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (T, error) {
		node := rule(cursor{lex})
		if Node(node) == nil {
			return node, participle.NextMatch
		}
		return node, nil
	})
}

// optional parses a T, or returns nil when none starts here.
func optional[T any](c cursor) *T {
	start := c.Cursor()
	node, err := parserFor[T]().ParseFromLexer(c.PeekingLexer, allowTrailing)
	switch {
	case c.Cursor() == start:
		return nil
	case err != nil:
		c.fail()
	}
	return node
}

// required parses a T.
func required[T any](c cursor) *T {
	node := optional[T](c)
	if node == nil {
		c.fail()
	}
	return node
}

// own parses a T that must come next, by its own Parse method.
func own[T any, P interface {
	*T
	participle.Parseable
}](c cursor) *T {
	node := new(T)
	if P(node).Parse(c.PeekingLexer) != nil {
		c.fail()
	}
	return node
}

// parseInto serves a node's Parse method. Such a method gives the node a parser of
// its own, built on first use; T is the node's type without that method.
func parseInto[T any](lex *lexer.PeekingLexer, node *T) error {
	parsed := optional[T](cursor{lex})
	if parsed == nil {
		return participle.NextMatch
	}
	*node = *parsed
	return nil
}
