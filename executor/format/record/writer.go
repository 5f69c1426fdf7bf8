package record

import (
	"io"

	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Output describes the files that an unload writes.
type Output struct {
	Format   plan.Format
	Columns  []rows.Column
	Settings value.Settings
	// Header asks for the columns' names in each file.
	Header bool
	Warn   func(*diag.Error)
}

// Encoder starts the files of one Output, one after another.
type Encoder interface {
	Open(out io.Writer) (Writer, error)
}

// Writer encodes the rows of one file. Close ends the file, and leaves open what it was written to.
type Writer interface {
	Write(row []value.Value) error
	Close() error
}

// Sizer is a Writer that holds rows back, so that the bytes it has written do not show how large its file will be.
type Sizer interface {
	Size() int64
}
