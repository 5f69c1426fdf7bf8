package parquetfile

import (
	"bufio"
	"cmp"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// nullPages reads the pages of a column that hold only nulls. Spark leaves their data empty, which is no Snappy
// block, and parquet-go then fails on them. It does go on to the next page.
type nullPages struct {
	chunk *bufio.Reader
	// passed counts the data pages that have been read.
	passed int
}

func newNullPages(source io.ReaderAt, chunk *format.ColumnMetaData) *nullPages {
	start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	return &nullPages{chunk: bufio.NewReader(io.NewSectionReader(source, start, chunk.TotalCompressedSize))}
}

// read gives the data page with this number, from 1, or nil unless it is such a page.
func (n *nullPages) read(number int, column *node) *page {
	for {
		var header format.PageHeader
		if thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(n.chunk)).Decode(&header) != nil {
			return nil
		}
		if header.Type != format.DictionaryPage {
			n.passed++
		}
		if n.passed == number {
			return n.decode(&header, column)
		}
		if _, err := n.chunk.Discard(int(header.CompressedPageSize)); err != nil {
			return nil
		}
	}
}

func (n *nullPages) decode(header *format.PageHeader, column *node) *page {
	v2 := header.DataPageHeaderV2.V
	levelBytes := v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength
	if header.Type != format.DataPageV2 || header.CompressedPageSize != levelBytes {
		return nil
	}
	p := &page{levels: int(v2.NumValues), present: column.definition}
	repetitions, repeatsSoundly := n.levels(v2.RepetitionLevelsByteLength, column.repetition, p.levels)
	definitions, definesSoundly := n.levels(v2.DefinitionLevelsByteLength, column.definition, p.levels)
	if !repeatsSoundly || !definesSoundly || len(definitions) == 0 || slices.Max(definitions) >= p.present {
		return nil
	}
	p.repetitions, p.definitions = repetitions, definitions
	return p
}

// levels decodes so many levels of at most highest. There are none where that is 0.
func (n *nullPages) levels(size int32, highest byte, count int) (levels []byte, sound bool) {
	encoded, err := io.ReadAll(io.LimitReader(n.chunk, int64(size)))
	if err != nil || highest == 0 {
		return nil, err == nil
	}
	levels, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).DecodeLevels(nil, encoded)
	if err != nil || len(levels) < count {
		return nil, false
	}
	return levels[:count], true
}
