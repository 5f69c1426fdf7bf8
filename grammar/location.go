package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// LocationKind is a kind of Snowflake location.
type LocationKind uint8

const (
	URLLocation LocationKind = iota // a URL or a local path
	NamedStage                      // @name
	TableStage                      // @%table
	UserStage                       // @~
)

// Location is a stage reference or a URL, quoted or not.
type Location struct {
	extent
	Kind LocationKind
	// Text is the whole location, without quotes.
	Text string
	// Name is that of the stage or the table.
	Name *Name
	// Path is what follows the slash after a stage's name.
	Path string
	// Variable is set for a placeholder. The interpreter fills in the rest before the statement is planned.
	Variable *Variable
}

// ParseLocation reads a location that was given as text.
func ParseLocation(text string) (*Location, error) {
	l := &Location{Text: text}
	reference, staged := strings.CutPrefix(text, "@")
	if !staged {
		return l, nil
	}
	if slash := indexUnquoted(reference, '/'); slash >= 0 {
		reference, l.Path = reference[:slash], reference[slash+1:]
	}
	l.Kind = NamedStage
	if reference == "~" {
		l.Kind = UserStage
		return l, nil
	}
	if percent := indexUnquoted(reference, '%'); percent >= 0 {
		l.Kind, reference = TableStage, reference[:percent]+reference[percent+1:]
	}
	var err error
	if l.Name, err = ParseName(dialect.Snowflake, reference); err != nil {
		return nil, err
	}
	// The sign may also stand inside the quotes of a table's name.
	last := &l.Name.Parts[len(l.Name.Parts)-1]
	if table, isMarked := strings.CutPrefix(last.Text, "%"); isMarked && l.Kind == NamedStage {
		l.Kind, last.Text = TableStage, table
	}
	return l, nil
}

func indexUnquoted(text string, wanted byte) int {
	quoted := false
	for i := range len(text) {
		quoted = quoted != (text[i] == '"')
		if !quoted && text[i] == wanted {
			return i
		}
	}
	return -1
}

// Parse implements participle.Parseable.
func (l *Location) Parse(lex *lexer.PeekingLexer) error {
	c := cursor{lex}
	text := c.Peek().Value
	switch c.Peek().Type {
	case tokenString:
		text = snowflakeLanguage.unquote(text)
	case tokenStage, tokenURL:
	default:
		if !c.atPlaceholder() {
			return participle.NextMatch
		}
		l.Variable = c.variable()
		l.extent, l.Text = l.Variable.extent, l.Variable.Name
		return nil
	}
	l.span = diag.Span{Start: c.offset(), End: tokenEnd(c.Peek())}
	if l.Set(text) != nil {
		c.fail()
	}
	c.Next()
	return nil
}

// atPlaceholder reports whether ? or :1 comes next.
func (c cursor) atPlaceholder() bool {
	return c.at("?") || c.at(":") && c.ahead(1).Type == tokenNumber
}

// Set makes the location the one that a text spells.
func (l *Location) Set(text string) error {
	parsed, err := ParseLocation(text)
	if err != nil {
		return err
	}
	l.Kind, l.Text, l.Name, l.Path = parsed.Kind, parsed.Text, parsed.Name, parsed.Path
	if l.Name != nil {
		l.Name.pointAt(l.span)
	}
	return nil
}
