package parquetfile

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"copyinto/grammar/must"
	"copyinto/planner/plan"
)

// pageOf is a page of one optional INT32, or with 0 of one null whose data is left empty.
func pageOf(n uint32) []byte {
	v2 := format.DataPageHeaderV2{NumValues: 1, NumNulls: 1, NumRows: 1, DefinitionLevelsByteLength: 2}
	body, size := []byte{2, 0}, 2 // a run of one level
	if n > 0 {
		data := must.Get(parquet.Snappy.Encode(nil, binary.LittleEndian.AppendUint32(nil, n)))
		v2.NumNulls, body, size = 0, append([]byte{2, 1}, data...), 6
	}
	header := format.PageHeader{
		Type: format.DataPageV2, CompressedPageSize: int32(len(body)), UncompressedPageSize: int32(size),
		DataPageHeaderV2: thrift.New(v2),
	}
	return append(must.Get(thrift.Marshal(new(thrift.CompactProtocol), &header)), body...)
}

func TestPagesOfNullsWithEmptyDataAreRead(t *testing.T) {
	pages := slices.Concat(pageOf(0), pageOf(7), pageOf(0), pageOf(0), pageOf(8))
	chunk := format.ColumnMetaData{
		Type: format.Int32, Encoding: []format.Encoding{format.Plain},
		PathInSchema: []string{"n"}, Codec: format.Snappy,
		NumValues: 5, TotalCompressedSize: int64(len(pages)), DataPageOffset: int64(len(Magic)),
	}
	footer := must.Get(thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Version: 2, NumRows: 5,
		Schema: []format.SchemaElement{
			{Name: "root", NumChildren: thrift.New[int32](1)},
			{Name: "n", Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Optional)},
		},
		RowGroups: []format.RowGroup{{NumRows: 5, Columns: []format.ColumnChunk{{MetaData: chunk}}}},
	}))
	footerSize := binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))
	data := slices.Concat([]byte(Magic), pages, footer, footerSize, []byte(Magic))
	got, _, err := read(t, save(t, data), plan.ParquetFormat{}, 1<<10, whole)
	if want := `{} {"n":7} {} {} {"n":8}`; strings.Join(got, " ") != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
