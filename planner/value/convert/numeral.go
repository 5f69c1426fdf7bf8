package convert

import (
	"strings"
	"unicode"
)

// numeral is a number as written: its digits, times ten to the power of exponent.
type numeral struct {
	negative bool
	// digits has no leading or trailing zeros, so is empty for zero.
	digits   []byte
	exponent int
	// pointed and scientific say whether the text had a point and an exponent.
	pointed, scientific bool
}

const (
	// numeralDigits is room for a numeral of any ordinary length, to keep it on the stack.
	numeralDigits = 80
	// farExponent is beyond the reach of every type, even after the digits of the longest field.
	farExponent = 1 << 29
)

// numberSyntax is the part of Rules that scanning needs.
type numberSyntax struct {
	point     byte
	thousands string
	// anyGroups lets separators stand anywhere, as they may in money.
	anyGroups, spaceAfterSign, currency bool
	// bareExponent reads missing digits on either side of an E as zero.
	bareExponent bool
	// noDigits reads a sign, a currency sign or a point with no digits as zero.
	noDigits bool
}

func syntaxOf(r Rules) numberSyntax {
	s := numberSyntax{point: '.', thousands: r.Thousands, spaceAfterSign: r.SpaceAfterSign}
	if r.DecimalComma {
		s.point = ','
	}
	return s
}

// allowsPlain reports whether plainNumber reads a point as this syntax does.
func (s *numberSyntax) allowsPlain() bool { return s.point == '.' && s.thousands != "." }

// scan reads trimmed text, appending its digits to digits.
func (s *numberSyntax) scan(text string, digits []byte) (n numeral, ok bool) {
	negative, text := s.sign(text)
	digits, text, ok = s.wholePart(text, digits)
	whole := len(digits)
	pointed := text != "" && text[0] == s.point
	if pointed {
		digits, text = takeDigits(digits, text[1:])
	}
	exponent, scientific := 0, text != ""
	if ok = ok && (len(digits) > 0 || s.bareExponent && scientific || s.noDigits && !scientific); ok && scientific {
		exponent, ok = scanExponent(text)
		ok = ok || s.bareExponent && strings.EqualFold(text, "e")
	}
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	exponent += whole - len(digits)
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) == 0 {
		exponent = 0
	}
	return numeral{negative, digits, exponent, pointed, scientific}, ok
}

func (s *numberSyntax) sign(text string) (negative bool, rest string) {
	if s.currency {
		text = withoutCurrency(text)
	}
	if text == "" || text[0] != '-' && text[0] != '+' {
		return false, text
	}
	rest = text[1:]
	if s.spaceAfterSign {
		rest = trimBlanks(rest)
	}
	if s.currency {
		rest = withoutCurrency(rest)
	}
	return text[0] == '-', rest
}

func withoutCurrency(text string) string {
	return trimBlanks(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
}

func (s *numberSyntax) wholePart(text string, digits []byte) (_ []byte, rest string, ok bool) {
	const group = 3
	digits, text = takeDigits(digits, text)
	first := len(digits)
	for s.thousands != "" && strings.HasPrefix(text, s.thousands) {
		before := len(digits)
		digits, text = takeDigits(digits, text[len(s.thousands):])
		if !s.anyGroups && (first == 0 || first > group || digits[0] == '0' || len(digits)-before != group) {
			return digits, text, false
		}
	}
	return digits, text, true
}

func takeDigits(digits []byte, text string) (_ []byte, rest string) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return append(digits, text[:n]...), text[n:]
}

func scanExponent(text string) (exponent int, ok bool) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0, false
	}
	sign, digits := 1, text[1:]
	if digits[0] == '-' {
		sign = -1
	}
	if digits[0] == '-' || digits[0] == '+' {
		digits = digits[1:]
	}
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return 0, false
		}
		exponent = min(exponent*10+int(digits[i]-'0'), farExponent)
	}
	return sign * exponent, digits != ""
}

// wholeDigits counts the digits before the point; it is negative below 0.1.
func (n numeral) wholeDigits() int { return len(n.digits) + n.exponent }

// round keeps so many places, which must be fewer than n has.
func (n numeral) round(scale int, cut bool) numeral {
	kept := n.wholeDigits() + scale
	up := !cut && kept >= 0 && n.digits[kept] >= '5'
	digits, exponent := n.digits[:max(kept, 0)], -scale
	if up {
		for len(digits) > 0 && digits[len(digits)-1] == '9' {
			digits, exponent = digits[:len(digits)-1], exponent+1
		}
		if len(digits) == 0 {
			digits = append(digits, '0')
		}
		digits[len(digits)-1]++
	}
	n.digits, n.exponent = digits, exponent
	return n
}
