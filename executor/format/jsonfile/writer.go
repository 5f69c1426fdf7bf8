package jsonfile

import (
	"io"

	"copyinto/executor/format/record"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/variant"
)

// errNotOneDocument is an unload to JSON of anything but one semi-structured column.
var errNotOneDocument = &diag.Kind{
	Text:      "a JSON file takes one column, of type VARIANT, OBJECT or ARRAY",
	Snowflake: diag.Snowflake{Text: "Unsupported feature 'unloading of more than one column or non-json values'."},
}

type encoder struct{ columns []rows.Column }

// NewEncoder prepares to write one document a line.
func NewEncoder(o record.Output) (record.Encoder, error) { return encoder{o.Columns}, nil }

// Open checks that the rows are documents, so an unload that has no rows is never refused.
func (e encoder) Open(out io.Writer) (record.Writer, error) {
	if len(e.columns) != 1 || !e.columns[0].Type.Kind.IsSemiStructured() {
		return nil, errNotOneDocument.New().WithHint("select OBJECT_CONSTRUCT(*)")
	}
	return &writer{out: out}, nil
}

type writer struct {
	out  io.Writer
	line []byte
}

func (*writer) Close() error { return nil }

// Write writes NULL as JSON's null.
func (w *writer) Write(row []value.Value) error {
	document := variant.Plain(row[0].Text())
	if row[0].IsNull() {
		document = "null"
	}
	w.line = append(append(w.line[:0], document...), '\n')
	_, err := w.out.Write(w.line)
	return err
}
