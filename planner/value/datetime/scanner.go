package datetime

import (
	"encoding/binary"
	"strings"
	"time"
)

// scanner reads the pieces that all spellings of dates share.
type scanner struct {
	text string
	// colonMillis reads 10:00:00:5 as 5 milliseconds, as T-SQL does.
	colonMillis bool
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func (s *scanner) done() bool { return s.text == "" }

// peek returns 0 at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.text[0]
}

func (s *scanner) take(c byte) bool {
	if s.done() || s.text[0] != c {
		return false
	}
	s.text = s.text[1:]
	return true
}

func (s *scanner) takeFold(word string) bool {
	if len(s.text) < len(word) || !strings.EqualFold(s.text[:len(word)], word) {
		return false
	}
	s.text = s.text[len(word):]
	return true
}

func (s *scanner) skipSpaces() {
	for s.peek() == ' ' {
		s.text = s.text[1:]
	}
}

// number reads up to so many digits, and says how many there were.
func (s *scanner) number(most int) (n, digits int) {
	for digits < most && digits < len(s.text) && isDigit(s.text[digits]) {
		n = n*10 + int(s.text[digits]-'0')
		digits++
	}
	s.text = s.text[digits:]
	return n, digits
}

// pair reads one or two digits.
func (s *scanner) pair(into *int) bool {
	n, digits := s.number(2)
	*into = n
	return digits > 0
}

func (s *scanner) fraction(m *Moment) bool {
	n, digits := s.number(NanoDigits)
	for i := digits; i < NanoDigits; i++ {
		n *= 10
	}
	m.Nano = n
	return digits > 0
}

// clock reads H[:M[:S[.F]]].
func (s *scanner) clock(m *Moment) bool {
	switch {
	case s.fullClock(m):
	case !s.pair(&m.Hour):
		return false
	case !s.take(':'):
		return true
	case !s.pair(&m.Minute):
		return false
	case !s.take(':'):
		return true
	case !s.pair(&m.Second):
		return false
	}
	switch {
	case s.take('.'):
		return s.fraction(m)
	case s.colonMillis && s.take(':'):
		millis, digits := s.number(3)
		m.Nano = millis * int(time.Millisecond)
		return digits > 0
	}
	return true
}

// fullClock reads HH:MM:SS, if that comes next.
func (s *scanner) fullClock(m *Moment) bool {
	if len(s.text) < clockLength {
		return false
	}
	hour, minute, second, ok := ThreePairs(s.text, ':')
	if ok {
		m.Hour, m.Minute, m.Second, s.text = hour, minute, second, s.text[clockLength:]
	}
	return ok
}

// meridiem applies AM or PM, if one comes next, and reports whether the hour allows it.
func (s *scanner) meridiem(m *Moment) bool {
	s.skipSpaces()
	switch {
	case s.takeFold("AM"):
		return m.setHalfDay(false)
	case s.takeFold("PM"):
		return m.setHalfDay(true)
	}
	return true
}

func (m *Moment) setHalfDay(afternoon bool) bool {
	if m.Hour > 12 {
		return afternoon
	}
	m.Hour %= 12
	if afternoon {
		m.Hour += 12
	}
	return true
}

// offset reads Z, +H, +HHMM or +H:MM, if one comes next.
func (s *scanner) offset(m *Moment) bool {
	s.skipSpaces()
	if s.take('Z') {
		m.Zoned = true
		return true
	}
	west := s.take('-')
	if !west && !s.take('+') {
		return true
	}
	var hours, minutes int
	if !s.pair(&hours) || (s.take(':') || isDigit(s.peek())) && !s.pair(&minutes) {
		return false
	}
	m.Offset, m.Zoned = hours*60+minutes, true
	if west {
		m.Offset = -m.Offset
	}
	return hours < 24 && minutes < 60
}

// iso reads the whole text as YYYY-M-D, then perhaps a clock and an offset.
func (s *scanner) iso(m *Moment) bool {
	if !s.isoDate(m) {
		return false
	}
	if !s.take('T') && !s.take(' ') {
		return s.done()
	}
	s.skipSpaces()
	return s.clock(m) && s.offset(m) && s.done()
}

func (s *scanner) isoDate(m *Moment) bool {
	if len(s.text) >= dateLength {
		century, isCentury := twoDigits(s.text)
		if year, month, day, ok := ThreePairs(s.text[2:], '-'); ok && isCentury {
			m.Year, m.Month, m.Day, s.text = century*100+year, month, day, s.text[dateLength:]
			return true
		}
	}
	var digits int
	m.Year, digits = s.number(4)
	return digits == 4 && s.take('-') && s.pair(&m.Month) && s.take('-') && s.pair(&m.Day)
}

func twoDigits(text string) (n int, ok bool) {
	return int(text[0]-'0')*10 + int(text[1]-'0'), isDigit(text[0]) && isDigit(text[1])
}

// ThreePairs reads, all at once, eight bytes shaped like 12-34-56 with the given separator.
func ThreePairs(text string, separator uint64) (a, b, c int, ok bool) {
	const separators, eachByte = 1<<16 | 1<<40, 0x0101010101010101
	w := binary.LittleEndian.Uint64([]byte(text[:8])) ^ '0'*eachByte ^ (separator^'0')*separators
	// A digit is now at most 9, and a separator 0. More than that carries into its byte's high bit.
	wrong := (w + 0x76*eachByte + 9*separators | w) & (0x80 * eachByte)
	pairs := w*10 + w>>8
	return int(uint8(pairs)), int(uint8(pairs >> 24)), int(uint8(pairs >> 48)), wrong == 0
}

const abbreviation = 3

// name reads a full or abbreviated name.
func (s *scanner) name(full string) bool { return s.takeFold(full) || s.takeFold(full[:abbreviation]) }

func (s *scanner) monthName(m *Moment) bool {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); name[0] == s.peek()&^0x20 && s.name(name) {
			m.Month = int(month)
			return true
		}
	}
	return false
}

func (s *scanner) weekdayName() bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if s.name(day.String()) {
			return true
		}
	}
	return false
}

// pivot places a two-digit year in the hundred years from first.
func pivot(year, first int) int { return first + (year+100-first%100)%100 }

// ParseISO reads a date, then perhaps a time and an offset. Like every parser here, it leaves ranges to Exists.
func ParseISO(text string, m *Moment) bool {
	*m = Moment{}
	s := scanner{text: text}
	return s.iso(m)
}

// ParseClock reads a time of day with at least its minutes, then perhaps AM or PM and an offset.
func ParseClock(text string, m *Moment) bool {
	*m = Moment{Year: 1900, Month: 1, Day: 1}
	s := scanner{text: text}
	return strings.Contains(text, ":") && s.clock(m) && s.meridiem(m) && s.offset(m) && s.done()
}

// ParseOffset reads an offset such as +05:30, in minutes.
func ParseOffset(text string) (minutes int, ok bool) {
	var m Moment
	s := scanner{text: text}
	ok = s.offset(&m) && s.done() && m.Zoned
	return m.Offset, ok
}
