package render

import (
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// cells returns a function that gives a row's values as people read them, each on one line. They are valid until its
// next call.
func (o output) cells() func([]value.Value) []string {
	formatters := make([]convert.Formatter, len(o.columns))
	for i, c := range o.columns {
		formatters[i] = convert.Display(c.Type, o.settings)
	}
	cells := make([]string, len(formatters))
	var text []byte
	return func(row []value.Value) []string {
		text = text[:0]
		for i, display := range formatters {
			if row[i].IsNull() {
				cells[i] = "NULL"
				continue
			}
			// When text grows, the earlier cells keep its old array alive.
			start := len(text)
			text = display(text, row[i])
			cells[i] = value.Alias(text[start:])
			if !isNumber(row[i]) {
				cells[i] = diag.Escape(cells[i])
			}
		}
		return cells
	}
}

// isNumber reports whether v is stored as one, so that its text needs no escaping.
func isNumber(v value.Value) bool { return v.Class() == value.IntClass || v.Class() == value.RealClass }

func (o output) headings() []string {
	names := make([]string, len(o.columns))
	for i, c := range o.columns {
		names[i] = diag.Escape(c.Name)
	}
	return names
}
