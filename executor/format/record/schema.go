package record

import (
	"context"

	"copyinto/executor/files"
	"copyinto/planner/value/infer"
	"copyinto/planner/value/rows"
)

// Schema gathers the top-level columns of some files, in order of first appearance.
type Schema interface {
	// Observe takes in a file. Where types must be inferred, it reads so many records, or all when limit is 0.
	// It returns how many records it has learnt from.
	Observe(ctx context.Context, file *files.File, limit int64) (records int64, err error)
	// Headings gives the columns so far, in the load's dialect.
	Headings() []Heading
}

// Heading is a top-level column of a file.
type Heading struct {
	rows.Column
	Nullable bool
	// Position is the column's field in a delimited record, from 1. It is 0 for a column that is found by its name.
	Position int
	// Texts is what a delimited column has held, so that the headings of several files can be merged.
	Texts *infer.Column
}
