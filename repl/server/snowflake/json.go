package snowflake

import (
	"strconv"

	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/variant"
)

// jsonEncoder writes each row as an array of strings and nulls, with commas between the rows.
type jsonEncoder struct {
	columns []rows.Column
	cells   []jsonCell
	text    []byte
}

// jsonCell appends a value that is not NULL, as a string of JSON.
type jsonCell func(dst []byte, v value.Value) (_ []byte, ok bool)

func newJSONEncoder(columns []rows.Column, settings value.Settings) *jsonEncoder {
	e := &jsonEncoder{columns: columns}
	for _, column := range columns {
		e.cells = append(e.cells, jsonCellOf(column.Type, settings))
	}
	return e
}

func jsonCellOf(t value.Type, settings value.Settings) jsonCell {
	switch {
	case t.Kind.IsTemporal():
		return func(dst []byte, v value.Value) ([]byte, bool) {
			m, ok := momentOf(t.Kind, v)
			return append(m.appendTo(append(dst, '"'), t), '"'), ok
		}
	case t.Kind == value.Boolean:
		return quoted(func(dst []byte, v value.Value) []byte {
			return strconv.AppendInt(dst, value.OfBool(v.IsTrue()).Int(), 10)
		})
	case t.Kind == value.Binary:
		return quoted(func(dst []byte, v value.Value) []byte { return convert.AppendHex(dst, v.Blob()) })
	case t.Kind.IsNumber():
		return quoted(convert.ISO(t, settings))
	}
	text := textOf(t, settings)
	return func(dst []byte, v value.Value) ([]byte, bool) { return variant.AppendString(dst, text(v)), true }
}

// quoted is for text that needs no escapes.
func quoted(format convert.Formatter) jsonCell {
	return func(dst []byte, v value.Value) ([]byte, bool) { return append(format(append(dst, '"'), v), '"'), true }
}

func (m moment) appendTo(dst []byte, t value.Type) []byte {
	if t.Kind == value.Date {
		return strconv.AppendInt(dst, m.days(), 10)
	}
	dst = decimal.New(m.seconds, 0).Add(decimal.New(int64(m.nanos), datetime.NanoDigits)).Append(dst, t.Scale)
	if t.Kind == value.TimestampTZ {
		dst = strconv.AppendInt(append(dst, ' '), int64(m.zone), 10)
	}
	return dst
}

func (e *jsonEncoder) add(row []value.Value) error {
	text := e.text
	if len(text) > 0 {
		text = append(text, ',')
	}
	text = append(text, '[')
	for i, v := range row {
		if v.IsNull() {
			text = append(text, "null,"...)
			continue
		}
		ok := fits(e.columns[i].Type.Kind, v)
		if ok {
			text, ok = e.cells[i](text, v)
		}
		if !ok {
			return misfit(e.columns[i])
		}
		text = append(text, ',')
	}
	e.text = variant.Close(text, ']')
	return nil
}

func (e *jsonEncoder) size() int { return len(e.text) }

func (e *jsonEncoder) flush() ([]byte, error) {
	text := e.text
	e.text = text[:0]
	return text, nil
}
