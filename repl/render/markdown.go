package render

import (
	"slices"

	"copyinto/planner/value"
)

// markdown writes a pipe table in which data cannot become markup.
type markdown struct {
	output
	cellsOf func([]value.Value) []string
}

var markup = [256]bool{
	'\\': true, '`': true, '*': true, '_': true, '[': true, ']': true, '<': true, '>': true, '|': true, '&': true,
	'~': true,
}

func newMarkdown(o output) (writer, error) {
	m := &markdown{o, o.cells()}
	rule := slices.Repeat([]string{"---"}, len(o.columns))
	for i, c := range o.columns {
		if c.Type.Kind.IsNumber() {
			rule[i] = "--:"
		}
	}
	_ = m.line(o.headings()) // the next write reports a failure
	return m, m.line(rule)
}

func (m *markdown) row(row []value.Value) error { return m.line(m.cellsOf(row)) }

func (m *markdown) line(cells []string) error {
	line := m.AvailableBuffer()
	for _, cell := range cells {
		line = append(line, "| "...)
		copied := 0
		for i := range len(cell) {
			if markup[cell[i]] {
				line, copied = append(append(line, cell[copied:i]...), '\\'), i
			}
		}
		line = append(append(line, cell[copied:]...), ' ')
	}
	return m.endLine(append(line, '|'))
}

func (*markdown) end() error { return nil }
