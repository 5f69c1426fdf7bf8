package parquetfile

import (
	"io"
	"slices"
	"strconv"

	"copyinto/executor/format/record"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

var errZoned = &diag.Kind{
	Text: "column {2} is a {1}, whose zone Parquet cannot hold",
	Snowflake: diag.Snowflake{Code: 100171, State: "22000",
		Text: "Error encountered when unloading to PARQUET: TIMESTAMP_TZ and LTZ types are not supported for unloading to Parquet. value get: {1}"},
}

type fileEncoder struct {
	columns     []rows.Column
	compression string
}

// NewEncoder prepares to write Parquet files. Their columns are numbered, unless a header is asked for.
func NewEncoder(o record.Output) (record.Encoder, error) {
	columns := slices.Clone(o.Columns)
	for i, column := range columns {
		if kind := column.Type.Kind; kind == value.TimestampLTZ || kind == value.TimestampTZ {
			asText := "TO_VARCHAR(" + column.Name + ", 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM')"
			return nil, errZoned.New(column.Type.Name, column.Name).
				WithHint("select " + asText + ", which loses nothing, or cast it to TIMESTAMP_NTZ")
		}
		if !o.Header {
			columns[i].Name = "_COL_" + strconv.Itoa(i)
		}
	}
	return fileEncoder{columns, o.Format.Compression}, nil
}

func (e fileEncoder) Open(out io.Writer) (record.Writer, error) {
	return NewWriter(out, e.columns, e.compression)
}
