package pages

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"copyinto/planner/value"
)

// Records are rows in SQLite's form, each after room for the start of a cell. The zero Records is empty.
type Records struct {
	data []byte
	ends []int
}

// Add encodes some rows. It reports whether any of their values holds bytes, as a text does.
func (r *Records) Add(rows value.Grid) (anyText bool) {
	text, anyLong := measure(rows.Values)
	at, first := len(r.data), len(r.ends)
	data := slices.Grow(r.data, rows.Rows*(prefixSize+mostBesidesText(rows.Width))+text)
	ends := slices.Grow(r.ends, rows.Rows)[:first+rows.Rows]
	out, header := data[:cap(data)], headerSize(rows.Width)
	for i := range rows.Rows {
		row := rows.Row(i)
		if anyLong {
			header = headerOf(row)
		}
		at = encode(out, at+prefixSize, header, row)
		ends[first+i] = at
	}
	r.data, r.ends = out[:at], ends
	return text > 0
}

// Len is the number of records.
func (r *Records) Len() int { return len(r.ends) }

// Size is the number of bytes that the records from index from up to index to take.
func (r *Records) Size(from, to int) int { return r.start(to) - r.start(from) }

// At gives the record at index.
func (r *Records) At(index int) []byte { return r.data[r.start(index)+prefixSize : r.ends[index]] }

// Reset drops the records, and keeps their memory.
func (r *Records) Reset() { r.data, r.ends = r.data[:0], r.ends[:0] }

func (r *Records) start(index int) int {
	if index == 0 {
		return 0
	}
	return r.ends[index-1]
}

// AppendRecord adds a row's record to dst.
func AppendRecord(dst []byte, row []value.Value) []byte {
	text, _ := measure(row)
	out := slices.Grow(dst, mostBesidesText(len(row))+text)
	return out[:encode(out[:cap(out)], len(dst), headerOf(row), row)]
}

func measure(values []value.Value) (text int, anyLong bool) {
	spare := 0
	for i := range values {
		n := len(values[i].Text())
		text, spare = text+n, spare|(longestShortText-n)
	}
	return text, spare < 0
}

const wordSize = 8

// mostBesidesText is the room that a record needs. A number is written as a whole word, of which the next field may
// overwrite the end.
func mostBesidesText(fields int) int { return maxVarint + (1+wordSize)*fields }

// headerSize is that of a header whose serial types take so many bytes. It counts its own bytes too.
func headerSize(types int) int { return types + varintSize(uint64(types+varintSize(uint64(types+1)))) }

func headerOf(row []value.Value) int {
	types := len(row)
	for i := range row {
		if n := len(row[i].Text()); n > longestShortText {
			types += varintSize(uint64(serialText+2*n)) - 1
		}
	}
	return headerSize(types)
}

// fixedForm is how a NULL or a number is stored.
type fixedForm struct{ serial, size, shift, _ uint8 }

// fixedForms are by class, and by the number of bits that an integer needs besides its sign.
var fixedForms = func() (forms [value.TextClass][64]fixedForm) {
	for needed := range 64 {
		serial := [...]uint8{1, 2, 3, 4, 5, 5, 6, 6}[needed/8]
		if needed < 2 {
			serial = serialZero + uint8(needed)
		}
		size := fixedSizes[serial]
		forms[value.IntClass][needed] = fixedForm{serial: serial, size: size, shift: 64 - 8*size}
		forms[value.RealClass][needed] = fixedForm{serial: serialReal, size: wordSize}
	}
	return forms
}()

// encode writes a record, whose header has this size, at a place with room for it, and returns its end.
// Numbers and NULLs take no branch, as a column may mix them at random.
func encode(out []byte, at, header int, row []value.Value) int {
	types, body := putVarint(out, at, header), at+header
	for i := range row {
		v := &row[i]
		if class := v.Class(); class < value.TextClass {
			n := v.Int()
			// No negative number may pass for 0 or 1, which are stored in no bytes.
			magnitude := uint64(n^n>>63) | uint64(n>>63&2)
			form := fixedForms[class][(bits.Len64(magnitude<<1|1)-1)&63]
			binary.BigEndian.PutUint64(out[body:body+wordSize:body+wordSize], uint64(n)<<(form.shift&63))
			out[types] = form.serial
			types, body = types+1, body+int(form.size)
			continue
		}
		types = putVarint(out, types, serialText+2*len(v.Text())-int(v.Class()-value.TextClass))
		body += copy(out[body:], v.Text())
	}
	return body
}
