package catalog

import (
	"math"

	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// IdentityRange is the least and the greatest 64-bit integer that an exact number type holds.
func IdentityRange(t value.Type) (lowest, highest int64) {
	const digitsInInt64 = 18
	switch digits := t.Precision - t.Scale; {
	case t.Kind == value.Integer:
		return types.IntegerRange(t)
	case t.Kind == value.Decimal && digits <= digitsInInt64:
		highest = int64(math.Pow10(digits)) - 1
		return -highest, highest
	}
	return math.MinInt64, math.MaxInt64
}
