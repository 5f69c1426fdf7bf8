package function

import (
	"math"
	"strings"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

func sums() []entry {
	return []entry{
		{names: "SUM AVG", in: all, arity: exactly(1), aggregate: bindSum},
	}
}

// finishFunc turns a total and the number of values in it into the result.
type finishFunc[T any] func(total T, count int64) (value.Value, error)

func bindSum(c *call) (*Aggregate, error) {
	kind := c.args[0].Type.Kind
	coerced := !c.isTSQL() && (kind == value.Text || kind == value.Variant || kind == value.Unknown)
	if !kind.IsNumber() && !coerced {
		return nil, c.refuseType(errOperandType, 0, strings.ToLower(c.name))
	}
	param := promoted(c.number(0))
	if param.Kind == value.Float || c.args[0].Type.Kind == value.Text {
		return c.floatSum(), nil
	}
	result := c.sumType(param)
	fit := c.fitter(result)
	finish := func(total decimal.Number, count int64) (value.Value, error) {
		if c.name == "AVG" {
			total = c.quotient(total, decimal.New(count, 0), result.Scale)
		}
		return fit(total)
	}
	a := exactSum(param, result, finish)
	a.Split = func(wide bool) *Split { return splitExact(param, result, wide, c.name == "AVG", finish) }
	return a, nil
}

func (c *call) sumType(param value.Type) value.Type {
	scale := param.Scale
	switch {
	case param.Kind == value.Integer || types.IsMoney(param):
		return param
	case c.name == "AVG" && c.isTSQL():
		scale = max(scale, quotientPlaces)
	case c.name == "AVG":
		scale = snowflakeQuotientScale(scale)
	}
	return types.Decimal(c.dialect, types.MaxPrecision, scale)
}

func exactSum(param, result value.Type, finish finishFunc[decimal.Number]) *Aggregate {
	return &Aggregate{Params: []value.Type{param}, Result: result, New: func() Accumulator {
		return &exactTotal{scale: param.Scale, finish: finish}
	}}
}

type exactTotal struct {
	scale  int
	finish finishFunc[decimal.Number]
	total  decimal.Number
	count  int64
}

func (t *exactTotal) Step(args []value.Value) error {
	if !args[0].IsNull() {
		t.total = t.total.Add(decimal.Of(args[0], t.scale))
		t.count++
	}
	return nil
}

func (t *exactTotal) Result() (value.Value, error) {
	if t.count == 0 {
		return value.Null, nil
	}
	return t.finish(t.total, t.count)
}

func (c *call) floatSum() *Aggregate {
	t := c.types.Float
	finish := func(total float64, count int64) (value.Value, error) {
		if c.name == "AVG" {
			total /= float64(count)
		}
		return c.float(t, total)
	}
	a := floatSum(t, finish)
	a.Split = func(bool) *Split { return splitFloat(t, c.name == "AVG", finish) }
	return a
}

func floatSum(t value.Type, finish finishFunc[float64]) *Aggregate {
	return &Aggregate{
		Params: []value.Type{t},
		Result: t,
		New:    func() Accumulator { return &floatTotal{finish: finish} },
	}
}

// floatTotal keeps the error of its additions, as SQLite's sum does.
type floatTotal struct {
	finish      finishFunc[float64]
	total, lost float64
	count       int64
}

func (t *floatTotal) Step(args []value.Value) error {
	if args[0].IsNull() {
		return nil
	}
	large, small := t.total, args[0].Float()
	if math.Abs(large) < math.Abs(small) {
		large, small = small, large
	}
	t.total = large + small
	if !math.IsInf(t.total, 0) {
		t.lost += large - t.total + small
	}
	t.count++
	return nil
}

func (t *floatTotal) Result() (value.Value, error) {
	if t.count == 0 {
		return value.Null, nil
	}
	return t.finish(t.total+t.lost, t.count)
}
