package datetime

import (
	"strings"
	"sync"
	"time"
)

// autoModels are Snowflake's AUTO formats besides the ISO ones.
var autoModels = sync.OnceValue(func() []*Model {
	formats := []string{
		"MM/DD/YYYY", "DD-MON-YYYY", "MM/DD/YYYY HH24:MI:SS", "YYYY-MM-DD", "DY MON DD HH24:MI:SS TZHTZM YYYY",
	}
	for _, clock := range []string{"HH24:MI:SS.FF", "HH12:MI:SS.FF AM"} {
		formats = append(formats, "DY, DD MON YYYY "+clock, "DY, DD MON YYYY "+clock+" TZHTZM")
	}
	models := make([]*Model, len(formats))
	for i, format := range formats {
		models[i] = SnowflakeModel(format)
	}
	return models
})

// ParseAuto reads the dates and timestamps that Snowflake detects by itself, but not epoch numbers.
func ParseAuto(text string, m *Moment) bool {
	if ParseISO(text, m) {
		return true
	}
	for _, model := range autoModels() {
		if model.Parse(text, m) {
			return true
		}
	}
	return false
}

// Epoch is the instant that Snowflake reads in an integer, whose size decides its unit.
func Epoch(n int64) time.Time {
	const millennium = 31_536_000_000
	switch size := max(n, -n); {
	case size < millennium:
		return time.Unix(n, 0).UTC()
	case size < millennium*1e3:
		return time.UnixMilli(n).UTC()
	case size < millennium*1e6:
		return time.UnixMicro(n).UTC()
	}
	return time.Unix(0, n).UTC()
}

// tsqlCentury is the first year that T-SQL reads from two digits.
const tsqlCentury = 1950

// IsTSQLOffset reports whether T-SQL allows an offset of so many minutes.
func IsTSQLOffset(minutes int) bool { return max(minutes, -minutes) <= 14*60 }

// TSQL reads dates as SQL Server does.
type TSQL struct {
	// Order is the DATEFORMAT, such as "dmy".
	Order string
	// Legacy is set for datetime and smalldatetime, where Order governs even 2024-01-02.
	Legacy bool
	// Plain refuses an offset other than Z, and more than three digits of a second.
	Plain bool
	// YearFirst refuses three numbers unless a four-digit year leads.
	YearFirst bool
}

func (t TSQL) dayFirst() bool {
	return strings.IndexByte(t.Order, 'd') < strings.IndexByte(t.Order, 'm')
}

// ReadsISO reports whether 2024-01-02 is in January.
func (t TSQL) ReadsISO() bool { return !t.Legacy || !t.dayFirst() }

// datePieces are the numbers of a date, before their roles are known.
type datePieces struct {
	numbers, digits   [3]int
	count, separators int
	named, timed      bool
}

// Parse reads a date, a time or both.
func (t TSQL) Parse(text string, m *Moment) bool {
	if p, ok := usualPieces(text); ok {
		*m = Moment{Year: 1900, Month: 1, Day: 1}
		return t.numeric(&p, m)
	}
	if _, clock, _ := strings.Cut(text, ":"); t.Plain && !isPlainClock(clock) {
		return false
	}
	if len(text) > dateLength && text[dateLength] == 'T' {
		return strings.Count(text, ":") >= 2 && ParseISO(text, m)
	}
	if zonedDate(text, m) {
		return !t.Plain || m.Offset == 0
	}
	*m = Moment{Year: 1900, Month: 1, Day: 1}
	s := scanner{text: text, colonMillis: true}
	var p datePieces
	for s.skipSpaces(); !s.done(); s.skipSpaces() {
		if !p.read(&s, m) {
			return false
		}
	}
	if p.named {
		return p.aroundMonthName(m)
	}
	return t.numeric(&p, m)
}

// usualPieces reads a date such as 31/01/2024 at once, as read would piece by piece.
func usualPieces(text string) (p datePieces, ok bool) {
	if len(text) != dateLength || text[2] != '/' && text[2] != '-' && text[2] != '.' {
		return p, false
	}
	first, second, century, ok := ThreePairs(text, uint64(text[2]))
	if !ok || !isDigit(text[8]) || !isDigit(text[9]) {
		return p, false
	}
	p.numbers[0], p.numbers[1], p.numbers[2] = first, second, 100*century+10*int(text[8]-'0')+int(text[9]-'0')
	p.digits[0], p.digits[1], p.digits[2] = 2, 2, 4
	p.count, p.separators = 3, 2
	return p, true
}

// zonedDate reads XML's date with a zone and no time, such as 2000-04-22Z.
func zonedDate(text string, m *Moment) bool {
	if len(text) <= dateLength || text[dateLength] == ' ' || !ParseISO(text[:dateLength], m) {
		return false
	}
	s := scanner{text: text[dateLength:]}
	return s.offset(m) && s.done()
}

func isPlainClock(clock string) bool {
	_, fraction, _ := strings.Cut(clock, ".")
	s := scanner{text: fraction}
	_, digits := s.number(NanoDigits)
	return digits <= 3 && !strings.Contains(clock, "+") && !strings.Contains(clock, "-")
}

func (p *datePieces) read(s *scanner, m *Moment) bool {
	if isLetter(s.peek()) {
		if p.named || !s.monthName(m) {
			return false
		}
		p.named = true
		return p.separator(s)
	}
	start := *s
	n, digits := s.number(8)
	if ahead := *s; digits <= 2 && ahead.continuesClock() {
		*s = start
		again := p.timed
		p.timed = true
		return !again && s.clock(m) && s.meridiem(m) && s.offset(m)
	}
	if digits == 0 || isDigit(s.peek()) || p.count == len(p.numbers) {
		return false
	}
	p.numbers[p.count], p.digits[p.count] = n, digits
	p.count++
	return p.separator(s)
}

func (s *scanner) continuesClock() bool {
	if s.peek() == ':' {
		return true
	}
	s.skipSpaces()
	return isLetter(s.peek()) && (s.takeFold("AM") || s.takeFold("PM"))
}

func (p *datePieces) separator(s *scanner) bool {
	if !p.named { // after a month's name, a minus that stands apart is an offset's
		s.skipSpaces()
	}
	if s.take('/') || s.take('-') || s.take('.') {
		p.separators++
		return !s.done()
	}
	return !s.take(',') || p.named
}

func (p *datePieces) year(i int, m *Moment) bool {
	m.Year = p.numbers[i]
	if p.digits[i] <= 2 {
		m.Year = pivot(m.Year, tsqlCentury)
		return true
	}
	return p.digits[i] == 4
}

func (p *datePieces) aroundMonthName(m *Moment) bool {
	switch {
	case p.count == 1:
		return p.digits[0] == 4 && p.year(0, m)
	case p.count != 2:
		return false
	case p.digits[0] == 4:
		m.Day = p.numbers[1]
		return p.year(0, m)
	}
	m.Day = p.numbers[0]
	return p.year(1, m)
}

func (t TSQL) numeric(p *datePieces, m *Moment) bool {
	n := p.numbers[0]
	switch {
	case p.count == 0:
		return p.timed
	case p.count == 3 && p.separators == 2:
		return (!t.YearFirst || p.digits[0] == 4) && t.separated(p, m)
	case p.count != 1 || p.separators != 0:
		return false
	case p.digits[0] == 8 || p.digits[0] == 6:
		m.Month, m.Day = n/100%100, n%100
		p.numbers[0], p.digits[0] = n/10000, p.digits[0]-4
		return p.year(0, m)
	}
	return p.digits[0] == 4 && p.year(0, m)
}

func (t TSQL) separated(p *datePieces, m *Moment) bool {
	year := strings.IndexByte(t.Order, 'y')
	for i, digits := range p.digits {
		if digits > 2 {
			year = i
		}
	}
	if year < 0 {
		year = 2
	}
	others := [3][2]int{{1, 2}, {0, 2}, {0, 1}}[year]
	m.Month, m.Day = p.numbers[others[0]], p.numbers[others[1]]
	if t.dayFirst() && (t.Legacy || p.digits[0] != 4) {
		m.Month, m.Day = m.Day, m.Month
	}
	return p.digits[others[0]] <= 2 && p.digits[others[1]] <= 2 && p.year(year, m)
}
