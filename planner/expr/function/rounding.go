package function

import (
	"math"
	"strings"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

func roundings() []entry {
	return []entry{
		{names: "ROUND", in: snowflake, arity: between(1, 3), bind: bindSnowflakeRound},
		{names: "ROUND", in: tsql, arity: between(2, 3), takes: "xn", bind: bindTSQLRound},
		{names: "CEIL", in: snowflake, arity: between(1, 2), inCopy: true, bind: rounding(decimal.Ceiling)},
		{names: "CEILING", in: tsql, arity: exactly(1), bind: rounding(decimal.Ceiling)},
		{names: "FLOOR", in: snowflake, arity: between(1, 2), inCopy: true, bind: rounding(decimal.Floor)},
		{names: "FLOOR", in: tsql, arity: exactly(1), bind: rounding(decimal.Floor)},
		{names: "TRUNCATE TRUNC", in: snowflake, arity: between(1, 2), bind: bindTrunc},
	}
}

// promoted is T-SQL's type for the result of a mathematical function of t.
func promoted(t value.Type) value.Type {
	switch t {
	case types.TinyInt, types.SmallInt:
		return types.Int
	case types.SmallMoney:
		return types.Money
	case types.Real:
		t.Name, t.Precision = "float", 53
	}
	return t
}

type roundFunc = func(v value.Value, places int, r decimal.Rounding) (value.Value, error)

// rounder rounds numbers of type param to so many places, into type result.
func (c *call) rounder(param, result value.Type) roundFunc {
	// No float has digits further from the point than this.
	const farthest = 400
	near := func(places int) int { return min(max(places, -farthest), farthest) }
	if param.Kind != value.Float {
		fit := c.fitter(result)
		return func(v value.Value, places int, r decimal.Rounding) (value.Value, error) {
			return fit(decimal.Of(v, param.Scale).Round(near(places), r))
		}
	}
	return func(v value.Value, places int, r decimal.Rounding) (value.Value, error) {
		// A float is scaled as a float, so 1.005 lies below its half.
		scaled := v.Float() * math.Pow10(near(places))
		if math.IsNaN(scaled) || math.Abs(scaled) >= 1<<53 {
			return v, nil
		}
		return c.float(result, decimal.OfFloat(scaled).Round(0, r).Shift(-near(places)).Value().Float())
	}
}

// rounding binds a function of a number and optional places, whose type has only those places where they are constant.
func rounding(r decimal.Rounding) binder {
	return func(c *call) (*Bound, error) {
		param := c.number(0)
		result := promoted(param)
		places, constant := c.constantInt(1)
		if param.Kind == value.Decimal && !types.IsMoney(param) {
			if constant || len(c.args) == 1 {
				result.Scale = int(min(max(places, 0), int64(param.Scale)))
			}
			if !c.isTSQL() {
				result.Precision = min(param.Precision+1, types.MaxPrecision)
			}
		}
		round := c.rounder(param, result)
		return c.bound("nit", result, func(args []value.Value) (value.Value, error) {
			return round(args[0], intAt(args, 1, 0), r)
		}), nil
	}
}

func bindSnowflakeRound(c *call) (*Bound, error) {
	switch mode, ok := c.constantText(2); {
	case len(c.args) < 3 || strings.EqualFold(mode, "HALF_AWAY_FROM_ZERO"):
		return rounding(decimal.HalfAway)(c)
	case strings.EqualFold(mode, "HALF_TO_EVEN"):
		return rounding(decimal.HalfEven)(c)
	case ok:
		return nil, errArgument.New(c.name, "'"+mode+"'", "the mode is 'HALF_AWAY_FROM_ZERO' or 'HALF_TO_EVEN'")
	}
	return nil, c.notConstant(2)
}

// bindTSQLRound keeps the number's type, and cuts instead when a third argument is not zero.
func bindTSQLRound(c *call) (*Bound, error) {
	result := promoted(c.number(0))
	round := c.rounder(c.number(0), result)
	return c.bound("ni", result, func(args []value.Value) (value.Value, error) {
		if intAt(args, 2, 0) != 0 {
			return round(args[0], intAt(args, 1, 0), decimal.TowardZero)
		}
		return round(args[0], intAt(args, 1, 0), decimal.HalfAway)
	}), nil
}

func bindTrunc(c *call) (*Bound, error) {
	if c.args[0].Type.Kind.IsTemporal() && len(c.args) == 2 {
		return c.truncateDate(1, 0)
	}
	return rounding(decimal.TowardZero)(c)
}
