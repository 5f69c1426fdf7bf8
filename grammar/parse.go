package grammar

import (
	"iter"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// Limits on one statement.
const (
	MaxBytes   = 64 << 20
	MaxTokens  = 1_000_000
	MaxNesting = 200

	maxSetTerms = 10_000
)

// Parse reads every statement of a source, and stops at the first error. It fills in source.Secrets.
func Parse(d dialect.Dialect, source *diag.Source) ([]Statement, error) {
	var list []Statement
	for s, err := range Statements(d, source) {
		if err != nil {
			return nil, err
		}
		list = append(list, s)
	}
	return list, nil
}

// Statements parses a source one statement at a time, in memory that does not grow with its length.
// After an error it goes on at the next statement. It fills in source.Secrets.
func Statements(d dialect.Dialect, source *diag.Source) iter.Seq2[Statement, error] {
	findSecrets(d, source)
	return statementsOf(d, source)
}

func statementsOf(d dialect.Dialect, source *diag.Source) iter.Seq2[Statement, error] {
	return func(yield func(Statement, error) bool) {
		w := openWindow(d, source)
		defer w.close()
		for w.more() {
			var s Statement
			err := w.read(func(c cursor) {
				s = c.statement()
				if s == nil {
					c.fail()
				}
				c.endStatement()
			})
			if err != nil {
				if !yield(nil, err) || !w.recover() {
					return
				}
			} else if !yield(s, nil) {
				return
			}
		}
	}
}

// ParseExpr reads a lone expression. Its spans point into text.
func ParseExpr(d dialect.Dialect, text string) (Expr, error) { return parseText(d, text, cursor.expr) }

// ParseQuery reads a lone query.
func ParseQuery(d dialect.Dialect, text string) (*Query, error) {
	return parseText(d, text, cursor.query)
}

// ParseType reads a lone data type.
func ParseType(d dialect.Dialect, text string) (*Type, error) {
	return parseText(d, text, cursor.dataType)
}

// ParseName reads a dotted name, such as one that was given as a string. Reserved words need no quotes in it.
func ParseName(d dialect.Dialect, text string) (*Name, error) {
	return parseText(d, text, func(c cursor) *Name {
		if !isWord(c.Peek()) && c.Peek().Type != tokenQuoted {
			c.fail()
		}
		return &Name{Parts: c.parts(), extent: extent{c.since(0)}}
	})
}

// ParseOptions reads options as they follow Snowflake's COPY INTO.
func ParseOptions(d dialect.Dialect, text string) ([]*Option, error) {
	return parseText(d, text, func(c cursor) (list []*Option) {
		for option := new(Option); option.Parse(c.PeekingLexer) == nil; option = new(Option) {
			list = append(list, option)
			c.take(",")
		}
		return list
	})
}

// ParseParameters reads the declarations that sp_executesql takes.
func ParseParameters(d dialect.Dialect, text string) ([]*Parameter, error) {
	return parseText(d, text, func(c cursor) (list []*Parameter) {
		for more := !c.Peek().EOF(); more; more = c.take(",") {
			list = append(list, required[Parameter](c))
		}
		return list
	})
}

func parseText[T any](d dialect.Dialect, text string, rule func(cursor) T) (T, error) {
	source := &diag.Source{Text: text}
	w := openWindow(d, source)
	defer w.close()
	var node T
	err := w.read(func(c cursor) {
		node = rule(c)
		if !c.Peek().EOF() {
			c.fail()
		}
		if found := c.lacking(); found.what != "" {
			c.refuse(diag.NotSupported.New(found.what).At(c.spanOf(found)))
		}
	})
	if err != nil {
		findSecrets(d, source)
		var none T
		return none, err
	}
	return node, nil
}
