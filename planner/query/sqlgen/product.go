package sqlgen

import (
	"math"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
)

// exactProduct returns e if it is a product of decimals that has few places and loses none, or else nil.
func exactProduct(e expr.Expr) *expr.Call {
	const fewPlaces = 4
	product, ok := Bare(e).(*expr.Call)
	if !ok || product.Func.Name != "*" {
		return nil
	}
	t, a, b := product.Type(), product.Args[0], product.Args[1]
	if t.Kind != value.Decimal || t.Scale == 0 || t.Scale > fewPlaces {
		return nil
	}
	isRounded := t.Scale != a.Type().Scale+b.Type().Scale
	if isRounded || t.Precision < function.SafeDigits {
		return nil
	}
	return product
}

// roughly leaves an exact product as SQLite computes it, within a rounding error.
// That serves a sum, which rounds each term and tests its size.
func (p *Program) roughly(e expr.Expr) string {
	if product := exactProduct(e); product != nil {
		return "(" + p.roughly(product.Args[0]) + " * " + p.roughly(product.Args[1]) + ")"
	}
	return p.SQL(e)
}

// limitShifts moves a limit by half a unit, to between two values that a product can have.
var limitShifts = map[string]float64{">": 0.5, "<=": 0.5, "<": -0.5, ">=": -0.5}

// compareProduct writes a test such as price * quantity > 100 with no rounding or guard, or returns "".
// No rounding error can carry a product across the shifted limit.
func (p *Program) compareProduct(test *expr.Call) string {
	shift := limitShifts[test.Func.Name]
	if shift == 0 {
		return ""
	}
	product := exactProduct(test.Args[0])
	limit, constant := test.Args[1].(*expr.Const)
	if product == nil || !constant {
		return ""
	}
	if limit.Value.IsNull() || !limit.T.Kind.IsExact() || limit.T.Scale > product.Type().Scale {
		return ""
	}
	unit := float64(decimal.Pow10[product.Type().Scale])
	if math.Abs(limit.Value.Float())*unit >= float64(decimal.Pow10[function.SafeDigits]) {
		return ""
	}
	return "(" + p.roughly(product) + " " + test.Func.Name + " " + realLiteral(limit.Value.Float()+shift/unit) + ")"
}
