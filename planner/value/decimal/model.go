package decimal

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
)

// Model is one of Snowflake's number formats, such as $9,999.00.
type Model struct {
	// before and after stand around the digits. In them, S is a sign and M is a minus or a space.
	before, after []affix
	// whole and places are the digit positions, 0 or 9, and whole has its commas.
	whole, places string
	pointed       bool
	// compact drops padding; blankZero writes nothing for a whole part of zero.
	compact, blankZero, percent bool
	// minimal writes as few characters as it can, whatever the size.
	minimal bool
	// hex is 'X' or 'x' for hexadecimal, and exponentDigits is set for scientific notation.
	hex, exponentLetter byte
	exponentDigits      int
}

type affix struct {
	text string
	sign byte
}

// NewModel compiles a format; ok is false when it has an element that is not known, or a point among
// hexadecimal digits.
func NewModel(format string) (m *Model, ok bool) {
	m = &Model{exponentLetter: 'E'}
	for ok = true; format != "" && ok; {
		format, ok = m.element(format)
	}
	return m, ok && (m.minimal || m.whole != "" || m.places != "") && (m.hex == 0 || !m.pointed)
}

func (m *Model) element(format string) (rest string, ok bool) {
	take := func(word string) bool {
		found := len(format) >= len(word) && strings.EqualFold(format[:len(word)], word)
		if found {
			format = format[len(word):]
		}
		return found
	}
	switch c := format[0]; {
	case take("FM"):
		m.compact = true
	case take("TME"):
		m.minimal, m.compact, m.exponentDigits = true, true, 1
	case take("TM9"), take("TM"):
		m.minimal, m.compact = true, true
	case take("_"):
	case take("MI"):
		m.addAffix(affix{sign: 'M'})
	case take("S"):
		m.addAffix(affix{sign: 'S'})
	case take("B"):
		m.blankZero = true
	case take("EE"):
		m.exponentLetter = c
		for m.exponentDigits = 1; take("E"); {
			m.exponentDigits++
		}
		m.exponentDigits = max(m.exponentDigits-1, 1)
	case take("."), take("D"):
		m.pointed = true
	case take(","), take("G"):
		m.whole += ","
	case take("X"):
		m.hex, m.whole = c, m.whole+"9"
	case take("0"), take("9"):
		if m.pointed {
			m.places += string(c)
		} else {
			m.whole += string(c)
		}
	case take(`"`):
		var text string
		text, format, _ = strings.Cut(format, `"`)
		m.addAffix(affix{text: text})
	case 'A' <= c&^0x20 && c&^0x20 <= 'Z':
		return "", false
	default:
		m.percent = m.percent || c == '%'
		m.addAffix(affix{text: format[:1]})
		format = format[1:]
	}
	return format, true
}

func (m *Model) addAffix(a affix) {
	if m.whole == "" && !m.pointed && !m.minimal {
		m.before = append(m.before, a)
	} else {
		m.after = append(m.after, a)
	}
}

func (m *Model) signed() bool {
	for _, affixes := range [][]affix{m.before, m.after} {
		for _, a := range affixes {
			if a.sign != 0 {
				return true
			}
		}
	}
	return false
}

// Parse returns text as a plain number, if it has the model's shape.
func (m *Model) Parse(text string) (plain string, ok bool) {
	text = strings.TrimSpace(text)
	sign := ""
	takeSign := func(cut func(s, affix string) (string, bool)) {
		for _, mark := range []string{"-", "+"} {
			if rest, found := cut(text, mark); found && sign == "" {
				text, sign = strings.TrimSpace(rest), mark
			}
		}
	}
	takeSign(strings.CutPrefix)
	for _, a := range m.before {
		text = strings.TrimSpace(strings.TrimPrefix(text, a.text))
		takeSign(strings.CutPrefix)
	}
	for i := len(m.after) - 1; i >= 0; i-- {
		text = strings.TrimSpace(strings.TrimSuffix(text, m.after[i].text))
		if m.after[i].sign != 0 {
			takeSign(strings.CutSuffix)
		}
	}
	plain, ok = m.parseDigits(text)
	if ok && m.percent && m.exponentDigits == 0 {
		plain += "e-2"
	}
	return sign + plain, ok
}

func (m *Model) parseDigits(text string) (plain string, ok bool) {
	positions := len(m.whole) - strings.Count(m.whole, ",")
	if m.hex != 0 {
		if len(text) > positions {
			return "", false
		}
		n, ok := new(big.Int).SetString(text, 16)
		return n.String(), ok
	}
	if strings.Contains(m.whole, ",") {
		text = strings.ReplaceAll(text, ",", "")
	}
	mantissa := text
	if m.exponentDigits > 0 || m.minimal {
		mantissa, _, _ = strings.Cut(strings.ToUpper(text), "E")
	}
	whole, places, _ := strings.Cut(mantissa, ".")
	digits := whole + places
	fits := m.minimal || len(whole) <= positions && len(places) <= len(m.places)
	return text, digits != "" && strings.Trim(digits, "0123456789") == "" && fits
}

// Append writes n, whose type has so many places, aligned right in the model's width. Digits that do not fit become #.
func (m *Model) Append(dst []byte, n Number, scale int) []byte {
	if m.percent {
		n = n.Mul(New(100, 0))
	}
	digits, negative := m.digits(n, scale)
	body := bytes.TrimLeft(digits, " ")
	padding := len(digits) - len(body)

	// Literals keep their places, and the padding follows them. A sign and a dollar move up to the digits.
	fixed := len(m.before)
	for fixed > 0 && (m.before[fixed-1].sign == 'S' || m.before[fixed-1].text == "$") {
		fixed--
	}
	dst = m.appendAffixes(dst, m.before[:fixed], negative)
	impliedSign := !m.signed() && m.hex == 0
	if impliedSign && !negative {
		padding++
	}
	if !m.compact {
		dst = append(dst, strings.Repeat(" ", padding)...)
	}
	if impliedSign && negative {
		dst = append(dst, '-')
	}
	dst = append(m.appendAffixes(dst, m.before[fixed:], negative), body...)
	return m.appendAffixes(dst, m.after, negative)
}

func (m *Model) appendAffixes(dst []byte, affixes []affix, negative bool) []byte {
	for _, a := range affixes {
		dst = append(dst, a.text...)
		switch {
		case a.sign != 0 && negative:
			dst = append(dst, '-')
		case a.sign == 'S':
			dst = append(dst, '+')
		case a.sign == 'M' && !m.compact:
			dst = append(dst, ' ')
		}
	}
	return dst
}

func (m *Model) digits(n Number, scale int) (text []byte, negative bool) {
	exponent := ""
	switch {
	case m.minimal && m.exponentDigits > 0:
		mantissa, power := n.Abs().scientific(len(n.appendDigits(nil)))
		return fmt.Appendf(AppendShortest(nil, mantissa.Value()), "E%d", power), n.Sign() < 0
	case m.minimal && scale > 0 && !m.percent:
		return n.Abs().Append(nil, scale), n.Sign() < 0
	case m.minimal:
		return AppendShortest(nil, n.Abs().Value()), n.Sign() < 0
	case m.hex != 0:
		return m.hexDigits(n.Round(0, HalfAway))
	case m.exponentDigits > 0:
		var power int
		n, power = n.scientific(len(m.places))
		exponent = fmt.Sprintf("%c%d", m.exponentLetter, power)
		if m.exponentDigits > 1 {
			exponent = fmt.Sprintf("%c%+0*d", m.exponentLetter, m.exponentDigits+1, power)
		}
	}
	n = n.Round(len(m.places), HalfAway)
	whole, places, _ := strings.Cut(string(n.Abs().Append(nil, len(m.places))), ".")
	if whole == "0" && (m.blankZero || m.whole == "") {
		whole = ""
	}
	return append(m.fill(whole, places), exponent...), n.Sign() < 0
}

// hexDigits writes a negative number as its complement, unless the model has a sign.
func (m *Model) hexDigits(n Number) (text []byte, negative bool) {
	shown := n.Abs().big()
	if n.Sign() < 0 && !m.signed() {
		span := new(big.Int).Lsh(big.NewInt(1), uint(4*len(m.whole)))
		shown = span.Sub(span, shown)
	}
	return m.fill(fmt.Sprintf("%"+string(m.hex), shown), ""), n.Sign() < 0 && m.signed()
}

// fill lays digits into the model's positions. Zeros at either end become spaces where the model has 9.
func (m *Model) fill(whole, places string) []byte {
	text := []byte(m.whole)
	firstZero := strings.IndexByte(m.whole+"0", '0')
	for i := len(text) - 1; i >= 0; i-- {
		switch {
		case whole == "" && i < firstZero:
			text[i] = ' '
		case text[i] == ',':
		case whole == "":
			text[i] = '0'
		default:
			text[i], whole = whole[len(whole)-1], whole[:len(whole)-1]
		}
	}
	if m.pointed {
		kept := max(len(strings.TrimRight(places, "0")), strings.LastIndexByte(m.places, '0')+1)
		text = append(append(text, '.'), places[:kept]...)
		if !m.compact {
			text = append(text, strings.Repeat(" ", len(places)-kept)...)
		}
	}
	if whole != "" {
		return bytes.Map(func(r rune) rune {
			if r == ',' || r == '.' {
				return r
			}
			return '#'
		}, text)
	}
	return text
}

// scientific gives a's mantissa, with one digit before the point and so many after, and its power of ten.
func (a Number) scientific(places int) (mantissa Number, exponent int) {
	if a.Sign() == 0 {
		return Number{}, 0
	}
	digits := len(a.appendDigits(nil))
	exponent = digits - 1 - a.scale
	a.scale = digits - 1
	a = a.Round(places, HalfAway)
	if !a.Fits(1) {
		a.scale++
		exponent++
	}
	return a, exponent
}
