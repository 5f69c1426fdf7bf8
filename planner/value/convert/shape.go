package convert

import "strings"

// Shape is what a number's spelling says of it.
type Shape struct {
	// Whole and Places count the digits before and after the point, less leading zeros.
	Whole, Places int
	// Significant is at least the number of digits between the zeros at either end.
	Significant int
	// Decorated is set by what a number would lose: a plus sign, a leading zero, or the shape of a code
	// such as 2310E09.
	Decorated  bool
	Scientific bool
	// LongInteger is set by a number with no point or exponent, whose last digit a float may change.
	LongInteger bool
}

// floatDigits is how many digits a float always keeps.
const floatDigits = 15

// FitsFloat reports whether a float holds such a number. Programs print one with up to 17 digits.
func (s Shape) FitsFloat() bool {
	const printedDigits, floatExponent = 17, 307
	return !s.LongInteger && s.Significant <= printedDigits && max(s.Whole, s.Places) <= floatExponent
}

// ShapeOf reads text as a number under rules r, without converting it.
func ShapeOf(text string, r *Rules) (shape Shape, ok bool) {
	if digits, _, ok := unsigned(text); ok && (digits[0] != '0' || len(digits) == 1) {
		switch _, places := plainNumber(digits); {
		case places == noPoint:
			return Shape{Whole: len(digits), Significant: len(digits), LongInteger: len(digits) > floatDigits}, true
		case places > 0 && !r.DecimalComma && r.Thousands != ".":
			return Shape{Whole: len(digits) - places - 1, Places: places, Significant: len(digits) - 1}, true
		}
	}
	return generalShape(trimBlanks(r.PlainNumber(text)), r)
}

func generalShape(text string, r *Rules) (shape Shape, ok bool) {
	var room [numeralDigits]byte
	syntax := syntaxOf(*r)
	syntax.spaceAfterSign = false
	n, ok := syntax.scan(text, room[:0])
	if !ok {
		return shape, false
	}
	digits := strings.TrimPrefix(text, "-")
	shape = Shape{
		Whole:       max(n.wholeDigits(), 0),
		Places:      max(-n.exponent, 0),
		Significant: len(n.digits),
		Scientific:  n.scientific,
		Decorated: digits[0] == '+' || len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) ||
			n.scientific && !n.pointed && strings.IndexAny(digits, "eE") > 1,
	}
	shape.LongInteger = !n.pointed && !n.scientific && shape.Whole > floatDigits
	if n.pointed && !n.scientific {
		shape.Places = max(len(text)-1-strings.LastIndexByte(text, syntax.point), 1)
	}
	return shape, true
}
