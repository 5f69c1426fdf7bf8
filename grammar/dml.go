package grammar

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Update changes Table, which in T-SQL may be an alias that From defines.
type Update struct {
	statement
	With       *With
	Top        *Top          `parser:"'UPDATE' @@?"`
	Table      *Name         `parser:"@@"`
	Alias      *Alias        `parser:"@@?"`
	Hints      *OptionList   `parser:"('WITH' @@)?"`
	Set        []*Assignment `parser:"'SET' @@ (',' @@)*"`
	Output     *Output       `parser:"@@?"`
	From       []*From       `parser:"('FROM' @@ (',' @@)*)?"`
	Where      Expr          `parser:"('WHERE' @@)?"`
	QueryHints *OptionList   `parser:"('OPTION':Keyword @@)?"`
}

// Assignment is column = value. For column += x, Value is column + x.
type Assignment struct {
	extent
	Column *Name
	Value  Expr
}

// Parse implements participle.Parseable.
func (a *Assignment) Parse(lex *lexer.PeekingLexer) error {
	c := cursor{lex}
	start := c.offset()
	if c.takeGap(&assignmentGaps) {
		a.span = c.since(start)
		return nil
	}
	if !isName(c.Peek()) {
		return participle.NextMatch
	}
	target := &ColumnRef{Name: c.name()}
	target.span = target.Name.span
	a.Column, a.Value = &target.Name, c.assigned(target)
	a.span = c.since(target.span.Start)
	return nil
}

// Delete removes rows of Table, which in T-SQL may be an alias that From defines.
type Delete struct {
	statement
	With   *With
	Top    *Top        `parser:"'DELETE' @@?"`
	Table  *Name       `parser:"'FROM'? @@"`
	Alias  *Alias      `parser:"@@?"`
	Hints  *OptionList `parser:"((?= 'WITH' '(') 'WITH' @@)?"`
	Output *Output     `parser:"@@?"`
	// From is T-SQL's second FROM, or Snowflake's USING.
	From       []*From     `parser:"(('FROM' | 'USING') @@ (',' @@)*)?"`
	Where      Expr        `parser:"('WHERE' @@)?"`
	QueryHints *OptionList `parser:"('OPTION':Keyword @@)?"`
}

// Merge is MERGE.
type Merge struct {
	statement
	With       *With
	Top        *Top           `parser:"'MERGE' @@?"`
	Table      *Name          `parser:"'INTO'? @@"`
	Hints      *OptionList    `parser:"('WITH' @@)?"`
	Alias      *Alias         `parser:"@@?"`
	Using      *From          `parser:"'USING' @@"`
	On         Expr           `parser:"'ON' @@"`
	Clauses    []*MergeClause `parser:"@@+"`
	Output     *Output        `parser:"@@?"`
	QueryHints *OptionList    `parser:"('OPTION':Keyword @@)?"`
}

// MergeClause is one WHEN. Its Action is "UPDATE", "DELETE" or "INSERT"; an INSERT with no Values is DEFAULT VALUES.
type MergeClause struct {
	place
	NotMatched bool `parser:"'WHEN' @'NOT'? 'MATCHED'"`
	BySource   bool `parser:"('BY' (@'SOURCE' | 'TARGET'))?"`
	Condition  Expr `parser:"('AND' @@)? 'THEN'"`
	Action     string
	Set        []*Assignment
	Columns    []*Name
	Values     []Expr
}

type mergeAction struct {
	Action  string        `parser:"@'DELETE' | (?= 'UPDATE' | 'INSERT') @Keyword ("`
	Set     []*Assignment `parser:"'SET' @@ (',' @@)*"`
	Columns []*Name       `parser:"| ('(' @@ (',' @@)* ')')?"`
	Values  []Expr        `parser:"('VALUES' '(' @@ (',' @@)* ')' | 'DEFAULT' 'VALUES') )"`
}

// Parse implements participle.Parseable.
func (m *MergeClause) Parse(lex *lexer.PeekingLexer) error {
	type rule MergeClause
	if err := parseInto(lex, (*rule)(m)); err != nil {
		return err
	}
	c := cursor{lex}
	if !c.takeGap(&mergeActionGaps) {
		action := required[mergeAction](c)
		m.Action, m.Set, m.Columns, m.Values = action.Action, action.Set, action.Columns, action.Values
	}
	m.EndPos = c.Peek().Pos
	return nil
}

// Output is T-SQL's OUTPUT clause. $action is a ColumnRef of that name.
type Output struct {
	place
	Items   []*SelectItem `parser:"'OUTPUT' @@ (',' @@)*"`
	Into    *Name         `parser:"('INTO' @@"`
	Columns []Ident       `parser:"((?= '(' (?! 'SELECT')) '(' @@ (',' @@)* ')')?)?"`
}

// Parse implements participle.Parseable.
func (o *Output) Parse(lex *lexer.PeekingLexer) error {
	type rule Output
	c := cursor{lex}
	if !c.atOutput() {
		return participle.NextMatch
	}
	*o = Output(*required[rule](c))
	if o.Into != nil && c.atOutput() {
		c.lack("a second OUTPUT clause")
		required[rule](c)
	}
	return nil
}

func (c cursor) atOutput() bool { return c.Peek().Type == tokenClause && c.at("OUTPUT") }

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	statement
	IfExists bool  `parser:"'TRUNCATE' 'TABLE'? ((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Table    *Name `parser:"@@"`
}

// Parse implements participle.Parseable.
func (t *Truncate) Parse(lex *lexer.PeekingLexer) error {
	type rule Truncate
	if (cursor{lex}).takeGap(&truncateGaps) {
		return nil
	}
	return parseInto(lex, (*rule)(t))
}

// Transaction has the Verb "BEGIN", "COMMIT", "ROLLBACK" or "SAVE". Name is that of a transaction or a savepoint.
type Transaction struct {
	statement
	Verb string
	Name *Ident
}

type durability struct {
	Delayed bool `parser:"'WITH' '(' 'DELAYED_DURABILITY' '=' (@'ON' | 'OFF') ')'"`
}

func (c cursor) transaction() Statement {
	t := &Transaction{Verb: c.Next().Value}
	if t.Verb == "START" {
		t.Verb = "BEGIN"
	}
	c.take("DISTRIBUTED")
	named := c.take("TRANSACTION") || c.take("TRAN")
	if !named {
		c.take("WORK")
	}
	if !c.tsql() {
		named = c.take("NAME")
	}
	next := c.Peek().Type
	if named && !c.atLabel() && (next == tokenWord || next == tokenQuoted || next == tokenVariable) {
		name := c.ident()
		t.Name = &name
		if c.take("WITH", "MARK") && matchesChoice(c.Peek(), "<string>|<variable>") {
			c.Next()
		}
	}
	if t.Verb == "COMMIT" && c.tsql() && c.at("WITH", "(") {
		required[durability](c)
	}
	return t
}

// Use has the Kind "DATABASE", "SCHEMA", or "" when it gives none. USE ROLE and USE WAREHOUSE are Housekeeping.
type Use struct {
	statement
	Kind string `parser:"'USE' ((?! Word (';' | '.' | EOF)) @('DATABASE' | 'SCHEMA'))?"`
	Name *Name  `parser:"@@"`
}
