package convert

import (
	"math"
	"strconv"
	"time"

	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

const (
	secondsPerDay = 24 * 60 * 60
	// dayZero is 1900-01-01, from which datetime counts, in Unix seconds.
	dayZero = -2208988800
)

func (c *cast) toMoment() *Caster {
	widens := c.from.Kind == c.to.Kind && c.from.Scale <= c.to.Scale &&
		(!types.IsLegacyTimestamp(c.to) || c.from == types.SmallDateTime)
	if widens && !c.showsTicks() {
		return noOp
	}
	caster := &Caster{apply: func(v value.Value) (value.Value, error) {
		m, ok := c.moment(v)
		stored, err := FromMoment(c.to, m, &c.Settings)
		switch {
		case ok && err == nil:
			return stored, nil
		case !c.Dialect.IsTSQL():
			return value.Null, errMomentRange.New(c.to.Name)
		case c.from.Kind.IsTemporal():
			return value.Null, errDateRange.New(c.from.Name, c.to.Name)
		}
		return value.Null, Overflow(c.Dialect, c.to, "")
	}}
	switch {
	case widens: // hundredths of a second are whole ticks
		caster.Unchanged = "length({1}) <= " + strconv.Itoa(len("2006-01-02 15:04:05.99"))
	case c.to.Kind == value.Date && (c.from.Kind == value.Timestamp || c.from.Kind == value.TimestampTZ):
		caster.Native = "substr({1}, 1, 10)"
	case c.from.Kind == value.Date && c.to.Kind == value.Timestamp && !types.IsLegacyTimestamp(c.to):
		caster.Native = "{1} || ' 00:00:00'"
	}
	return caster
}

// showsTicks reports whether a datetime's 1/300 of a second gets more digits than the three that it is stored with.
func (c *cast) showsTicks() bool { return c.from == types.DateTime && c.to.Scale > c.from.Scale }

// moment reads a date or time, or a number: T-SQL's days since 1900, or Snowflake's seconds since 1970.
func (c *cast) moment(v value.Value) (m datetime.Moment, ok bool) {
	if c.from.Kind.IsTemporal() {
		m = datetime.Read(c.from.Kind, v, c.Location())
		if c.showsTicks() {
			m.Nano = int(exactTick(time.Duration(m.Nano)))
		}
		return m, true
	}
	seconds, ok := Number(c.from, v)
	if c.Dialect.IsTSQL() {
		seconds = seconds.Mul(decimal.New(secondsPerDay, 0)).Add(decimal.New(dayZero, 0))
	}
	instant, inRange := unixTime(seconds)
	if c.to.Kind == value.TimestampTZ {
		instant = instant.In(c.Location())
	}
	return datetime.Of(instant), ok && inRange
}

// unixTime is the instant so many seconds after 1970, in UTC; ok is false when that is far beyond any date.
func unixTime(seconds decimal.Number) (instant time.Time, ok bool) {
	const farDigits = 13
	whole := seconds.Round(0, decimal.Floor)
	n, _ := whole.Scaled(0)
	nanos, _ := seconds.Sub(whole).Scaled(datetime.NanoDigits)
	return time.Unix(n, nanos).UTC(), seconds.Fits(farDigits)
}

// Days is a datetime as T-SQL's number of days since 1900.
func Days(v value.Value) float64 {
	t := ToTime(types.DateTime, v, time.UTC)
	return (float64(t.Unix()-dayZero) + float64(t.Nanosecond())/1e9) / secondsPerDay
}

func (c *cast) daysToNumber() *Caster {
	number := *c
	number.from = types.Of(c.Dialect).Float
	narrow := number.betweenNumbers()
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		days := Days(v)
		if c.to.Kind == value.Integer {
			days = math.Floor(days + 0.5)
		}
		return narrow.Apply(value.OfReal(days))
	}}
}
