// Package decimal is exact arithmetic on the stored form of decimals. It works
// in 64 bits while a result fits, and in big integers from there on.
package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Number is a coefficient divided by ten to the power of a scale. The zero Number is 0.
type Number struct {
	small int64
	large *big.Int // replaces small when set, and is never changed
	scale int
}

// Rounding is a way to drop digits.
type Rounding uint8

const (
	HalfAway Rounding = iota
	HalfEven
	TowardZero
	Floor
	Ceiling
)

// Pow10 holds the powers of ten that fit an int64.
var Pow10 = [...]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// New is n divided by ten to the power of scale, which must not be negative.
func New(n int64, scale int) Number {
	if n == math.MinInt64 { // kept out of small, so that negation cannot overflow
		return Number{large: big.NewInt(n), scale: scale}
	}
	return Number{small: n, scale: scale}
}

func ofBig(n *big.Int, scale int) Number {
	if n.IsInt64() {
		return New(n.Int64(), scale)
	}
	return Number{large: n, scale: scale}
}

func (a Number) big() *big.Int {
	if a.large != nil {
		return a.large
	}
	return big.NewInt(a.small)
}

func power(exponent int) Number {
	if exponent < len(Pow10) {
		return Number{small: Pow10[exponent]}
	}
	return Number{large: new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)}
}

// widen raises the scale and keeps the value.
func (a Number) widen(scale int) Number {
	if scale > a.scale {
		a = a.Mul(power(scale - a.scale))
		a.scale = scale
	}
	return a
}

func align(a, b Number) (Number, Number) { return a.widen(b.scale), b.widen(a.scale) }

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

// Sign is -1, 0 or 1.
func (a Number) Sign() int {
	if a.large != nil {
		return a.large.Sign()
	}
	return cmp.Compare(a.small, 0)
}

// Neg is -a.
func (a Number) Neg() Number {
	if a.large != nil {
		return ofBig(new(big.Int).Neg(a.large), a.scale)
	}
	return Number{small: -a.small, scale: a.scale}
}

// Abs is a without its sign.
func (a Number) Abs() Number {
	if a.Sign() < 0 {
		return a.Neg()
	}
	return a
}

// Cmp is -1, 0 or 1 as a is below, equal to or above b.
func (a Number) Cmp(b Number) int {
	a, b = align(a, b)
	if a.large == nil && b.large == nil {
		return cmp.Compare(a.small, b.small)
	}
	return a.big().Cmp(b.big())
}

// Add is a + b.
func (a Number) Add(b Number) Number {
	if a.scale != b.scale {
		a, b = align(a, b)
	}
	if sum := a.small + b.small; a.large == nil && b.large == nil && (sum > a.small) == (b.small > 0) {
		return New(sum, a.scale)
	}
	return ofBig(new(big.Int).Add(a.big(), b.big()), a.scale)
}

// Sub is a - b.
func (a Number) Sub(b Number) Number { return a.Add(b.Neg()) }

// Mul is a * b.
func (a Number) Mul(b Number) Number {
	if a.large == nil && b.large == nil {
		if high, low := bits.Mul64(magnitude(a.small), magnitude(b.small)); high == 0 && low <= math.MaxInt64 {
			return Number{small: a.small * b.small, scale: a.scale + b.scale}
		}
	}
	return ofBig(new(big.Int).Mul(a.big(), b.big()), a.scale+b.scale)
}

// Shift is a times ten to the power of n.
func (a Number) Shift(n int) Number {
	a = a.widen(n)
	a.scale -= n
	return a
}

// Quo is a / b to so many places; b must not be zero.
func (a Number) Quo(b Number, scale int, r Rounding) Number {
	a = a.widen(b.scale + scale)
	q := divide(a, b.widen(a.scale-scale), r)
	q.scale = scale
	return q
}

// Rem is the remainder of a / b, with a's sign; b must not be zero.
func (a Number) Rem(b Number) Number { return a.Sub(a.Quo(b, 0, TowardZero).Mul(b)) }

// Round keeps so many places. A negative scale rounds to tens, hundreds and so on.
func (a Number) Round(scale int, r Rounding) Number {
	if scale >= a.scale {
		return a
	}
	q := divide(a, power(a.scale-scale), r)
	if scale < 0 {
		return q.Mul(power(-scale))
	}
	q.scale = scale
	return q
}

// divide divides the coefficients, whatever the scales.
func divide(a, b Number, r Rounding) Number {
	var q Number
	var exact, odd bool
	var half int // how the remainder compares with half the divisor
	if a.large == nil && b.large == nil {
		rest := magnitude(a.small % b.small)
		q = Number{small: a.small / b.small}
		exact, odd, half = rest == 0, q.small&1 == 1, cmp.Compare(2*rest, magnitude(b.small))
	} else {
		whole, rest := new(big.Int).QuoRem(a.big(), b.big(), new(big.Int))
		q = ofBig(whole, 0)
		exact, odd, half = rest.Sign() == 0, whole.Bit(0) == 1, rest.Lsh(rest, 1).CmpAbs(b.big())
	}
	if sign := a.Sign() * b.Sign(); !exact && r.movesAway(sign, half, odd) {
		return q.Add(Number{small: int64(sign)})
	}
	return q
}

func (r Rounding) movesAway(sign, half int, odd bool) bool {
	switch r {
	case HalfAway:
		return half >= 0
	case HalfEven:
		return half > 0 || half == 0 && odd
	case Floor:
		return sign < 0
	case Ceiling:
		return sign > 0
	}
	return false
}

// Fits reports whether a has at most so many digits before the point.
func (a Number) Fits(wholeDigits int) bool {
	digits := wholeDigits + a.scale
	if a.large == nil {
		return digits >= len(Pow10) || magnitude(a.small) < uint64(Pow10[digits])
	}
	// A digit takes more than three bits, which settles most cases without the power.
	return a.large.BitLen() <= 3*digits || a.large.CmpAbs(power(digits).big()) < 0
}

// Scaled is a times ten to the power of scale, rounded; ok is false when that is beyond 64 bits.
func (a Number) Scaled(scale int) (n int64, ok bool) {
	a = a.Round(scale, HalfAway).widen(scale)
	if a.large != nil {
		return a.large.Int64(), a.large.IsInt64()
	}
	return a.small, true
}
