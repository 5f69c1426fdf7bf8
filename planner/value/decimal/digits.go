package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// WordDigits is how many digits fit a word, and so the greatest scale that AppendScaled takes.
const WordDigits = 8

const (
	wordLimit = 1e8
	zeroBytes = 0x3030303030303030
)

// spread gives the eight digits of n, one to a byte, with the first in the lowest.
// It halves the digits three times, dividing every part of the word at once by multiplying.
func spread(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007F0000007F
	twos := hundreds | (fours-hundreds*100)<<16
	tens := twos * 103 >> 10 & 0x000F000F000F000F
	return tens | (twos-tens*10)<<8
}

// appendDigitWord appends the first count digits of a spread word.
func appendDigitWord(dst []byte, digits uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(dst, digits|zeroBytes)[:len(dst)+count]
}

// AppendScaled appends n divided by ten to the power of scale, with no zeros at the end of the fraction.
// The scale is from 0 to WordDigits. It may overwrite the room that follows what it appends.
func AppendScaled(dst []byte, n int64, scale int) []byte {
	if n < 0 {
		dst = append(dst, '-')
	}
	whole, fraction := magnitude(n), uint64(0)
	if scale > 0 {
		whole, fraction = whole/uint64(Pow10[scale]), whole%uint64(Pow10[scale])
	}
	if whole < wordLimit {
		digits := spread(whole)
		leading := bits.TrailingZeros64(digits|1<<56) / 8
		dst = appendDigitWord(dst, digits>>(8*leading&63), WordDigits-leading)
	} else {
		dst = strconv.AppendUint(dst, whole, 10)
	}
	if fraction == 0 {
		return dst
	}
	digits := spread(fraction * uint64(Pow10[WordDigits-scale]))
	return appendDigitWord(append(dst, '.'), digits, (bits.Len64(digits)+7)/8)
}

// AppendFloat appends a float in the fewest digits that give it back, with no exponent.
func AppendFloat(dst []byte, f float64) []byte {
	// No two decimals of up to value.RealDigits digits have the same float, so one that gives f back is the shortest.
	const places, unit = 6, 1e6
	if n := math.RoundToEven(f * unit); n != 0 && math.Abs(n) < realLimit && n/unit == f {
		return AppendScaled(dst, int64(n), places)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}
