package convert

import (
	"math"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// Range is the values that an exact type holds.
type Range struct {
	scale, wholeDigits int
	// bounded types, the integers and money, also lie from least to most, in units of their scale.
	bounded     bool
	least, most int64
}

// RangeOf is the range of an Integer or Decimal type.
func RangeOf(t value.Type) Range {
	r := Range{scale: t.Scale, wholeDigits: types.Digits(t) - t.Scale, bounded: true}
	switch {
	case t.Kind == value.Integer:
		r.least, r.most = types.IntegerRange(t)
	case t.Name == types.Money.Name:
		r.least, r.most = math.MinInt64, math.MaxInt64
	case t.Name == types.SmallMoney.Name:
		r.least, r.most = math.MinInt32, math.MaxInt32
	default:
		r.bounded = false
	}
	return r
}

// Holds reports whether n, which has at most the type's scale, is in range.
func (r *Range) Holds(n decimal.Number) bool {
	if !r.bounded {
		return n.Fits(r.wholeDigits)
	}
	units, ok := n.Scaled(r.scale)
	return ok && r.least <= units && units <= r.most
}

// Integers gives the least and greatest 64-bit whole numbers in range.
func (r *Range) Integers() (least, most int64) {
	switch {
	case r.bounded:
		return r.least / decimal.Pow10[r.scale], r.most / decimal.Pow10[r.scale]
	case r.wholeDigits < len(decimal.Pow10):
		return 1 - decimal.Pow10[r.wholeDigits], decimal.Pow10[r.wholeDigits] - 1
	}
	return math.MinInt64, math.MaxInt64
}

// exactParser reads an Integer or a Decimal.
type exactParser struct {
	Range
	syntax                                 numberSyntax
	exponents, wholeOnly, blankIsZero, cut bool
	// leastWhole and mostWhole bound plain integers. A plain number with i places is
	// in range and not wide when its digits are below pointed[i].
	leastWhole, mostWhole int64
	pointed               [plainLength]uint64
}

func newExactParser(t value.Type, r Rules, exact bool) *exactParser {
	p := &exactParser{
		Range: RangeOf(t), syntax: syntaxOf(r), exponents: r.Exponents, cut: r.CutDigits,
		wholeOnly: r.WholeIntegers && t.Kind == value.Integer,
	}
	p.blankIsZero, p.syntax.bareExponent = r.BlankIsZero && p.bounded, r.Exponents && exact
	p.syntax.noDigits = p.blankIsZero
	if types.IsMoney(t) && p.syntax.thousands == "" && !r.DecimalComma {
		p.syntax.thousands, p.syntax.anyGroups, p.syntax.currency = ",", true, r.CurrencySigns
	}
	p.leastWhole, p.mostWhole = p.Integers()
	if t.Kind == value.Decimal && p.syntax.allowsPlain() {
		safeDigits := p.wholeDigits
		if p.bounded {
			safeDigits--
		}
		for places := range min(t.Scale+1, plainLength) {
			p.pointed[places] = uint64(decimal.Pow10[min(safeDigits+places, value.RealDigits)])
		}
	}
	return p
}

// compile returns closures and not method values, which would cost a second call for each field.
func (p *exactParser) compile() (parseFunc, func(string, *[]byte) Outcome) {
	parse := func(text string, scratch *[]byte) (value.Value, Outcome) {
		if digits, sign, ok := unsigned(text); ok {
			n, places := plainNumber(digits)
			switch signed := sign * int64(n); {
			case places == noPoint && p.leastWhole <= signed && signed <= p.mostWhole:
				return value.OfInt(signed), Outcome{}
			case places >= 0 && n < p.pointed[places]:
				return decimal.Short(signed, decimal.Pow10[places]), Outcome{}
			}
		}
		return p.general(text, scratch)
	}
	check := func(text string, scratch *[]byte) Outcome {
		if digits, sign, ok := unsigned(text); ok {
			n, places := plainNumber(digits)
			signed := sign * int64(n)
			switch {
			case places == noPoint && p.leastWhole <= signed && signed <= p.mostWhole:
				return Outcome{}
			case places >= 0 && n < p.pointed[places]:
				return Outcome{}
			}
		}
		used := len(*scratch)
		_, o := p.general(text, scratch)
		*scratch = (*scratch)[:used]
		return o
	}
	return parse, check
}

func (p *exactParser) general(text string, scratch *[]byte) (value.Value, Outcome) {
	text = trimBlanks(text)
	if text == "" && p.blankIsZero {
		return value.OfInt(0), Outcome{}
	}
	var room [numeralDigits]byte
	n, ok := p.syntax.scan(text, room[:0])
	if !ok || n.scientific && !p.exponents || n.pointed && p.wholeOnly {
		return value.Null, malformed
	}
	var o Outcome
	if -n.exponent > p.scale {
		n = n.round(p.scale, p.cut)
		o.Flags = Rounded
	}
	if n.wholeDigits() > p.wholeDigits {
		return value.Null, p.overflow(n.negative)
	}
	v := n.stored(scratch)
	if p.bounded && !p.Holds(decimal.Of(v, p.scale)) {
		return value.Null, p.overflow(n.negative)
	}
	if v.Class() == value.TextClass {
		o.Flags |= Wide
	}
	return v, o
}

func (p *exactParser) overflow(negative bool) Outcome {
	if negative && p.bounded && p.least == 0 {
		return Outcome{fault.Overflow, Negative}
	}
	return overflowed
}

// stored is the stored form of a numeral whose exponent is within a decimal's reach.
func (n numeral) stored(scratch *[]byte) value.Value {
	digits := n.digits
	for range n.exponent {
		digits = append(digits, '0')
	}
	return decimal.FromDigits(n.negative, digits, max(-n.exponent, 0), scratch)
}
