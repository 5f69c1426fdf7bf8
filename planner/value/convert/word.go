package convert

import "math/bits"

// These read text eight bytes at a time. The first byte is a word's lowest.

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	zeros    = '0' * eachByte
)

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// nonDigits marks the bytes above 9 in a word from which zeros were removed.
func nonDigits(w uint64) uint64 { return (w&^highBits + 0x76*eachByte | w) & highBits }

func eightDigits(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	w = w * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return w * (10000<<32 + 1) >> 32
}

const (
	noPoint  = -1
	notPlain = -2
	// plainLength is the longest text that plainNumber reads, so its digits fit an int64.
	plainLength = 18
)

// plainNumber reads 1 to plainLength bytes of digits with at most one point, which
// may stand alone. It returns the digits and how many follow the point, or noPoint, or notPlain.
func plainNumber(s string) (n uint64, places int) {
	var w uint64
	switch size := uint(len(s)); {
	case size > 8:
		return longPlainNumber(s)
	case size >= 4:
		w = load32(s) | load32(s[size-4:])<<(8*(size-4)&63)
	default:
		w = uint64(s[0]) | uint64(s[size/2])<<(8*(size/2)&63) | uint64(s[size-1])<<(8*(size-1)&63)
	}
	return plainWord((w ^ zeros) << (uint(64-8*len(s)) & 63))
}

// plainWord is plainNumber for eight bytes from which zeros were removed.
func plainWord(w uint64) (n uint64, places int) {
	marks := nonDigits(w)
	if marks == 0 {
		return eightDigits(w), noPoint
	}
	unit := marks >> 7
	if marks&(marks-1) != 0 || w&(unit*0xFF) != unit*('.'^'0') {
		return 0, notPlain
	}
	return eightDigits(withoutPoint(w, unit)), bits.LeadingZeros64(marks) / 8
}

// withoutPoint closes up the byte whose lowest bit is unit, which may be 0 for none.
func withoutPoint(w, unit uint64) uint64 {
	before := unit - min(unit, 1)
	return w&before<<8 | w&^(before|unit*0xFF)
}

func longPlainNumber(s string) (n uint64, places int) {
	var head uint64
	var headPlaces int
	if len(s) <= 16 {
		head, headPlaces = plainWord((load64(s) ^ zeros) << (uint(128-8*len(s)) & 63))
	} else {
		head, headPlaces = longPlainNumber(s[:len(s)-8])
	}
	tail, tailPlaces := plainWord(load64(s[len(s)-8:]) ^ zeros)
	switch {
	case headPlaces == noPoint && tailPlaces == noPoint:
		return head*1e8 + tail, noPoint
	case headPlaces == noPoint:
		return head*1e7 + tail, tailPlaces
	case headPlaces >= 0 && tailPlaces == noPoint:
		return head*1e8 + tail, headPlaces + 8
	}
	return 0, notPlain
}

// unsigned removes a minus sign. It reports whether the rest has a length for plainNumber, and is not a lone point.
func unsigned(text string) (digits string, sign int64, ok bool) {
	digits, sign = text, 1
	if text != "" && text[0] == '-' {
		digits, sign = text[1:], -1
	}
	return digits, sign, uint(len(digits)-1) < plainLength && digits != "."
}

// IsASCII reports whether every byte of s is below 128.
func IsASCII(s string) bool {
	var seen uint64
	if len(s) < 8 {
		for i := range len(s) {
			seen |= uint64(s[i])
		}
		return seen&highBits == 0
	}
	for seen = load64(s[len(s)-8:]); len(s) > 8; s = s[8:] {
		seen |= load64(s)
	}
	return seen&highBits == 0
}
