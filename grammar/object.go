package grammar

// Creation is how every CREATE starts. T-SQL's ALTER VIEW, ALTER PROCEDURE and ALTER TRIGGER start so too, with Alter set.
type Creation struct {
	Alter       bool  `parser:"('CREATE' | @'ALTER')"`
	OrReplace   bool  `parser:"('OR' ( @'REPLACE'"`
	OrAlter     bool  `parser:"| @'ALTER' ))?"`
	Temporary   bool  `parser:"( @('TEMP' | 'TEMPORARY' | 'VOLATILE') | 'LOCAL' | 'GLOBAL' | 'TRANSIENT' | 'SECURE' | 'FORCE'"`
	Recursive   bool  `parser:"| @'RECURSIVE' )*"`
	Kind        Kind  `parser:"@@"`
	IfNotExists bool  `parser:"((?= 'IF' 'NOT') @('IF' 'NOT' 'EXISTS'))?"`
	Name        *Name `parser:"@@"`
}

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
	Columns     []*ViewColumn `parser:"('COPY' 'GRANTS')? ('(' @@ (',' @@)* ')')?"`
	Options     Properties    `parser:"@@? ('WITH' (('SCHEMABINDING' | 'ENCRYPTION' | 'VIEW_METADATA') ','?)+)?"`
	Query       *Query        `parser:"'AS' @@"`
	CheckOption bool          `parser:"((?= 'WITH' 'CHECK') @('WITH' 'CHECK' 'OPTION'))?"`
}

// ViewColumn names a column of a view. Policy is "MASKING" or "PROJECTION" if it is given one.
type ViewColumn struct {
	place
	Name       Ident       `parser:"@@"`
	Comment    *String     `parser:"( 'COMMENT' @@"`
	Tags       *OptionList `parser:"| (?= 'WITH' | 'TAG' | 'MASKING' | 'PROJECTION') 'WITH'? ( 'TAG' @@"`
	Policy     string      `parser:"| @('MASKING' | 'PROJECTION') 'POLICY'"`
	PolicyName *Name       `parser:"@@"`
	Using      []Ident     `parser:"('USING' '(' @@ (',' @@)* ')')? ))*"`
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
	Action  string    `parser:"| (?= 'SET' | 'UNSET' | 'REFRESH' | 'RESUME' | 'SUSPEND' | 'RESTART' | 'WITH' | 'INCREMENT' | 'MINVALUE' | 'MAXVALUE' | 'CYCLE' | 'CACHE' | 'NO') @('SET' | 'UNSET' | 'REFRESH' | 'RESUME' | 'SUSPEND' | 'RESTART' | 'WITH')?"`
	Options []*Option `parser:"('WITH'? @@ ((?! Keyword | 'COPY') ','? @@)*)? )"`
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
