package function

import (
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
)

func timeZones() []entry {
	return []entry{
		{names: "CONVERT_TIMEZONE", in: snowflake, arity: between(2, 3), inCopy: true, bind: bindConvertTimezone},
		{names: "AT_TIME_ZONE", in: tsql, arity: exactly(2), bind: bindAtTimeZone},
		{names: "SWITCHOFFSET TODATETIMEOFFSET", in: tsql, arity: exactly(2), bind: bindOffset},
	}
}

var errOffset = diag.ServerKind(9812, 1, diag.ReachStatement,
	"The timezone provided to builtin function {1} is invalid.")

// inZone stores m as the named zone's clocks show it.
// Without an offset, m is read in from, or if that is nil, in the named zone.
func (c *call) inZone(t value.Type, m datetime.Moment, from *time.Location, name value.Value) (value.Value, error) {
	zone, err := c.zoneNamed(name.Text())
	if err != nil {
		return value.Null, err
	}
	if from == nil {
		from = zone
	}
	return c.store(t, datetime.Of(m.Instant(from).In(zone)))
}

func bindConvertTimezone(c *call) (*Bound, error) {
	if len(c.args) == 2 {
		t := c.types.Zoned
		return &Bound{
			Params: []value.Type{c.text(0), t},
			Result: t,
			Eval: func(args []value.Value) (value.Value, error) {
				return c.inZone(t, c.read(t, args[1]), nil, args[0])
			},
		}, nil
	}
	t := c.types.Timestamp
	return &Bound{
		Params: []value.Type{c.text(0), c.text(1), t},
		Result: t,
		Eval: func(args []value.Value) (value.Value, error) {
			from, err := convert.LoadZone(args[0].Text())
			if err != nil {
				return value.Null, err
			}
			return c.inZone(t, c.read(t, args[2]), from, args[1])
		},
	}, nil
}

// zonedLike is datetimeoffset with the scale of the first argument.
func (c *call) zonedLike() value.Type {
	t := c.types.Zoned
	t.Scale = c.temporal(0).Scale
	return t
}

func bindAtTimeZone(c *call) (*Bound, error) {
	from, t := c.args[0].Type, c.zonedLike()
	if !from.Kind.IsTimestamp() && from.Kind != value.Unknown {
		return nil, c.wrongType(0)
	}
	return c.bound("dt", t, func(args []value.Value) (value.Value, error) {
		return c.inZone(t, c.read(from, args[0]), nil, args[1])
	}), nil
}

// bindOffset sets an offset. SWITCHOFFSET keeps the instant, and TODATETIMEOFFSET the wall clock.
func bindOffset(c *call) (*Bound, error) {
	t := c.zonedLike()
	offsetType := c.integer()
	if c.args[1].Type.Kind == value.Text {
		offsetType = c.text(1)
	}
	return &Bound{Params: []value.Type{t, offsetType}, Result: t, Eval: func(args []value.Value) (value.Value, error) {
		offset, ok := intAt(args, 1, 0), true
		if offsetType.Kind == value.Text {
			offset, ok = datetime.ParseOffset(args[1].Text())
		}
		if !ok || !datetime.IsTSQLOffset(offset) {
			return value.Null, errOffset.New(c.name)
		}
		m := c.read(t, args[0])
		if c.name == "SWITCHOFFSET" {
			shift(&m, minute, int64(offset-m.Offset))
		}
		m.Offset = offset
		return c.store(t, m)
	}}, nil
}
