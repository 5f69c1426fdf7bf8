package convert

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

type floatParser struct {
	syntax                         numberSyntax
	single, nonFinite, blankIsZero bool
}

func newFloatParser(t value.Type, r Rules) *floatParser {
	return &floatParser{syntaxOf(r), isSingle(t), r.NonFinite, r.BlankIsZero}
}

func isSingle(t value.Type) bool { return t.Name == types.Real.Name }

func floatBits(t value.Type) int {
	if isSingle(t) {
		return 32
	}
	return 64
}

func (p *floatParser) compile() (parseFunc, func(string, *[]byte) Outcome) {
	if !p.syntax.allowsPlain() {
		return p.general, nil
	}
	parse := func(text string, scratch *[]byte) (value.Value, Outcome) {
		mantissa, exponent := cutExponent(text)
		n, sign, places := plainFloat(mantissa)
		if places == notPlain {
			return p.general(text, scratch)
		}
		f, ok := scaled(n, exponent-max(places, 0))
		if !ok {
			f, _ = strconv.ParseFloat(text, 64) // it is well formed, and finish refuses an infinity
			return p.finish(f)
		}
		return p.finish(float64(sign) * f)
	}
	check := func(text string, scratch *[]byte) Outcome {
		// Nineteen digits with this exponent are in the range of a single too.
		const safeExponent = 19
		mantissa, exponent := cutExponent(text)
		if _, _, places := plainFloat(mantissa); places != notPlain && exponent <= safeExponent {
			return Outcome{}
		}
		_, o := parse(text, scratch)
		return o
	}
	return parse, check
}

// cutExponent takes off an exponent as programs mostly print it, such as e-05.
func cutExponent(text string) (mantissa string, exponent int) {
	at := len(text) - len("e-05")
	if at <= 0 || text[at]|0x20 != 'e' {
		return text, 0
	}
	exponent, ok := scanExponent(text[at:])
	if !ok {
		return text, 0
	}
	return text[:at], exponent
}

// scaled is the float nearest to n times ten to a power, unless that takes more than one operation.
func scaled(n uint64, power int) (f float64, ok bool) {
	switch {
	case power <= 0 && -power < len(decimal.Pow10):
		return quotient(n, uint64(decimal.Pow10[-power])), true
	case power > 0 && power < len(decimal.Pow10) && n < 1<<53:
		return float64(int64(n)) * float64(decimal.Pow10[power]), true // both operands are exact
	}
	return 0, false
}

// plainFloat is plainNumber with a sign, for as many digits as programs print in a float.
func plainFloat(text string) (n uint64, sign int64, places int) {
	const tail, largestHead = 8, 1e11
	if digits, sign, ok := unsigned(text); ok {
		n, places = plainNumber(digits)
		return n, sign, places
	}
	head, sign, ok := unsigned(text[:max(len(text)-tail, 0)])
	if !ok {
		return 0, 0, notPlain
	}
	last := load64(text[len(text)-tail:]) ^ zeros
	n, places = plainNumber(head)
	if places < 0 || places+tail >= len(decimal.Pow10) || n >= largestHead || nonDigits(last) != 0 {
		return 0, 0, notPlain
	}
	return n*1e8 + eightDigits(last), sign, places + tail
}

// quotient is the float nearest to n / d, where d is a power of ten.
func quotient(n, d uint64) float64 {
	if n < 1<<53 {
		return float64(int64(n)) / float64(int64(d)) // both operands are exact
	}
	// A quotient of over 60 bits, whose last says whether any more follow, rounds as the true one does.
	nShift, dShift := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	q, rest := bits.Div64(n<<nShift>>2, n<<nShift<<62, d<<dShift)
	const exponentBias, fractionBits = 1023, 52
	return float64(int64(q|min(rest, 1))) * math.Float64frombits(uint64(exponentBias+dShift-nShift-62)<<fractionBits)
}

func (p *floatParser) general(text string, _ *[]byte) (value.Value, Outcome) {
	text = trimBlanks(text)
	if text == "" && p.blankIsZero {
		return value.OfReal(0), Outcome{}
	}
	var room [numeralDigits]byte
	n, ok := p.syntax.scan(text, room[:0])
	if !ok {
		return p.named(text)
	}
	f, _ := strconv.ParseFloat(value.Alias(strconv.AppendInt(append(n.digits, '0', 'e'), int64(n.exponent-1), 10)), 64)
	if n.negative {
		f = -f
	}
	return p.finish(f)
}

func (p *floatParser) finish(f float64) (value.Value, Outcome) {
	if p.single {
		f = float64(float32(f))
	}
	if f == 0 {
		return value.OfReal(0), Outcome{} // without the sign of an underflow
	}
	if math.IsInf(f, 0) {
		return value.Null, overflowed
	}
	return value.OfReal(f), Outcome{}
}

func (p *floatParser) named(text string) (value.Value, Outcome) {
	negative, name := p.syntax.sign(text)
	switch {
	case !p.nonFinite:
	case strings.EqualFold(name, "nan"):
		return value.OfFloat(math.NaN()), Outcome{}
	case strings.EqualFold(name, "inf"), strings.EqualFold(name, "infinity"):
		if negative {
			return value.OfReal(math.Inf(-1)), Outcome{}
		}
		return value.OfReal(math.Inf(1)), Outcome{}
	}
	return value.Null, malformed
}
