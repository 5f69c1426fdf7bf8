package parquetfile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
	"github.com/segmentio/asm/ascii"

	"copyinto/planner/value"
	"copyinto/planner/value/variant"
)

// values are those of a page or a dictionary. Plain ones stay in the memory that they were decompressed into.
type values struct {
	count int
	// bytes holds bits, or arrays that offsets or size delimit. A number is an array, with its low byte first.
	bytes   []byte
	offsets []uint32
	size    int
	// gap is how many bytes lie between an offset and its array.
	gap uint32
	// isUTF8 is set when offsets delimit the arrays, and each is known to be UTF-8.
	// isBare is set when none needs an escape in JSON either.
	isUTF8, isBare bool
	// spellings, in a dictionary that has them, spare each row the making of its value's JSON.
	spellings []spelling
}

// valueRoom is the memory that one page's values take, and a later page may use again.
type valueRoom struct {
	bytes   []byte
	offsets []uint32
	int64s  []int64
}

// decode reads count values. It may keep data, and change it.
func (r *valueRoom) decode(column *node, e format.Encoding, data []byte, count int) (v values, err error) {
	v = values{count: count, size: column.size}
	if column.physical == format.ByteArray {
		err = r.decodeArrays(&v, e, data)
		v.isUTF8 = err == nil && v.holdsUTF8()
		v.isBare = v.isUTF8 && column.assembled && variant.IsBare(value.Alias(v.bytes))
		return v, err
	}
	size := count * column.size
	if column.physical == format.Boolean {
		size = (count + 7) / 8
	}
	switch {
	case e == format.Plain:
		v.bytes = data // some writers pad their pages
	case e == format.ByteStreamSplit && len(data) != size:
		return v, errors.New("a page's streams of bytes have another length than its values need")
	default:
		err = r.decodeFixed(column, parquet.LookupEncoding(e), data)
		v.bytes = r.bytes
	}
	if err == nil && len(v.bytes) < size {
		return v, errShort
	}
	return v, err
}

func (r *valueRoom) decodeFixed(column *node, e encoding.Encoding, data []byte) (err error) {
	isInteger := column.physical == format.Int32 || column.physical == format.Int64
	switch {
	case column.physical == format.Boolean:
		r.bytes, err = e.DecodeBoolean(r.bytes, data)
	case column.physical == format.FixedLenByteArray, e.Encoding() == format.ByteStreamSplit:
		r.bytes, err = e.DecodeFixedLenByteArray(r.bytes, data, column.size)
	case isInteger && e.Encoding() == format.DeltaBinaryPacked:
		err = r.addDeltas(column, e, data)
	default:
		err = errors.New("a page has the encoding " + e.String() + ", which its values cannot have")
	}
	return err
}

// addDeltas works in 64 bits, as DuckDB does for an unsigned column of 32. The low half is the same.
func (r *valueRoom) addDeltas(column *node, e encoding.Encoding, data []byte) (err error) {
	const wordSize = 8
	r.int64s, err = e.DecodeInt64(r.int64s, data)
	out := slices.Grow(r.bytes[:0], len(r.int64s)*column.size+wordSize)
	for _, n := range r.int64s {
		out = binary.LittleEndian.AppendUint64(out, uint64(n))[:len(out)+column.size]
	}
	r.bytes = out
	return err
}

func (r *valueRoom) decodeArrays(v *values, e format.Encoding, data []byte) (err error) {
	if e == format.Plain {
		return r.splitArrays(v, data)
	}
	r.bytes, r.offsets, err = parquet.LookupEncoding(e).DecodeByteArray(r.bytes, data, r.offsets)
	v.bytes, v.offsets = r.bytes, r.offsets
	if err == nil && len(v.offsets) <= v.count {
		return errShort
	}
	return err
}

// splitArrays finds arrays that each follow their length, and leaves whatever pads the page.
// The lengths become spaces, so that all the arrays can be checked as one text.
func (r *valueRoom) splitArrays(v *values, data []byte) error {
	offsets, rest := append(slices.Grow(r.offsets[:0], min(v.count, len(data)/lengthSize)+1), 0), data
	for range v.count {
		_, after, err := cutPrefixed(rest)
		if err != nil {
			return err
		}
		copy(rest[:lengthSize], "    ")
		rest = after
		offsets = append(offsets, uint32(len(data)-len(rest)))
	}
	r.offsets = offsets
	v.bytes, v.offsets, v.gap = data[:len(data)-len(rest)], offsets, lengthSize
	return nil
}

// holdsUTF8 checks all the arrays at once. Sound text stays so when it is cut where characters start.
func (v *values) holdsUTF8() bool {
	if len(v.bytes) > math.MaxInt32 {
		return false
	}
	splits := func(offset uint32) bool { return int(offset) < len(v.bytes) && !utf8.RuneStart(v.bytes[offset]) }
	return ascii.Valid(v.bytes) || utf8.Valid(v.bytes) && !slices.ContainsFunc(v.offsets, splits)
}

// bounds gives the range of bytes that holds an array of any length.
func (v *values) bounds(at int) (start, end uint32) { return v.offsets[at] + v.gap, v.offsets[at+1] }

// gather gives the integer, or the bits of the double, at each of some places. That for noValue means nothing.
func (v *values) gather(room []int64, places []int32) []int64 {
	numbers := slices.Grow(room[:0], len(places))[:len(places)]
	for i := 0; i < len(places) && v.count > 0; i++ {
		numbers[i] = datum{v, int(max(places[i], 0))}.integer()
	}
	return numbers
}

// datum is one of some values.
type datum struct {
	*values
	at int
}

func (d datum) boolean() bool { return d.bytes[d.at/8]>>(d.at%8)&1 != 0 }

func (d datum) integer() int64 {
	if d.size == 4 {
		return int64(int32(binary.LittleEndian.Uint32(d.bytes[d.at*4:])))
	}
	return int64(binary.LittleEndian.Uint64(d.bytes[d.at*8:]))
}

func (d datum) array() []byte {
	if d.size > 0 {
		return d.bytes[d.at*d.size : (d.at+1)*d.size]
	}
	start, end := d.bounds(d.at)
	return d.bytes[start:end]
}
