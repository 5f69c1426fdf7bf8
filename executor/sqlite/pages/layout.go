package pages

import (
	"encoding/binary"
	"slices"

	"copyinto/planner/value"
)

// Raw is a table's pages, and the way to decode them.
type Raw struct {
	Tree   *Tree
	Layout Layout
}

// Layout says where the fields of a table's records go in a row of values.
type Layout struct {
	// Places has an index in the row for each field, or -1 for one that is not wanted.
	Places []int
	// Reals are the places of REAL columns, whose whole numbers SQLite stores as integers.
	Reals []int
	// IDs are the places that take the row's id.
	IDs []int
}

// Only gives the layout of some of the places.
func (l *Layout) Only(isWanted func(place int) bool) Layout {
	isLeftOut := func(place int) bool { return place < 0 || !isWanted(place) }
	only := Layout{Reals: slices.DeleteFunc(slices.Clone(l.Reals), isLeftOut), IDs: l.IDs}
	for field, place := range l.Places {
		if !isLeftOut(place) {
			only.Places = append(only.Places, slices.Repeat([]int{-1}, field-len(only.Places))...)
			only.Places = append(only.Places, place)
		}
	}
	return only
}

// Fill decodes a leaf's row at index, whose text then aliases the leaf, and returns its id. It panics on damage.
func (l *Layout) Fill(row []value.Value, leaf *Leaf, index int) int64 {
	id, record := leaf.Row(index)
	headerSize, at := varint(record)
	types, body := record[at:headerSize], record[headerSize:len(record):len(record)]
	for _, place := range l.Places {
		serial := uint64(serialNull) // a record may end early
		if len(types) > 0 {
			serial, at = uint64(types[0]), 1
			if serial >= 0x80 {
				serial, at = varint(types)
			}
			types = types[at:]
		}
		size := sizeOf(serial)
		switch {
		case place < 0:
		case serial >= serialText && serial%2 == serialText%2:
			row[place] = value.OfText(value.Alias(body[:size]))
		case serial-1 < serialReal-1 && len(body) >= wordSize: // an integer, read with what follows it
			row[place] = value.OfInt(int64(binary.BigEndian.Uint64(body)) >> ((64 - 8*size) & 63))
		default:
			row[place] = decode(serial, body[:size])
		}
		body = body[size:]
	}
	for _, place := range l.Reals {
		if row[place].Class() == value.IntClass {
			row[place] = value.OfReal(float64(row[place].Int()))
		}
	}
	for _, place := range l.IDs {
		row[place] = value.OfInt(id)
	}
	return id
}
