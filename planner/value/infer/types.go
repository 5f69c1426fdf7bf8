package infer

import (
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

var hasSemiStructured = dialect.Table[bool]{dialect.Snowflake: true}

// Nested is the semi-structured type t or, in a dialect that has none, the type of its JSON text.
func Nested(d dialect.Dialect, t value.Type) value.Type {
	if hasSemiStructured[d] {
		return t
	}
	return types.Varchar(d, 0)
}

// Common is a type for a column that one file declares as a, and another as b.
func Common(d dialect.Dialect, a, b value.Type) value.Type {
	switch common, err := types.Common(d, a, b); {
	case a == b:
		return a
	case a.Kind == value.Text || b.Kind == value.Text:
		return types.Of(d).Text
	case err != nil:
		return Nested(d, types.Variant)
	case alters(a, common) || alters(b, common):
		return types.Of(d).Text
	default:
		return common
	}
}

// alters reports whether values of a type would lose their fraction, or change their meaning, in a common one.
func alters(t, common value.Type) bool {
	switch {
	case t.Kind == common.Kind && !t.Kind.IsExact(), common.Kind.IsSemiStructured():
		return false
	case t.Kind.IsNumber():
		return !common.Kind.IsNumber() || common.Kind.IsExact() && common.Scale < t.Scale
	}
	return t.Kind != value.Date || common.Kind != value.Timestamp
}
