package rows

import (
	"encoding/binary"
	"math"

	"copyinto/planner/value"
)

// A packed row is each value's class and then its bits, or its length and bytes; and then endOfRow.
// It never outlives the process, so it is made for speed and not for size.
const (
	endOfRow   = 0xff
	numberSize = 8
	lengthSize = 4 // SQLite's values are below 2 GiB
)

// Pack appends a copy of a row to block.
func Pack(block []byte, row []value.Value) []byte {
	for i := range row {
		v := &row[i]
		block = append(block, byte(v.Class()))
		switch v.Class() {
		case value.IntClass:
			block = binary.LittleEndian.AppendUint64(block, uint64(v.Int()))
		case value.RealClass:
			block = binary.LittleEndian.AppendUint64(block, math.Float64bits(v.Real()))
		case value.TextClass, value.BlobClass:
			block = append(binary.LittleEndian.AppendUint32(block, uint32(len(v.Text()))), v.Text()...)
		}
	}
	return append(block, endOfRow)
}

// Unpack appends the values of block's first row to row. They alias block.
func Unpack(row []value.Value, block []byte) (_ []value.Value, rest []byte) {
	for {
		class := value.Class(block[0])
		block = block[1:]
		switch class {
		case endOfRow:
			return row, block
		case value.NullClass:
			row = append(row, value.Null)
		case value.IntClass:
			row, block = append(row, value.OfInt(int64(binary.LittleEndian.Uint64(block)))), block[numberSize:]
		case value.RealClass:
			row = append(row, value.OfReal(math.Float64frombits(binary.LittleEndian.Uint64(block))))
			block = block[numberSize:]
		default:
			end := lengthSize + int(binary.LittleEndian.Uint32(block))
			v := value.OfBlob(block[lengthSize:end])
			if class == value.TextClass {
				v = value.OfText(v.Text())
			}
			row, block = append(row, v), block[end:]
		}
	}
}
