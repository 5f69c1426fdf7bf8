package grammar

import "github.com/alecthomas/participle/v2/lexer"

// Creation is how every CREATE starts. T-SQL's ALTER VIEW, ALTER PROCEDURE and ALTER TRIGGER start so too,
// with Alter set.
type Creation struct {
	Alter       bool  `parser:"('CREATE' | @'ALTER')"`
	OrReplace   bool  `parser:"('OR' ( @'REPLACE'"`
	OrAlter     bool  `parser:"| @'ALTER' ))?"`
	Temporary   bool  `parser:"( @('TEMP' | 'TEMPORARY' | 'VOLATILE' | 'SCOPED' ('TEMP' | 'TEMPORARY'))"`
	Transient   bool  `parser:"| @'TRANSIENT' | 'LOCAL' | 'GLOBAL' | 'SECURE' | 'FORCE'"`
	Recursive   bool  `parser:"| @'RECURSIVE' )*"`
	Kind        Kind  `parser:"@@"`
	IfNotExists bool  `parser:"((?= 'IF' 'NOT') @('IF' 'NOT' 'EXISTS'))?"`
	Name        *Name `parser:"@@"`
	// AfterName is Snowflake's IF NOT EXISTS in its other place. It is in IfNotExists too.
	AfterName bool `parser:"((?= 'IF':Word 'NOT') @('IF' 'NOT' 'EXISTS'))?"`
}

func (c *Creation) mergeConditions() { c.IfNotExists = c.IfNotExists || c.AfterName }

// CreateObject creates what options alone describe: a STAGE, FILE FORMAT, EXTERNAL DATA SOURCE,
// EXTERNAL FILE FORMAT or DATABASE SCOPED CREDENTIAL.
type CreateObject struct {
	statement
	Creation
	Clone   *Name     `parser:"('CLONE' @@)?"`
	Options []*Option `parser:"( (?= 'WITH' '(':TSQL) 'WITH' '(' @@ (','? @@)* ')' | (?= 'WITH' 'IDENTITY') 'WITH' @@ (',' @@)* | ('WITH'? @@ ','?)+ )?"`
}

// CreateNamespace creates a DATABASE or a SCHEMA.
type CreateNamespace struct {
	statement
	Creation
	Clone   *Name      `parser:"('CLONE' @@)?"`
	Options *Remainder `parser:"@@?"`
}

// CreateView is CREATE VIEW, or T-SQL's ALTER VIEW. A materialized view has the Kind "MATERIALIZED VIEW".
type CreateView struct {
	statement
	Creation
	// Leading are the options before the columns, or all of them if there are no columns. They are in Options too.
	Leading     Properties    `parser:"@@?"`
	Columns     []*ViewColumn `parser:"('(' @@ (',' @@)* ')')?"`
	Options     Properties    `parser:"@@?"`
	SchemaBound bool          `parser:"('WITH' ((@'SCHEMABINDING' | 'ENCRYPTION' | 'VIEW_METADATA') ','?)+)?"`
	Query       *Query        `parser:"'AS' @@"`
	CheckOption bool          `parser:"((?= 'WITH' 'CHECK') @('WITH' 'CHECK' 'OPTION'))?"`
}

// ViewColumn names a column of a view.
type ViewColumn struct {
	extent
	Name    Ident
	Comment *String
}

// Parse implements participle.Parseable.
func (v *ViewColumn) Parse(lex *lexer.PeekingLexer) error {
	c := cursor{lex}
	v.Name = *own[Ident](c)
	for more := true; more; more = c.label() || c.takeGap(&columnPolicyGaps) {
		if c.take("COMMENT") {
			v.Comment = own[String](c)
		}
	}
	v.span = c.since(v.Name.span.Start)
	return nil
}

// CreateIndex is CREATE INDEX. A clustered columnstore index has no Columns.
type CreateIndex struct {
	statement
	Unique      bool           `parser:"'CREATE' @'UNIQUE'?"`
	Clustering  string         `parser:"@('CLUSTERED' | 'NONCLUSTERED')?"`
	Columnstore bool           `parser:"@'COLUMNSTORE'? 'INDEX'"`
	IfNotExists bool           `parser:"@('IF' 'NOT' 'EXISTS')?"`
	Name        Ident          `parser:"@@"`
	Table       *Name          `parser:"'ON' @@"`
	Columns     []*IndexColumn `parser:"('(' @@ (',' @@)* ')')?"`
	Include     []Ident        `parser:"('INCLUDE' '(' @@ (',' @@)* ')')?"`
	Order       []Ident        `parser:"('ORDER' '(' @@ (',' @@)* ')')?"`
	Where       Expr           `parser:"('WHERE' @@)?"`
	Options     Properties     `parser:"@@?"`
	// Document is the kind of an XML or a spatial index, and "" for any other.
	Document Kind
}

// AlterIndex is T-SQL's ALTER INDEX. No Name means ALL.
type AlterIndex struct {
	statement
	Name    *Ident      `parser:"'ALTER' 'INDEX' ('ALL' | @@)"`
	Table   *Name       `parser:"'ON' @@"`
	Action  string      `parser:"@('REBUILD' | 'DISABLE' | 'REORGANIZE' | 'SET' | 'RESUME' | 'PAUSE' | 'ABORT') ('PARTITION' '=' ('ALL' | Number | Variable))?"`
	Options *OptionList `parser:"((?= 'WITH'? '(' (?! 'SELECT')) 'WITH'? @@)?"`
}

// CreateSequence is CREATE SEQUENCE. Its numbers are signed, and "" when not given.
type CreateSequence struct {
	statement
	Creation
	Type    *Type   `parser:"((?= 'WITH' ('START' | 'INCREMENT')) 'WITH')? ( 'AS' @@"`
	Start   string  `parser:"| 'START' 'WITH'? '='? @('-'? Number)"`
	Step    string  `parser:"| 'INCREMENT' 'BY'? '='? @('-'? Number)"`
	Min     string  `parser:"| 'MINVALUE' @('-'? Number)"`
	Max     string  `parser:"| 'MAXVALUE' @('-'? Number)"`
	Cycle   bool    `parser:"| @'CYCLE' | 'NO' ('MINVALUE' | 'MAXVALUE' | 'CYCLE' | 'CACHE') | 'CACHE' Number? | 'ORDER' | 'NOORDER' | ','"`
	Comment *String `parser:"| 'COMMENT' '=' @@ )*"`
}

// CreateSynonym is CREATE SYNONYM.
type CreateSynonym struct {
	statement
	Creation
	For *Name `parser:"'FOR' @@"`
}

// CreatePipe is CREATE PIPE.
type CreatePipe struct {
	statement
	Creation
	Options []*Option `parser:"(@@ ','?)*"`
	Copy    *CopyInto `parser:"'AS' (@@ | '(' @@ ')')"`
}

// AlterObject alters a STAGE, FILE FORMAT, PIPE, TASK, SEQUENCE, EXTERNAL DATA SOURCE or DATABASE SCOPED CREDENTIAL,
// or renames or swaps anything but a table.
type AlterObject struct {
	statement
	Kind     Kind  `parser:"'ALTER' @@"`
	IfExists bool  `parser:"@('IF' 'EXISTS')?"`
	Name     *Name `parser:"@@"`
	RenameTo *Name `parser:"( 'RENAME' 'TO' @@"`
	SwapWith *Name `parser:"| 'SWAP' 'WITH' @@"`
	// Transfer is the table of T-SQL's ALTER SCHEMA s TRANSFER t.
	Transfer *Name `parser:"| 'TRANSFER' ('OBJECT' '::')? @@"`
	// Action is "SET", "UNSET", "REFRESH", "RESUME", "SUSPEND", "RESTART" or "WITH", or "" where a sequence's
	// options follow its name. UNSET's Options have no values.
	Action  string    `parser:"| (?= 'SET' | 'UNSET' | 'REFRESH' | 'RESUME' | 'SUSPEND' | 'RESTART' | 'WITH' | 'INCREMENT' | 'MINVALUE' | 'MAXVALUE' | 'CYCLE' | 'CACHE' | 'NO' | 'ORDER' | 'NOORDER') @('SET' | 'UNSET' | 'REFRESH' | 'RESUME' | 'SUSPEND' | 'RESTART' | 'WITH')?"`
	Options []*Option `parser:"('WITH'? @@ ((?! (?! 'ORDER') Keyword | 'COPY') ','? @@)*)? )"`
}

// Drop drops objects of one Kind. On is the table of DROP INDEX.
type Drop struct {
	statement
	Kind     Kind    `parser:"'DROP' @@"`
	IfExists bool    `parser:"@('IF' 'EXISTS')?"`
	Names    []*Name `parser:"@@ (',' @@)*"`
	// Signature holds the argument types of a Snowflake procedure.
	Signature []*Type     `parser:"('(':Snowflake (@@ (',' @@)*)? ')')?"`
	On        *Name       `parser:"('ON' @@"`
	Options   *OptionList `parser:"((?= 'WITH' '(') 'WITH' @@)?)?"`
	Restrict  bool        `parser:"('CASCADE' | @'RESTRICT')?"`
}

// drop gives T-SQL's DROP INDEX a ON t, b ON u as a block of single drops.
func (c cursor) drop() Statement {
	first := required[Drop](c)
	if first.On == nil || !c.at(",") {
		return first
	}
	drops := []Statement{first}
	for c.take(",") {
		next := &Drop{Kind: first.Kind, IfExists: first.IfExists}
		next.Pos, next.Names = c.Peek().Pos, []*Name{required[Name](c)}
		c.expect("ON")
		next.On, next.EndPos = required[Name](c), c.Peek().Pos
		drops = append(drops, next)
	}
	return &Block{Body: Body{drops}}
}
