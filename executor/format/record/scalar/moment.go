package scalar

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"copyinto/executor/format/record"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/types"
)

const (
	// Day is the unit of a date.
	Day           = 24 * time.Hour
	SecondsPerDay = 24 * 60 * 60
)

// Instant counts from 1970 in UTC. Nanos is from 0 to 999,999,999.
type Instant struct{ Seconds, Nanos int64 }

// DuckDB and PostgreSQL write these as the greatest and the least count.
var infinity, minusInfinity = Instant{Seconds: math.MaxInt64}, Instant{Seconds: math.MinInt64}

// InstantOf splits a count of days, or of milli-, micro- or nanoseconds.
func InstantOf(count int64, unit time.Duration) Instant {
	most := int64(math.MaxInt64)
	if unit == Day {
		most = math.MaxInt32
	}
	// The ends of the range of nanoseconds are ordinary dates, which pandas uses.
	switch {
	case count == most && unit > time.Nanosecond:
		return infinity
	case count <= -most && unit > time.Nanosecond:
		return minusInfinity
	}
	switch unit {
	case Day:
		return Instant{Seconds: count * SecondsPerDay}
	case time.Millisecond:
		return split(count, 1e3)
	case time.Microsecond:
		return split(count, 1e6)
	}
	return split(count, 1e9)
}

func split(count, perSecond int64) Instant {
	t := Instant{count / perSecond, count % perSecond * (1e9 / perSecond)}
	if t.Nanos < 0 {
		return Instant{t.Seconds - 1, t.Nanos + 1e9}
	}
	return t
}

// Append appends the stored form of kind, and gives the year.
// What is no date or time of day at all is spelled so that it converts to none, and has the year 0.
func (t Instant) Append(dst []byte, kind value.Kind) (out []byte, year int) {
	switch {
	case t == infinity:
		return append(dst, "infinity"...), 0
	case t == minusInfinity:
		return append(dst, "-infinity"...), 0
	case kind == value.Time && t.Seconds < 0:
		return fmt.Appendf(dst, "%d seconds", t.Seconds), 0
	case kind == value.Time && t.Seconds >= SecondsPerDay:
		return fmt.Appendf(dst, "%d:%02d:%02d", t.Seconds/3600, t.Seconds/60%60, t.Seconds%60), 0
	}
	var m datetime.Moment
	t.split(&m, kind)
	year = m.Year
	if year < 0 {
		dst, m.Year = append(dst, '-'), -year
	}
	return m.Append(dst, kind), year
}

// split sets the parts of a zero Moment that kind stores.
func (t Instant) split(m *datetime.Moment, kind value.Kind) {
	year, month, day := time.Unix(t.Seconds, 0).UTC().Date()
	m.Year, m.Month, m.Day, m.Zoned = year, int(month), day, kind == value.TimestampLTZ
	if kind != value.Date {
		clock := uint32(t.Seconds%SecondsPerDay+SecondsPerDay) % SecondsPerDay
		m.Hour, m.Minute, m.Second, m.Nano = int(clock/3600), int(clock/60%60), int(clock%60), int(t.Nanos)
	}
}

// TimestampType is the type of a point in time, or else of a wall clock.
// T-SQL reads the first as its wall clock in UTC.
func TimestampType(d dialect.Dialect, instant bool) value.Type {
	set := types.Of(d)
	if instant && set.Instant.Kind == value.TimestampLTZ {
		return set.Instant
	}
	return set.Timestamp
}

// farYears says whose columns take a year past 9999 when it does not come as text.
var farYears = dialect.Table[bool]{dialect.Snowflake: true}

// Moments hands dates, times or timestamps to a field. It casts, because a load's date formats are for text.
type Moments struct {
	kind     value.Kind
	cast     *convert.Caster
	takesFar bool
	// shortcut, unless nil, does what cast does with no text in between.
	shortcut *convert.MomentCast
}

// NewMoments gives nil for a field whose values have to go by way of JSON.
func NewMoments(from value.Type, unit time.Duration, to value.Type, settings value.Settings) *Moments {
	if !to.Kind.IsTemporal() {
		return nil
	}
	if from.Kind != value.Date {
		from.Scale = fractionDigits(unit)
	}
	cast, err := convert.Cast(from, to, convert.Assign, settings)
	if err != nil {
		return nil
	}
	m := &Moments{kind: from.Kind, cast: cast, takesFar: farYears[settings.Dialect] && to.Kind == from.Kind}
	if !cast.NoOp && from.Kind != value.Time && from.Kind != value.TimestampTZ {
		m.shortcut = convert.NewMomentCast(from, to, &settings)
	}
	return m
}

// These are the first and the last second of the years that text can spell.
const firstSecond, lastSecond = -62135596800, 253402300799

// Fill gives a row its value, or the text of one that is out of range.
func (m *Moments) Fill(c *record.Column, row int, t Instant) {
	if m.shortcut != nil && firstSecond <= t.Seconds && t.Seconds <= lastSecond {
		var parts datetime.Moment
		t.split(&parts, m.kind)
		if v, ok := m.shortcut.Apply(&parts, c.Scratch); ok {
			c.Set(row, v)
			return
		}
	}
	extended, year := t.Append(*c.Scratch, m.kind)
	inRange := datetime.MinYear <= year && year <= datetime.MaxYear
	switch text := c.Keep(extended); {
	case inRange && m.cast.NoOp, !inRange && m.takesFar && year > 0:
		c.Set(row, value.OfText(text))
	case inRange:
		c.SetCast(row, m.cast, value.OfText(text))
	default:
		c.SetText(row, text)
	}
}

func fractionDigits(unit time.Duration) int {
	switch unit {
	case time.Millisecond:
		return 3
	case time.Microsecond:
		return 6
	}
	return 9
}

// AppendInterval appends, as an object, twelve bytes that count months, days and milliseconds.
func AppendInterval(dst, raw []byte) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(raw[4*i:]) }
	return fmt.Appendf(dst, `{"days":%d,"milliseconds":%d,"months":%d}`, part(1), part(2), part(0))
}
