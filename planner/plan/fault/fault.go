// Package fault names what can be wrong with a row of a load.
package fault

// Kind is why a row was rejected, as copyinto.rejects shows it. None is no fault.
type Kind uint8

const (
	None Kind = iota
	ColumnCount
	Quoting
	Encoding
	Syntax
	Conversion
	Overflow
	Truncation
	NotNull
	Unique
	ForeignKey
	Check
)

// Kinds lists every fault.
var Kinds = []Kind{
	ColumnCount, Quoting, Encoding, Syntax, Conversion, Overflow, Truncation, NotNull, Unique, ForeignKey, Check,
}

var names = [...]string{
	ColumnCount: "column_count", Quoting: "quoting", Encoding: "encoding", Syntax: "syntax",
	Conversion: "conversion", Overflow: "overflow", Truncation: "truncation", NotNull: "not_null",
	Unique: "unique", ForeignKey: "foreign_key", Check: "check",
}

func (k Kind) String() string { return names[k] }
