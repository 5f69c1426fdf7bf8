package parquetfile

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"copyinto/grammar/diag"
)

// pager reads the pages of one column of a row group. It takes the codecs and encodings from parquet-go, but not that
// library's own reader of pages, which refuses what Spark, Impala and DuckDB write and has one codec for all groups.
type pager struct {
	file     *file
	settings *settings
	column   *node
	chunk    *format.ColumnMetaData
	in       *bufio.Reader
	// size is how many bytes the column takes, and left how many of its levels are still to come.
	size, left int64
	dictionary *values
}

const localBuffer = 4 << 10

func (f *file) newPager(column *node, described *format.ColumnChunk) (*pager, error) {
	chunk := &described.MetaData
	start := chunk.DataPageOffset
	if at := chunk.DictionaryPageOffset; at >= int64(len(Magic)) && (at < start || start == 0) {
		start = at
	}
	size := min(chunk.TotalCompressedSize+uncounted(f.metadata.CreatedBy), f.footerStart-start)
	switch {
	case described.CryptoMetadata.Value != nil:
		what := "the encrypted column " + column.name + " of the Parquet file '" + f.URL + "'"
		return nil, diag.NotSupported.New(what)
	case described.FilePath != "":
		return nil, errSummary.New(f.URL).WithHint("leave it out with a narrower path or pattern")
	case chunk.Codec == format.LZO:
		return nil, diag.NotSupported.New("the LZO compression of the Parquet file '" + f.URL + "'")
	case chunk.NumValues != 0 && (start < int64(len(Magic)) || size <= 0 || chunk.NumValues < 0):
		return nil, fmt.Errorf("the column %s is not within the file", column.name)
	}
	buffer := int64(localBuffer)
	if f.IsRemote() {
		buffer = min(remoteBuffer, size)
	}
	in := bufio.NewReaderSize(io.NewSectionReader(f.source, start, size), int(buffer))
	return &pager{file: f, column: column, chunk: chunk, in: in, size: size, left: chunk.NumValues}, nil
}

// uncounted is how many bytes a writer may leave out of a column's size.
// The first releases of parquet-mr left out the header of its dictionary.
func uncounted(writer string) int64 {
	const longestHeader = 100
	for _, release := range []string{"1.0.", "1.1.", "1.2."} {
		if writer == "parquet-mr" || strings.HasPrefix(writer, "parquet-mr version "+release) {
			return longestHeader
		}
	}
	return 0
}

// deniesCompression reports whether a writer marks its pages of version 2 as not compressed, although they are.
// Arrow did until its release 2.0.
func deniesCompression(writer string) bool {
	return strings.HasPrefix(writer, "parquet-cpp version 1.")
}

// next gives a data page, to be released, or io.EOF.
func (r *pager) next() (*page, error) {
	for r.left > 0 {
		p, err := r.read()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errShort
		}
		if err != nil {
			return nil, fmt.Errorf("in the column %s, %w", r.path(), err)
		}
		if p != nil {
			r.left -= int64(p.levels)
			return p, nil
		}
	}
	return nil, io.EOF
}

var (
	errShort     = errors.New("the data ends too soon")
	errBadHeader = errors.New("a page's header makes no sense")
)

// storedBuffers hold a page as it is stored, until it has been decompressed.
var storedBuffers = sync.Pool{New: func() any { return new([]byte) }}

// read gives nil for a page that has no levels, such as the dictionary.
func (r *pager) read() (*page, error) {
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(r.in)).Decode(&header); err != nil {
		return nil, err
	}
	size := int(header.CompressedPageSize)
	if size < 0 || int64(size) > r.size || header.UncompressedPageSize < 0 {
		return nil, errBadHeader
	}
	buffer := storedBuffers.Get().(*[]byte)
	defer storedBuffers.Put(buffer)
	*buffer = resized(*buffer, size)
	stored := *buffer
	if _, err := io.ReadFull(r.in, stored); err != nil {
		return nil, err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return nil, errors.New("a page does not match its checksum")
	}
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		return nil, r.readDictionary(&header, stored)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return r.readV1(&header, stored)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return r.readV2(&header, stored)
	case header.Type == format.IndexPage:
		return nil, nil
	}
	return nil, errBadHeader
}

// resized drops a buffer's content. A new one has room to spare, as a column's pages differ a little in size.
func resized[T any](buffer []T, size int) []T {
	if size > cap(buffer) {
		return make([]T, size, size+size/16)
	}
	return buffer[:size]
}

// decompress fills room, or a new buffer. It passes empty data,
// which Spark writes for a page of nulls although it is no Snappy block.
func decompress(codec format.CompressionCodec, room, data []byte, size int) ([]byte, error) {
	if codec == format.Uncompressed || len(data) == 0 {
		return append(room[:0], data...), nil
	}
	plain, err := parquet.LookupCompressionCodec(codec).Decode(resized(room, size), data)
	if err != nil {
		return nil, fmt.Errorf("a page cannot be decompressed: %w", err)
	}
	return plain, nil
}

func (r *pager) readDictionary(header *format.PageHeader, stored []byte) error {
	own := &header.DictionaryPageHeader.V
	if r.dictionary != nil || own.NumValues < 0 || own.Encoding != format.Plain && !isIndexed(own.Encoding) {
		return errBadHeader
	}
	if err := r.checkSize(header, own.NumValues); err != nil {
		return err
	}
	data, err := decompress(r.chunk.Codec, nil, stored, int(header.UncompressedPageSize))
	if err != nil {
		return err
	}
	dictionary, err := new(valueRoom).decode(r.column, format.Plain, data, int(own.NumValues))
	if err != nil {
		return err
	}
	if r.column.assembled {
		dictionary.spellings = r.settings.spell(r.column, &dictionary)
	}
	r.dictionary = &dictionary
	return nil
}

// maxValue is the most that a value may take in a page, with room for its length and its levels.
const maxValue = 128<<20 + 1<<10

// checkSize refuses a page that must hold a value past the limit, before it is decompressed.
func (r *pager) checkSize(header *format.PageHeader, values int32) error {
	if header.UncompressedPageSize/max(values, 1) <= maxValue {
		return nil
	}
	return diag.OverLimit.New("a value in the column "+r.path()+" of '"+r.file.URL+"'", "128 MiB")
}

func (r *pager) path() string { return strings.Join(r.chunk.PathInSchema, ".") }

func (r *pager) start(header *format.PageHeader, levels int32) (*page, error) {
	if levels < 0 || int64(levels) > r.left {
		return nil, errors.New("a page has more values than the footer says")
	}
	if err := r.checkSize(header, levels); err != nil {
		return nil, err
	}
	p := r.column.newPage()
	p.levels, p.stored = int(levels), int64(header.UncompressedPageSize)
	return p, nil
}

func (r *pager) readV1(header *format.PageHeader, stored []byte) (*page, error) {
	own, column := &header.DataPageHeader.V, r.column
	p, err := r.start(header, own.NumValues)
	if err != nil || p.levels == 0 {
		return nil, err
	}
	p.plain, err = decompress(r.chunk.Codec, p.plain, stored, int(header.UncompressedPageSize))
	if err != nil {
		return nil, err
	}
	data := p.plain
	p.repetitions, data, err = cutLevels(p.repetitions, data, own.RepetitionLevelEncoding, column.repetition, p.levels)
	if err != nil {
		return nil, err
	}
	p.definitions, data, err = cutLevels(p.definitions, data, own.DefinitionLevelEncoding, column.definition, p.levels)
	if err != nil {
		return nil, err
	}
	return p, r.readValues(p, own.Encoding, data)
}

func (r *pager) readV2(header *format.PageHeader, stored []byte) (*page, error) {
	own := &header.DataPageHeaderV2.V
	p, err := r.start(header, own.NumValues)
	if err != nil || p.levels == 0 {
		return nil, err
	}
	middle := int(own.RepetitionLevelsByteLength)
	end := middle + int(own.DefinitionLevelsByteLength)
	if middle < 0 || end < middle || end > len(stored) {
		return nil, errBadHeader
	}
	p.repetitions, err = decodeLevels(p.repetitions, stored[:middle], r.column.repetition, p.levels)
	if err != nil {
		return nil, err
	}
	p.definitions, err = decodeLevels(p.definitions, stored[middle:end], r.column.definition, p.levels)
	if err != nil {
		return nil, err
	}
	codec := format.Uncompressed
	if own.IsCompressed.V || !own.IsCompressed.Valid || deniesCompression(r.file.metadata.CreatedBy) {
		codec = r.chunk.Codec
	}
	p.plain, err = decompress(codec, p.plain, stored[end:], max(int(header.UncompressedPageSize)-end, 0))
	if err != nil {
		return nil, err
	}
	return p, r.readValues(p, own.Encoding, p.plain)
}

const plainDictionary = format.PlainDictionary //nolint:staticcheck // writers still use it

func isIndexed(e format.Encoding) bool {
	return e == plainDictionary || e == format.RLEDictionary
}

// falseAndTrue is the dictionary that runs of booleans index.
var falseAndTrue = values{bytes: []byte{0b10}, count: 2}

func (r *pager) readValues(p *page, encoding format.Encoding, data []byte) error {
	isFirst := r.left == r.chunk.NumValues
	if isFirst && len(p.repetitions) > 0 && p.repetitions[0] != 0 {
		return errors.New("the first value starts no row")
	}
	count := run{page: p, end: p.levels}.values()
	if count == p.levels {
		p.definitions = p.definitions[:0]
	}
	switch {
	case count == 0:
		return nil
	case encoding == format.RLE && r.column.physical == format.Boolean:
		runs, _, err := cutPrefixed(data)
		if err != nil {
			return err
		}
		return p.index(&falseAndTrue, runs, 1, count)
	case !isIndexed(encoding):
		own, err := p.own.decode(r.column, encoding, data, count)
		p.values = own
		return err
	case r.dictionary == nil:
		return errors.New("the dictionary is missing")
	case len(data) == 0:
		return errShort
	}
	return p.index(r.dictionary, data[1:], int(data[0]), count)
}
