package render

import (
	"encoding/json"
	"fmt"
	"math"

	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/variant"
)

// jsonRows writes one object a row, alone on its line or within an array.
type jsonRows struct {
	output
	// opening, between and closing surround the objects; empty stands for none at all.
	opening, between, closing, empty string

	keys       []string
	formatters []convert.Formatter
	scratch    []byte
	started    bool
}

func newJSONArray(o output) (writer, error) {
	return (&jsonRows{output: o, opening: "[\n", between: ",\n", closing: "\n]\n", empty: "[]\n"}).prepare(), nil
}

func newJSONLines(o output) (writer, error) {
	return (&jsonRows{output: o, between: "\n", closing: "\n"}).prepare(), nil
}

func (j *jsonRows) prepare() *jsonRows {
	taken := map[string]bool{}
	for _, column := range j.columns {
		// A reader keeps only one of two equal keys, so repeats are numbered.
		name := column.Name
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", column.Name, n)
		}
		taken[name] = true
		j.keys = append(j.keys, variant.Quote(name)+":")
		j.formatters = append(j.formatters, convert.ISO(column.Type, j.settings))
	}
	return j
}

func (j *jsonRows) row(row []value.Value) error {
	before := j.opening
	if j.started {
		before = j.between
	}
	j.started = true
	line := append(append(j.AvailableBuffer(), before...), '{')
	for i, key := range j.keys {
		line = j.appendValue(append(separate(line, i), key...), i, row[i])
	}
	_, err := j.Write(append(line, '}'))
	return err
}

func (j *jsonRows) appendValue(line []byte, column int, v value.Value) []byte {
	format, bare := j.formatters[column], isBare(j.columns[column].Type.Kind)
	switch {
	case v.IsNull():
		return append(line, "null"...)
	case bare && isNumber(v) && !math.IsInf(v.Float(), 0):
		return format(line, v)
	}
	// NaN and the infinities are numbers that JSON cannot spell.
	j.scratch = format(j.scratch[:0], v)
	if bare && json.Valid(j.scratch) {
		return append(line, j.scratch...)
	}
	return variant.AppendString(line, value.Alias(j.scratch))
}

func isBare(kind value.Kind) bool {
	switch kind {
	case value.Boolean, value.Variant, value.Object, value.Array:
		return true
	}
	return kind.IsNumber()
}

func (j *jsonRows) end() error {
	if !j.started {
		return j.print(j.empty)
	}
	return j.print(j.closing)
}
