package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The statements in this file are T-SQL's own.

func (c cursor) batchRule() statementRule {
	switch c.Peek().Value {
	case "DECLARE":
		return as[Declare]
	case "SET":
		return cursor.set
	case "IF":
		return cursor.tsqlIf
	case "WHILE":
		return cursor.tsqlWhile
	case "BEGIN":
		if c.at("BEGIN", "TRY") {
			return as[Try]
		}
		if c.at("BEGIN", "ATOMIC", "WITH") {
			return cursor.atomicBlock
		}
		return as[Block]
	case "EXTERNAL":
		if c.previous().Value == "AS" && c.at("EXTERNAL", "NAME") {
			return cursor.externalBody
		}
	case "BREAK", "CONTINUE":
		return as[Jump]
	case "GOTO":
		return cursor.goTo
	case "RETURN":
		return as[Return]
	case "PRINT":
		return as[Print]
	case "THROW":
		return as[Throw]
	case "RAISERROR":
		return as[RaiseError]
	case "WAITFOR":
		if c.at("WAITFOR", "(", "RECEIVE") || c.at("WAITFOR", "(", "GET") {
			return cursor.gapStatement
		}
		return as[WaitFor]
	case "OPEN", "CLOSE", "DEALLOCATE":
		if next := c.ahead(2).Value; next == "KEY" {
			return cursor.housekeeping
		}
		return as[CursorAction]
	case "FETCH":
		return as[Fetch]
	case "EXEC", "EXECUTE":
		return cursor.exec
	}
	if c.atLabel() {
		return as[Label]
	}
	if c.atBareCall() {
		return cursor.procedureCall
	}
	return nil
}

// atBareCall finds a call without EXEC, which may open a batch. A plain word is left as a syntax error if it is
// much like a keyword, or has words after it.
func (c cursor) atBareCall() bool {
	t, next := c.Peek(), c.ahead(1)
	if t.Pos.Column != 0 || !isName(t) {
		return false
	}
	if strings.HasPrefix(t.Value, "SP_") || t.Type == tokenQuoted || next.Value == "." || next.EOF() {
		return true
	}
	hasArgument := matchesChoice(next, "<string>|<variable>|NULL") || next.Type == tokenNumber
	return hasArgument && len(nearKeywords(languages[c.dialect()], t.Value)) == 0
}

// atomicBlock reads the body of a natively compiled module.
func (c cursor) atomicBlock() Statement {
	c.lack("BEGIN ATOMIC")
	c.take("BEGIN", "ATOMIC", "WITH")
	c.expectForm(parenthesized)
	block := &Block{Body: *own[Body](c)}
	c.expect("END")
	return block
}

// externalBody reads what stands for the body of a module in an assembly.
func (c cursor) externalBody() Statement {
	c.take("EXTERNAL", "NAME")
	own[Name](c)
	return &Unsupported{What: "a CLR procedure or trigger"}
}

// Try is TRY ... CATCH.
type Try struct {
	statement
	Body  Body `parser:"'BEGIN' 'TRY' @@ 'END' 'TRY' ';'?"`
	Catch Body `parser:"'BEGIN' 'CATCH' @@? 'END' 'CATCH'"`
}

// Label is the target of a GOTO.
type Label struct {
	statement
	Name Ident `parser:"@@ ':'"`
}

// Print is PRINT.
type Print struct {
	statement
	Value Expr `parser:"'PRINT' @@"`
}

// Throw has a number, a message and a state, or no Args to raise the caught error again.
type Throw struct {
	statement
	Args []Expr `parser:"'THROW' ((?= Number | Variable) @@ ',' @@ ',' @@)?"`
}

// RaiseError is RAISERROR.
type RaiseError struct {
	statement
	Message  Expr     `parser:"'RAISERROR' '(' @@"`
	Severity Expr     `parser:"',' @@"`
	State    Expr     `parser:"',' @@"`
	Args     []Expr   `parser:"(',' @@)* ')'"`
	With     []string `parser:"((?= 'WITH' ('NOWAIT' | 'LOG' | 'SETERROR')) 'WITH' @Word (',' @Word)*)?"`
}

// WaitFor has the Kind "DELAY" or "TIME".
type WaitFor struct {
	statement
	Kind  string `parser:"'WAITFOR' @('DELAY' | 'TIME')"`
	Value Expr   `parser:"@@"`
}

// CheckIdent is DBCC CHECKIDENT. It names its table as Table or, in a string or a variable, as TableText.
type CheckIdent struct {
	statement
	TableText Expr     `parser:"'DBCC' 'CHECKIDENT' '(' ((?= String | Variable) @@"`
	Table     *Name    `parser:"| @@)"`
	NoReseed  NoReseed `parser:"(',' @@"`
	// Seed is nil when the identity is only to catch up with the column.
	Seed  Expr `parser:"(',' @@)?)? ')'"`
	Quiet bool `parser:"((?= 'WITH' 'NO_INFOMSGS') @('WITH' 'NO_INFOMSGS'))?"`
}

// NoReseed tells NORESEED from RESEED. Either may be in quotes.
type NoReseed bool

// Parse implements participle.Parseable.
func (n *NoReseed) Parse(lex *lexer.PeekingLexer) error {
	c := cursor{lex}
	word := c.Peek().Value
	if c.Peek().Type == tokenString {
		word = upperASCII(languages[c.dialect()].unquote(word))
	}
	if word != "RESEED" && word != "NORESEED" {
		c.fail()
	}
	c.Next()
	*n = word == "NORESEED"
	if bool(*n) && c.at(",") {
		c.fail()
	}
	return nil
}

// SetOption is SET NOCOUNT ON, SET DATEFORMAT dmy and the like.
type SetOption struct {
	statement
	// Names are in upper case.
	Names []string
	// Table is that of IDENTITY_INSERT.
	Table *Name
	Value *Value
	// More are those after a comma, as in SET DATEFIRST 1, DATEFORMAT dmy.
	More []*SetOption
}

type setRule struct {
	Level Words    `parser:"'SET' ( ('TRANSACTION' | 'TRAN') 'ISOLATION' 'LEVEL' @(('READ' | 'REPEATABLE')? Word)"`
	Names []string `parser:"| 'STATISTICS'? @Word (',' @Word)* | @'IDENTITY_INSERT'"`
	Table *Name    `parser:"@@ )"`
}

func (c cursor) set() Statement {
	if c.ahead(1).Type == tokenVariable {
		c.Next()
		target := c.variable()
		assign := &Assign{Name: VariableName{Ident{extent: target.extent, Text: target.Name}}}
		if !c.takeGap(&setGaps) {
			assign.Value = c.assigned(target)
		}
		return assign
	}
	rule := required[setRule](c)
	option := &SetOption{Names: rule.Names, Table: rule.Table}
	switch {
	case rule.Level != "":
		option.Names = []string{"TRANSACTION ISOLATION LEVEL"}
		option.Value = &Value{Kind: WordValue, Text: string(rule.Level)}
	case c.at("ON"), c.at("OFF"):
		start := c.offset()
		option.Value = c.finishValue(&Value{Kind: WordValue, Text: c.Next().Value}, start)
	case c.Peek().Type != tokenKeyword:
		option.Value = c.value()
	}
	if option.Value == nil {
		c.fail()
	}
	for c.at(",") && valuedOptions.has(option.Names[0]) && valuedOptions.has(c.ahead(1).Value) {
		c.Next()
		more := &SetOption{Names: []string{c.Next().Value}}
		more.Value = c.value()
		if more.Value == nil {
			c.fail()
		}
		option.More = append(option.More, more)
	}
	return option
}

// valuedOptions are those that one SET may give a value each.
var valuedOptions = wordSet{
	"CONTEXT_INFO", "DATEFIRST", "DATEFORMAT", "DEADLOCK_PRIORITY", "LANGUAGE", "LOCK_TIMEOUT",
	"QUERY_GOVERNOR_COST_LIMIT",
}

// single reads the one statement that IF, ELSE or WHILE governs.
func (c cursor) single() Body {
	s := c.statement()
	if s == nil {
		c.fail()
	}
	return Body{[]Statement{s}}
}

// tsqlIf reads a chain of ELSE IF flat, so that a long one is not deep.
func (c cursor) tsqlIf() Statement {
	s := &If{}
	for c.at("IF") {
		branch := &Branch{place: place{Pos: c.Next().Pos}, Condition: c.expr(), Body: c.single()}
		branch.EndPos = c.Peek().Pos
		s.Branches = append(s.Branches, branch)
		if !c.take("ELSE") && !c.take(";", "ELSE") {
			return s
		}
	}
	s.Else = c.single()
	return s
}

func (c cursor) tsqlWhile() Statement {
	c.Next()
	return &Loop{While: c.expr(), Body: c.single()}
}

func (c cursor) goTo() Statement {
	return &Jump{Verb: c.Next().Value, Label: own[Ident](c)}
}

type tsqlProcedure struct {
	Creation
	Number     *procedureNumber `parser:"@@?"`
	Parameters []*Parameter     `parser:"('(' (@@ (',' @@)*)? ')' | (?= Variable) @@ (',' @@)*)?"`
	With       moduleOptions    `parser:"@@? ('FOR' 'REPLICATION')?"`
	Body       Body             `parser:"'AS' @@?"`
}

// procedureNumber is the ;2 after a procedure's name.
type procedureNumber struct{}

// Parse implements participle.Parseable.
func (*procedureNumber) Parse(lex *lexer.PeekingLexer) error {
	if !(cursor{lex}).takeGap(&procedureNumberGaps) {
		return participle.NextMatch
	}
	return nil
}

// moduleOptions are the WITH of a procedure or a trigger.
type moduleOptions struct {
	User *String `parser:"'WITH' ( ( ('EXEC' | 'EXECUTE') 'AS' ('CALLER' | 'OWNER' | 'SELF' | @@) | 'ENCRYPTION' | 'NATIVE_COMPILATION' | 'RECOMPILE' | 'SCHEMABINDING' ) ','? )+"`
}

// Parse implements participle.Parseable.
func (m *moduleOptions) Parse(lex *lexer.PeekingLexer) error {
	type rule moduleOptions
	c, start := cursor{lex}, lex.Cursor()
	err := parseInto(lex, (*rule)(m))
	if m.User != nil && !strings.EqualFold(m.User.Value, "dbo") {
		c.lackAt(start, "EXECUTE AS another user")
	}
	return err
}
