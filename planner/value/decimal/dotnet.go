package decimal

import (
	"fmt"
	"strconv"
	"strings"
)

// Symbols are a culture's marks in numbers.
type Symbols struct{ Point, Group, BeforeAmount, AfterAmount string }

// Invariant are the marks of American English.
var Invariant = Symbols{Point: ".", Group: ",", BeforeAmount: "$"}

// standard splits a format such as N2 into its letter, in upper case, and its digits, or -1 for none.
func standard(format string) (letter byte, digits int, ok bool) {
	if format == "" || len(format) > len("N99") || format[0]&^0x20 < 'A' || format[0]&^0x20 > 'Z' {
		return 0, 0, false
	}
	n, err := strconv.ParseUint(format[1:], 10, 8)
	if len(format) == 1 {
		return format[0] &^ 0x20, -1, true
	}
	return format[0] &^ 0x20, int(n), err == nil
}

// IsIntegerFormat reports whether format is one that only integers have.
func IsIntegerFormat(format string) bool {
	letter, _, ok := standard(format)
	return ok && (letter == 'D' || letter == 'X')
}

// DotNetFormat compiles a number format of T-SQL's FORMAT, such as N2 or #,##0.00. It is nil for an unknown letter.
func DotNetFormat(format string, s *Symbols) func(dst []byte, n Number) []byte {
	letter, digits, ok := standard(format)
	if !ok {
		return custom(format, s)
	}
	places := func(usual int) string {
		if digits < 0 {
			digits = usual
		}
		return "." + strings.Repeat("0", digits)
	}
	switch letter {
	case 'N':
		return custom("#,##0"+places(2), s)
	case 'F':
		return custom("0"+places(2), s)
	case 'P':
		return custom("#,##0"+places(2)+"%", s)
	case 'C':
		amount := s.BeforeAmount + "#,##0" + places(2) + s.AfterAmount
		if *s == Invariant {
			amount += ";(" + amount + ")"
		}
		return custom(amount, s)
	case 'D':
		return custom(strings.Repeat("0", max(digits, 1)), s)
	case 'G':
		return custom("0."+strings.Repeat("#", 38), s)
	case 'X':
		return func(dst []byte, n Number) []byte { return fmt.Appendf(dst, "%0*"+format[:1], max(digits, 1), n.big()) }
	case 'E':
		write := custom("0"+places(6), s)
		return func(dst []byte, n Number) []byte {
			mantissa, exponent := n.scientific(digits)
			return fmt.Appendf(write(dst, mantissa), "%s%+04d", format[:1], exponent)
		}
	}
	return nil
}

// custom compiles up to three sections: for positive numbers, negative ones and zero.
func custom(format string, s *Symbols) func(dst []byte, n Number) []byte {
	var sections []*section
	for text := range strings.SplitSeq(format, ";") {
		sections = append(sections, newSection(text))
	}
	return func(dst []byte, n Number) []byte {
		switch sign := sections[0].scaled(n).Sign(); {
		case sign == 0 && len(sections) > 2:
			return sections[2].append(dst, n, s)
		case sign < 0 && len(sections) > 1:
			return sections[1].append(dst, n, s)
		case sign < 0:
			dst = append(dst, '-')
		}
		return sections[0].append(dst, n, s)
	}
}

// section is a picture of digits. Each of its cells is a digit position, 0 or #, or literal text.
type section struct {
	whole, places []cell
	grouped       bool
	// shift is the power of ten that % and trailing commas multiply by.
	shift int
}

type cell struct {
	digit byte
	text  string
}

func newSection(format string) *section {
	s := &section{}
	cells, commas := &s.whole, 0
	for format != "" {
		c, text := format[0], format[:1]
		format = format[1:]
		switch {
		case c == '0' || c == '#':
			s.grouped, commas = s.grouped || commas > 0, 0
			*cells = append(*cells, cell{digit: c})
			continue
		case c == ',' && cells == &s.whole:
			commas++
			continue
		case c == '.' || c == ',':
			cells = &s.places
			continue
		case c == '%':
			s.shift += 2
		case c == '\'' || c == '"':
			text, format, _ = strings.Cut(format, text)
		case c == '\\' && format != "":
			text, format = format[:1], format[1:]
		}
		*cells = append(*cells, cell{text: text})
	}
	s.shift -= 3 * commas
	return s
}

func positions(cells []cell) string {
	var digits []byte
	for _, c := range cells {
		if c.digit != 0 {
			digits = append(digits, c.digit)
		}
	}
	return string(digits)
}

func (s *section) scaled(n Number) Number {
	return n.Shift(s.shift).Round(len(positions(s.places)), HalfAway)
}

func (s *section) append(dst []byte, n Number, symbols *Symbols) []byte {
	wholePositions, placePositions := positions(s.whole), positions(s.places)
	whole, places, _ := strings.Cut(string(s.scaled(n).Abs().Append(nil, len(placePositions))), ".")
	whole = strings.TrimLeft(whole, "0")
	whole = strings.Repeat("0", max(len(strings.TrimLeft(wholePositions, "#"))-len(whole), 0)) + whole
	places = places[:max(len(strings.TrimRight(places, "0")), len(strings.TrimRight(placePositions, "#")))]
	// The first position takes all the digits that the others cannot.
	left := len(wholePositions)
	for _, c := range s.whole {
		dst = append(dst, c.text...)
		if c.digit != 0 {
			left--
			dst, whole = s.appendWhole(dst, whole, left, symbols)
		}
	}
	if placePositions != "" {
		dst, _ = s.appendWhole(dst, whole, 0, symbols)
	}
	if places != "" {
		dst = append(dst, symbols.Point...)
	}
	for _, c := range s.places {
		dst = append(dst, c.text...)
		if c.digit != 0 && places != "" {
			dst, places = append(dst, places[0]), places[1:]
		}
	}
	return dst
}

// appendWhole writes digits until so many are left.
func (s *section) appendWhole(dst []byte, digits string, left int, symbols *Symbols) (_ []byte, rest string) {
	for ; len(digits) > left; digits = digits[1:] {
		dst = append(dst, digits[0])
		if s.grouped && len(digits) > 1 && len(digits)%3 == 1 {
			dst = append(dst, symbols.Group...)
		}
	}
	return dst, digits
}
