package snowflake

import (
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// arrowColumn gathers one column of a chunk.
type arrowColumn interface {
	// add takes a value that is not NULL, and reports whether it is of the column's type.
	add(v value.Value) bool
	addNull()
	// finish gives the values, and starts again.
	finish() arrow.Array
}

// plainColumn is one whose Arrow type is the same in every chunk.
type plainColumn struct {
	builder array.Builder
	append  func(value.Value) bool
}

func (c plainColumn) add(v value.Value) bool { return c.append(v) }
func (c plainColumn) addNull()               { c.builder.AppendNull() }
func (c plainColumn) finish() arrow.Array    { return c.builder.NewArray() }

type builderOf[T any] interface {
	array.Builder
	Append(T)
}

// plain is the column of a builder that takes whatever read gives.
func plain[T any](builder builderOf[T], read func(value.Value) T) plainColumn {
	return plainColumn{builder, func(v value.Value) bool {
		builder.Append(read(v))
		return true
	}}
}

func arrowColumnOf(t value.Type, settings value.Settings) arrowColumn {
	heap := memory.DefaultAllocator
	switch {
	case t.Kind.IsExact():
		return &fixedColumn{scale: t.Scale, narrow: array.NewInt64Builder(heap)}
	case t.Kind.IsTemporal():
		return momentColumn(t)
	case t.Kind == value.Float:
		return plain(array.NewFloat64Builder(heap), value.Value.Float)
	case t.Kind == value.Boolean:
		return plain(array.NewBooleanBuilder(heap), value.Value.IsTrue)
	case t.Kind == value.Binary:
		return plain(array.NewBinaryBuilder(heap, arrow.BinaryTypes.Binary), value.Value.Blob)
	}
	text := textOf(t, settings)
	return plain(array.NewStringBuilder(heap), func(v value.Value) string {
		return strings.ToValidUTF8(text(v), string(utf8.RuneError))
	})
}

// fixedColumn holds unscaled numbers: in 64 bits, as the vendor's does, until one of the chunk needs more.
type fixedColumn struct {
	scale  int
	narrow *array.Int64Builder
	// wide is nil until then.
	wide *array.Decimal128Builder
}

func (c *fixedColumn) add(v value.Value) bool {
	number := decimal.Of(v, c.scale)
	unscaled, isNarrow := number.Scaled(c.scale)
	if isNarrow && c.wide == nil {
		c.narrow.Append(unscaled)
		return true
	}
	c.widen()
	if isNarrow {
		c.wide.Append(decimal128.FromI64(unscaled))
		return true
	}
	digits := number.Shift(c.scale).Append(nil, 0)
	large, ok := new(big.Int).SetString(string(digits), 10)
	if !ok || large.BitLen() > 127 {
		return false
	}
	c.wide.Append(decimal128.FromBigInt(large))
	return true
}

func (c *fixedColumn) widen() {
	if c.wide != nil {
		return
	}
	t := &arrow.Decimal128Type{Precision: types.MaxPrecision, Scale: int32(c.scale)}
	c.wide = array.NewDecimal128Builder(memory.DefaultAllocator, t)
	held := c.narrow.NewInt64Array()
	for i := range held.Len() {
		if held.IsNull(i) {
			c.wide.AppendNull()
		} else {
			c.wide.Append(decimal128.FromI64(held.Value(i)))
		}
	}
}

func (c *fixedColumn) builder() array.Builder {
	if c.wide != nil {
		return c.wide
	}
	return c.narrow
}

func (c *fixedColumn) addNull() { c.builder().AppendNull() }

func (c *fixedColumn) finish() arrow.Array {
	values := c.builder().NewArray()
	c.wide = nil
	return values
}

var (
	epochField    = arrow.Field{Name: "epoch", Type: arrow.PrimitiveTypes.Int64, Nullable: true}
	fractionField = arrow.Field{Name: "fraction", Type: arrow.PrimitiveTypes.Int32, Nullable: true}
	zoneField     = arrow.Field{Name: "timezone", Type: arrow.PrimitiveTypes.Int32, Nullable: true}
)

// The finest scales at which a timestamp is one count. Python's data frames go by the scale, and misread other forms.
const (
	countedScale      = 6
	countedZonedScale = 3
)

func momentColumn(t value.Type) plainColumn {
	builder, add := momentBuilder(t)
	return plainColumn{builder, func(v value.Value) bool {
		m, ok := momentOf(t.Kind, v)
		add(m)
		return ok
	}}
}

func momentBuilder(t value.Type) (array.Builder, func(moment)) {
	heap, isZoned := memory.DefaultAllocator, t.Kind == value.TimestampTZ
	switch {
	case t.Kind == value.Date:
		days := array.NewDate32Builder(heap)
		return days, func(m moment) { days.Append(arrow.Date32(m.days())) }
	case t.Kind == value.Time, !isZoned && t.Scale <= countedScale:
		units := array.NewInt64Builder(heap)
		return units, func(m moment) { units.Append(m.units(t.Scale)) }
	case !isZoned:
		return structBuilder(0, epochField, fractionField)
	case t.Scale <= countedZonedScale:
		return structBuilder(t.Scale, epochField, zoneField)
	}
	return structBuilder(0, epochField, fractionField, zoneField)
}

// structBuilder keeps a moment in parts, of which the first counts units of a scale.
func structBuilder(scale int, fields ...arrow.Field) (array.Builder, func(moment)) {
	parts := array.NewStructBuilder(memory.DefaultAllocator, arrow.StructOf(fields...))
	return parts, func(m moment) {
		parts.Append(true)
		parts.FieldBuilder(0).(*array.Int64Builder).Append(m.units(scale))
		for i := 1; i < len(fields); i++ {
			part := m.zone
			if fields[i].Name == fractionField.Name {
				part = m.nanos
			}
			parts.FieldBuilder(i).(*array.Int32Builder).Append(int32(part))
		}
	}
}
