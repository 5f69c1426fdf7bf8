package convert

import (
	"encoding/binary"
	"unsafe"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
)

// Span is where a field's text lies in a buffer. Its Flags belong to whoever split the buffer.
type Span struct {
	Start, End int32
	Flags      uint32
}

// Column is one field of each of some records: every Step-th of the Spans in Data.
type Column struct {
	Data  []byte
	Spans []Span
	Step  int
	// Left receives the number of each record that a ColumnParser leaves undone. It must have room for all.
	Left []int32
}

// ColumnParser is a shortcut for the commonest input there is: a column of plain numbers of up to eight bytes.
// With no call for each field, it converts those that are sure to be clean, and leaves the rest to a Parser.
type ColumnParser struct {
	// longest is the most bytes that a number may have, without its sign, for each place of its
	// point: none at index 0, and otherwise that byte from the end, from 1. It is 0 where no number may.
	longest         [16]uint8
	float, lossless bool
}

const wordSize = 8

// LongestInColumn is the most bytes of a number that a ColumnParser takes, with its sign.
const LongestInColumn = wordSize + 1

// NewColumnParser returns nil when the type or the rules have no such shortcut.
func NewColumnParser(t value.Type, r Rules) *ColumnParser {
	if syntax := syntaxOf(r); !t.Kind.IsNumber() || isSingle(t) || !syntax.allowsPlain() {
		return nil
	}
	p := &ColumnParser{float: t.Kind == value.Float, lossless: r.Lossless}
	wholeDigits, scale := wordSize, wordSize
	if !p.float {
		limits := RangeOf(t)
		if limits.bounded && limits.least == 0 {
			return nil
		}
		wholeDigits, scale = limits.wholeDigits, limits.scale
		if limits.bounded {
			wholeDigits--
		}
	}
	p.longest[0] = uint8(min(wholeDigits, wordSize))
	for places := 1; places <= min(scale, wordSize-1); places++ {
		p.longest[places+1] = uint8(min(wholeDigits+1+places, wordSize))
	}
	return p
}

// lastWord reads a field without its sign, with zeros removed. The bytes before it become leading zeros.
// The size is 0 when the field is empty, or too near the start of the data.
func lastWord(data []byte, span *Span) (word uint64, size uint, negative int64) {
	start, end := uint(uint32(span.Start)), uint(uint32(span.End))
	if start >= end || end > uint(len(data)) || end < wordSize {
		return 0, 0, 0
	}
	if data[start] == '-' {
		negative = 1
	}
	size = end - start - uint(negative)
	last := (*[wordSize]byte)(unsafe.Add(unsafe.Pointer(&data[start]), end-start-wordSize))
	return (binary.LittleEndian.Uint64(last[:]) ^ zeros) & lastBytes[size%16], size, negative
}

// lastBytes masks so many of a word's last bytes.
var lastBytes = [16]uint64{
	0, 0xFF << 56, 0xFFFF << 48, 0xFFFFFF << 40, 0xFFFFFFFF << 32, 0xFFFFFFFFFF << 24, 0xFFFFFFFFFFFF << 16,
	0xFFFFFFFFFFFFFF << 8, 1<<64 - 1,
}

// pointOf gives the lowest bit of a word's point, or 0, and whether all its other bytes are digits.
func pointOf(word uint64) (unit uint64, plain bool) {
	unit = nonDigits(word) >> 7
	return unit, unit&(unit-1)|(word&(unit*0xFF)^unit*('.'^'0')) == 0
}

// placeOf gives the byte from the end that a unit marks, from 1, or 0.
func placeOf(unit uint64) uint64 { return unit * 0x0807060504030201 >> 56 & 15 }

// doubts reports whether the rules may refuse a number for not starting with 1 to 9.
func (p *ColumnParser) doubts(word uint64, size uint) bool {
	return p.lossless && uint8(word>>(-8*int(size)&63))-1 > 8
}

// Check passes over the column's clean numbers.
func (p *ColumnParser) Check(c *Column) {
	c.Left = c.Left[:0]
	for i := 0; uint(i) < uint(len(c.Spans)); i += c.Step {
		word, size, _ := lastWord(c.Data, &c.Spans[i])
		if unit, plain := pointOf(word); !plain || size-1 >= uint(p.longest[placeOf(unit)]) || p.doubts(word, size) {
			c.leave(i)
		}
	}
}

// Parse converts the column's clean numbers into every stride-th value.
func (p *ColumnParser) Parse(c *Column, values []value.Value, stride int) {
	c.Left = c.Left[:0]
	if p.longest[2] == 0 {
		p.parseWhole(c, values, stride)
	} else {
		p.parsePointed(c, values, stride)
	}
}

func (p *ColumnParser) parseWhole(c *Column, values []value.Value, stride int) {
	for i, at := 0, 0; uint(i) < uint(len(c.Spans)); i, at = i+c.Step, at+stride {
		word, size, negative := lastWord(c.Data, &c.Spans[i])
		if nonDigits(word) != 0 || size-1 >= uint(p.longest[0]) || p.doubts(word, size) {
			c.leave(i)
			continue
		}
		values[at] = value.OfInt(int64(eightDigits(word)) ^ -negative + negative)
	}
}

func (p *ColumnParser) parsePointed(c *Column, values []value.Value, stride int) {
	for i, at := 0, 0; uint(i) < uint(len(c.Spans)); i, at = i+c.Step, at+stride {
		word, size, negative := lastWord(c.Data, &c.Spans[i])
		unit, plain := pointOf(word)
		place := placeOf(unit)
		if !plain || size-1 >= uint(p.longest[place]) || p.doubts(word, size) {
			c.leave(i)
			continue
		}
		n := int64(eightDigits(withoutPoint(word, unit))) ^ -negative + negative
		if p.float {
			values[at] = value.OfReal(float64(n) / float64(units[place]))
		} else {
			values[at] = decimal.Short(n, units[place])
		}
	}
}

// units are by the place of a number's point.
var units = [16]int64{1, 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// leave lists the record whose span is at index.
func (c *Column) leave(index int) {
	c.Left = c.Left[:len(c.Left)+1]
	c.Left[len(c.Left)-1] = int32(uint32(index) / uint32(c.Step))
}
