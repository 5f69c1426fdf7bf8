package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Housekeeping is a statement that has no grammar of its own, such as one about a warehouse, a role or a grant.
// The planner matches its words with those that have no effect, and refuses any other.
type Housekeeping struct {
	statement
	// Verb is the first word, such as "CREATE", "ALTER", "DROP", "USE", "GRANT" or "BACKUP".
	Verb string
	// Kind is "" unless the statement defines or uses an object.
	Kind                  Kind
	IfExists, IfNotExists bool
	// Name is nil for a statement with no Kind, and for a kind with no name, such as MASTER KEY.
	Name *Name
	// Rest is nil when nothing follows the name.
	Rest *Remainder
	// Fleeting is set for T-SQL's ALTER DATABASE when the next statement brings that database online, or drops it.
	Fleeting bool
}

// Remainder is the rest of a statement, as a run of words and values.
type Remainder struct {
	extent
	// Items are its names, each with a Value if an = gives it one, and its constants, which have no Name.
	// They leave out what parentheses enclose, and the body that follows an AS.
	Items []*Option
}

// All returns the items of a remainder that may be nil.
func (r *Remainder) All() []*Option {
	if r == nil {
		return nil
	}
	return r.Items
}

// Parse implements participle.Parseable.
func (r *Remainder) Parse(lex *lexer.PeekingLexer) error {
	rest := cursor{lex}.remainder(0)
	if rest == nil {
		return participle.NextMatch
	}
	*r = *rest
	return nil
}

// remainder reads to the end of the statement. In T-SQL that is the next word that starts one, but for
// those among the first own tokens, which are known to belong to this one.
func (c cursor) remainder(own int) *Remainder {
	first, ownEnd := c.Peek(), c.Cursor()+own
	r := &Remainder{}
	for !c.endsAt(0) && !c.at(")") && (c.Cursor() < ownEnd || !c.endsRemainder()) {
		if c.at("(") {
			c.skipParentheses()
			continue
		}
		item := c.remainderItem()
		if item != nil {
			r.Items = append(r.Items, item)
			c.skipBodyAfter(item)
		}
	}
	if c.Peek() == first {
		return nil
	}
	r.span = c.since(first.Pos.Offset)
	return r
}

// remainderItem returns nil for punctuation.
func (c cursor) remainderItem() *Option {
	t := c.Peek()
	item := new(Option)
	switch {
	case t.Type == tokenUnclosed:
		c.fail()
	case isWord(t) && c.ahead(1).Value == "=" && c.succeeds(func() { item = own[Option](c) }):
	case isWord(t), t.Type == tokenQuoted:
		name := c.name()
		item.Key = Ident{name.extent, name.String(), name.Last().Quoted}
		item.Name = strings.ToUpper(item.Key.Text)
	default:
		item.Value = c.value()
		if item.Value == nil {
			c.Next()
			return nil
		}
	}
	item.span = c.since(t.Pos.Offset)
	return item
}

// succeeds tries a rule, and goes back to where it began if the rule fails.
func (c cursor) succeeds(rule func()) (succeeded bool) {
	start, depth := c.MakeCheckpoint(), c.depth()
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		stop, failed := r.(bailout)
		if !failed {
			panic(r)
		}
		c.LoadCheckpoint(start)
		c.setDepth(depth)
		c.reached(stop.index)
	}()
	rule()
	return true
}

func (c cursor) skipParentheses() {
	for depth := 0; ; {
		if t := c.Peek(); t.EOF() || t.Type == tokenUnclosed || t.Value == ";" {
			c.fail()
		}
		switch c.Next().Value {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			return
		}
	}
}

// skipBodyAfter passes over the query or the block that a word introduces, whose words would seem to start a statement.
func (c cursor) skipBodyAfter(item *Option) {
	switch {
	case item.Key.Quoted:
	case c.tsql() && item.Name == "AS" && (c.at("SELECT") || c.at("WITH")):
		c.query()
	case !c.tsql() && (item.Name == "AS" || item.Name == "THEN"):
		c.skipBody()
	}
}

// skipBody passes over the rest of one of Snowflake's statements, with any block in it.
func (c cursor) skipBody() {
	var blocks blockTracker
	for !c.Peek().EOF() && !blocks.ends(tokenWord, c.Peek().Value, false) {
		if c.Peek().Type == tokenUnclosed {
			c.fail()
		}
		c.Next()
	}
}

var afterHousekeeping = wordSet{
	"CREATE", "INSERT", "SELECT", "DELETE", "UPDATE", "TRUNCATE", "MERGE", "USE", "PUT", "CALL", "BEGIN", "COMMIT",
	"ALTER", "DROP", "GRANT",
}

func (c cursor) endsRemainder() bool {
	t, previous := c.Peek(), c.token(c.Cursor()-1).Value
	if !c.tsql() {
		// A forgotten semicolon must not hide the next statement.
		starts := afterHousekeeping.has(t.Value) || c.at("COPY", "INTO")
		return c.at("->", ">") || starts && c.onNewLine() && !isOneOf(previous, ",", "GRANT", "REVOKE", "WITH")
	}
	switch t.Value {
	case "WITH", "(":
		return false
	case "ROLLBACK", "GRANT":
		return previous != "WITH"
	case "END", "ELSE":
		return true
	case "SET":
		return c.ahead(1).Value != "(" && previous != ","
	case "ALTER", "DROP":
		_, words := c.kindAt(1)
		return words > 0
	}
	continues := isOneOf(previous, ",", ".", "AS", "AFTER", "BEFORE", "START")
	return c.atLabel() || t.Type != tokenWord && c.rule() != nil && !continues
}

func (c cursor) housekeeping() Statement {
	h := &Housekeeping{Verb: c.Peek().Value}
	n := c.kindPlace()
	kind, words := c.kindAt(n)
	if !isOneOf(h.Verb, "CREATE", "ALTER", "DROP", "USE") || words == 0 {
		c.Next()
		h.Rest = c.remainder(0)
		return h
	}
	h.Kind = kind
	c.skip(n + words)
	h.IfExists, h.IfNotExists = c.existenceTest()
	unnamed := c.at("ENCRYPTION") || c.ahead(1).Value == "=" ||
		kind == "ACCOUNT" && (c.at("UNSET") || c.at("ADD") || c.at("REMOVE"))
	if !unnamed && isName(c.Peek()) {
		h.Name = own[Name](c)
	}
	own := 0
	if h.Verb == "ALTER" {
		own = c.throughAction()
	}
	h.Rest = c.remainder(own)
	h.Fleeting = c.tsql() && kind == "DATABASE" && h.Name != nil && c.reopensOrDrops(h.Name)
	return h
}

// reopensOrDrops looks at the next statement.
func (c cursor) reopensOrDrops(database *Name) bool {
	defer c.rewind(c.MakeCheckpoint())
	c.skipSemicolons()
	drops := c.take("DROP", "DATABASE")
	if !drops && !c.take("ALTER", "DATABASE") {
		return false
	}
	c.existenceTest()
	same := isName(c.Peek()) && strings.EqualFold(c.ident().Text, database.String())
	return same && (drops || c.take("SET", "ONLINE"))
}

// throughAction counts the tokens up to and including an ALTER's action, which may be a word such as SET or DROP.
func (c cursor) throughAction() int {
	switch {
	case c.at("CURRENT"):
		return 2
	case c.at("FOR", "SECONDARY"), c.at("(", ")"):
		return 3
	case c.at("ON"):
		n := 2
		for c.ahead(n).Value == "." {
			n += 2
		}
		return n + 1
	}
	return 1
}

// permission reads GRANT, REVOKE and DENY, whose privileges are spelled like statements.
func (c cursor) permission() Statement {
	h := &Housekeeping{Verb: c.Next().Value}
	for !c.take("TO") && !c.take("FROM") {
		if c.endsAt(0) {
			c.fail()
		}
		c.Next()
	}
	h.Rest = c.remainder(0)
	if h.Rest == nil {
		c.fail()
	}
	return h
}

// unsupported passes over a statement, and names it by its first words.
func (c cursor) unsupported(words int) Statement {
	what := make([]string, words)
	for i := range what {
		what[i] = c.Next().Value
	}
	c.remainder(0)
	return &Unsupported{What: strings.Join(what, " ")}
}

// passOver passes over a statement that what names.
func (c cursor) passOver(what string) Statement {
	c.remainder(c.kindPlace())
	return &Unsupported{What: what}
}

// passOverBatch passes over a T-SQL statement that runs to the end of its batch.
func (c cursor) passOverBatch(what string) Statement {
	for !c.Peek().EOF() {
		c.Next()
	}
	return &Unsupported{What: what}
}

// Comment is Snowflake's COMMENT ON.
type Comment struct {
	statement
	IfExists bool `parser:"'COMMENT' @('IF' 'EXISTS')? 'ON'"`
	// OfColumn is set in place of Kind when the last part of Name is a column's.
	OfColumn  bool    `parser:"(@'COLUMN'"`
	Kind      Kind    `parser:"| @@)"`
	Name      *Name   `parser:"@@"`
	Signature []*Type `parser:"('(' (@@ (',' @@)*)? ')')?"`
	Text      *String `parser:"'IS' @@"`
}

// Console is one of T-SQL's DBCC commands, other than CHECKIDENT.
type Console struct {
	statement
	Command *Option
	Args    []Expr
	Options *Remainder
}

func (c cursor) console() Statement {
	c.Next()
	if !isWord(c.Peek()) {
		c.fail()
	}
	if c.ahead(1).Value == "(" && c.ahead(2).Value == "FREE" {
		return c.passOver("DBCC ... (FREE)")
	}
	s := &Console{Command: c.remainderItem()}
	switch {
	case c.at("(", "SIZE"), c.at("(", ")"):
		c.skipParentheses()
	case c.at("("):
		s.Args = c.list()
	}
	if c.take("WITH") {
		s.Options = own[Remainder](c)
	}
	return s
}
