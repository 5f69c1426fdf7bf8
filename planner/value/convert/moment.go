package convert

import (
	"strconv"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

var noSuchDay = Outcome{fault.Conversion, NoSuchDay}

// momentFitter narrows moments to one date or time type.
type momentFitter struct {
	value.Type
	zone  *time.Location
	round bool
	// ticks and minutes are set for datetime and smalldatetime.
	ticks, minutes bool
}

func newMomentFitter(t value.Type, zone *time.Location, round bool) momentFitter {
	return momentFitter{t, zone, round, t.Name == types.DateTime.Name, t.Name == types.SmallDateTime.Name}
}

// store appends m's stored form to scratch.
func (f *momentFitter) store(m *datetime.Moment, scratch *[]byte) (value.Value, Outcome) {
	var o Outcome
	if f.Kind != value.Date && f.narrow(m) {
		o.Flags = Rounded
	}
	switch {
	case f.Kind == value.TimestampLTZ && (!m.Zoned || m.Offset != 0):
		*m = datetime.Of(m.Instant(f.zone).UTC())
	case f.Kind == value.TimestampTZ && !m.Zoned:
		*m = datetime.Of(m.Instant(f.zone))
	}
	if !f.inRange(m) {
		return value.Null, noSuchDay
	}
	start := len(*scratch)
	*scratch = m.Append(*scratch, f.Kind)
	return textFrom(scratch, start), o
}

// narrow brings m to the type's precision, and reports whether that changed it.
func (f *momentFitter) narrow(m *datetime.Moment) bool {
	was := time.Duration(m.Second)*time.Second + time.Duration(m.Nano)
	now := was
	switch {
	case f.ticks:
		now = nearestTick(was)
	case f.minutes:
		now = nearestTick(was).Round(time.Minute)
	case m.Nano == 0:
	case f.round:
		step := time.Duration(decimal.Pow10[datetime.NanoDigits-f.Scale])
		now = was.Round(step)
		if now == time.Minute && isLastMinute(m) { // there is no later time to round to
			now -= step
		}
	default:
		now = was.Truncate(time.Duration(decimal.Pow10[datetime.NanoDigits-f.Scale]))
	}
	if now < time.Minute {
		m.Second, m.Nano = int(now/time.Second), int(now%time.Second)
	} else {
		m.SetWall(m.Wall().Add(now - was))
	}
	return now != was
}

func isLastMinute(m *datetime.Moment) bool {
	return m.Year == datetime.MaxYear && m.Month == 12 && m.Day == 31 && m.Hour == 23 && m.Minute == 59
}

// nearestTick rounds to datetime's 1/300 of a second, which it shows in whole milliseconds.
func nearestTick(d time.Duration) time.Duration { return exactTick(d).Round(time.Millisecond) }

func exactTick(d time.Duration) time.Duration { return ticksIn(d) * time.Second / ticksPerSecond }

const ticksPerSecond = 300

func ticksIn(d time.Duration) time.Duration { return (d*ticksPerSecond + time.Second/2) / time.Second }

const firstDateTimeYear = 1753

func (f *momentFitter) inRange(m *datetime.Moment) bool {
	day := m.Year*10000 + m.Month*100 + m.Day
	switch {
	case f.Kind == value.Time:
		return true
	case f.minutes:
		return 1900_01_01 <= day && day <= 2079_06_06
	case f.ticks && m.Year < firstDateTimeYear:
		return false
	}
	return datetime.MinYear <= m.Year && m.Year <= datetime.MaxYear
}

// momentParser reads a date, a time or a timestamp.
type momentParser struct {
	momentFitter
	syntax      DateSyntax
	model       *datetime.Model
	tsql        datetime.TSQL
	blankIsZero bool
	// literal refuses text that spells other parts than the type has.
	literal bool
	// checksOnly spares the building of a value that is sure to be sound.
	checksOnly bool
}

// modelFor is the format model that governs a kind, or "" for none.
func modelFor(kind value.Kind, s *value.Settings) string {
	format := s.TimestampFormat
	switch kind {
	case value.Date:
		format = s.DateFormat
	case value.Time:
		format = s.TimeFormat
	}
	if strings.EqualFold(format, "AUTO") {
		return ""
	}
	return format
}

// localZone is the zone of text that has no offset.
func localZone(s *value.Settings) *time.Location {
	if s.Dialect.IsTSQL() {
		return time.UTC
	}
	return s.Location()
}

func newMomentParser(t value.Type, s value.Settings, r Rules) *momentParser {
	p := &momentParser{
		momentFitter: newMomentFitter(t, localZone(&s), r.RoundSeconds),
		syntax:       r.Dates,
		blankIsZero:  r.BlankIsZero,
		literal:      r.Lossless,
		tsql: datetime.TSQL{
			Order:     strings.ToLower(s.DateOrder),
			Legacy:    types.IsLegacyTimestamp(t),
			YearFirst: r.YearFirst,
		},
	}
	p.tsql.Plain = r.PlainDatetime && p.tsql.Legacy
	if format := modelFor(t.Kind, &s); format != "" {
		p.model = datetime.SnowflakeModel(format)
	}
	return p
}

func (p *momentParser) general(text string, scratch *[]byte) (value.Value, Outcome) {
	var m datetime.Moment
	flags, ok := p.read(trimBlanks(text), &m)
	switch {
	case !ok, p.literal && !p.hasPartsOf(trimBlanks(text), &m):
		return value.Null, malformed
	case !m.Exists():
		return value.Null, noSuchDay
	case m.Year < 100 && !strings.Contains(text, "00"):
		flags |= ShortYear
	}
	if p.checksOnly && m.Nano == 0 && !p.minutes && firstDateTimeYear < m.Year && m.Year < datetime.MaxYear {
		return value.Null, Outcome{Flags: flags} // nothing is rounded, and no zone takes it out of range
	}
	v, o := p.store(&m, scratch)
	o.Flags |= flags
	return v, o
}

func (p *momentParser) read(text string, m *datetime.Moment) (Flags, bool) {
	switch {
	case p.model != nil:
		return 0, p.model.Parse(text, m)
	case text == "":
		*m = datetime.Moment{Year: 1900, Month: 1, Day: 1}
		return 0, p.blankIsZero
	case p.syntax == TSQLDates:
		return 0, p.tsql.Parse(text, m) && datetime.IsTSQLOffset(m.Offset)
	case p.Kind == value.Time && datetime.ParseClock(text, m):
		return 0, true
	case p.syntax == ISODates:
		return 0, datetime.ParseISO(text, m) && datetime.IsTSQLOffset(m.Offset)
	case isInteger(text):
		return p.epoch(text, m)
	}
	return 0, p.Kind != value.Time && datetime.ParseAuto(text, m)
}

func (p *momentParser) epoch(text string, m *datetime.Moment) (flags Flags, ok bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, false
	}
	*m = datetime.Of(datetime.Epoch(n))
	if p.Kind == value.TimestampTZ {
		*m = datetime.Of(m.Wall().In(p.zone))
	}
	if len(text) == len("45322") && n > 0 && p.Kind != value.Time {
		return DayNumber, true
	}
	day := n
	if len(text) == len("20060102150405") {
		day /= 1e6
	}
	year, month, dayOfMonth := int(day/1e4), int(day/100%100), int(day%100)
	if p.Kind != value.Time && 1000 <= year && year < 3000 && datetime.DayExists(year, month, dayOfMonth) {
		flags = EpochAsDate
	}
	return flags, true
}

// FromMoment is the stored form of m in date or time type t, or the vendor's error when it is out of range.
func FromMoment(t value.Type, m datetime.Moment, s *value.Settings) (value.Value, error) {
	f := newMomentFitter(t, localZone(s), s.Dialect.IsTSQL())
	scratch := make([]byte, 0, len("2006-01-02 15:04:05.999999999-07:00"))
	v, o := f.store(&m, &scratch)
	if o.Fault != fault.None {
		return value.Null, errMomentRange.New(t.Name)
	}
	return v, nil
}

// MomentCast is a cast between dates and times, for a caller that has a value's parts and not its stored form.
type MomentCast struct {
	fitter momentFitter
	// zone is that in which the values are seen, or nil where they are wall clocks.
	zone *time.Location
}

// NewMomentCast takes types that Cast converts between. The first must be neither datetime nor one with offsets.
func NewMomentCast(from, to value.Type, s *value.Settings) *MomentCast {
	c := &MomentCast{fitter: newMomentFitter(to, localZone(s), s.Dialect.IsTSQL())}
	if from.Kind == value.TimestampLTZ && to.Kind != value.TimestampLTZ {
		c.zone = s.Location()
	}
	return c
}

// Apply takes a moment as datetime.Read would give it in UTC, and may change it. The value is appended to scratch.
// It reports false where Cast has an error to give.
func (c *MomentCast) Apply(m *datetime.Moment, scratch *[]byte) (value.Value, bool) {
	if c.zone != nil {
		*m = datetime.Of(m.Wall().In(c.zone))
	}
	v, o := c.fitter.store(m, scratch)
	return v, o.Fault == fault.None
}

// FromTime is the stored form of an instant in date or time type t, or NULL when
// that cannot hold it. Types without a zone take its wall clock.
func FromTime(t value.Type, instant time.Time) value.Value {
	if t.Kind == value.TimestampLTZ {
		instant = instant.UTC()
	}
	v, _ := FromMoment(t, datetime.Of(instant), &value.Settings{})
	return v
}

// ToTime reads a date or timestamp. Types without a zone are taken to be in zone.
func ToTime(t value.Type, v value.Value, zone *time.Location) time.Time {
	m := datetime.Read(t.Kind, v, time.UTC)
	return m.Instant(zone)
}

var errZone = &diag.Kind{Text: "unknown time zone {1}"}

// LoadZone finds a time zone by its IANA name.
func LoadZone(name string) (*time.Location, error) {
	zone, ok := datetime.Zone(name)
	if !ok {
		return nil, errZone.New(strings.Clone(name)).WithHint("use a name such as 'America/New_York'")
	}
	return zone, nil
}
