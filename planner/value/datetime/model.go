package datetime

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"copyinto/planner/value"
)

// Model is a compiled format, for reading and for writing.
type Model struct {
	elements []element
	// century is the first year that two digits can mean.
	century int
	start   fixedStart
}

type part uint8

const (
	literal part = iota
	year
	shortYear
	month
	monthName
	day
	weekdayName
	hour
	hour12
	minute
	second
	fraction
	// shortFraction drops its trailing zeros, and with no digit left, the point before it.
	shortFraction
	meridiem
	offsetHour
	shortOffsetHour
	offsetMinute
	offset
)

type element struct {
	part part
	// width is a number's least digits, or a name's most letters; 0 is as many as it has.
	width int
	// text is a literal, what stands inside an offset, or a number's padding where that is not zeros.
	text string
}

type token struct {
	spelling string
	element
}

// Longer spellings come before their prefixes.
var snowflakeTokens = []token{
	{"YYYY", element{year, 4, ""}},
	{"UUUU", element{year, 4, ""}},
	{"YY", element{shortYear, 2, ""}},
	{"Y", element{shortYear, 0, ""}},
	{"MMMM", element{monthName, 0, ""}},
	{"MON", element{monthName, 3, ""}},
	{"MM", element{month, 2, ""}},
	{"MO", element{month, 0, ""}},
	{"DD", element{day, 2, ""}},
	{"DY", element{weekdayName, 3, ""}},
	{"D", element{day, 0, ""}},
	{"HH24", element{hour, 2, ""}},
	{"HH12", element{hour12, 2, ""}},
	{"HH", element{hour, 2, ""}},
	{"H24", element{hour, 0, ""}},
	{"H12", element{hour12, 0, ""}},
	{"H", element{hour, 0, ""}},
	{"MI", element{minute, 2, ""}},
	{"ME", element{minute, 0, ""}},
	{"SS", element{second, 2, ""}},
	{"S", element{second, 0, ""}},
	{"FF", element{fraction, NanoDigits, ""}},
	{"AM", element{meridiem, 2, ""}},
	{"PM", element{meridiem, 2, ""}},
	{"P", element{meridiem, 1, ""}},
	{"TZH:TZM", element{offset, 0, ":"}},
	{"TZHTZM", element{offset, 0, ""}},
	{"TZH", element{offsetHour, 0, ""}},
	{"TZM", element{offsetMinute, 2, ""}},
}

// SnowflakeModel compiles a format such as YYYY-MM-DD"T"HH24:MI:SS.FF3. What is not an element is literal.
func SnowflakeModel(format string) *Model {
	model := &Model{century: 1970}
	for s := (scanner{text: format}); !s.done(); {
		model.elements = append(model.elements, s.snowflakeWord()...)
	}
	model.start = fixedStartOf(model.elements)
	return model
}

// snowflakeWord reads the elements up to the end of a run of letters. In a run that has other
// letters too, such as "hours", the elements without padding are literal.
func (s *scanner) snowflakeWord() []element {
	var elements, literals []element
	isProse := false
	for more := true; more; {
		start := s.text
		e := s.element(snowflakeTokens, (*scanner).takeFold, `"`)
		if e.part == fraction && isDigit(s.peek()) {
			e.width, _ = s.number(1)
		}
		written, inProse := start[:len(start)-len(s.text)], e
		if e.part != literal && (len(written) == 1 || len(written) == 2 && e.width == 0) {
			inProse = element{text: written}
		}
		elements, literals = append(elements, e), append(literals, inProse)
		isProse = isProse || e.part == literal && isLetter(start[0]) && !strings.Contains("TZ", written)
		more = isLetter(start[0]) && isLetter(s.peek())
	}
	if isProse {
		return literals
	}
	return elements
}

func (s *scanner) takeExactly(word string) (found bool) {
	s.text, found = strings.CutPrefix(s.text, word)
	return found
}

func (s *scanner) element(tokens []token, take func(*scanner, string) bool, quotes string) element {
	for _, t := range tokens {
		if take(s, t.spelling) {
			return t.element
		}
	}
	text := s.text[:1]
	s.text = s.text[1:]
	if strings.Contains(quotes, text) {
		text, s.text, _ = strings.Cut(s.text, text)
	}
	return element{text: text}
}

// Parse reads the whole text. Parts that the model lacks are those of 1970-01-01 00:00:00.
func (f *Model) Parse(text string, m *Moment) bool {
	*m = Moment{Year: 1970, Month: 1, Day: 1}
	s, first := scanner{text: text}, 0
	if f.start.read(text, m) {
		s.text, first = text[f.start.length:], f.start.elements
	}
	var half byte
	for i := first; i < len(f.elements); i++ {
		e := &f.elements[i]
		switch {
		case e.text == "." && s.peek() != '.' && i+1 < len(f.elements) && f.elements[i+1].part == fraction:
			i++ // whole seconds may leave out the fraction
		case e.part == meridiem:
			if half = s.half(e.width); half == 0 {
				return false
			}
		case !f.read(e, &s, m):
			return false
		}
	}
	s.skipSpaces()
	return s.done() && (half == 0 || m.setHalfDay(half == 'P'))
}

func (f *Model) read(e *element, s *scanner, m *Moment) bool {
	if e.part == literal && (s.takeExactly(e.text) || s.takeFold(e.text)) {
		return true
	}
	s.skipSpaces()
	switch e.part {
	case year:
		n, digits := s.number(4)
		m.Year = n
		return digits > 0
	case shortYear:
		ok := s.pair(&m.Year)
		m.Year = pivot(m.Year, f.century)
		return ok
	case month:
		return s.pair(&m.Month)
	case monthName:
		return s.monthName(m)
	case day:
		return s.pair(&m.Day)
	case weekdayName:
		return s.weekdayName()
	case hour:
		return s.pair(&m.Hour)
	case hour12:
		return s.pair(&m.Hour) && m.Hour <= 12
	case minute:
		return s.pair(&m.Minute)
	case second:
		return s.pair(&m.Second)
	case fraction:
		return s.fraction(m)
	case offset, offsetHour:
		return s.offset(m) && m.Zoned
	}
	return e.part == literal && s.takeFold(e.text)
}

// half reads so many letters of AM or PM, and gives the first in upper case, or else 0.
func (s *scanner) half(letters int) byte {
	s.skipSpaces()
	first := s.peek() &^ 0x20
	if first != 'A' && first != 'P' {
		return 0
	}
	s.text = s.text[1:]
	if letters > 1 && !s.take('M') && !s.take('m') {
		return 0
	}
	return first
}

// Append writes m.
func (f *Model) Append(dst []byte, m *Moment) []byte {
	for i := range f.elements {
		dst = f.elements[i].append(dst, m)
	}
	return dst
}

func (e *element) append(dst []byte, m *Moment) []byte {
	switch e.part {
	case literal:
		return append(dst, e.text...)
	case monthName:
		return e.appendName(dst, time.Month(m.Month).String())
	case weekdayName:
		return e.appendName(dst, m.Wall().Weekday().String())
	case meridiem:
		return e.appendName(dst, [...]string{"AM", "PM"}[m.Hour/12%2])
	case fraction:
		return appendPadded(dst, m.Nano, NanoDigits)[:len(dst)+e.width]
	case shortFraction:
		digits := appendPadded(nil, m.Nano, NanoDigits)[:e.width]
		digits = bytes.TrimRight(digits, "0")
		if len(digits) == 0 {
			return bytes.TrimSuffix(dst, []byte("."))
		}
		return append(dst, digits...)
	case shortOffsetHour:
		return fmt.Appendf(dst, "%+d", m.Offset/60)
	case offset:
		return appendOffset(dst, m.Offset, e.text)
	case offsetHour:
		return appendOffsetHour(dst, m.Offset)
	}
	n := [...]int{
		year: m.Year, shortYear: m.Year % 100, month: m.Month, day: m.Day, hour: m.Hour, hour12: (m.Hour+11)%12 + 1,
		minute: m.Minute, second: m.Second, offsetMinute: max(m.Offset, -m.Offset) % 60,
	}[e.part]
	if e.width > 0 && e.text == "" && n < 10000 {
		return appendPadded(dst, n, max(e.width, len(strconv.Itoa(n))))
	}
	if n < 10 {
		dst = append(dst, e.text...)
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func (e *element) appendName(dst []byte, name string) []byte {
	if e.width > 0 {
		name = name[:e.width]
	}
	return append(dst, name...)
}

// ReadsStored reports whether the model reads the stored form of kind, in whole seconds, as itself.
func (f *Model) ReadsStored(kind value.Kind) bool {
	sample := Moment{Year: 1234, Month: 5, Day: 6, Hour: 17, Minute: 8, Second: 9}
	text := string(sample.Append(nil, kind))
	return f.Parse(text, &sample) && string(sample.Append(nil, kind)) == text
}
