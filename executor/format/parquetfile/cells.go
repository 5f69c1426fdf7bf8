package parquetfile

import (
	"math"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"copyinto/executor/format/record"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// Narrowing takes the column, its type, and the file.
var Narrowing = &diag.Kind{
	Text: "column {1} is {2}, and '{3}' holds it as a 64-bit integer, which the server does not narrow",
	Fabric: diag.TSQL{
		Number: 106000, Level: 16, State: 1, Reach: diag.ReachBatch,
		Text: "HdfsBridge::recordReaderFillBuffer - Unexpected error encountered filling record reader buffer: " +
			"ClassCastException: class java.lang.Long cannot be cast to class java.lang.Integer",
	},
}

// farYears says whose columns take a year past 9999 when it does not come as text.
var farYears = dialect.Table[bool]{dialect.Snowflake: true}

// binding leads from a part of the file's schema to one of the plan's fields.
type binding struct {
	record.Selector
	// node is nil when the file lacks the field.
	node *node
	// asText is set when a plain column's values are handed over as text.
	asText bool
	// direct hands over any other plain column's value, with no JSON in between.
	// When it is nil, or reports false, the value goes by way of JSON.
	direct filler
}

type filler func(c *record.Column, row int, d datum) bool

func (s *settings) bind(selector record.Selector, n *node, fileName string) (*binding, error) {
	b := &binding{Selector: selector}
	b.node, b.Rest = n.follow(selector.Rest)
	if !b.node.isColumn() || b.node.repeated || len(b.Rest) > 0 {
		return b, nil
	}
	switch n, target := b.node, b.Type; n.meaning {
	case meansInteger, meansUnsigned, meansDecimal:
		if s.NoNarrowing && n.bits == 64 && n.meaning != meansDecimal &&
			target.Kind == value.Integer && target.Precision < 64 {
			err := Narrowing.New(n.name, types.Spell(target), fileName).WithHint("make the column bigint")
			err.Notes = []string{err.Error()}
			return nil, err
		}
		b.direct = b.exactFiller()
	case meansBoolean:
		if target.Kind == value.Boolean {
			b.direct = fillBoolean
		}
	case meansFloat:
		b.direct = b.floatFiller(s.rules.NonFinite)
	case meansText, meansJSON, meansBytes, meansUUID:
		b.bindBytes(s)
	case meansDate, meansTime, meansTimestamp:
		b.direct = b.momentFiller(s)
	}
	return b, nil
}

func fillBoolean(c *record.Column, row int, d datum) bool {
	c.Set(row, value.OfBool(d.boolean()))
	return true
}

// exactFiller stores the numbers that fit their field as they are.
func (b *binding) exactFiller() filler {
	n, t := b.node, b.Type
	var low, high int64
	switch digits := t.Precision - t.Scale + n.scale; {
	case t.Kind == value.Integer && n.scale == 0:
		low, high = types.IntegerRange(t)
	case t.Kind != value.Decimal || types.IsMoney(t) ||
		n.scale > t.Scale || n.scale < 0 || n.scale >= len(decimal.Pow10):
		return nil
	case digits < len(decimal.Pow10):
		low, high = 1-decimal.Pow10[digits], decimal.Pow10[digits]-1
	default:
		low, high = math.MinInt64, math.MaxInt64
	}
	return func(c *record.Column, row int, d datum) bool {
		digits, ok := n.coefficient(d)
		if !ok || digits < low || digits > high {
			return false
		}
		v, ok := decimal.Narrow(digits, n.scale)
		if ok {
			c.Set(row, v)
		}
		return ok
	}
}

const doubleBits = 53

func (b *binding) floatFiller(nonFinite bool) filler {
	n := b.node
	switch {
	case b.Type.Kind.IsExact():
		// Not every statement's rules take an exponent.
		return func(c *record.Column, row int, d datum) bool {
			c.SetText(row, c.Keep(strconv.AppendFloat(*c.Scratch, n.float(d), 'f', -1, 64)))
			return true
		}
	case b.Type.Kind != value.Float || b.Type.Precision < doubleBits && n.physical == format.Double:
		return nil
	}
	return func(c *record.Column, row int, d datum) bool {
		f := n.float(d)
		ok := nonFinite || !math.IsNaN(f) && !math.IsInf(f, 0)
		if ok {
			c.Set(row, value.OfFloat(f))
		}
		return ok
	}
}

func (b *binding) bindBytes(s *settings) {
	switch n, t := b.node, b.Type; {
	case t.Kind == value.Binary && (n.meaning == meansBytes || n.meaning == meansUUID):
		if cast, err := convert.Cast(types.Of(s.dialect).Binary, t, convert.Assign, s.values); err == nil {
			b.direct = func(c *record.Column, row int, d datum) bool {
				c.SetCast(row, cast, value.OfBlob(d.array()))
				return true
			}
		}
	case t.Kind.IsSemiStructured(), n.meaning == meansUUID, n.meaning == meansBytes && !s.BinaryAsText && !s.Natural:
	default:
		b.asText = true
	}
}

// momentFiller casts, because the load's date formats are for text and do not apply.
func (b *binding) momentFiller(s *settings) filler {
	n, t := b.node, b.Type
	if !t.Kind.IsTemporal() {
		return nil
	}
	// Without logical types Snowflake keeps an instant's wall clock in UTC; with them it takes the session's.
	zoned := t.Kind == value.TimestampLTZ || t.Kind == value.TimestampTZ
	from := n.storedType(s.dialect, n.isInstant(s.ParquetFormat) && (zoned || s.UseLogicalType && !s.Natural))
	if from.Kind != value.Date {
		from.Scale = fractionDigits(n.unit)
	}
	cast, err := convert.Cast(from, t, convert.Assign, s.values)
	if err != nil {
		return nil
	}
	misread := s.misreads(n)
	if misread && s.exact && n.meaning == meansTime {
		return nil
	}
	return func(c *record.Column, row int, d datum) bool {
		moment := n.moment(d)
		if misread {
			c.Note(row, fault.TimestampUnit)
			if s.exact {
				moment = instant{seconds: d.integer()}
			}
		}
		extended, year := appendMoment(*c.Scratch, moment, from.Kind)
		inRange := datetime.MinYear <= year && year <= datetime.MaxYear || from.Kind == value.Time
		switch text := c.Keep(extended); {
		case inRange && cast.NoOp, !inRange && farYears[s.dialect] && t.Kind == from.Kind && year > 0:
			c.Set(row, value.OfText(text))
		case inRange:
			c.SetCast(row, cast, value.OfText(text))
		default:
			c.SetText(row, text)
		}
		return true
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
