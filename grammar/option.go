package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Option is `name`, `name = value`, `name => value` or `name (list)`. Inside a
// list it may also be a value with no name, as in NULL_IF = ('a', 'b').
type Option struct {
	extent
	// Name is in upper case, and "" for a bare value.
	Name string
	// Key is the name as written.
	Key Ident
	// Value is nil for a bare name.
	Value *Value
}

// ValueKind is how an option's value was written.
type ValueKind uint8

const (
	// StringValue's Text is decoded.
	StringValue ValueKind = iota
	// NumberValue's Text includes its sign.
	NumberValue
	// WordValue is a keyword or a name, perhaps dotted or quoted, or an unquoted stage or URL.
	// Text has no quotes, so that of "," is a comma.
	WordValue
	// ListValue is in parentheses.
	ListValue
	// ExprValue is a variable, or the expression of the option PARTITION BY.
	ExprValue
)

// Value is an option's value.
type Value struct {
	extent
	Kind ValueKind
	Text string
	// Raw is the value as written.
	Raw string
	// Name is set for a WordValue that is a name.
	Name *Name
	// Items are a list's, or the arguments of a word such as HASH(id). Commas between them are optional.
	Items []*Option
	Expr  Expr
}

// OptionList is options in parentheses, which its span includes.
type OptionList struct {
	place
	Items []*Option `parser:"'(' (@@ (','? @@)*)? ')'"`
}

// All returns the options of a list that may be nil.
func (l *OptionList) All() []*Option {
	if l == nil {
		return nil
	}
	return l.Items
}

// Parse implements participle.Parseable.
func (l *OptionList) Parse(lex *lexer.PeekingLexer) error {
	type rule OptionList
	c := cursor{lex}
	if !c.at("(") {
		return participle.NextMatch
	}
	if c.previous().Value == "OPTION" && c.takeGap(&queryHintGaps) {
		return nil
	}
	c.descend()
	defer c.ascend()
	return parseInto(lex, (*rule)(l))
}

// Parse implements participle.Parseable.
func (o *Option) Parse(lex *lexer.PeekingLexer) error {
	c := cursor{lex}
	t := c.Peek()
	switch {
	case c.endsOptions():
		return participle.NextMatch
	case !c.tsql() && c.take("PARTITION", "BY"):
		start := c.offset()
		o.Name, o.Key = "PARTITION BY", Ident{extent: extent{c.since(t.Pos.Offset)}, Text: "PARTITION BY"}
		o.Value = c.finishValue(&Value{Kind: ExprValue, Expr: c.expr()}, start)
	case isWord(t), t.Type == tokenQuoted:
		name := c.name()
		o.Key = Ident{name.extent, name.String(), name.Last().Quoted}
		o.Name = strings.ToUpper(o.Key.Text)
		if c.takeBindings(o.Name) {
			break
		}
		if by := o.Name == "INCREMENT" && c.take("BY"); c.take("=") || by || c.take("=>") || c.at("(") {
			o.Value = c.value()
			if o.Value == nil {
				c.fail()
			}
		}
	default:
		o.Value = c.value()
		if o.Value == nil {
			return participle.NextMatch
		}
	}
	o.span = c.since(t.Pos.Offset)
	return nil
}

var (
	variableBindings = formOf("( <variable> =|UNKNOWN ... )")
	secretBindings   = formOf("= ( <string> = ... )")
)

// takeBindings passes over the pairs of OPTIMIZE FOR (@v = 1) and SECRETS = ('name' = secret), which are no options.
func (c cursor) takeBindings(option string) bool {
	return option == "FOR" && c.takeForm(variableBindings) || option == "SECRETS" && c.takeForm(secretBindings)
}

var afterOptions = wordSet{"AS", "WHEN", "SELECT", "CREATE", "ALTER", "DROP", "INSERT", "UPDATE", "DELETE", "GRANT"}

var afterOptionsOnNewLine = wordSet{
	"TRUNCATE", "MERGE", "USE", "SHOW", "DESCRIBE", "LIST", "LS", "PUT", "GET", "REMOVE", "RM", "CALL", "BEGIN",
	"COMMIT", "ROLLBACK", "SET", "LET", "RETURN", "END",
}

// endsOptions reports whether the next word starts a clause or a statement, and so is not an option's name.
func (c cursor) endsOptions() bool {
	if next := c.ahead(1).Value; next == "=" || next == "=>" {
		return false
	}
	if !c.tsql() && afterOptionsOnNewLine.has(c.Peek().Value) && c.onNewLine() {
		return true
	}
	return afterOptions.has(c.Peek().Value) || c.atRedirect() || c.at("COPY", "INTO") || c.at("USING", "TEMPLATE")
}

// value returns nil when none comes next.
func (c cursor) value() *Value {
	t := c.Peek()
	v := &Value{Kind: WordValue}
	switch {
	case t.Type == tokenString:
		v.Kind, v.Text = StringValue, c.ident().Text
	case t.Type == tokenNumber, t.Type == tokenBinary:
		v.Kind, v.Text = NumberValue, c.Next().Value
	case (t.Value == "-" || t.Value == "+") && c.ahead(1).Type == tokenNumber:
		v.Kind, v.Text = NumberValue, c.Next().Value+c.Next().Value
	case t.Type == tokenStage, t.Type == tokenURL:
		v.Text = c.Next().Value
	case isWord(t), t.Type == tokenQuoted:
		name := c.name()
		v.Name, v.Text = &name, name.String()
		if c.at("(") && c.tsql() {
			v.Items = c.optionList()
		}
	case t.Value == "(":
		v.Kind, v.Items = ListValue, c.optionList()
	default:
		variable := c.variable()
		if variable == nil {
			return nil
		}
		v.Kind, v.Text, v.Expr = ExprValue, variable.Name, variable
	}
	return c.finishValue(v, t.Pos.Offset)
}

func (c cursor) finishValue(v *Value, start int) *Value {
	v.span = c.since(start)
	v.Raw = c.text()[start:v.span.End]
	return v
}

func (c cursor) optionList() []*Option { return own[OptionList](c).Items }
