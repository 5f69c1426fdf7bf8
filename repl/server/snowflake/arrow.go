package snowflake

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// arrowEncoder writes each chunk as an IPC stream of one batch.
type arrowEncoder struct {
	columns  []rows.Column
	builders []arrowColumn
	bytes    int
	stream   bytes.Buffer
}

func newArrowEncoder(columns []rows.Column, settings value.Settings) *arrowEncoder {
	e := &arrowEncoder{columns: columns}
	for _, column := range columns {
		e.builders = append(e.builders, arrowColumnOf(column.Type, settings))
	}
	return e
}

func (e *arrowEncoder) add(row []value.Value) error {
	const perValue = 8
	for i, v := range row {
		e.bytes += perValue + len(v.Text())
		switch {
		case v.IsNull():
			e.builders[i].addNull()
		case !fits(e.columns[i].Type.Kind, v) || !e.builders[i].add(v):
			return misfit(e.columns[i])
		}
	}
	return nil
}

func (e *arrowEncoder) size() int { return e.bytes }

func (e *arrowEncoder) flush() ([]byte, error) {
	fields, arrays := make([]arrow.Field, len(e.columns)), make([]arrow.Array, len(e.columns))
	for i, column := range e.columns {
		arrays[i] = e.builders[i].finish()
		fields[i] = arrowField(column, arrays[i].DataType())
	}
	schema := arrow.NewSchema(fields, nil)
	e.bytes = 0
	e.stream.Reset()
	writer := ipc.NewWriter(&e.stream, ipc.WithSchema(schema))
	err := errors.Join(writer.Write(array.NewRecordBatch(schema, arrays, int64(arrays[0].Len()))), writer.Close())
	return e.stream.Bytes(), err
}

// arrowField has the metadata by which drivers tell the vendor's type.
func arrowField(column rows.Column, stored arrow.DataType) arrow.Field {
	described := types.Describe(column.Type)
	precision, bytes := 0, 0
	if described.Precision != nil {
		precision = *described.Precision
	}
	if parts, isStruct := stored.(*arrow.StructType); isStruct {
		bytes = 8
		if _, hasFraction := parts.FieldByName(fractionField.Name); hasFraction {
			bytes = 16
		}
	}
	metadata := arrow.NewMetadata(
		[]string{"logicalType", "precision", "scale", "byteLength"},
		[]string{
			described.Family, strconv.Itoa(precision), strconv.Itoa(column.Type.Scale), strconv.Itoa(bytes),
		},
	)
	return arrow.Field{Name: column.Name, Type: stored, Nullable: true, Metadata: metadata}
}
