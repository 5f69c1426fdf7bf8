package render

import (
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
)

// csv writes RFC 4180 with LF endings. NULL is an empty field, and the empty string is "".
type csv struct {
	output
	formatters []convert.Formatter
}

func newCSV(o output) (writer, error) {
	c := &csv{output: o}
	exact := value.Settings{Dialect: o.settings.Dialect, Zone: o.settings.Zone}
	var header []byte
	for i, column := range o.columns {
		formatter, err := convert.Unload(column.Type, exact)
		if err != nil {
			return nil, err
		}
		c.formatters = append(c.formatters, formatter)
		header = separate(header, i)
		header = rows.QuoteField(append(header, column.Name...), len(header))
	}
	return c, c.endLine(header)
}

func (c *csv) row(row []value.Value) error {
	line := c.AvailableBuffer()
	for i, format := range c.formatters {
		line = separate(line, i)
		if row[i].IsNull() {
			continue
		}
		start := len(line)
		line = format(line, row[i])
		if !isNumber(row[i]) {
			line = rows.QuoteField(line, start)
		}
	}
	return c.endLine(line)
}

// separate puts a comma before any field but the first.
func separate(line []byte, field int) []byte {
	if field == 0 {
		return line
	}
	return append(line, ',')
}

func (*csv) end() error { return nil }
