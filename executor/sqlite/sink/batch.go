package sink

import (
	"slices"

	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/pages"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// Batch is rows on their way to a sink, held as SQLite's records. Any one goroutine may fill it.
type Batch struct {
	records pages.Records
	// stored lists the columns that the table stores; packed is room for a row without the others.
	stored []int
	packed []value.Value
	// narrow are the fields that can hold a wide decimal, and in this batch do not yet; wide are those that do.
	narrow, wide []int
	// folded are the key columns that ignore letter case; unicode is set once one holds more than ASCII.
	folded  []int
	unicode bool
	// identities has a value for each identity column of each row that a sink has come to; NULL where the row has its
	// own.
	identities []value.Value
}

// NewBatch makes an empty batch of rows for t.
func NewBatch(t *catalog.Table) *Batch {
	b := &Batch{stored: sqlite.StoredColumns(t)}
	for field, i := range b.stored {
		if t.Columns[i].Type.MayBeWide() && !t.Columns[i].Wide {
			b.narrow = append(b.narrow, field)
		}
	}
	for i := range t.Constraints {
		b.folded = append(b.folded, foldedColumns(t, &t.Constraints[i])...)
	}
	return b
}

// Append is Add for one row.
func (b *Batch) Append(row []value.Value) { b.Add(value.GridOf(row)) }

// Add copies rows that have a value for each of the table's columns. Those of computed
// columns are ignored, and a NULL in an identity column is generated when it is written.
func (b *Batch) Add(rows value.Grid) {
	fields := b.storedOf(rows)
	texts := b.records.Add(fields)
	if texts == 0 {
		return
	}
	b.narrow = slices.DeleteFunc(b.narrow, func(field int) bool {
		wide := texts.MayHave(field) && holdsText(fields, field)
		if wide {
			b.wide = append(b.wide, field)
		}
		return wide
	})
	for _, column := range b.folded {
		for row := 0; row < rows.Rows && !b.unicode; row++ {
			b.unicode = !convert.IsASCII(rows.Row(row)[column].Text())
		}
	}
}

// storedOf leaves out the computed columns.
func (b *Batch) storedOf(rows value.Grid) value.Grid {
	if len(b.stored) == rows.Width {
		return rows
	}
	b.packed = b.packed[:0]
	for row := range rows.Rows {
		for _, column := range b.stored {
			b.packed = append(b.packed, rows.Row(row)[column])
		}
	}
	return value.Grid{Values: b.packed, Rows: rows.Rows, Width: len(b.stored), Stride: len(b.stored)}
}

func holdsText(rows value.Grid, column int) bool {
	for i := column; i < len(rows.Values); i += rows.Stride {
		if rows.Values[i].Class() == value.TextClass {
			return true
		}
	}
	return false
}

// Len is the number of rows.
func (b *Batch) Len() int { return b.records.Len() }

// Size is about the number of bytes that the rows take.
func (b *Batch) Size() int { return b.records.Size(0, b.Len()) }

// Reset empties the batch, and keeps its memory.
func (b *Batch) Reset() {
	b.records.Reset()
	b.identities, b.narrow, b.wide, b.unicode = b.identities[:0], append(b.narrow, b.wide...), b.wide[:0], false
}

func (b *Batch) record(row int) []byte { return b.records.At(row) }
