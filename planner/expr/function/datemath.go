package function

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

func dateArithmetic() []entry {
	truncate := func(c *call) (*Bound, error) { return c.truncateDate(0, 1) }
	return []entry{
		{names: "DATEADD", in: all, arity: exactly(3), takes: "xnx", datePart: 1, bind: bindDateAdd},
		{names: "TIMEADD TIMESTAMPADD", in: snowflake, arity: exactly(3), datePart: 1, bind: bindDateAdd},
		{names: "DATEDIFF", in: all, arity: exactly(3), datePart: 1, bind: bindDateDiff},
		{names: "TIMEDIFF TIMESTAMPDIFF", in: snowflake, arity: exactly(3), datePart: 1, bind: bindDateDiff},
		{names: "DATEDIFF_BIG", in: tsql, arity: exactly(3), datePart: 1, bind: bindDateDiff},
		{names: "DATE_TRUNC", in: snowflake, arity: exactly(2), datePart: 1, bind: truncate},
		{names: "DATETRUNC", in: tsql, arity: exactly(2), takes: "xe", datePart: 1, bind: truncate},
		{names: "ADD_MONTHS", in: snowflake, arity: exactly(2), bind: bindAddMonths},
		{names: "MONTHS_BETWEEN", in: snowflake, arity: exactly(2), bind: bindMonthsBetween},
		{names: "LAST_DAY", in: snowflake, arity: between(1, 2), datePart: 2, bind: bindLastDay},
		{names: "EOMONTH", in: tsql, arity: between(1, 2), takes: "ex", bind: bindEndOfMonth},
		{names: "NEXT_DAY PREVIOUS_DAY", in: snowflake, arity: exactly(2), bind: bindNextDay},
	}
}

var errDateDiff = &diag.Kind{TSQL: diag.TSQL{
	Number: 535, Level: 16, State: 0,
	Text: "The datediff function resulted in an overflow. The number of dateparts separating two date/time instances is too large. Try to use datediff with a less precise datepart.",
}}

const secondsPerDay = 24 * 60 * 60

func (c *call) store(t value.Type, m datetime.Moment) (value.Value, error) {
	return convert.FromMoment(t, m, &c.env.Settings)
}

// storeWall stores a changed wall clock. A time in the session's zone finds its offset anew.
func (c *call) storeWall(t value.Type, m datetime.Moment) (value.Value, error) {
	m.Zoned = m.Zoned && t.Kind != value.TimestampLTZ
	return c.store(t, m)
}

var monthsIn = [...]int64{year: 12, quarter: 3, month: 1}

// shift adds so many of a part to m's wall clock. A day that the month lacks becomes its last.
func shift(m *datetime.Moment, p part, n int64) {
	// Further than any two dates lie apart, yet safe from overflow.
	const farDays = 10_000_000
	switch {
	case p <= month:
		months := min(max(n, -farDays), farDays) * monthsIn[p]
		t := time.Date(m.Year, time.Month(int64(m.Month)+months), 1, 0, 0, 0, 0, time.UTC)
		m.Year, m.Month = t.Year(), int(t.Month())
		m.Day = min(m.Day, datetime.DaysIn(m.Year, m.Month))
	case p <= isoWeek:
		shift(m, day, 7*min(max(n, -farDays), farDays))
	case p < hour:
		m.SetWall(m.Wall().AddDate(0, 0, int(min(max(n, -farDays), farDays))))
	default:
		perDay := int64(24 * time.Hour / partLengths[p])
		shift(m, day, n/perDay)
		m.SetWall(m.Wall().Add(time.Duration(n%perDay) * partLengths[p]))
	}
}

func bindDateAdd(c *call) (*Bound, error) {
	p, err := c.partAt(0, nanosecond)
	if err != nil {
		return nil, err
	}
	t := c.temporal(2)
	switch {
	case c.isTSQL() && c.args[2].Type.Kind == value.Text:
		t = types.DateTime
	case !c.isTSQL() && t.Kind == value.Date && p >= hour:
		t = c.types.Timestamp
	case !c.isTSQL() && p > second:
		t.Scale = datetime.NanoDigits
	}
	return &Bound{
		Params: []value.Type{c.text(0), c.integer(), t},
		Result: t,
		Eval: func(args []value.Value) (value.Value, error) {
			m := c.read(t, args[2])
			shift(&m, p, args[1].Int())
			if p >= hour {
				return c.store(t, m)
			}
			return c.storeWall(t, m)
		},
	}, c.checkPart(p, t)
}

// bindDates binds + and - with a date on either side.
func (op operation) bindDates(c *call) (*Bound, error) {
	at := int(value.OfBool(!c.args[0].Type.Kind.IsTemporal()).Int())
	t, other := c.args[at].Type, c.args[1-at].Type
	sign := int64(1)
	if op == subtract {
		sign = -1
	}
	switch {
	case op != add && op != subtract:
	case types.IsLegacyTimestamp(t) && (!other.Kind.IsTemporal() || types.IsLegacyTimestamp(other)):
		return c.addDateTimes(sign)
	case c.isTSQL() && !other.Kind.IsTemporal():
		return nil, types.Clash(t, other)
	case c.isTSQL() || t.Kind != value.Date:
	case op == subtract && (other.Kind == value.Date || other.Kind == value.Text):
		return c.difference(day, 0, repeated(t, 2), c.types.Count, -1), nil
	case (other.Kind.IsNumber() || other.Kind == value.Unknown) && (at == 0 || op == add):
		return c.bound([]string{"xi", "ix"}[at], t, func(args []value.Value) (value.Value, error) {
			m := c.read(t, args[at])
			shift(&m, day, sign*args[1-at].Int())
			return c.store(t, m)
		}), nil
	}
	return nil, op.refuse(c, at)
}

// addDateTimes treats the second datetime, which may be written as a number of days, as the time since 1900.
func (c *call) addDateTimes(sign int64) (*Bound, error) {
	t, err := c.common(c.args...)
	zero := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	return &Bound{Params: repeated(types.DateTime, 2), Result: t, Eval: func(args []value.Value) (value.Value, error) {
		m := c.read(t, args[0])
		shift(&m, millisecond, sign*(convert.ToTime(t, args[1], time.UTC).UnixMilli()-zero.UnixMilli()))
		return c.store(t, m)
	}}, err
}

func bindDateDiff(c *call) (*Bound, error) {
	p, err := c.partAt(0, nanosecond)
	if err != nil {
		return nil, err
	}
	result := c.types.Count
	if c.name == "DATEDIFF_BIG" || !c.isTSQL() && p == nanosecond {
		result = c.types.BigInt
	}
	params := c.params("td")
	for i := 1; i <= 2; i++ {
		switch other := params[3-i]; {
		case c.isTSQL() && c.args[i].Type.Kind == value.Text:
			params[i] = c.types.Zoned
		case c.isTSQL():
		case other.Kind == value.Time && !c.args[i].Type.Kind.IsTemporal():
			params[i] = other
		case other.Kind >= value.TimestampLTZ && params[i].Kind < value.TimestampLTZ:
			params[i] = other
		}
	}
	return c.difference(p, 1, params, result, 1), nil
}

// difference counts the boundaries of a part from argument i to the next, times sign.
func (c *call) difference(p part, i int, params []value.Type, result value.Type, sign int64) *Bound {
	limits := convert.RangeOf(result)
	b := &Bound{Params: params, Result: result, Eval: func(args []value.Value) (value.Value, error) {
		n := c.ordinal(p, c.read(params[i+1], args[i+1])).Sub(c.ordinal(p, c.read(params[i], args[i])))
		if !limits.Holds(n) {
			return value.Null, errDateDiff.New()
		}
		return n.Mul(decimal.New(sign, 0)).Value(), nil
	}}
	local := func(t value.Type) bool { return t.Kind == value.Date || t.Kind == value.Timestamp }
	if p == day && local(params[i]) && local(params[i+1]) {
		start, end := placeholder(i), placeholder(i+1)
		if sign < 0 {
			start, end = end, start
		}
		b.native("(unixepoch(substr(" + end + ", 1, 10)) - unixepoch(substr(" + start + ", 1, 10))) / 86400")
	}
	return b
}

// ordinal numbers the periods of a part, from an arbitrary start.
func (c *call) ordinal(p part, m datetime.Moment) decimal.Number {
	if m.Zoned && (p >= hour || c.isTSQL()) {
		m = datetime.Of(m.Instant(time.UTC))
	}
	const dayLength = secondsPerDay * time.Second
	t := m.Wall()
	switch {
	case p <= month:
		return decimal.New(int64(m.Year*12+m.Month-1)/monthsIn[p], 0)
	case p <= isoWeek:
		first := c.firstWeekday()
		if c.isTSQL() {
			first = time.Sunday // whatever DATEFIRST says
		}
		return sinceEpoch(t.AddDate(0, 0, -daysSince(first, t)), 7*dayLength)
	case p < hour:
		return sinceEpoch(t, dayLength)
	default:
		return sinceEpoch(t, partLengths[p])
	}
}

// truncateDate binds the start of a period, given the indexes of the part and the date.
func (c *call) truncateDate(partAt, dateAt int) (*Bound, error) {
	p, err := c.spanAt(partAt, nanosecond)
	if err != nil {
		return nil, err
	}
	if err := c.needsMoment(dateAt, "DATE_TRUNC"); err != nil {
		return nil, err
	}
	t := c.temporal(dateAt)
	b := c.bound([]string{"dt", "td"}[dateAt], t, func(args []value.Value) (value.Value, error) {
		m := c.read(t, args[dateAt])
		c.truncate(&m, p)
		if p >= hour {
			return c.store(t, m)
		}
		return c.storeWall(t, m)
	})
	kept, ok := map[part]string{year: "4) || '-01-01", month: "7) || '-01", day: "10) || '"}[p]
	if suffix, local := map[value.Kind]string{value.Date: "'", value.Timestamp: " 00:00:00'"}[t.Kind]; ok && local {
		b.native("substr(" + placeholder(dateAt) + ", 1, " + kept + suffix)
	}
	return b, c.checkPart(p, t)
}

func (c *call) truncate(m *datetime.Moment, p part) {
	switch {
	case p >= hour:
		m.SetWall(m.Wall().Truncate(partLengths[p]))
		return
	case p <= month:
		m.Month, m.Day = m.Month-(m.Month-1)%int(monthsIn[p]), 1
	case p == week:
		shift(m, day, -int64(daysSince(c.firstWeekday(), m.Wall())))
	case p == isoWeek:
		shift(m, day, -int64(daysSince(time.Monday, m.Wall())))
	case p == isoWeekYear:
		_, number := m.Wall().ISOWeek()
		shift(m, day, -int64(7*(number-1)+daysSince(time.Monday, m.Wall())))
	}
	m.Midnight()
}

// spanAt reads argument i as a part that has a start and an end, up to the last that the function takes.
func (c *call) spanAt(i int, last part) (part, error) {
	p, err := c.partAt(i, last)
	if err == nil && !c.isTSQL() && slices.Contains([]part{dayOfYear, weekday, isoWeekday, weekYear}, p) {
		name, _ := c.constantText(i)
		return 0, c.wrongPart(name)
	}
	return p, err
}

func isMonthEnd(m *datetime.Moment) bool { return m.Day == datetime.DaysIn(m.Year, m.Month) }

// bindAddMonths differs from DATEADD in keeping the end of a month at the end.
func bindAddMonths(c *call) (*Bound, error) {
	t := c.temporal(0)
	return c.bound("di", t, func(args []value.Value) (value.Value, error) {
		m := c.read(t, args[0])
		if isMonthEnd(&m) {
			m.Day = 31
		}
		shift(&m, month, args[1].Int())
		return c.storeWall(t, m)
	}), c.checkPart(month, t)
}

func bindMonthsBetween(c *call) (*Bound, error) {
	const precision, places = 27, 6
	if err := cmp.Or(c.needsMoment(0, "EXTRACT"), c.needsMoment(1, "EXTRACT")); err != nil {
		return nil, err
	}
	params := c.params("d")
	intoMonth := func(m *datetime.Moment) int { return ((m.Day*24+m.Hour)*60+m.Minute)*60 + m.Second }
	return c.bound("d", types.Decimal(c.dialect, precision, places), func(args []value.Value) (value.Value, error) {
		a, b := c.read(params[0], args[0]), c.read(params[1], args[1])
		months := c.ordinal(month, a).Sub(c.ordinal(month, b))
		if a.Day != b.Day && (!isMonthEnd(&a) || !isMonthEnd(&b)) {
			seconds := decimal.New(int64(intoMonth(&a)-intoMonth(&b)), 0)
			months = months.Add(c.quotient(seconds, decimal.New(31*secondsPerDay, 0), places))
		}
		return months.Value(), nil
	}), nil
}

// lastDay is the last day of the period so many after the one that holds v.
func (c *call) lastDay(v value.Value, p part, later int64) (value.Value, error) {
	m := c.read(c.temporal(0), v)
	c.truncate(&m, p)
	if p == isoWeekYear {
		const longestYear = 53
		shift(&m, isoWeek, longestYear)
		c.truncate(&m, p)
	} else {
		shift(&m, p, later+1)
	}
	shift(&m, day, -1)
	return c.store(c.types.Date, m)
}

func bindLastDay(c *call) (b *Bound, err error) {
	if err := c.needsMoment(0, c.name); err != nil {
		return nil, err
	}
	p := month
	if len(c.args) == 2 {
		p, err = c.spanAt(1, isoWeekYear)
	}
	return c.bound("dt", c.types.Date, func(args []value.Value) (value.Value, error) {
		return c.lastDay(args[0], p, 0)
	}), err
}

func bindEndOfMonth(c *call) (*Bound, error) {
	return c.bound("di", c.types.Date, func(args []value.Value) (value.Value, error) {
		return c.lastDay(args[0], month, int64(intAt(args, 1, 0)))
	}), nil
}

func bindNextDay(c *call) (*Bound, error) {
	return c.bound("dt", c.types.Date, func(args []value.Value) (value.Value, error) {
		m, name := c.read(c.temporal(0), args[0]), strings.ToLower(strings.TrimSpace(args[1].Text()))
		step := int64(1)
		if c.name == "PREVIOUS_DAY" {
			step = -1
		}
		for range 7 {
			shift(&m, day, step)
			if strings.HasPrefix(name, strings.ToLower(m.Wall().Weekday().String()[:2])) {
				return c.store(c.types.Date, m)
			}
		}
		return value.Null, errArgument.New(c.name, "'"+name+"'", "it is not a day of the week")
	}), nil
}
