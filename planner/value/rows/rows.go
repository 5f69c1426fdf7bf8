// Package rows is the one interface through which rows travel: query results,
// data files, rejected-row files and system views.
package rows

import (
	"context"
	"errors"
	"io"
	"slices"

	"copyinto/planner/value"
)

// Column describes one column of a Source or a result.
type Column struct {
	Name string
	Type value.Type
	// NotNull is set where no row can have a NULL: for a table's NOT NULL column that is selected as it is.
	NotNull bool
	// IsIdentity and IsComputed are set for such a column of a table, selected as it is.
	IsIdentity, IsComputed bool
}

// Cursor streams rows. It must be closed, and closing twice is harmless.
type Cursor interface {
	// Next returns io.EOF after the last row. A row and its text are valid until the next call.
	Next() ([]value.Value, error)
	Close() error
}

// Source is a relation that is not a SQLite table. Describing it reads no rows.
type Source struct {
	Columns []Column
	Open    func(context.Context) (Cursor, error)
	// Imitates names the vendor's view or statement that this stands for, which may have more columns.
	Imitates string
	// Numbering, unless nil, lets a query read only a part of the rows.
	Numbering *Numbering
	// Matching, unless nil, reads the rows at once. It may leave out those that lack a column's wanted value.
	// That is NULL, which no row matches, or an integer, or ASCII text whose case and trailing spaces do not count.
	// It gives nil, and reads nothing, if wanted is not nil and none of it would spare any work.
	Matching func(wanted map[int]value.Value) *Source
}

// Numbering is a column of whole numbers, by which a Source can leave out rows unread.
type Numbering struct {
	Column int
	// Greatest is the highest number that a row has, or NULL if that is not known.
	Greatest value.Value
	// Within gives those of the rows whose numbers are in a range, ends included.
	Within func(low, high int64) *Source
}

// Of is a Source over rows that are already in memory.
func Of(columns []Column, data [][]value.Value) *Source {
	return &Source{Columns: columns, Open: func(context.Context) (Cursor, error) { return Slice(data), nil }}
}

// Slice is a Cursor over rows that are already in memory.
func Slice(data [][]value.Value) Cursor { return &sliceCursor{data} }

type sliceCursor struct{ rest [][]value.Value }

func (c *sliceCursor) Next() ([]value.Value, error) {
	if len(c.rest) == 0 {
		return nil, io.EOF
	}
	row := c.rest[0]
	c.rest = c.rest[1:]
	return row, nil
}

func (*sliceCursor) Close() error { return nil }

// Each visits every row, then closes the cursor.
func Each(c Cursor, visit func(row []value.Value) error) error {
	for {
		row, err := c.Next()
		if err == nil {
			err = visit(row)
		} else if errors.Is(err, io.EOF) {
			return c.Close()
		}
		if err != nil {
			_ = c.Close() // the first failure is the one to report
			return err
		}
	}
}

// Clone copies a row so that it outlives its cursor's next call.
func Clone(row []value.Value) []value.Value {
	row = slices.Clone(row)
	for i, v := range row {
		row[i] = v.Clone()
	}
	return row
}

// Collect reads every row into memory, then closes the cursor.
func Collect(c Cursor) ([][]value.Value, error) {
	var data [][]value.Value
	err := Each(c, func(row []value.Value) error {
		data = append(data, Clone(row))
		return nil
	})
	return data, err
}

// First is a Cursor over at most n of c's rows.
func First(c Cursor, n int64) Cursor { return &firstCursor{c, n} }

type firstCursor struct {
	Cursor
	left int64
}

func (c *firstCursor) Next() ([]value.Value, error) {
	if c.left == 0 {
		return nil, io.EOF
	}
	c.left--
	return c.Cursor.Next()
}
