package pages

import "math/bits"

// maxVarint is the longest varint. SQLite's are big-endian, and their ninth byte has eight bits, so encoding/binary's
// will not do.
const maxVarint = 9

func appendVarint(dst []byte, n uint64) []byte {
	if n>>56 != 0 {
		for shift := 57; shift >= 8; shift -= 7 {
			dst = append(dst, byte(n>>shift)|0x80)
		}
		return append(dst, byte(n))
	}
	for shift := (bits.Len64(n) - 1) / 7 * 7; shift > 0; shift -= 7 {
		dst = append(dst, byte(n>>shift)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

func varintSize(n uint64) int { return min((bits.Len64(n|1)+6)/7, maxVarint) }

// varint reads a size or a serial type, which never needs the ninth byte.
func varint(b []byte) (n uint64, size int) {
	for ; b[size] >= 0x80; size++ {
		n = n<<7 | uint64(b[size]&0x7f)
	}
	return n<<7 | uint64(b[size]), size + 1
}
