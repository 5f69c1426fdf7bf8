// Package pages writes rows in SQLite's file format (https://sqlite.org/fileformat2.html),
// so that SQLite can copy them from a scratch file without decoding them.
package pages

import (
	"encoding/binary"
	"math"

	"copyinto/planner/value"
)

// A record is a header of serial types, one for each field, and then the fields' bytes.
const (
	serialNull = 0
	serialReal = 7
	serialZero = 8
	serialBlob = 12 // plus twice the length
	serialText = 13 // plus twice the length
)

// longestShortText is the longest whose serial type takes one byte.
const longestShortText = (0x7f - serialText) / 2

// fixedSizes are the sizes of the fields whose serial type is below serialBlob.
var fixedSizes = [serialBlob]uint8{0, 1, 2, 3, 4, 6, 8, 8}

// Decode appends a record's values to dst. They alias the record.
func Decode(dst []value.Value, record []byte) []value.Value {
	header, at := varint(record)
	for body := record[header:]; at < int(header); {
		serial, n := varint(record[at:])
		size := sizeOf(serial)
		dst = append(dst, decode(serial, body[:size]))
		at, body = at+n, body[size:]
	}
	return dst
}

// Field returns one value of a record, which it aliases.
func Field(record []byte, index int) value.Value {
	f := locate(record, index)
	return decode(f.serial, record[f.body:f.bodyEnd])
}

// Replace appends to dst a copy of a record in which one field is v.
func Replace(dst, record []byte, index int, v value.Value) []byte {
	f := locate(record, index)
	var buffer [32]byte
	alone := AppendRecord(buffer[:0], []value.Value{v})
	serial, body := alone[1:alone[0]], alone[alone[0]:]
	types := f.typeStart - f.firstType + len(serial) + f.headerEnd - f.typeEnd
	dst = append(appendVarint(dst, uint64(headerSize(types))), record[f.firstType:f.typeStart]...)
	dst = append(append(dst, serial...), record[f.typeEnd:f.body]...)
	return append(append(dst, body...), record[f.bodyEnd:]...)
}

// field is where one field's serial type and bytes lie in a record.
type field struct {
	serial                                   uint64
	firstType, typeStart, typeEnd, headerEnd int
	body, bodyEnd                            int
}

func locate(record []byte, index int) field {
	header, first := varint(record)
	f := field{firstType: first, typeEnd: first, headerEnd: int(header), bodyEnd: int(header)}
	for range index + 1 {
		var n int
		f.serial, n = varint(record[f.typeEnd:])
		f.typeStart, f.typeEnd = f.typeEnd, f.typeEnd+n
		f.body, f.bodyEnd = f.bodyEnd, f.bodyEnd+sizeOf(f.serial)
	}
	return f
}

func sizeOf(serial uint64) int {
	if serial < serialBlob {
		return int(fixedSizes[serial])
	}
	return int(serial-serialBlob) / 2
}

func decode(serial uint64, body []byte) value.Value {
	switch {
	case serial == serialNull:
		return value.Null
	case serial < serialReal:
		n := int64(int8(body[0]))
		for _, b := range body[1:] {
			n = n<<8 | int64(b)
		}
		return value.OfInt(n)
	case serial == serialReal:
		return value.OfReal(math.Float64frombits(binary.BigEndian.Uint64(body)))
	case serial < serialBlob:
		return value.OfInt(int64(serial - serialZero))
	case serial%2 == serialBlob%2:
		return value.OfBlob(body)
	}
	return value.OfText(value.Alias(body))
}
