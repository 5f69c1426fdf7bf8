// Package format lists the types of data file. To add one, implement record.Format, record.Schema
// and record.Encoder, and give it a row in the table here.
package format

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"copyinto/executor/files/codec"
	"copyinto/executor/format/avrofile"
	"copyinto/executor/format/delimited"
	"copyinto/executor/format/jsonfile"
	"copyinto/executor/format/parquetfile"
	"copyinto/executor/format/record"
	"copyinto/executor/format/tabular"
	"copyinto/executor/format/xmlfile"
	"copyinto/planner/plan"
)

// Format is one type of file.
type Format struct {
	Type plan.FileType
	// Compile prepares a load's reader. It is nil for delimited text, which the pipeline scans itself.
	Compile func(*plan.Load) (record.Format, error)
	// NewSchema is nil unless the records name their fields. Delimited text has load.DelimitedSchema.
	NewSchema func(*plan.Load) record.Schema
	// NewEncoder prepares an unload's writer. It is nil for a type that is only read.
	NewEncoder func(record.Output) (record.Encoder, error)
	// Declares is set when a file states its columns and their types, so that none is inferred.
	Declares bool
	// Seeks is set when a file is not read from its start, and so is never compressed as a whole.
	Seeks bool
	// Natural sets the options for a file that starts with this text, where no statement gives any. It may be nil.
	Natural func(f *plan.Format, start []byte)

	extensions []string
	// signature starts every file of a binary type, and recognises knows a type of text by its start.
	signature  string
	recognises func(start []byte) bool
}

var all = []Format{
	{Type: plan.Delimited, NewEncoder: delimited.NewEncoder, extensions: []string{".csv", ".tsv", ".psv", ".dat"}},
	{
		Type: plan.JSON, Compile: jsonfile.Compile, NewSchema: jsonfile.NewSchema, NewEncoder: jsonfile.NewEncoder,
		Natural: jsonfile.Natural, recognises: jsonfile.Recognises,
		extensions: []string{".json", ".jsonl", ".ndjson", ".ldjson"},
	},
	{
		Type: plan.Parquet, Compile: parquetfile.Compile, NewSchema: parquetfile.NewSchema,
		NewEncoder: parquetfile.NewEncoder, Natural: parquetfile.Natural, Declares: true, Seeks: true,
		extensions: []string{".parquet"}, signature: parquetfile.Magic,
	},
	{
		Type: plan.Avro, Compile: avrofile.Compile, NewSchema: avrofile.NewSchema,
		Declares: true, extensions: []string{".avro"}, signature: avrofile.Magic,
	},
	{Type: plan.XML, Compile: xmlfile.Compile, recognises: xmlfile.Recognises, extensions: []string{".xml"}},
	{Type: plan.WholeFile, Compile: compileWhole},
	{Type: plan.BulkCopy, Compile: tabular.Compile},
}

// IsBinary reports whether the files are no text, and so have no encoding.
func (f Format) IsBinary() bool { return f.signature != "" }

func find(matches func(Format) bool) (Format, bool) {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i], true
	}
	return Format{}, false
}

// Of gives a type's row.
func Of(t plan.FileType) Format {
	f, _ := find(func(f Format) bool { return f.Type == t })
	return f
}

// Compile prepares to read a load's files. It gives nil for delimited text.
func Compile(p *plan.Load) (record.Format, error) {
	if compile := Of(p.Format.Type).Compile; compile != nil {
		return compile(p)
	}
	return nil, nil
}

// Extension is a file's ending before any that compression added.
func Extension(name string) string {
	return path.Ext(strings.TrimSuffix(name, codec.Extension(codec.OfName(name))))
}

// OfName gives the type that a file's name suggests, if any.
func OfName(name string) (Format, bool) {
	return find(func(f Format) bool { return slices.Contains(f.extensions, strings.ToLower(Extension(name))) })
}

// OfSignature gives the binary type that a file's first bytes show, if any.
func OfSignature(head []byte) (Format, bool) {
	return find(func(f Format) bool { return f.IsBinary() && bytes.HasPrefix(head, []byte(f.signature)) })
}

// OfText gives the type of a file of text, by its name or its start. What is nothing else is delimited.
func OfText(name string, start []byte) Format {
	named, _ := OfName(name)
	matches := func(f Format) bool { return f.recognises != nil && (f.Type == named.Type || f.recognises(start)) }
	if f, ok := find(matches); ok {
		return f
	}
	return Of(plan.Delimited)
}
