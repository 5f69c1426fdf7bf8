package pages

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"copyinto/planner/value"
)

// Records are rows in SQLite's form, each after the start of a cell that lacks its row id. The zero Records is empty.
type Records struct {
	// data goes on past the last record, with room that has been claimed.
	data []byte
	ends []int
	// longest is the size of the longest record.
	longest int
	// anyLongText is set once a text's serial type has taken more than a byte, so that headers differ in size.
	anyLongText bool
}

// FieldSet holds some of a record's fields, and with each all those that are a multiple of 64 away.
type FieldSet uint64

// MayHave reports whether the set holds a field.
func (s FieldSet) MayHave(field int) bool { return s>>(field&63)&1 != 0 }

// Add encodes some rows. It gives the fields in which any of them holds bytes, as a text does.
func (r *Records) Add(rows value.Grid) (texts FieldSet) {
	first := len(r.ends)
	r.ends = slices.Grow(r.ends, rows.Rows)[:first+rows.Rows]
	ends, values, width, stride := r.ends[first:], rows.Values, rows.Width, rows.Stride
	at, header := r.start(first), headerSize(width)
	clear(ends) // for the reason that claim has
	for i := range ends {
		row, start := values[i*stride:][:width], at+prefixSize
		if r.anyLongText {
			header = headerOf(row)
		}
		end, found := encode(r.data, start, header, row)
		if end == misfit {
			exact := headerOf(row)
			r.anyLongText = r.anyLongText || exact != header
			r.claim(start + roomFor(row))
			end, found = encode(r.data, start, exact, row)
		}
		putLength((*[prefixSize]byte)(r.data[at:]), end-start)
		r.longest = max(r.longest, end-start)
		at, ends[i], texts = end, end, texts|found
	}
	return texts
}

// claim makes data at least so long. Another core has read this memory last,
// and clearing it takes it back many times sooner than the small writes of encode would.
func (r *Records) claim(size int) {
	const step = 4 << 10
	if size <= len(r.data) {
		return
	}
	size += min(size, step)
	if size > cap(r.data) {
		r.data = append(make([]byte, 0, 2*size), r.data...)
	}
	clear(r.data[len(r.data):size])
	r.data = r.data[:size]
}

// Len is the number of records.
func (r *Records) Len() int { return len(r.ends) }

// Size is the number of bytes that the records from index from up to index to take.
func (r *Records) Size(from, to int) int { return r.start(to) - r.start(from) }

// At gives the record at index.
func (r *Records) At(index int) []byte { return r.data[r.start(index)+prefixSize : r.ends[index]] }

// Reset drops the records, and keeps their memory.
func (r *Records) Reset() { *r = Records{data: r.data[:0], ends: r.ends[:0]} }

func (r *Records) start(index int) int {
	if index == 0 {
		return 0
	}
	return r.ends[index-1]
}

// AppendRecord adds a row's record to dst.
func AppendRecord(dst []byte, row []value.Value) []byte {
	out := slices.Grow(dst, roomFor(row))
	end, _ := encode(out[:cap(out)], len(dst), headerOf(row), row)
	return out[:end]
}

const wordSize = 8

// fieldRoom is what encode needs for a field besides its text and its place in the header.
// A number is written as a whole word, of which the next field may overwrite the end.
const fieldRoom = max(wordSize, maxVarint)

// roomFor is what encode needs for a row.
func roomFor(row []value.Value) int {
	size := headerOf(row) + fieldRoom*len(row)
	for i := range row {
		size += len(row[i].Text())
	}
	return size
}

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

// fixedForm is how a NULL or a number is stored: its serial type, its size, and the shift that puts its bytes first.
type fixedForm uint32

func formOf(serial uint8) fixedForm {
	size := fixedForm(fixedSizes[serial])
	return (64-8*size)&63 | fixedForm(serial)<<8 | size<<16
}

func (f fixedForm) shift() fixedForm { return f & 63 }
func (f fixedForm) serial() byte     { return byte(f >> 8) }
func (f fixedForm) size() int        { return int(f >> 16) }

// rangeOf is the same for integers of one sign that need the same number of bits. It is the sign and
// the exponent of a float, which AMD's processors give far sooner than the place of the highest bit.
// Adding a half puts -128 with 127, and keeps 0 and 1 apart. Rounding only affects those that need eight bytes.
func rangeOf(n int64) uint64 { return math.Float64bits(float64(n)+0.5) >> 52 }

// fixedForms are by class and range.
var fixedForms [value.TextClass][1 << 12]fixedForm

func init() {
	set := func(n int64, serial uint8) {
		fixedForms[value.IntClass][rangeOf(n)] = formOf(serial)
		fixedForms[value.RealClass][rangeOf(n)] = formOf(serialReal)
	}
	for needed := 1; needed < 64; needed++ {
		serial, least := [...]uint8{1, 2, 3, 4, 5, 5, 6, 6}[needed/8], int64(1)<<(needed-1)
		set(least, serial)
		set(^least, serial)
	}
	set(-1, 1)
	set(math.MaxInt64, 6)
	set(math.MinInt64, 6)
	set(0, serialZero)
	set(1, serialZero+1)
}

// copyShort copies from 4 to 16 bytes as four pieces that may overlap, so that their number costs no branch.
func copyShort(to, from unsafe.Pointer, n int) {
	inner := min(n-4, 4)
	*(*[4]byte)(to) = *(*[4]byte)(from)
	*(*[4]byte)(unsafe.Add(to, inner)) = *(*[4]byte)(unsafe.Add(from, inner))
	*(*[4]byte)(unsafe.Add(to, n-4-inner)) = *(*[4]byte)(unsafe.Add(from, n-4-inner))
	*(*[4]byte)(unsafe.Add(to, n-4)) = *(*[4]byte)(unsafe.Add(from, n-4))
}

// misfit is the end of a record that lacks room, or whose header has another size than was said.
const misfit = -1

// encode writes a record, and returns its end and the fields that hold bytes.
// Numbers and NULLs take no branch, as a column may mix them at random.
func encode(out []byte, at, header int, row []value.Value) (end int, texts FieldSet) {
	room := len(out) - at - header - fieldRoom*len(row)
	if room < 0 {
		return misfit, 0
	}
	base := unsafe.Pointer(unsafe.SliceData(out))
	types, body := at+1, at+header
	out[at] = byte(header)
	if header >= 0x80 {
		types = len(appendVarint(out[:at], uint64(header)))
	}
	for i := range row {
		v := &row[i]
		if class := v.Class(); class < value.TextClass {
			n := v.Int()
			form := fixedForms[class][rangeOf(n)]
			binary.BigEndian.PutUint64((*[wordSize]byte)(unsafe.Add(base, body))[:], uint64(n)<<form.shift())
			*(*byte)(unsafe.Add(base, types)) = form.serial()
			types, body = types+1, body+form.size()
			continue
		}
		text := v.Text()
		if room -= len(text); room < 0 {
			return misfit, 0
		}
		serial := serialText + 2*len(text) - int(v.Class()-value.TextClass)
		if serial < 0x80 {
			*(*byte)(unsafe.Add(base, types)) = byte(serial)
			types++
		} else {
			types = len(appendVarint(out[:types], uint64(serial)))
		}
		texts |= 1 << (i & 63)
		if to := unsafe.Add(base, body); 4 <= len(text) && len(text) <= 16 {
			copyShort(to, unsafe.Pointer(unsafe.StringData(text)), len(text))
		} else {
			copy(unsafe.Slice((*byte)(to), len(text)), text)
		}
		body += len(text)
	}
	if types != at+header {
		return misfit, 0
	}
	return body, texts
}
