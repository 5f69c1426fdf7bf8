package parquetfile

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"

	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// page is a decoded page of one column. It has a level for each value or null, and a datum for each value.
type page struct {
	// source is nil for a page that parquet-go did not decode, and stored is its size.
	source parquet.Page
	stored int64
	levels int
	// repetitions and definitions are empty where they would all be zero.
	repetitions, definitions []byte
	// present is the definition level of a value.
	present byte
	// indexes, when set, lead from a datum to its place in the dictionary, which the rest then holds.
	indexes []int32
	int32s  []int32
	int64s  []int64
	floats  []float32
	doubles []float64
	int96s  []deprecated.Int96
	// bytes holds bits, or arrays that offsets or size delimit.
	bytes   []byte
	offsets []uint32
	size    int
	// isUTF8 is set when offsets delimit the arrays, and each is known to be UTF-8.
	isUTF8 bool
}

func newPage(source parquet.Page, column *node) *page {
	p := &page{
		source: source, stored: source.Size(), levels: int(source.NumValues()), present: column.definition,
		repetitions: source.RepetitionLevels(), definitions: source.DefinitionLevels(),
	}
	data := source.Data()
	if dictionary := source.Dictionary(); dictionary != nil {
		p.indexes, data = data.Int32(), dictionary.Page().Data()
	}
	switch data.Kind() {
	case encoding.Boolean:
		p.bytes = data.Boolean()
	case encoding.Int32:
		p.int32s = data.Int32()
	case encoding.Int64:
		p.int64s = data.Int64()
	case encoding.Int96:
		p.int96s = data.Int96()
	case encoding.Float:
		p.floats = data.Float()
	case encoding.Double:
		p.doubles = data.Double()
	case encoding.ByteArray:
		p.bytes, p.offsets = data.ByteArray()
	case encoding.FixedLenByteArray:
		p.bytes, p.size = data.FixedLenByteArray()
	}
	return p
}

// holdsUTF8 checks all of a page's arrays at once. Sound text stays so when it is cut where characters start.
func (p *page) holdsUTF8() bool {
	if p.offsets == nil || len(p.bytes) > math.MaxInt32 {
		return false
	}
	splits := func(offset uint32) bool { return int(offset) < len(p.bytes) && !utf8.RuneStart(p.bytes[offset]) }
	return convert.IsASCII(value.Alias(p.bytes)) || utf8.Valid(p.bytes) && !slices.ContainsFunc(p.offsets, splits)
}

// datum is one value of a page.
type datum struct {
	*page
	at int
}

func (d datum) boolean() bool { return d.bytes[d.at/8]>>(d.at%8)&1 != 0 }

func (d datum) integer() int64 {
	if d.int32s != nil {
		return int64(d.int32s[d.at])
	}
	return d.int64s[d.at]
}

func (d datum) array() []byte {
	if d.offsets != nil {
		return d.bytes[d.offsets[d.at]:d.offsets[d.at+1]]
	}
	return d.bytes[d.at*d.size : (d.at+1)*d.size]
}

// run is a range of a page's levels, and the place of its first datum.
type run struct {
	page             *page
	level, end, next int
}

// cursor walks the runs of one column.
type cursor struct {
	run
	rest []run
}

func newCursor(runs []run) cursor { return cursor{runs[0], runs[1:]} }

func (c *cursor) definition() byte {
	if len(c.page.definitions) == 0 {
		return 0
	}
	return c.page.definitions[c.level]
}

// repeatsAt reports whether the next level adds an item to the list at this depth.
func (c *cursor) repeatsAt(repetition byte) bool {
	return c.level < c.end && c.page.repetitions[c.level] == repetition
}

// take passes one level, and gives its value if it has one.
func (c *cursor) take() (d datum, ok bool) {
	p := c.page
	if ok = len(p.definitions) == 0 || p.definitions[c.level] == p.present; ok {
		d = (datum{p, c.next})
		if p.indexes != nil {
			d.at = int(p.indexes[c.next])
		}
		c.next++
	}
	c.level++
	if c.level == c.end && len(c.rest) > 0 {
		*c = newCursor(c.rest)
	}
	return d, ok
}

// skipRow passes the rest of a row.
func (c *cursor) skipRow() {
	for c.take(); c.level < c.end && len(c.page.repetitions) > 0 && c.page.repetitions[c.level] != 0; {
		c.take()
	}
}

// cut finds where so many rows end, and how many of them the run lacks.
func (r run) cut(rows int) (end, lacking int) {
	if len(r.page.repetitions) == 0 {
		taken := min(rows, r.end-r.level)
		return r.level + taken, rows - taken
	}
	for end = r.level; end < r.end; end++ {
		if r.page.repetitions[end] == 0 {
			if rows == 0 {
				break
			}
			rows--
		}
	}
	return end, rows
}

func (r run) values() int {
	if len(r.page.definitions) == 0 {
		return r.end - r.level
	}
	return bytes.Count(r.page.definitions[r.level:r.end], []byte{r.page.present})
}
