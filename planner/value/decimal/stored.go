package decimal

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"copyinto/planner/value"
)

const (
	realLimit = 1e15 // the first coefficient with more than value.RealDigits digits
	// exactPowers is how many powers of ten a float64 holds exactly.
	exactPowers = 23
)

// Of reads a stored Integer or Decimal. The scale of its type only makes that quicker.
func Of(v value.Value, scale int) Number {
	switch v.Class() {
	case value.TextClass:
		return ofText(v.Text())
	case value.RealClass:
		return ofReal(v.Real(), scale)
	}
	return New(v.Int(), 0)
}

func ofReal(f float64, scale int) Number {
	for scale = min(scale, exactPowers-1); scale >= 0; scale-- {
		unit := math.Pow10(scale)
		if n := math.RoundToEven(f * unit); math.Abs(n) < realLimit {
			if n/unit == f {
				return Number{small: int64(n), scale: scale}
			}
			break
		}
	}
	return OfFloat(f)
}

// OfFloat is the shortest decimal that reads back as the finite number f.
func OfFloat(f float64) Number { return ofText(strconv.FormatFloat(f, 'f', -1, 64)) }

// OfFloatInFull is the finite number f to 17 digits, at which 2.675 is below its half.
func OfFloatInFull(f float64) Number {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', 16, 64), "e")
	n, _ := strconv.Atoi(exponent)
	return ofText(mantissa).Shift(n)
}

func ofText(text string) Number {
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return New(n, len(fraction))
	}
	if n, ok := new(big.Int).SetString(digits, 10); ok {
		return Number{large: n, scale: len(fraction)}
	}
	return Number{}
}

// Parse is the stored form of digits with an optional sign and point.
func Parse(text string) value.Value { return ofText(text).Value() }

// Value is a's stored form.
func (a Number) Value() value.Value {
	if a.large == nil {
		if v, ok := Narrow(a.small, a.scale); ok {
			return v
		}
	}
	var digits [64]byte
	var text []byte
	return FromDigits(a.Sign() < 0, a.appendDigits(digits[:0]), a.scale, &text)
}

// Narrow is FromScaled where that takes no text; ok is false elsewhere.
func Narrow(n int64, scale int) (v value.Value, ok bool) {
	if scale == 0 {
		return value.OfInt(n), true
	}
	if -realLimit < n && n < realLimit && scale < len(Pow10) {
		return Short(n, Pow10[scale]), true
	}
	for scale > 0 && n%10 == 0 {
		n /= 10
		scale--
	}
	if scale == 0 {
		return value.OfInt(n), true
	}
	// Both operands are exact, so the quotient is the float nearest to the decimal.
	return value.OfReal(float64(n) / math.Pow10(scale)), -realLimit < n && n < realLimit && scale < exactPowers
}

// Short is the stored form of n / unit, where n has at most value.RealDigits digits and unit is a power of ten.
// Both operands are exact, so the quotient is correctly rounded, and whole only if the decimal is.
func Short(n, unit int64) value.Value {
	f := float64(n) / float64(unit)
	if whole := int64(f); float64(whole) == f {
		return value.OfInt(whole)
	}
	return value.OfReal(f)
}

// FromDigits is the stored form of a coefficient's digits. A wide value's text is appended to *scratch.
func FromDigits(negative bool, digits []byte, scale int, scratch *[]byte) value.Value {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) == 0 {
		return value.OfInt(0)
	}
	for ; scale > 0 && digits[len(digits)-1] == '0'; scale-- {
		digits = digits[:len(digits)-1]
	}
	if scale == 0 && fitsInt64(negative, digits) {
		return value.OfInt(wholeOf(negative, digits))
	}
	start := len(*scratch)
	*scratch = appendPointed(*scratch, negative, digits, scale)
	text := value.Alias((*scratch)[start:])
	if len(digits) <= value.RealDigits {
		f, _ := strconv.ParseFloat(text, 64)
		*scratch = (*scratch)[:start]
		return value.OfReal(f)
	}
	return value.OfText(text)
}

func wholeOf(negative bool, digits []byte) (n int64) {
	for _, digit := range digits {
		n = n*10 + int64(digit-'0')
	}
	if negative {
		return -n
	}
	return n
}

func fitsInt64(negative bool, digits []byte) bool {
	limit := "9223372036854775807"
	if negative {
		limit = "9223372036854775808"
	}
	return len(digits) < len(limit) || len(digits) == len(limit) && string(digits) <= limit
}

func (a Number) appendDigits(dst []byte) []byte {
	if a.large != nil {
		return append(dst, bytes.TrimPrefix(a.large.Append(nil, 10), []byte("-"))...)
	}
	return strconv.AppendUint(dst, magnitude(a.small), 10)
}

func appendPointed(dst []byte, negative bool, digits []byte, scale int) []byte {
	if negative {
		dst = append(dst, '-')
	}
	whole := max(len(digits)-scale, 0)
	dst = append(dst, digits[:whole]...)
	if whole == 0 {
		dst = append(dst, '0')
	}
	if scale == 0 {
		return dst
	}
	return append(appendZeros(append(dst, '.'), scale-len(digits)), digits[whole:]...)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

// Append writes a with exactly so many places.
func (a Number) Append(dst []byte, scale int) []byte {
	a = a.Round(scale, HalfAway)
	var digits [64]byte
	dst = appendPointed(dst, a.Sign() < 0, a.appendDigits(digits[:0]), a.scale)
	return appendPlaces(dst, a.scale, scale)
}

func appendPlaces(dst []byte, have, want int) []byte {
	if have == 0 && want > 0 {
		dst = append(dst, '.')
	}
	return appendZeros(dst, want-have)
}

// Append writes a stored Integer or Decimal with its type's scale.
func Append(dst []byte, v value.Value, scale int) []byte {
	switch v.Class() {
	case value.IntClass:
		return appendPlaces(strconv.AppendInt(dst, v.Int(), 10), 0, scale)
	case value.TextClass:
		_, fraction, _ := strings.Cut(v.Text(), ".")
		return appendPlaces(append(dst, v.Text()...), len(fraction), scale)
	}
	return ofReal(v.Real(), scale).Append(dst, scale)
}

// AppendShortest writes a stored Integer or Decimal with no trailing zeros.
func AppendShortest(dst []byte, v value.Value) []byte {
	if v.Class() == value.RealClass {
		return AppendFloat(dst, v.Real())
	}
	return Append(dst, v, 0)
}
