package function

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

func arithmetic() []entry {
	return []entry{
		{names: "+", in: all, arity: between(1, 2), bind: bindPlus},
		{names: "-", in: all, arity: between(1, 2), bind: bindMinus},
		{names: "*", in: all, arity: exactly(2), bind: multiply.bind},
		{names: "/", in: all, arity: exactly(2), bind: divide.bind},
		{names: "%", in: all, arity: exactly(2), bind: modulo.bind},
		{names: "||", in: all, arity: exactly(2), inCopy: true, bind: bindConcatenation},
	}
}

// operation is a binary arithmetic operator.
type operation byte

const (
	add      operation = '+'
	subtract operation = '-'
	multiply operation = '*'
	divide   operation = '/'
	modulo   operation = '%'
)

var operationNames = map[operation]string{
	add:      "add",
	subtract: "subtract",
	multiply: "multiply",
	divide:   "divide",
	modulo:   "modulo",
}

func (op operation) divides() bool { return op == divide || op == modulo }

func (op operation) sql() string { return "{1} " + string(op) + " {2}" }

func bindPlus(c *call) (*Bound, error) {
	if len(c.args) == 1 && c.isTSQL() { // it takes any type, and changes nothing
		return c.bound("x", c.args[0].Type, first).native("{1}"), nil
	}
	if len(c.args) == 1 {
		return c.bound("n", c.number(0), first).native("{1}"), nil
	}
	if i := slices.IndexFunc(c.args, func(a Arg) bool { return !isPlain(a.Type) }); i >= 0 {
		return nil, add.refuse(c, i)
	}
	if t, err := c.common(c.args...); err == nil && c.isTSQL() && (t.Kind == value.Text || t.Kind == value.Binary) {
		return bindConcatenation(c)
	}
	return add.bind(c)
}

func bindMinus(c *call) (*Bound, error) {
	if len(c.args) == 2 {
		return subtract.bind(c)
	}
	t := c.number(0)
	switch {
	case c.isTSQL() && !c.args[0].Type.Kind.IsNumber() && c.args[0].Type.Kind != value.Unknown:
		return nil, c.refuseType(errOperandType, 0, "minus")
	case t == types.TinyInt:
		t = types.SmallInt
	}
	return c.unary(t, t, "-{1}", decimal.Number.Neg, func(f float64) float64 { return -f }), nil
}

// unary binds a function of one number whose Native form holds away from the ends of every type's range.
func (c *call) unary(
	param, result value.Type,
	sql string,
	exact func(decimal.Number) decimal.Number,
	float func(float64) float64,
) *Bound {
	b := &Bound{Params: []value.Type{param}, Result: result}
	if param.Kind == value.Float {
		b.Eval = func(args []value.Value) (value.Value, error) { return value.OfFloat(float(args[0].Float())), nil }
		return b.native(unless("{1} = 'NaN'", sql))
	}
	fit, limits := c.fitter(result), convert.RangeOf(param)
	b.Eval = func(args []value.Value) (value.Value, error) { return fit(exact(decimal.Of(args[0], param.Scale))) }
	_, most := limits.Integers()
	return b.native(unless(outside("{1}", most), sql))
}

// outside is the SQLite condition that a number is further from zero than limit.
// It holds for all text, so for wide decimals.
func outside(operand string, limit int64) string {
	return fmt.Sprintf("%s NOT BETWEEN %d AND %d", operand, -limit, limit)
}

// fitter stores computed numbers in exact type t, or gives the vendor's overflow.
func (c *call) fitter(t value.Type) func(decimal.Number) (value.Value, error) {
	limits := convert.RangeOf(t)
	return func(n decimal.Number) (value.Value, error) {
		n = n.Round(t.Scale, decimal.HalfAway)
		if !limits.Holds(n) {
			return value.Null, convert.Overflow(c.dialect, t, string(n.Append(nil, t.Scale)))
		}
		return n.Value(), nil
	}
}

// float stores a computed float in type t. T-SQL has no infinities.
func (c *call) float(t value.Type, f float64) (value.Value, error) {
	if t.Name == types.Real.Name {
		f = float64(float32(f))
	}
	if c.isTSQL() && (math.IsInf(f, 0) || math.IsNaN(f)) {
		return value.Null, convert.Overflow(c.dialect, t, "")
	}
	return value.OfFloat(f), nil
}

func (op operation) bind(c *call) (*Bound, error) {
	if c.args[0].Type.Kind.IsTemporal() || c.args[1].Type.Kind.IsTemporal() {
		return op.bindDates(c)
	}
	a, b, err := op.operands(c)
	switch {
	case err != nil:
		return nil, err
	case a.Kind == value.Float || b.Kind == value.Float:
		return op.bindFloat(c, a, b)
	}
	result := op.exactResult(c, a, b)
	fit, compute := c.fitter(result), op.exact(c, result.Scale)
	bound := &Bound{Params: []value.Type{a, b}, Result: result, Eval: func(args []value.Value) (value.Value, error) {
		x, y := decimal.Of(args[0], a.Scale), decimal.Of(args[1], b.Scale)
		if op.divides() && y.Sign() == 0 {
			return value.Null, errDivisionByZero.New()
		}
		return fit(compute(x, y))
	}}
	return bound.native(op.nativeExact(c, a, b, result)), nil
}

func (op operation) refuse(c *call, i int) error {
	return c.refuseType(errOperandType, i, operationNames[op])
}

// operands types both sides as numbers. In T-SQL, a side that is not one takes the other's type.
func (op operation) operands(c *call) (a, b value.Type, err error) {
	sides := [2]value.Type{c.number(0), c.number(1)}
	for i, arg := range c.args {
		kind, other := arg.Type.Kind, c.args[1-i].Type
		switch {
		case kind.IsNumber(), kind == value.Unknown:
		case c.isTSQL() && other.Kind.IsNumber() && types.Converts(c.dialect, arg.Type, other):
			sides[i] = other
		case c.isTSQL(), kind != value.Text && kind != value.Variant:
			return a, b, op.refuse(c, i)
		}
	}
	return sides[0], sides[1], nil
}

func (op operation) bindFloat(c *call, a, b value.Type) (*Bound, error) {
	if op == modulo && c.isTSQL() {
		return nil, op.refuse(c, int(value.OfBool(a.Kind != value.Float).Int()))
	}
	t, err := types.Common(c.dialect, a, b)
	bound := &Bound{Params: []value.Type{t, t}, Result: t, Eval: func(args []value.Value) (value.Value, error) {
		x, y := args[0].Float(), args[1].Float()
		if op.divides() && y == 0 {
			return value.Null, errDivisionByZero.New()
		}
		return c.float(t, op.float(x, y))
	}}
	// Moderate operands cannot overflow, and are not NaN.
	unusual := "{1} NOT BETWEEN -1e150 AND 1e150 OR {2} NOT BETWEEN -1e150 AND 1e150"
	if op == divide {
		unusual += " OR {2} BETWEEN -1e-150 AND 1e-150"
	}
	if op != modulo && t != types.Real {
		bound.native(unless(unusual, op.sql()))
	}
	return bound, err
}

func (op operation) float(x, y float64) float64 {
	switch op {
	case add:
		return x + y
	case subtract:
		return x - y
	case multiply:
		return x * y
	case divide:
		return x / y
	}
	return math.Mod(x, y)
}

func (op operation) exact(c *call, scale int) func(x, y decimal.Number) decimal.Number {
	switch op {
	case add:
		return decimal.Number.Add
	case subtract:
		return decimal.Number.Sub
	case multiply:
		return decimal.Number.Mul
	case modulo:
		return decimal.Number.Rem
	}
	return func(x, y decimal.Number) decimal.Number { return c.quotient(x, y, scale) }
}

// quotient divides as the vendor does: Snowflake rounds the last place, and T-SQL cuts it.
func (c *call) quotient(x, y decimal.Number, scale int) decimal.Number {
	if c.isTSQL() {
		return x.Quo(y, scale, decimal.TowardZero)
	}
	return x.Quo(y, scale, decimal.HalfAway)
}

// digits is the precision of operand i, whose type is t. A constant integer counts only the digits that it has.
func (c *call) digits(i int, t value.Type) int {
	if t.Kind != value.Integer {
		return types.Digits(t)
	}
	if n, ok := c.constantInt(i); ok {
		return len(strconv.FormatUint(uint64(max(n, -n)), 10))
	}
	return types.Digits(t)
}

const (
	// quotientPlaces are what a division adds in Snowflake, and the fewest that it keeps in T-SQL.
	quotientPlaces = 6
	// snowflakePlaces is as far as Snowflake grows a scale by itself.
	snowflakePlaces = 12
)

func snowflakeQuotientScale(scale int) int {
	return max(scale, min(scale+quotientPlaces, snowflakePlaces))
}

func (op operation) exactResult(c *call, a, b value.Type) value.Type {
	if t, _ := types.Common(c.dialect, a, b); t.Kind == value.Integer || types.IsMoney(t) {
		return t
	}
	p1, p2 := c.digits(0, a), c.digits(1, b)
	w1, w2 := p1-a.Scale, p2-b.Scale
	whole, scale := max(w1, w2)+1, max(a.Scale, b.Scale)
	switch tsql := c.isTSQL(); {
	case op == modulo:
		whole = min(w1, w2)
	case op == multiply && tsql:
		whole, scale = w1+w2+1, a.Scale+b.Scale
		scale = min(scale, max(quotientPlaces, types.MaxPrecision-whole))
	case op == multiply:
		whole, scale = w1+w2, min(a.Scale+b.Scale, max(scale, snowflakePlaces))
	case op == divide && tsql:
		whole = w1 + b.Scale
		scale = max(quotientPlaces, min(a.Scale+p2+1, types.MaxPrecision-whole))
	case op == divide:
		whole, scale = w1+b.Scale, snowflakeQuotientScale(a.Scale)
	case tsql:
		scale = min(scale, types.MaxPrecision-max(w1, w2))
	}
	return types.Decimal(c.dialect, min(max(whole+scale, 1), types.MaxPrecision), scale)
}

// SafeDigits is how many digits survive an operation on floats with room to spare, so that rounding
// restores the exact result.
const SafeDigits = 14

func (op operation) nativeExact(c *call, a, b, result value.Type) string {
	limits := convert.RangeOf(result)
	least, most := limits.Integers()
	switch whole := a.Scale == 0 && b.Scale == 0 && result.Scale == 0; {
	case whole && op.divides():
		if n, ok := c.constantInt(1); ok && n > 0 && !a.MayBeWide() {
			return op.sql()
		}
		return unless("{2} IN (0, -1) OR "+outside("{1}", math.MaxInt64)+" OR "+outside("{2}", math.MaxInt64), op.sql())
	case whole && result.Kind == value.Integer:
		return unless(fmt.Sprintf("%s NOT BETWEEN %d AND %d", op.sql(), max(least, -math.MaxInt64), most), op.sql())
	case whole && result.MayBeWide():
		return unless("typeof("+op.sql()+") = 'real'", op.sql()) // SQLite's sign of overflow, and of a wide operand
	case whole:
		return op.sql()
	case op.divides(), result.Scale >= SafeDigits:
		return ""
	case op == multiply && result.Scale != a.Scale+b.Scale, result.Scale < max(a.Scale, b.Scale):
		return ""
	}
	unit := decimal.Pow10[result.Scale]
	sql := fmt.Sprintf("round((%s) * %d) / %d.0", op.sql(), unit, unit)
	limit := min(decimal.Pow10[SafeDigits-result.Scale], most/2)
	switch {
	case result.Precision <= SafeDigits && !types.IsMoney(result):
		return sql
	case op == multiply:
		return unless(outside(op.sql(), limit), sql)
	}
	return unless(outside("{1}", limit)+" OR "+outside("{2}", limit), sql)
}
