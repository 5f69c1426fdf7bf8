package parquetfile

import (
	"slices"

	"copyinto/executor/format/record"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// block is some rows of a row group, as runs of each column's pages.
type block struct {
	reader *reader
	runs   [][]run
	// first counts the file's rows before the block's.
	// Next has passed done of its rows, the last current of them just now.
	first               int64
	rows, done, current int

	// cursors holds, for each binding, one for each of its columns.
	cursors   [][]cursor
	assembler assembler
	spans     []convert.Span
	places    []int32
	numbers   []int64

	// finders stand at the row that Locate would give next.
	finders []cursor
	found   int
	located []byte
}

func (b *block) appendCursors(cursors []cursor, n *node) []cursor {
	for _, runs := range b.runs[n.first:n.end] {
		cursors = append(cursors, newCursor(runs))
	}
	return cursors
}

func (b *block) start() {
	b.assembler.settings, b.cursors = &b.reader.settings, make([][]cursor, len(b.reader.bindings))
	for i, binding := range b.reader.bindings {
		if binding.node != nil {
			b.cursors[i] = b.appendCursors(nil, binding.node)
		}
	}
}

// Next stops at the end of any page of text, whose spans can lie in one page only.
func (b *block) Next(most int, _ *record.Troubles) int {
	if b.done == 0 {
		b.start()
	}
	b.current = min(most, b.rows-b.done)
	for i, binding := range b.reader.bindings {
		if binding.asText {
			b.current = min(b.current, b.cursors[i][0].end-b.cursors[i][0].level)
		}
	}
	b.done += b.current
	b.places = slices.Grow(b.places[:0], b.current)[:b.current]
	return b.current
}

func (b *block) Fill(field int, c *record.Column) (err error) {
	at := b.reader.settings.selection.OfField[field]
	if at < 0 {
		return nil
	}
	defer b.reader.guard(&err)
	binding, cursors := b.reader.bindings[at], b.cursors[at]
	switch {
	case binding.node == nil:
		for row := range b.current {
			binding.Fill(c, row, "")
		}
	case binding.asText:
		b.fillTexts(c, &cursors[0])
	case binding.direct != nil:
		b.fillDirectly(c, binding, &cursors[0])
	default:
		for row := range b.current {
			b.fillFromJSON(c, row, binding, cursors)
		}
	}
	if b.assembler.err != nil {
		return b.reader.damaged(b.assembler.err)
	}
	return nil
}

func (b *block) fillTexts(c *record.Column, from *cursor) {
	b.spans = slices.Grow(b.spans[:0], b.current)[:b.current]
	texts, places := from.takeMany(b.places)
	c.Present, c.Data, c.Spans = true, texts.bytes, b.spans
	for row, place := range places {
		c.Spans[row] = convert.Span{}
		if place == noValue {
			continue
		}
		if texts.isUTF8 {
			if start, end := texts.bounds(int(place)); start < end {
				c.Spans[row] = convert.Span{Start: int32(start), End: int32(end)}
				continue
			}
		}
		c.SetText(row, value.Alias(datum{texts, int(place)}.array()))
	}
}

func (b *block) fillDirectly(c *record.Column, binding *binding, from *cursor) {
	c.Present = true
	for first := 0; first < b.current; {
		page, places := from.takeMany(b.places[first:])
		if binding.short != nil {
			b.numbers = page.gather(b.numbers, places)
			binding.short(c, first, b.numbers, places)
		}
		for i, place := range places {
			row, d := first+i, datum{page, int(place)}
			if place != noValue && !binding.direct(c, row, d) {
				binding.Fill(c, row, c.Keep(b.assembler.appendScalar(*c.Scratch, binding.node, d)))
			}
		}
		first += len(places)
	}
}

func (b *block) fillFromJSON(c *record.Column, row int, binding *binding, cursors []cursor) {
	a := &b.assembler
	// A VARIANT or a JSON column may hold a null of its own, which is a value.
	isThere := len(cursors) > 0 && cursors[0].definition() >= binding.node.definition && len(binding.Rest) == 0
	switch json := c.Keep(a.start(*c.Scratch, binding.node, cursors, &binding.Selector)); {
	case a.notUTF8 != nil:
		c.Fail(row, fault.Fault{Kind: fault.Encoding, Value: value.Alias(a.notUTF8)})
		c.Present = true
	case json == "null" && !isThere:
		c.Present = true
	default:
		binding.Fill(c, row, json)
	}
	if a.misread {
		c.Note(row, fault.TimestampUnit)
	}
}

// Locate gives a row as JSON of the columns that are read. Its line is its number in the file.
func (b *block) Locate(index int) record.Place {
	place := record.Place{Line: b.first + int64(index) + 1}
	if index != b.found-1 {
		root := b.reader.root
		if b.finders == nil || index < b.found {
			b.finders, b.found = b.appendCursors(b.finders[:0], root), 0
		}
		for ; b.found < index; b.found++ {
			for i := range b.finders {
				b.finders[i].skipRow()
			}
		}
		b.located = append(b.assembler.start(b.located[:0], root, b.finders, &record.Selector{}), '\n')
		b.found++
	}
	place.Raw = b.located
	return place
}

func (b *block) Release() {
	for _, runs := range b.runs {
		for _, r := range runs {
			r.page.release()
		}
	}
}
