package jsonfile

import (
	"io"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/variant"
)

// NotOneDocument is an unload to JSON of anything but one semi-structured column.
var NotOneDocument = &diag.Kind{
	Text:      "a JSON file takes one column, of type VARIANT, OBJECT or ARRAY",
	Snowflake: diag.Snowflake{Text: "Unsupported feature 'unloading of more than one column or non-json values'."},
}

// Writer writes one document a line.
type Writer struct {
	out  io.Writer
	line []byte
}

// NewWriter checks that rows of these columns are documents.
func NewWriter(out io.Writer, columns []rows.Column) (*Writer, error) {
	if len(columns) != 1 || !columns[0].Type.Kind.IsSemiStructured() {
		return nil, NotOneDocument.New().WithHint("select OBJECT_CONSTRUCT(*)")
	}
	return &Writer{out: out}, nil
}

// Write writes NULL as JSON's null.
func (w *Writer) Write(row []value.Value) error {
	document := variant.Plain(row[0].Text())
	if row[0].IsNull() {
		document = "null"
	}
	w.line = append(append(w.line[:0], document...), '\n')
	_, err := w.out.Write(w.line)
	return err
}
