package types

import (
	"cmp"
	"unicode/utf8"

	"copyinto/planner/value"
)

// Described is a type as Snowflake describes it to drivers and in SHOW COLUMNS. What does not apply to it is nil.
type Described struct {
	// Family is FIXED for any exact number, REAL for a float, TEXT for any text, and otherwise the type's name.
	Family                               string
	Precision, Scale, Length, ByteLength *int
}

var families = map[value.Kind]string{
	value.Unknown: "TEXT", value.Text: "TEXT", value.UUID: "TEXT", value.Boolean: "BOOLEAN", value.Binary: "BINARY",
	value.Integer: "FIXED", value.Decimal: "FIXED", value.Float: "REAL", value.Date: "DATE", value.Time: "TIME",
	value.Timestamp: "TIMESTAMP_NTZ", value.TimestampLTZ: "TIMESTAMP_LTZ", value.TimestampTZ: "TIMESTAMP_TZ",
	value.Variant: "VARIANT", value.Object: "OBJECT", value.Array: "ARRAY",
}

// Describe takes a type of any dialect.
func Describe(t value.Type) Described {
	d := Described{Family: families[t.Kind]}
	switch length := cmp.Or(DeclaredLength(t), snowflakeText); {
	case t.Kind.IsExact():
		d.Precision, d.Scale = new(Digits(t)), new(t.Scale)
	case t.Kind.IsTemporal() && t.Kind != value.Date:
		d.Precision, d.Scale = new(0), new(t.Scale)
	case t.Kind == value.Binary:
		d.Length, d.ByteLength = &length, &length
	case d.Family == "TEXT":
		d.Length, d.ByteLength = &length, new(min(length*utf8.UTFMax, max(length, snowflakeText)))
	}
	return d
}
