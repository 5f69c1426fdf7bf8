package load

import (
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
)

// appendCSV appends a row as one record. NULL is an empty field, and empty text is in quotes.
// A value with no formatter is text.
func appendCSV(dst []byte, row []value.Value, formatters []convert.Formatter) []byte {
	for i, v := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.IsNull() {
			continue
		}
		start := len(dst)
		if i < len(formatters) {
			dst = formatters[i](dst, v)
		} else {
			dst = append(dst, v.Text()...)
		}
		dst = rows.QuoteField(dst, start)
	}
	return append(dst, '\n')
}
