package function

import (
	"slices"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

func conditionals() []entry {
	return []entry{
		{names: "COALESCE", in: all, arity: atLeast(2), inCopy: true, bind: bindCoalesce},
		{names: "IFNULL NVL", in: snowflake, arity: exactly(2), inCopy: true, bind: bindCoalesce},
		{names: "ISNULL", in: tsql, arity: exactly(2), bind: bindIsNull},
		{names: "IFF", in: snowflake, arity: exactly(3), inCopy: true, bind: branching('b', "{1}", value.Value.IsTrue)},
		{names: "IIF", in: tsql, arity: exactly(3), bind: branching('b', "{1}", value.Value.IsTrue)},
		{
			names:  "NVL2",
			in:     snowflake,
			arity:  exactly(3),
			inCopy: true,
			bind:   branching('x', "{1} IS NOT NULL", func(v value.Value) bool { return !v.IsNull() }),
		},
		{names: "NULLIF", in: all, arity: exactly(2), inCopy: true, bind: bindNullIf},
		{names: "EQUAL_NULL", in: snowflake, arity: exactly(2), inCopy: true, bind: nullSafe(true)},
		{names: "DECODE", in: snowflake, arity: atLeast(3), bind: bindDecode},
		{names: "CHOOSE", in: tsql, arity: atLeast(2), bind: bindChoose},
		{names: "ZEROIFNULL", in: snowflake, arity: exactly(1), bind: bindZeroIfNull},
		{names: "NULLIFZERO", in: snowflake, arity: exactly(1), bind: bindNullIfZero},
		{names: "GREATEST", in: snowflake, arity: atLeast(1), bind: extreme(1, false)},
		{names: "LEAST", in: snowflake, arity: atLeast(1), bind: extreme(-1, false)},
		{names: "GREATEST", in: tsql, arity: atLeast(1), bind: extreme(1, true)},
		{names: "LEAST", in: tsql, arity: atLeast(1), bind: extreme(-1, true)},
		{names: "GREATEST_IGNORE_NULLS", in: snowflake, arity: atLeast(1), bind: extreme(1, true)},
		{names: "LEAST_IGNORE_NULLS", in: snowflake, arity: atLeast(1), bind: extreme(-1, true)},
		{names: "BOOLNOT", in: snowflake, arity: exactly(1), bind: bindNot},
	}
}

type argFunc = func(i int) (value.Value, error)

// lazy binds a function that asks for its arguments one at a time.
func lazy(params []value.Type, result value.Type, choose func(arg argFunc) (value.Value, error)) *Bound {
	return &Bound{
		Params:     params,
		Result:     result,
		TakesNulls: true,
		Lazy:       choose,
		Eval: func(args []value.Value) (value.Value, error) {
			return choose(func(i int) (value.Value, error) { return args[i], nil })
		},
	}
}

func repeated(t value.Type, n int) []value.Type { return slices.Repeat([]value.Type{t}, n) }

var errOnlyNulls = diag.ServerKind(4127, 1, diag.ReachScope,
	"At least one of the arguments to COALESCE must be an expression that is not the NULL constant.")

func bindCoalesce(c *call) (*Bound, error) {
	t, err := c.common(c.args...)
	if err == nil && t.Kind == value.Unknown && c.isTSQL() && c.name == "COALESCE" {
		return nil, errOnlyNulls.New()
	}
	return c.coalesce(t), err
}

// bindIsNull differs from COALESCE in keeping the first argument's type.
func bindIsNull(c *call) (*Bound, error) {
	if c.args[0].Type.Kind == value.Unknown {
		return bindCoalesce(c)
	}
	return c.coalesce(c.args[0].Type), nil
}

func (c *call) coalesce(t value.Type) *Bound {
	return lazy(repeated(t, len(c.args)), t, func(arg argFunc) (v value.Value, err error) {
		for i := 0; i < len(c.args) && err == nil && v.IsNull(); i++ {
			v, err = arg(i)
		}
		return v, err
	}).native("coalesce(" + c.placeholders(", ") + ")")
}

func branching(letter byte, condition string, holds func(value.Value) bool) binder {
	return func(c *call) (*Bound, error) {
		t, err := c.common(c.args[1:]...)
		return lazy([]value.Type{c.param(0, letter), t, t}, t, func(arg argFunc) (value.Value, error) {
			switch v, err := arg(0); {
			case err != nil:
				return value.Null, err
			case holds(v):
				return arg(1)
			}
			return arg(2)
		}).native("CASE WHEN " + condition + " THEN {2} ELSE {3} END"), err
	}
}

// bindNullIf compares in the common type, but returns the first argument as it is.
func bindNullIf(c *call) (*Bound, error) {
	params, order, err := c.comparable(0, 1)
	if err != nil {
		return nil, err
	}
	t := c.args[0].Type
	compared, err := c.cast(t, params[0], convert.Implicit)
	if err != nil {
		return nil, err
	}
	equal := nullSafeEqual(order)
	b := &Bound{
		Params:     []value.Type{t, params[1]},
		Result:     t,
		TakesNulls: true,
		Eval: func(args []value.Value) (value.Value, error) {
			v, err := compared.Apply(args[0])
			if err != nil || equal(v, args[1]) {
				return value.Null, err
			}
			return args[0], nil
		},
	}
	switch condition := c.nativeComparison("=", order); {
	case !compared.NoOp || condition == "":
	case usesGo(condition):
		sql := "CASE WHEN " + asciiComparison("=", order.Collation) + " THEN NULL ELSE {1} END"
		b.native(unless(NotASCII("{1}")+" OR "+NotASCII("{2}"), sql))
	default:
		b.native("CASE WHEN " + condition + " THEN NULL ELSE {1} END")
	}
	return b, nil
}

// bindDecode takes a subject, pairs of a match and a result, and perhaps a default.
func bindDecode(c *call) (*Bound, error) {
	n := len(c.args)
	isResult := func(i int) bool { return i > 0 && (i%2 == 0 || i == n-1) }
	var subject, result value.Type
	for i, arg := range c.args {
		into := &subject
		if isResult(i) {
			into = &result
		}
		var err error
		if *into, err = types.Common(c.dialect, *into, arg.Type); err != nil {
			return nil, err
		}
	}
	params := repeated(subject, n)
	for i := range params {
		if isResult(i) {
			params[i] = result
		}
	}
	equal := nullSafeEqual(subject)
	return lazy(params, result, func(arg argFunc) (value.Value, error) {
		v, err := arg(0)
		for i := 1; i < n && err == nil; i += 2 {
			if isResult(i) {
				return arg(i)
			}
			var match value.Value
			if match, err = arg(i); err == nil && equal(v, match) {
				return arg(i + 1)
			}
		}
		return value.Null, err
	}), nil
}

func bindChoose(c *call) (*Bound, error) {
	t, err := c.common(c.args[1:]...)
	params := append([]value.Type{c.integer()}, repeated(t, len(c.args)-1)...)
	return lazy(params, t, func(arg argFunc) (value.Value, error) {
		index, err := arg(0)
		if err != nil || index.Int() < 1 || index.Int() >= int64(len(c.args)) {
			return value.Null, err
		}
		return arg(int(index.Int()))
	}), err
}

func bindZeroIfNull(c *call) (*Bound, error) {
	zero, sql := value.OfInt(0), "coalesce({1}, 0)"
	if c.number(0).Kind == value.Float {
		zero, sql = value.OfReal(0), "coalesce({1}, 0.0)"
	}
	return c.bound("n", c.number(0), func(args []value.Value) (value.Value, error) {
		if args[0].IsNull() {
			return zero, nil
		}
		return args[0], nil
	}).nulls().native(sql), nil
}

func bindNullIfZero(c *call) (*Bound, error) {
	return c.bound("n", c.number(0), func(args []value.Value) (value.Value, error) {
		if args[0].Float() == 0 {
			return value.Null, nil
		}
		return args[0], nil
	}).native("nullif({1}, 0)"), nil
}

func extreme(direction int, skipsNulls bool) binder {
	return func(c *call) (*Bound, error) {
		t, err := c.common(c.args...)
		compare := Comparer(t)
		return &Bound{
			Params:     repeated(t, len(c.args)),
			Result:     t,
			TakesNulls: skipsNulls,
			Eval: func(args []value.Value) (value.Value, error) {
				var best value.Value
				for _, v := range args {
					if !v.IsNull() && (best.IsNull() || compare(v, best)*direction > 0) {
						best = v
					}
				}
				return best, nil
			},
		}, err
	}
}
