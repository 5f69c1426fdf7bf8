package function

import (
	"strings"
	"unicode/utf8"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func comparisons() []entry {
	equal := func(order int) bool { return order == 0 }
	unequal := func(order int) bool { return order != 0 }
	less := func(order int) bool { return order < 0 }
	notGreater := func(order int) bool { return order <= 0 }
	greater := func(order int) bool { return order > 0 }
	notLess := func(order int) bool { return order >= 0 }
	return []entry{
		{names: "=", in: all, arity: exactly(2), inCopy: true, bind: comparison("=", equal)},
		{names: "<> !=", in: all, arity: exactly(2), inCopy: true, bind: comparison("<>", unequal)},
		{names: "<", in: all, arity: exactly(2), inCopy: true, bind: comparison("<", less)},
		{names: "<= !>", in: all, arity: exactly(2), inCopy: true, bind: comparison("<=", notGreater)},
		{names: ">", in: all, arity: exactly(2), inCopy: true, bind: comparison(">", greater)},
		{names: ">= !<", in: all, arity: exactly(2), inCopy: true, bind: comparison(">=", notLess)},
		{names: "IS_DISTINCT_FROM", in: all, arity: exactly(2), inCopy: true, bind: nullSafe(false)},
		{names: "NOT", in: all, arity: exactly(1), inCopy: true, bind: bindNot},
	}
}

var bindNot = withNative("NOT {1}", simple("b", booleanResult, func(args []value.Value) (value.Value, error) {
	return boolOf(!args[0].IsTrue())
}))

var errIncomparable = &diag.Kind{
	TSQL: diag.Binding(403, 16, "Invalid operator for data type. Operator equals equal to, type equals {1}."),
}

// Comparable gives the types that two operands are cast to before they are compared, and the type whose order applies.
func Comparable(env *Env, a, b Arg) (params []value.Type, order value.Type, err error) {
	return newCall(env, "=", []Arg{a, b}).comparable(0, 1)
}

func (c *call) comparable(i, j int) (params []value.Type, order value.Type, err error) {
	order, err = c.common(c.args[i], c.args[j])
	if types.IsSpatial(order) {
		return nil, order, errIncomparable.New(order.Name)
	}
	withDate := c.args[i].Type.Kind == value.Date || c.args[j].Type.Kind == value.Date
	if types.IsLegacyTimestamp(order) && withDate {
		order = c.types.Timestamp // a date may lie outside the older types' range
	}
	params = []value.Type{order, order}
	for side, index := range []int{i, j} {
		switch t, other := c.args[index].Type, c.args[i+j-index].Type; {
		case padsTo(t, other):
			params[side] = other // trailing zero bytes do not count
		case t.Kind == order.Kind && !t.Kind.IsTemporal(), t.Kind.IsExact() && order.Kind.IsExact():
			params[side] = t // the stored forms agree, and the common type might not hold both
		case types.IsLegacyTimestamp(t) && withDate:
			params[side] = t // no fraction of a second decides
		case order.Kind == value.Decimal && !c.isTSQL():
			params[side] = c.comparedNumber(index, order.Scale)
			precision, scale := max(order.Precision, params[side].Precision), max(order.Scale, params[side].Scale)
			order = types.Decimal(c.dialect, precision, scale)
		case types.IsSQLVariant(order), types.IsCLR(order):
		case order.Kind == value.Text || order.Kind == value.Binary:
			params[side] = types.Varying(order, 0)
		}
	}
	return params, order, err
}

// padsTo reports whether binary of type t fits a type of fixed length.
func padsTo(t, fixed value.Type) bool {
	bothBinary := t.Kind == value.Binary && fixed.Kind == value.Binary
	return bothBinary && fixed.Padded && 0 < t.Length && t.Length <= fixed.Length
}

// comparedNumber is the type of text or a variant that is compared with a decimal.
func (c *call) comparedNumber(i, scale int) value.Type {
	const places = 12
	if t := c.number(i); t.Kind == value.Decimal {
		return t
	}
	return types.Decimal(c.dialect, types.MaxPrecision, max(scale, places))
}

func comparison(operator string, holds func(order int) bool) binder {
	return func(c *call) (*Bound, error) {
		params, order, err := c.comparable(0, 1)
		if err != nil {
			return nil, err
		}
		compare := Comparer(order)
		return &Bound{
			Params: params, Result: c.types.Boolean,
			Eval:     func(args []value.Value) (value.Value, error) { return boolOf(holds(compare(args[0], args[1]))) },
			Native:   c.nativeComparison(operator, order),
			AnyWidth: order.Kind != value.Decimal || operator == "=" || operator == "<>",
		}, nil
	}
}

func nullSafe(same bool) binder {
	return func(c *call) (*Bound, error) {
		params, order, err := c.comparable(0, 1)
		if err != nil {
			return nil, err
		}
		equal, operator := nullSafeEqual(order), "IS NOT"
		if same {
			operator = "IS"
		}
		b := &Bound{Params: params, Result: c.types.Boolean, Eval: func(args []value.Value) (value.Value, error) {
			return boolOf(equal(args[0], args[1]) == same)
		}}
		return b.nulls().native(c.nativeComparison(operator, order)), nil
	}
}

func nullSafeEqual(t value.Type) func(a, b value.Value) bool {
	compare := Comparer(t)
	return func(a, b value.Value) bool {
		if a.IsNull() || b.IsNull() {
			return a.IsNull() && b.IsNull()
		}
		return compare(a, b) == 0
	}
}

// nativeComparison puts a COLLATE on the left operand, where it overrides any within the operands.
func (c *call) nativeComparison(operator string, order value.Type) string {
	switch collation := order.Collation; {
	case order.Kind == value.TimestampTZ, order.Kind == value.Variant, types.IsSQLVariant(order):
		return ""
	case order.Kind == value.UUID && strings.ContainsAny(operator, "<>") && operator != "<>":
		return nativeUUIDKey("{1}") + " " + operator + " " + nativeUUIDKey("{2}")
	case collation == value.Collation{}:
		return "{1} " + operator + " {2}"
	case collation == value.Collation{IgnoreTrailingSpaces: true}:
		return "{1} COLLATE RTRIM " + operator + " {2}"
	}
	switch equal := c.equalsASCIIConstant(order.Collation); {
	case equal != "" && operator == "=":
		return equal
	case equal != "" && operator == "<>":
		return "NOT (" + equal + ")"
	}
	return unless(NotASCII("{1}")+" OR "+NotASCII("{2}"), asciiComparison(operator, order.Collation))
}

// equalsASCIIConstant is an equality that can use an index, or "" unless one side is such a constant.
// Only ASCII text can equal that, and only text that starts with it.
func (c *call) equalsASCIIConstant(collation value.Collation) string {
	for side, startsAlike := range [...]string{
		"{2} COLLATE NOCASE BETWEEN rtrim({1}) AND rtrim({1}) || '!'",
		"{1} COLLATE NOCASE BETWEEN rtrim({2}) AND rtrim({2}) || '!'",
	} {
		if constant, ok := c.constantText(side); ok && IsPlainASCII(constant) && !collation.IgnoreAccents {
			return startsAlike + " AND " + asciiComparison("=", collation)
		}
	}
	return ""
}

// asciiComparison follows a collation while both sides are ASCII.
func asciiComparison(operator string, collation value.Collation) string {
	left, right := "{1}", "{2}"
	if collation.IgnoreTrailingSpaces {
		left, right = "rtrim({1})", "rtrim({2})"
	}
	if collation.IgnoreCase {
		left += " COLLATE NOCASE"
	}
	return left + " " + operator + " " + right
}

func usesGo(sql string) bool { return strings.Contains(sql, "{go}") }

func IsPlainASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r == 0 || r >= utf8.RuneSelf })
}
