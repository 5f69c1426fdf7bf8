// Package scalar turns the values of binary files, such as Parquet and Avro, into JSON and into a load's fields.
package scalar

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"

	"copyinto/executor/format/record"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// Coefficient reads a big-endian number in two's complement, when it fits 64 bits.
func Coefficient(raw []byte) (digits int64, ok bool) {
	if len(raw) == 16 {
		digits = int64(binary.BigEndian.Uint64(raw[8:]))
		return digits, int64(binary.BigEndian.Uint64(raw)) == digits>>63
	}
	for i, b := range raw {
		switch {
		case i == 0:
			digits = int64(int8(b))
		case digits != digits<<8>>8:
			return 0, false
		default:
			digits = digits<<8 | int64(b)
		}
	}
	return digits, true
}

// AppendWide appends a decimal whose digits are a big-endian number in two's complement.
func AppendWide(dst, raw []byte, scale int) []byte {
	digits, fits := Coefficient(raw)
	if fits {
		return AppendDecimal(dst, digits, scale)
	}
	n := new(big.Int).SetBytes(raw)
	if raw[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return insertPoint(n.Append(dst, 10), len(dst), scale)
}

// AppendDecimal appends digits divided by ten to the power of scale, with no zeros at the end of the fraction.
func AppendDecimal(dst []byte, digits int64, scale int) []byte {
	if uint(scale) <= decimal.WordDigits {
		return decimal.AppendScaled(dst, digits, scale)
	}
	return insertPoint(strconv.AppendInt(dst, digits, 10), len(dst), scale)
}

// MaxScale is far above any real decimal's, and keeps a damaged schema from asking for gigabytes of zeros.
const MaxScale = 1000

// insertPoint divides the integer at dst[start:] by ten to the power of scale.
func insertPoint(dst []byte, start, scale int) []byte {
	if dst[start] == '-' {
		start++
	}
	if dst[start] == '0' {
		return dst
	}
	for scale = min(scale, MaxScale); scale > 0 && dst[len(dst)-1] == '0'; scale-- {
		dst = dst[:len(dst)-1]
	}
	if scale <= 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

// DecimalType is the type of a column that holds every decimal of this size.
func DecimalType(d dialect.Dialect, precision, scale int) value.Type {
	if precision > types.MaxPrecision {
		return types.Of(d).Text
	}
	t := types.Of(d).Declared
	t.Precision, t.Scale = precision, scale
	return t
}

// Exact stores the integers or decimals of one scale that fit a field as they are.
type Exact struct {
	low, high int64
	scale     int
}

// NewExact gives nil for a field whose values have to go by way of text.
func NewExact(scale int, to value.Type) *Exact {
	e := &Exact{scale: scale}
	switch digits := to.Precision - to.Scale + scale; {
	case to.Kind == value.Integer && scale == 0:
		e.low, e.high = types.IntegerRange(to)
	case to.Kind != value.Decimal || types.IsMoney(to) || scale > to.Scale || scale < 0 || scale >= len(decimal.Pow10):
		return nil
	case digits < len(decimal.Pow10):
		e.low, e.high = 1-decimal.Pow10[digits], decimal.Pow10[digits]-1
	default:
		e.low, e.high = math.MinInt64, math.MaxInt64
	}
	return e
}

// Fill reports false for a number that has to go by way of text.
func (e *Exact) Fill(c *record.Column, row int, digits int64) bool {
	if digits < e.low || digits > e.high {
		return false
	}
	v, ok := decimal.Narrow(digits, e.scale)
	if ok {
		c.Set(row, v)
	}
	return ok
}

// FillShort gives the rows from first on those of some numbers that are sure to be stored with no text.
// It passes over a row whose place is negative, and makes negative the place of each row that it fills.
func (e *Exact) FillShort(c *record.Column, first int, numbers []int64, places []int32) {
	const shortLimit = 1e15 // the first number with more than value.RealDigits digits
	low, high, unit := e.low, e.high, decimal.Pow10[e.scale]
	if unit > 1 {
		low, high = max(low, 1-shortLimit), min(high, shortLimit-1)
	}
	for i, n := range numbers[:len(places)] {
		if places[i] < 0 || n < low || n > high {
			continue
		}
		places[i] = -1
		if unit == 1 {
			c.Set(first+i, value.OfInt(n))
		} else {
			c.Set(first+i, decimal.Short(n, unit))
		}
	}
}

// Float hands floats to a numeric field.
type Float struct{ asText, nonFinite bool }

const doubleBits = 53

// NewFloat gives nil for a field whose values have to go by way of JSON. nonFinite lets NaN and the infinities in.
func NewFloat(isDouble bool, to value.Type, nonFinite bool) *Float {
	switch {
	case to.Kind.IsExact():
		return &Float{asText: true}
	case to.Kind != value.Float || to.Precision < doubleBits && isDouble:
		return nil
	}
	return &Float{nonFinite: nonFinite}
}

// FillShort is that of an Exact, for the bits of doubles.
func (f *Float) FillShort(c *record.Column, first int, doubles []int64, places []int32) {
	if f.asText {
		return
	}
	for i, bits := range doubles[:len(places)] {
		if number := math.Float64frombits(uint64(bits)); places[i] >= 0 && math.Abs(number) <= math.MaxFloat64 {
			places[i] = -1
			c.Set(first+i, value.OfReal(number))
		}
	}
}

// Fill reports false for a number that has to go by way of JSON.
func (f *Float) Fill(c *record.Column, row int, number float64) bool {
	switch {
	case f.asText:
		// Not every statement's rules take an exponent.
		c.SetText(row, c.Keep(decimal.AppendFloat(*c.Scratch, number)))
	case f.nonFinite || !math.IsNaN(number) && !math.IsInf(number, 0):
		c.Set(row, value.OfFloat(number))
	default:
		return false
	}
	return true
}
