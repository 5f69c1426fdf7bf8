// Package datetime reads and writes dates and times: their stored form, each
// vendor's free-form spellings, and format models.
package datetime

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"copyinto/planner/value"
)

// Moment is a wall-clock reading, and its offset from UTC if it has one.
type Moment struct {
	Year, Month, Day           int
	Hour, Minute, Second, Nano int
	// Offset is in minutes east of UTC, and is known when Zoned is set.
	Offset int
	Zoned  bool
}

// The years that text can spell, and that sort as text.
const (
	MinYear = 1
	MaxYear = 9999
)

// NanoDigits is the scale of Moment.Nano.
const NanoDigits = 9

var monthLengths = [...]int{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// DaysIn is the length of a month, from 1 to 12.
func DaysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return monthLengths[month]
}

// DayExists reports whether a date is in the calendar and can be stored.
func DayExists(year, month, day int) bool {
	return MinYear <= year && year <= MaxYear && 1 <= month && month <= 12 && 1 <= day && day <= DaysIn(year, month)
}

// Exists reports whether every part of m is in its range.
func (m *Moment) Exists() bool {
	return DayExists(m.Year, m.Month, m.Day) && m.Hour < 24 && m.Minute < 60 && m.Second < 60
}

// Of is t's wall clock and offset.
func Of(t time.Time) Moment {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	_, offset := t.Zone()
	return Moment{year, int(month), day, hour, minute, second, t.Nanosecond(), offset / 60, true}
}

// Wall is m's wall clock as if it were in UTC, for calendar arithmetic.
func (m *Moment) Wall() time.Time {
	return time.Date(m.Year, time.Month(m.Month), m.Day, m.Hour, m.Minute, m.Second, m.Nano, time.UTC)
}

// SetWall changes m's wall clock to t's, and keeps its offset.
func (m *Moment) SetWall(t time.Time) {
	offset, zoned := m.Offset, m.Zoned
	*m = Of(t)
	m.Offset, m.Zoned = offset, zoned
}

// Instant is the point in time that m names. Without an offset, m is read in zone.
// A time that the clocks show twice, or skip, has the offset from before they changed.
func (m *Moment) Instant(zone *time.Location) time.Time {
	wall := m.Wall()
	if m.Zoned {
		return wall.Add(-time.Duration(m.Offset) * time.Minute)
	}
	if zone == time.UTC {
		return wall
	}
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before := offsetAt(wall.Add(-24 * time.Hour))
	after := offsetAt(wall.Add(-before))
	if after != before && offsetAt(wall.Add(-after)) == after {
		return wall.Add(-after).In(zone)
	}
	return wall.Add(-before).In(zone)
}

// Midnight drops m's time of day.
func (m *Moment) Midnight() { m.Hour, m.Minute, m.Second, m.Nano = 0, 0, 0, 0 }

// Read decodes a stored value as the user sees it, so a TimestampLTZ in zone. A Time falls on 1900-01-01.
func Read(kind value.Kind, v value.Value, zone *time.Location) Moment {
	m := Moment{Year: 1900, Month: 1, Day: 1}
	s := scanner{text: v.Text()}
	if kind == value.Time {
		s.clock(&m)
	} else {
		myriads, _ := s.number(extraYearDigits(s.text))
		s.iso(&m)
		m.Year += myriads * (MaxYear + 1)
	}
	if kind == value.TimestampLTZ {
		return Of(m.Instant(time.UTC).In(zone))
	}
	return m
}

// extraYearDigits counts a stored year's digits past four. Only a number, never text, gives such a year.
func extraYearDigits(text string) int {
	if len(text) < dateLength || text[4] == '-' {
		return 0
	}
	return max(strings.IndexByte(text, '-')-4, 0)
}

// Append writes the parts of m that kind stores, with no change of zone. The year must not be negative.
func (m *Moment) Append(dst []byte, kind value.Kind) []byte {
	if kind != value.Time {
		if m.Year > MaxYear {
			dst = strconv.AppendInt(dst, int64(m.Year/(MaxYear+1)), 10)
		}
		year := pair(int(uint(m.Year)/100%100)) | pair(int(uint(m.Year)%100))<<16
		dst = binary.LittleEndian.AppendUint64(dst, year|'-'<<32|pair(m.Month)<<40|'-'<<56)
		dst = binary.LittleEndian.AppendUint16(dst, uint16(pair(m.Day)))
		if kind == value.Date {
			return dst
		}
		dst = append(dst, ' ')
	}
	dst = binary.LittleEndian.AppendUint64(dst, pair(m.Hour)|':'<<16|pair(m.Minute)<<24|':'<<40|pair(m.Second)<<48)
	if m.Nano != 0 {
		dst = appendFraction(dst, m.Nano, 0)
	}
	if kind == value.TimestampLTZ || kind == value.TimestampTZ {
		dst = appendOffset(dst, m.Offset, ":")
	}
	return dst
}

// pairs holds the two digits of each number below 100, with the first in the low byte.
var pairs = func() (all [100]uint16) {
	for n := range all {
		all[n] = binary.LittleEndian.Uint16(appendPair(nil, n))
	}
	return all
}()

func pair(n int) uint64 { return uint64(pairs[n]) }

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// appendFraction writes a point and the digits of nano, without trailing zeros past the least number of digits.
func appendFraction(dst []byte, nano, least int) []byte {
	if nano == 0 && least == 0 {
		return dst
	}
	dst = appendPadded(append(dst, '.'), nano, NanoDigits)
	for digits := NanoDigits; digits > least && dst[len(dst)-1] == '0'; digits-- {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendPadded writes the last so many digits of n, which is not negative.
func appendPadded(dst []byte, n, width int) []byte {
	dst = append(dst, "000000000"[:width]...)
	for i := 1; i <= width && n > 0; i++ {
		dst[len(dst)-i] = byte('0' + n%10)
		n /= 10
	}
	return dst
}

func appendOffsetHour(dst []byte, minutes int) []byte {
	if minutes < 0 {
		return appendPair(append(dst, '-'), -minutes/60)
	}
	return appendPair(append(dst, '+'), minutes/60)
}

func appendOffset(dst []byte, minutes int, separator string) []byte {
	return appendPair(append(appendOffsetHour(dst, minutes), separator...), max(minutes, -minutes)%60)
}

// Spelling respells stored text without decoding it.
type Spelling struct {
	// Separator stands between the date and the time.
	Separator byte
	// Fraction is the least number of digits after the seconds.
	Fraction int
	// BeforeOffset and InOffset stand before the offset's sign and between its hours and minutes.
	BeforeOffset, InOffset string
}

const (
	dateLength   = len("2006-01-02")
	clockLength  = len("15:04:05")
	offsetLength = len("-07:00")
)

// Append writes a stored value of the given kind.
func (s *Spelling) Append(dst []byte, kind value.Kind, text string) []byte {
	date := dateLength + extraYearDigits(text)
	if kind == value.Date || kind != value.Time && len(text) < date+1+clockLength {
		return append(dst, text...)
	}
	if kind != value.Time {
		dst = append(append(dst, text[:date]...), s.Separator)
		text = text[date+1:]
	}
	offset := ""
	if kind == value.TimestampLTZ || kind == value.TimestampTZ {
		text, offset = text[:len(text)-offsetLength], text[len(text)-offsetLength:]
	}
	dst = append(dst, text...)
	if full := clockLength + 1 + s.Fraction; s.Fraction > 0 && clockLength <= len(text) && len(text) < full {
		dst = append(dst, "00:00:00.000000000"[len(text):full]...)
	}
	if offset == "" {
		return dst
	}
	return append(append(append(append(dst, s.BeforeOffset...), offset[:3]...), s.InOffset...), offset[4:]...)
}
