package function

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// part is a unit or a field of a date or time.
type part uint8

const (
	year part = iota
	quarter
	month
	week
	isoWeek
	day
	dayOfYear
	weekday
	isoWeekday
	weekYear
	isoWeekYear
	hour // the first that needs a time
	minute
	second
	millisecond
	microsecond
	nanosecond
	epochSecond
	epochMillisecond
	epochMicrosecond
	epochNanosecond
	offsetHour
	offsetMinute
	offsetInMinutes
)

// partNames has each part's spellings in Snowflake, then in T-SQL.
var partNames = [...][2]string{
	year:             {"year y yy yyy yyyy yr years yrs", "year yy yyyy"},
	quarter:          {"quarter q qtr qtrs quarters", "quarter qq q"},
	month:            {"month mm mon mons months", "month mm m"},
	week:             {"week w wk weekofyear woy wy weeks", "week wk ww"},
	isoWeek:          {"weekiso week_iso weekofyeariso weekofyear_iso", "iso_week isowk isoww"},
	day:              {"day d dd days dayofmonth", "day dd d"},
	dayOfYear:        {"dayofyear yearday doy dy", "dayofyear dy y"},
	weekday:          {"dayofweek weekday dow dw", "weekday dw w"},
	isoWeekday:       {"dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso"},
	weekYear:         {"yearofweek"},
	isoWeekYear:      {"yearofweekiso"},
	hour:             {"hour h hh hr hours hrs", "hour hh"},
	minute:           {"minute m mi min minutes mins", "minute mi n"},
	second:           {"second s sec seconds secs", "second ss s"},
	millisecond:      {"millisecond ms msec milliseconds", "millisecond ms"},
	microsecond:      {"microsecond us usec microseconds", "microsecond mcs"},
	nanosecond:       {"nanosecond ns nsec nanosec nsecond nanoseconds nanosecs nseconds", "nanosecond ns"},
	epochSecond:      {"epoch_second epoch epoch_seconds"},
	epochMillisecond: {"epoch_millisecond epoch_milliseconds"},
	epochMicrosecond: {"epoch_microsecond epoch_microseconds"},
	epochNanosecond:  {"epoch_nanosecond epoch_nanoseconds"},
	offsetHour:       {"timezone_hour tzh"},
	offsetMinute:     {"timezone_minute tzm"},
	offsetInMinutes:  {"", "tzoffset tz"},
}

var partLengths = [...]time.Duration{
	hour:             time.Hour,
	minute:           time.Minute,
	second:           time.Second,
	millisecond:      time.Millisecond,
	microsecond:      time.Microsecond,
	nanosecond:       1,
	epochSecond:      time.Second,
	epochMillisecond: time.Millisecond,
	epochMicrosecond: time.Microsecond,
	epochNanosecond:  1,
}

var (
	errPart = &diag.Kind{
		Text:      "{1} is not a part of a date that {2} takes",
		Snowflake: diag.Snowflake{Code: 2151, State: "22023", Text: "SQL compilation error: ['{1}'] is not a valid date/time component for function {2}."},
		TSQL: diag.TSQL{
			Number: 155,
			Level:  15,
			State:  1,
			Text:   "'{1}' is not a recognized {3} option.",
			Reach:  diag.ReachCompile,
		},
	}
	errPartOfType = &diag.Kind{
		Text: "a {3} has no {1} for {2} to use",
		TSQL: diag.Server(9810, 1, diag.ReachStatement,
			"The datepart {1} is not supported by date function {2} for data type {3}."),
	}
)

func dateParts() []entry {
	return []entry{
		{names: "DATE_PART EXTRACT", in: snowflake, arity: exactly(2), datePart: 1, bind: bindDatePart},
		{names: "DATEPART", in: tsql, arity: exactly(2), datePart: 1, bind: bindDatePart},
		{names: "DATENAME", in: tsql, arity: exactly(2), datePart: 1, bind: bindDateName},
		{names: "YEAR MONTH DAY", in: all, arity: exactly(1), bind: bindNamedPart},
		{
			names: "QUARTER WEEK WEEKOFYEAR WEEKISO DAYOFMONTH DAYOFWEEK DAYOFWEEKISO DAYOFYEAR " +
				"YEAROFWEEK YEAROFWEEKISO HOUR MINUTE SECOND",
			in: snowflake, arity: exactly(1), bind: bindNamedPart,
		},
		{names: "DAYNAME", in: snowflake, arity: exactly(1), bind: naming("DY")},
		{names: "MONTHNAME", in: snowflake, arity: exactly(1), bind: naming("MON")},
	}
}

func (c *call) partNamed(name string) (part, error) {
	var known []string
	for p, names := range partNames {
		spellings := strings.Fields(names[value.OfBool(c.isTSQL()).Int()])
		if slices.Contains(spellings, strings.ToLower(name)) {
			return part(p), nil
		}
		known = append(known, spellings...)
	}
	return 0, c.wrongPart(name).WithHint(diag.DidYouMean(name, known))
}

func (c *call) wrongPart(name string) *diag.Error {
	return errPart.New(name, c.name, strings.ToLower(c.name))
}

// partAt reads argument i as a part, up to the last that the function takes.
func (c *call) partAt(i int, last part) (part, error) {
	name, ok := c.constantText(i)
	if !ok {
		return 0, c.notConstant(i)
	}
	p, err := c.partNamed(name)
	if err == nil && p > last {
		return 0, c.wrongPart(name)
	}
	return p, err
}

// checkPart refuses a part that values of type t lack. Snowflake gives a date a time of midnight.
func (c *call) checkPart(p part, t value.Type) error {
	var lacks bool
	switch {
	case t.Kind == value.Time:
		lacks = p < hour || p > nanosecond
	case t.Kind == value.Date:
		lacks = p >= hour && c.isTSQL()
	case types.IsLegacyTimestamp(t):
		lacks = p > millisecond
	}
	if lacks {
		name, _, _ := strings.Cut(partNames[p][0]+partNames[p][1], " ")
		return errPartOfType.New(name, strings.ToLower(c.name), t.Name)
	}
	return nil
}

func (c *call) read(t value.Type, v value.Value) datetime.Moment {
	return datetime.Read(t.Kind, v, c.env.Settings.Location())
}

// firstWeekday is the day on which weeks start.
func (c *call) firstWeekday() time.Weekday {
	switch set := c.env.Settings.FirstWeekday; {
	case set != 0:
		return time.Weekday(set % 7)
	case c.isTSQL():
		return time.Sunday
	}
	return time.Monday
}

// daysSince counts the days from the latest such weekday up to t.
func daysSince(first time.Weekday, t time.Time) int { return int(t.Weekday()+7-first) % 7 }

func bindDatePart(c *call) (*Bound, error) {
	p, err := c.partAt(0, offsetInMinutes)
	if err != nil {
		return nil, err
	}
	return c.extract(p, 1)
}

func bindNamedPart(c *call) (*Bound, error) {
	p, err := c.partNamed(c.name)
	if err != nil {
		return nil, err
	}
	return c.extract(p, 0)
}

// storedPlaces say where stored dates and timestamps have a part, as arguments of substr.
var storedPlaces = map[part]string{
	year:   "1, 4",
	month:  "6, 2",
	day:    "9, 2",
	hour:   "12, 2",
	minute: "15, 2",
	second: "18, 2",
}

// holding is the type in which argument i shows part p.
// T-SQL reads an offset from text, and the 1/300 of a second in datetime.
func (c *call) holding(p part, i int) value.Type {
	switch t := c.temporal(i); {
	case p == offsetInMinutes && c.args[i].Type.Kind == value.Text:
		return c.types.Zoned
	case types.IsLegacyTimestamp(t) && (p == microsecond || p == nanosecond):
		return value.Type{Kind: value.Timestamp, Name: c.types.Timestamp.Name, Scale: datetime.NanoDigits}
	default:
		return t
	}
}

// extract binds a part of the last argument, whose index is i.
func (c *call) extract(p part, i int) (*Bound, error) {
	if err := c.needsMoment(i, "EXTRACT"); err != nil {
		return nil, err
	}
	t := c.holding(p, i)
	b := c.bound("td"[1-i:], c.types.Count, func(args []value.Value) (value.Value, error) {
		m := c.read(t, args[i])
		if epochSecond <= p && p <= epochNanosecond {
			return sinceEpoch(m.Instant(time.UTC), partLengths[p]).Value(), nil
		}
		return intOf(c.field(p, &m))
	})
	b.Params[i] = t
	if p == epochNanosecond {
		b.Result = c.types.BigInt
	}
	if place, ok := storedPlaces[p]; ok && t.Kind != value.Time && t.Kind != value.TimestampLTZ {
		longYear := "substr(" + placeholder(i) + ", 5, 1) <> '-'"
		b.native(unless(longYear, "CAST(substr("+placeholder(i)+", "+place+") AS INTEGER)"))
	}
	if p == year && b.Native != "" {
		b.native("CAST(" + placeholder(i) + " AS INTEGER)")
	}
	return b, c.checkPart(p, t)
}

// sinceEpoch counts the whole units from 1970 to t.
func sinceEpoch(t time.Time, unit time.Duration) decimal.Number {
	nanos := decimal.New(t.Unix(), 0)
	if unit < time.Second {
		return nanos.Mul(decimal.New(int64(time.Second/unit), 0)).Add(decimal.New(int64(t.Nanosecond())/int64(unit), 0))
	}
	return nanos.Quo(decimal.New(int64(unit/time.Second), 0), 0, decimal.Floor)
}

func (c *call) field(p part, m *datetime.Moment) int {
	switch p {
	case week, isoWeek, dayOfYear, weekday, isoWeekday, weekYear, isoWeekYear:
		return c.calendarField(p, m.Wall())
	case millisecond, microsecond, nanosecond:
		return m.Nano / int(partLengths[p])
	}
	return [...]int{
		year:            m.Year,
		quarter:         (m.Month + 2) / 3,
		month:           m.Month,
		day:             m.Day,
		hour:            m.Hour,
		minute:          m.Minute,
		second:          m.Second,
		offsetHour:      m.Offset / 60,
		offsetMinute:    m.Offset % 60,
		offsetInMinutes: m.Offset,
	}[p]
}

func (c *call) calendarField(p part, t time.Time) int {
	first := c.firstWeekday()
	if p == isoWeek || p == isoWeekday || p == isoWeekYear {
		first = time.Monday
	}
	// As in ISO 8601, a week belongs to the year of its fourth day.
	fourth := t.AddDate(0, 0, 3-daysSince(first, t))
	switch {
	case p == dayOfYear:
		return t.YearDay()
	case p == weekday && !c.isTSQL() && c.env.Settings.FirstWeekday == 0:
		return int(t.Weekday())
	case p == weekday || p == isoWeekday:
		return daysSince(first, t) + 1
	case p == weekYear || p == isoWeekYear:
		return fourth.Year()
	case p == week && c.isTSQL():
		return (t.YearDay()+5-daysSince(first, t))/7 + 1
	}
	return (fourth.YearDay()-1)/7 + 1
}

const longestDateName = 30

// naming binds the name that a format model finds in a date.
func naming(format string) binder {
	return func(c *call) (*Bound, error) {
		t, model := c.temporal(0), datetime.SnowflakeModel(format)
		return c.bound("d", types.NVarchar(c.dialect, longestDateName), func(args []value.Value) (value.Value, error) {
			m := c.read(t, args[0])
			return textOf(string(model.Append(nil, &m)))
		}), c.checkPart(day, t)
	}
}

func bindDateName(c *call) (*Bound, error) {
	p, err := c.partAt(0, offsetInMinutes)
	if err != nil {
		return nil, err
	}
	t, pattern := c.holding(p, 1), map[part]string{month: "MMMM", weekday: "dddd", offsetInMinutes: "zzz"}[p]
	model := datetime.DotNetModel(pattern)
	b := c.bound("td", types.NVarchar(c.dialect, longestDateName), func(args []value.Value) (value.Value, error) {
		m := c.read(t, args[1])
		if pattern == "" {
			return textOf(strconv.Itoa(c.field(p, &m)))
		}
		return textOf(string(model.Append(nil, &m)))
	})
	b.Params[1] = t
	return b, c.checkPart(p, t)
}
