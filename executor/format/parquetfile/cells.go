package parquetfile

import (
	"github.com/parquet-go/parquet-go/format"

	"copyinto/executor/format/record"
	"copyinto/executor/format/record/scalar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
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
	// short, unless nil, takes the usual values of a column of signed integers or doubles, many at a time.
	short func(c *record.Column, first int, numbers []int64, places []int32)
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

func fillUUID(c *record.Column, row int, d datum) bool {
	c.AllUTF8 = true
	c.SetText(row, c.Keep(appendUUID(*c.Scratch, d.array())))
	return true
}

// exactFiller stores the numbers that fit their field as they are.
func (b *binding) exactFiller() filler {
	n := b.node
	exact := scalar.NewExact(n.scale, b.Type)
	if exact == nil {
		return nil
	}
	if n.meaning != meansUnsigned && (n.physical == format.Int32 || n.physical == format.Int64) {
		b.short = exact.FillShort
	}
	return func(c *record.Column, row int, d datum) bool {
		digits, ok := n.coefficient(d)
		return ok && exact.Fill(c, row, digits)
	}
}

func (b *binding) floatFiller(nonFinite bool) filler {
	n := b.node
	float := scalar.NewFloat(n.physical == format.Double, b.Type, nonFinite)
	if float == nil {
		return nil
	}
	if n.physical == format.Double {
		b.short = float.FillShort
	}
	return func(c *record.Column, row int, d datum) bool { return float.Fill(c, row, n.float(d)) }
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
	case n.meaning == meansUUID && !t.Kind.IsSemiStructured():
		b.direct = fillUUID
	case t.Kind.IsSemiStructured(), n.meaning == meansBytes && !s.BinaryAsText && !s.Natural:
	default:
		b.asText = true
	}
}

func (b *binding) momentFiller(s *settings) filler {
	n, t := b.node, b.Type
	// Without logical types Snowflake keeps an instant's wall clock in UTC; with them it takes the session's.
	zoned := t.Kind == value.TimestampLTZ || t.Kind == value.TimestampTZ
	from := n.storedType(s.dialect, n.isInstant(s.ParquetFormat) && (zoned || s.UseLogicalType && !s.Natural))
	moments, misread := scalar.NewMoments(from, n.unit, t, s.values), s.misreads(n)
	if moments == nil || misread && s.exact && n.meaning == meansTime {
		return nil
	}
	return func(c *record.Column, row int, d datum) bool {
		moment := n.moment(d)
		if misread {
			c.Note(row, fault.TimestampUnit)
			if s.exact {
				moment = scalar.Instant{Seconds: d.integer()}
			}
		}
		moments.Fill(c, row, moment)
		return true
	}
}
