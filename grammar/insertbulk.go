package grammar

// InsertBulk is how a driver announces a bulk copy. The rows follow in a message of their own.
type InsertBulk struct {
	statement
	Table   *Name         `parser:"'INSERT' 'BULK' @@"`
	Columns []*SentColumn `parser:"'(' @@ (',' @@)* ')'"`
	With    *OptionList   `parser:"('WITH' @@)?"`
}

// SentColumn is a column of a bulk copy, with the type in which the client sends it.
type SentColumn struct {
	place
	Name      Ident  `parser:"@@"`
	Type      *Type  `parser:"@@"`
	Collation *Ident `parser:"('COLLATE' @@)?"`
	NotNull   bool   `parser:"(@'NOT'? 'NULL')?"`
}
