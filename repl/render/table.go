package render

import (
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"copyinto/planner/value"
)

const (
	// A table's column widths come from its first rows, up to these limits. A wider cell further down pushes its row
	// out.
	sampleRows  = 1000
	sampleBytes = 4 << 20
	// narrowest is as far as a column shrinks to fit a terminal.
	narrowest = 8
	// widestPadding stops one huge value from padding every other row to its size.
	widestPadding = 1000
)

// ruler measures text the same way in every locale, so that output can be compared across machines.
var ruler = &runewidth.Condition{StrictEmojiNeutral: true}

// widthOf measures text that has no control characters.
func widthOf(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return ruler.StringWidth(text)
		}
	}
	return len(text)
}

func appendRepeated(line []byte, b byte, count int) []byte {
	for range count {
		line = append(line, b)
	}
	return line
}

type table struct {
	output
	cellsOf func([]value.Value) []string
	sample  [][]string
	sampled int
	widths  []int
	// limit is the terminal's width, or 0.
	limit int
	// instead takes over when no table could fit the terminal.
	instead *vertical
}

func newTable(o output) (writer, error) {
	t := &table{output: o, cellsOf: o.cells()}
	if o.Width != nil {
		t.limit = o.Width()
	}
	return t, nil
}

func (t *table) row(row []value.Value) error {
	cells := t.cellsOf(row)
	if t.widths != nil {
		return t.body(cells)
	}
	kept := make([]string, len(cells))
	for i, cell := range cells {
		kept[i] = strings.Clone(cell)
		t.sampled += len(cell)
	}
	t.sample = append(t.sample, kept)
	if len(t.sample) < sampleRows && t.sampled < sampleBytes {
		return nil
	}
	return t.begin()
}

func (t *table) end() error {
	if t.widths == nil {
		if err := t.begin(); err != nil {
			return err
		}
	}
	if t.instead != nil {
		return nil
	}
	return t.rule()
}

func (t *table) begin() error {
	t.widths = make([]int, len(t.columns))
	headings := t.headings()
	for _, cells := range append(t.sample, headings) {
		for i, cell := range cells {
			t.widths[i] = max(t.widths[i], min(widthOf(cell), widestPadding))
		}
	}
	if t.limit > 0 && !t.shrink() && len(t.sample) > 0 {
		t.instead = t.asVertical()
	} else {
		_ = t.rule() // the next write reports a failure
		_ = t.line(headings, false)
		if len(t.sample) > 0 {
			_ = t.rule()
		}
	}
	for _, cells := range t.sample {
		if err := t.body(cells); err != nil {
			return err
		}
	}
	t.sample = nil
	return nil
}

// shrink narrows the widest columns until the table fits, and reports whether it does.
// Numbers and headings are never cut: half a number reads as another number.
func (t *table) shrink() bool {
	excess := 1 - t.limit
	floors := make([]int, len(t.widths))
	for i, heading := range t.headings() {
		excess += t.widths[i] + len("|  ")
		floors[i] = max(narrowest, widthOf(heading))
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, width := range t.widths {
			if !t.columns[i].Type.Kind.IsNumber() && width > floors[i] && (widest < 0 || width > t.widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		t.widths[widest]--
	}
	return true
}

func (t *table) body(cells []string) error {
	if t.instead != nil {
		return t.instead.record(cells)
	}
	return t.line(cells, true)
}

func (t *table) line(cells []string, alignNumbers bool) error {
	line := t.AvailableBuffer()
	for i, cell := range cells {
		numeric := t.columns[i].Type.Kind.IsNumber()
		if t.limit > 0 && !numeric {
			cell = ruler.Truncate(cell, t.widths[i], "…")
		}
		before, after := 0, t.widths[i]-widthOf(cell)
		if numeric && alignNumbers {
			before, after = after, 0
		}
		line = append(appendRepeated(append(line, "| "...), ' ', before), cell...)
		line = appendRepeated(line, ' ', max(after, 0)+1)
	}
	return t.endLine(append(line, '|'))
}

func (t *table) rule() error {
	line := t.AvailableBuffer()
	for _, width := range t.widths {
		line = appendRepeated(append(line, '+'), '-', width+2)
	}
	return t.endLine(append(line, '+'))
}
