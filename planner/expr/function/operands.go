package function

import (
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// operandRules has, for each letter of an entry's takes, the test of an argument's type.
// The server converts what passes, and refuses the rest while it compiles the statement.
var operandRules = map[byte]func(t value.Type) bool{
	'x': func(value.Type) bool { return true },
	// Text of any kind, and perhaps binary.
	't': isText,
	's': func(t value.Type) bool { return isText(t) || t.Kind == value.Binary },
	// Text that is not one of the large types of old, and perhaps binary.
	'v': func(t value.Type) bool { return isText(t) && isPlain(t) },
	'w': func(t value.Type) bool { return (isText(t) || t.Kind == value.Binary) && isPlain(t) },
	// Whatever converts to varchar.
	'p': isPlain,
	'n': func(t value.Type) bool { return t.Kind.IsNumber() || t.Kind == value.Boolean },
	// A date or time, and perhaps its text.
	'd': func(t value.Type) bool { return t.Kind.IsTemporal() },
	'e': func(t value.Type) bool { return t.Kind.IsTemporal() || isText(t) },
	// What Snowflake makes a VARIANT of without a cast.
	'j': func(t value.Type) bool { return t.Kind != value.Text && t.Kind != value.Binary && !t.Kind.IsTemporal() },
	// What the old ISDATE and ISNUMERIC know.
	'o': func(t value.Type) bool { return isPlain(t) && (!t.Kind.IsTemporal() || types.IsLegacyTimestamp(t)) },
}

func isText(t value.Type) bool {
	return t.Kind == value.Text && t.Name != "xml" && !types.IsSQLVariant(t)
}

func isPlain(t value.Type) bool {
	switch t.Name {
	case "text", "ntext", "image", "xml", "sql_variant":
		return false
	}
	return true
}

// checkOperands refuses the first argument whose type the function does not take. A bare NULL passes.
func (c *call) checkOperands(e *entry) error {
	takes := e.takes
	if takes == "" || e.in == all && !c.isTSQL() {
		return nil
	}
	for i, arg := range c.args {
		accepts := operandRules[takes[min(i, len(takes)-1)]]
		if arg.Type.Kind != value.Unknown && !accepts(arg.Type) {
			return c.wrongType(i)
		}
	}
	return nil
}

var (
	errTryCast = &diag.Kind{
		Text: "a TRY_ conversion takes text, and cannot turn {1} into {2}",
		Snowflake: diag.Compilation(1065, "22023",
			"Function TRY_CAST cannot be used with arguments of types {1} and {2}"),
	}
	errNotMoment = &diag.Kind{
		Text:      "{1} takes a date or a time, not {2}",
		Snowflake: diag.Compilation(2016, "22000", "Function {1} does not support {2} argument type"),
	}
)

// CheckTryCast refuses what Snowflake's TRY_CAST and TRY_TO_ functions do.
// They take only text, and a value of the type wanted.
func CheckTryCast(d dialect.Dialect, from, to value.Type) error {
	switch {
	case d.IsTSQL(), from.Kind == value.Unknown:
	case from.Kind == value.Text && !to.Kind.IsSemiStructured():
	case from == to, from.Kind == to.Kind && !from.Kind.IsExact():
	case from.Kind == value.Text:
		return errTryCast.New(types.Spell(from), types.Spell(to)).WithHint("use TRY_PARSE_JSON")
	default:
		return errTryCast.New(types.Spell(from), types.Spell(to)).WithHint("cast the value to VARCHAR first")
	}
	return nil
}

// needsMoment refuses text and numbers where Snowflake reads no date from them.
// It names the function as the server does.
func (c *call) needsMoment(i int, name string) error {
	t := c.args[i].Type
	if c.isTSQL() || t.Kind != value.Text && !t.Kind.IsNumber() {
		return nil
	}
	return errNotMoment.New(name, types.Spell(t)).WithHint("convert it with TO_DATE or TO_TIMESTAMP first")
}
