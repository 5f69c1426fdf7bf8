package convert

import (
	"math"
	"strconv"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// betweenNumbers converts among numbers and booleans.
func (c *cast) betweenNumbers() *Caster {
	switch c.to.Kind {
	case value.Boolean:
		return &Caster{
			Native: "{1} <> 0",
			apply:  func(v value.Value) (value.Value, error) { return value.OfBool(v.Float() != 0), nil },
		}
	case value.Float:
		return c.toFloat()
	}
	return c.toExact()
}

func (c *cast) toFloat() *Caster {
	switch {
	case isSingle(c.to):
		return &Caster{apply: func(v value.Value) (value.Value, error) {
			f := float64(float32(v.Float()))
			if math.IsInf(f, 0) {
				return value.Null, Overflow(c.Dialect, c.to, "")
			}
			return value.OfReal(f), nil
		}}
	case c.from.Kind == value.Float:
		return noOp
	}
	return &Caster{
		Native: "CAST({1} AS REAL)",
		apply:  func(v value.Value) (value.Value, error) { return value.OfReal(v.Float()), nil },
	}
}

func (c *cast) toExact() *Caster {
	target := RangeOf(c.to)
	caster := &Caster{}
	if c.from.Kind != value.Float && c.from.Scale <= c.to.Scale {
		if c.widens(target) {
			return noOp
		}
		least, most := target.Integers()
		caster.Unchanged = "{1} BETWEEN " + strconv.FormatInt(least, 10) + " AND " + strconv.FormatInt(most, 10)
	}
	rounding := decimal.HalfAway
	if c.to.Kind == value.Integer && c.Dialect.IsTSQL() && !types.IsMoney(c.from) {
		rounding = decimal.TowardZero
	}
	caster.apply = func(v value.Value) (value.Value, error) {
		if n, finite := Number(c.from, v); finite {
			if c.from.Kind == value.Float && c.Dialect.IsTSQL() {
				n = decimal.OfFloatInFull(v.Real())
			}
			n = n.Round(c.to.Scale, rounding)
			if target.Holds(n) {
				return n.Value(), nil
			}
		}
		return value.Null, castOverflow(c.Dialect, c.from, c.to, string(ISO(c.from, c.Settings)(nil, v)))
	}
	return caster
}

// widens reports whether the target holds every value of the source, whose scale is not greater.
func (c *cast) widens(target Range) bool {
	if c.from.Kind == value.Boolean {
		return target.wholeDigits > 0
	}
	source := RangeOf(c.from)
	if !target.bounded {
		return source.wholeDigits <= target.wholeDigits
	}
	return source.wholeDigits < target.wholeDigits && target.least < 0
}

// Number reads a number of any kind as a decimal, unless it is NaN or infinite.
func Number(t value.Type, v value.Value) (n decimal.Number, finite bool) {
	if t.Kind != value.Float {
		return decimal.Of(v, t.Scale), true
	}
	f := v.Float()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return n, false
	}
	return decimal.OfFloat(f), true
}
