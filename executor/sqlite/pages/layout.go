package pages

import (
	"slices"

	"copyinto/planner/value"
)

// Layout says where the fields of a table's records go in a row of values.
type Layout struct {
	// Places has an index in the row for each field, or -1 for one that is not wanted.
	Places []int
	// Reals are the places of REAL columns, whose whole numbers SQLite stores as integers.
	Reals []int
	// IDs are the places that take the row's id.
	IDs []int
}

// Fill decodes a leaf's row at index, whose text then aliases the leaf. It reports false if that is damaged.
func (l *Layout) Fill(row []value.Value, leaf Leaf, index int) (id int64, ok bool) {
	defer func() { ok = recover() == nil }()
	id, record := leaf.Row(index)
	record = slices.Clip(record)
	header, at := varint(record)
	body := int(header)
	for _, place := range l.Places {
		serial := uint64(serialNull) // a record may end early
		if at < int(header) {
			serial = uint64(record[at])
			size := 1
			if serial >= 0x80 {
				serial, size = varint(record[at:])
			}
			at += size
		}
		end := body + sizeOf(serial)
		switch {
		case place < 0:
		case serial >= serialText && serial%2 == serialText%2:
			row[place] = value.OfText(value.Alias(record[body:end]))
		default:
			row[place] = decode(serial, record[body:end])
		}
		body = end
	}
	for _, place := range l.Reals {
		if row[place].Class() == value.IntClass {
			row[place] = value.OfReal(float64(row[place].Int()))
		}
	}
	for _, place := range l.IDs {
		row[place] = value.OfInt(id)
	}
	return id, true
}
