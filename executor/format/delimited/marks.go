package delimited

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	blockSize = 64
	eachByte  = 0x0101010101010101
	lowBits   = 0x7F * eachByte
	highBits  = 0x80 * eachByte
	// gather moves the high bit of each byte into the top byte, in order.
	gather = 0x0002040810204081
)

// wordIndex describes a piece with one bit for each of its bytes.
type wordIndex struct {
	// marks has the separators and line feeds; quotes is empty when the piece has none that matter.
	marks, quotes []uint64
	ascii         bool

	// ends has the marks that are outside quotes.
	// It holds up to stop, the first place that only the general path understands.
	ends, outside []uint64
	stop          int
	// doubled[nextDoubled:] are the places of the doubled quotes that no field has yet been flagged for.
	doubled     []int32
	nextDoubled int
	// rareAt holds the next place of each rare byte.
	rareAt [3]int
}

func (x *wordIndex) build(w *wordFormat, data []byte) {
	whole := len(data) / blockSize
	sized := func(blocks []uint64) []uint64 { return slices.Grow(blocks[:0], whole+1)[:whole+1] }
	var last [blockSize]byte
	copy(last[:], data[whole*blockSize:])
	x.marks, x.quotes = sized(x.marks), x.quotes[:0]
	seen := markEnds(x.marks[:whole], data, w.separator) | markEnds(x.marks[whole:], last[:], w.separator)
	x.ends, x.ascii, x.rareAt, x.stop = x.marks, seen&highBits == 0, [3]int{-1, -1, -1}, -1
	if (w.quoted || w.watched) && bytes.IndexByte(data, w.quote) >= 0 {
		x.quotes, x.outside = sized(x.quotes), sized(x.outside)
		markQuotes(x.quotes[:whole], data, w.quote)
		markQuotes(x.quotes[whole:], last[:], w.quote)
		x.ends = x.outside
	}
}

// differs sets the high bit of each byte of word's low bits that is not the pattern's.
func differs(word, pattern uint64) uint64 { return word&lowBits ^ pattern + lowBits }

// pack gives a byte of a word's high bits.
func pack(word uint64) uint64 { return word & highBits * gather >> 56 }

// markEnds marks separators and line feeds, and returns the OR of all words.
func markEnds(marks []uint64, data []byte, separator byte) (seen uint64) {
	a, b := uint64(separator)*eachByte, uint64('\n')*eachByte
	for i := range marks {
		block := (*[blockSize]byte)(data[i*blockSize:])
		rest := func(at int) uint64 {
			word := binary.LittleEndian.Uint64(block[at:])
			seen |= word
			return pack(differs(word, a)&differs(word, b)|word) << at
		}
		marks[i] = ^(rest(0) | rest(8) | rest(16) | rest(24) | rest(32) | rest(40) | rest(48) | rest(56))
	}
	return seen
}

func markQuotes(marks []uint64, data []byte, quote byte) {
	pattern := uint64(quote) * eachByte
	for i := range marks {
		block := (*[blockSize]byte)(data[i*blockSize:])
		rest := func(at int) uint64 {
			word := binary.LittleEndian.Uint64(block[at:])
			return pack(differs(word, pattern)|word) << at
		}
		marks[i] = ^(rest(0) | rest(8) | rest(16) | rest(24) | rest(32) | rest(40) | rest(48) | rest(56))
	}
}

// resume works out ends and stop, for a record that starts at pos.
func (x *wordIndex) resume(w *wordFormat, data []byte, pos int) {
	x.stop = len(data)
	for i, c := range w.rare {
		if x.rareAt[i] < pos {
			x.rareAt[i] = w.findRare(data, pos, c)
		}
		x.stop = min(x.stop, x.rareAt[i])
	}
	if len(x.quotes) > 0 {
		x.doubled, x.nextDoubled = x.doubled[:0], 0
		x.pairQuotes(w, data, pos)
		x.doubled = append(x.doubled, math.MaxInt32)
	}
}

// pairQuotes takes quotes to open and close in turn, for as long as each opens a field, closes one, or is doubled.
func (x *wordIndex) pairQuotes(w *wordFormat, data []byte, pos int) {
	var inside, afterClosing, watchedInside uint64
	if w.oneLine {
		watchedInside = math.MaxUint64
	}
	afterEnd := uint64(1) << (pos % blockSize)
	wanted := -afterEnd
	for block := pos / blockSize; block <= x.stop/blockSize; block++ {
		marks, quotes := x.marks[block]&wanted, x.quotes[block]&wanted
		inside ^= parity(quotes)
		ends, opening, closing := marks&^inside, quotes&inside, quotes&^inside
		x.ends[block], afterEnd, afterClosing = ends, afterEnd|ends<<1, afterClosing|closing<<1
		for doubled := opening & afterClosing; doubled != 0; doubled &= doubled - 1 {
			x.doubled = append(x.doubled, int32(block*blockSize+bits.TrailingZeros64(doubled)))
		}
		odd := opening&^(afterEnd|afterClosing) | afterClosing&^(ends|opening) | marks&inside&watchedInside
		for ; odd != 0; odd &= odd - 1 {
			if at := block*blockSize + bits.TrailingZeros64(odd); !w.allowsBesideQuotes(data[at:]) {
				x.stop = min(x.stop, at)
				return
			}
		}
		inside, afterEnd, afterClosing, wanted = uint64(int64(inside)>>63), ends>>63, closing>>63, math.MaxUint64
	}
}

// parity sets each bit that has an odd number of set bits at or below it.
func parity(word uint64) uint64 {
	word ^= word << 1
	word ^= word << 2
	word ^= word << 4
	word ^= word << 8
	word ^= word << 16
	return word ^ word<<32
}
