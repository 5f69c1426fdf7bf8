package function

import (
	"strings"
	"time"

	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
)

func dateBuckets() []entry {
	return []entry{
		{names: "DATE_BUCKET", in: tsql, arity: between(3, 4), takes: "xnd", datePart: 1, bind: bindDateBucket},
		{names: "TIME_SLICE", in: snowflake, arity: between(3, 4), bind: bindTimeSlice},
	}
}

// bucket finds the start of the period, so many parts wide and counted from origin, that lies some periods after m's.
func (c *call) bucket(t value.Type, m, origin datetime.Moment, p part, width, later int64) (value.Value, error) {
	const widest = 1 << 31
	if width < 1 || width > widest {
		return value.Null, errArgument.New(c.name, "this width", "it must be a positive integer")
	}
	if p == week || p == isoWeek {
		p, width = day, 7*width
	}
	m.Zoned, origin.Zoned = false, false
	periods, _ := c.ordinal(p, m).Sub(c.ordinal(p, origin)).Quo(decimal.New(width, 0), 0, decimal.Floor).Scaled(0)
	start := origin
	// Boundaries were counted, and the origin may lie past one.
	shift(&start, p, periods*width)
	if start.Wall().After(m.Wall()) {
		periods--
	}
	shift(&origin, p, (periods+later)*width)
	origin.Offset, origin.Zoned = m.Offset, t.Kind == value.TimestampTZ
	return c.store(t, origin)
}

func bindDateBucket(c *call) (*Bound, error) {
	p, err := c.partAt(0, millisecond)
	if err != nil {
		return nil, err
	}
	t := c.temporal(2)
	b := c.bound("tid", t, func(args []value.Value) (value.Value, error) {
		origin := datetime.Moment{Year: 1900, Month: 1, Day: 1}
		if len(args) > 3 {
			origin = c.read(t, args[3])
		}
		return c.bucket(t, c.read(t, args[2]), origin, p, args[1].Int(), 0)
	})
	b.Params[len(c.args)-1] = t
	return b, c.checkPart(p, t)
}

func bindTimeSlice(c *call) (*Bound, error) {
	p, err := c.partAt(2, second)
	if err != nil {
		return nil, err
	}
	t, origin := c.temporal(0), datetime.Of(time.Unix(0, 0).UTC())
	if p == week {
		c.truncate(&origin, week)
	}
	return c.bound("dit", t, func(args []value.Value) (value.Value, error) {
		end := value.OfBool(strings.EqualFold(textAt(args, 3, ""), "END"))
		return c.bucket(t, c.read(t, args[0]), origin, p, args[1].Int(), end.Int())
	}), c.checkPart(p, t)
}
