package variant

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
)

// Quote gives s as a JSON string.
func Quote(s string) string { return value.Alias(AppendString(make([]byte, 0, len(s)+2), s)) }

// IsBare reports whether s is UTF-8 that needs no escape in a JSON string.
func IsBare(s string) bool { return plainUntil(s, 0) == len(s) }

// AppendString appends s as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for {
		end := plainUntil(s, 0)
		dst = append(dst, s[:end]...)
		if end == len(s) {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRuneInString(s[end:])
		dst, s = appendRune(dst, r), s[end+size:]
	}
}

const (
	escapedBytes  = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
	hexDigits     = "0123456789abcdef"
)

// escaped gives the byte that each letter stands for after a backslash, or 0.
var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func appendRune(dst []byte, r rune) []byte {
	if r >= ' ' && r != '"' && r != '\\' {
		return utf8.AppendRune(dst, r)
	}
	if i := strings.IndexByte(escapedBytes, byte(r)); i >= 0 {
		return append(dst, '\\', escapeLetters[i])
	}
	return append(dst, '\\', 'u', '0', '0', hexDigits[r>>4], hexDigits[r&15])
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func word(s string, i int) uint64 {
	s = s[i : i+8]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// plainUntil finds, from i on, the first quote, backslash, control character or byte that is not UTF-8.
func plainUntil(s string, i int) int {
	for {
		for ; i+8 <= len(s); i += 8 {
			w := word(s, i)
			// A borrow can mark a byte wrongly, but only after one that is marked rightly.
			marks := ((w ^ lowBits*'"' - lowBits) | (w ^ lowBits*'\\' - lowBits) | (w - lowBits*' ') | w) & highBits
			if marks != 0 {
				i += bits.TrailingZeros64(marks) / 8
				break
			}
		}
		if i == len(s) || s[i] == '"' || s[i] == '\\' || s[i] < ' ' {
			return i
		}
		if s[i] < utf8.RuneSelf {
			i++
		}
		for i < len(s) && s[i] >= utf8.RuneSelf {
			_, size := utf8.DecodeRuneInString(s[i:])
			if size == 1 {
				return i
			}
			i += size
		}
	}
}

// Unquote gives the text of a JSON string, without copying when it has no escapes.
func Unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return value.Alias(AppendUnquoted(make([]byte, 0, len(quoted)), quoted))
}

// AppendUnquoted appends the text of a JSON string.
func AppendUnquoted(dst []byte, quoted string) []byte {
	for s := quoted[1 : len(quoted)-1]; ; {
		at := strings.IndexByte(s, '\\')
		if at < 0 {
			return append(dst, s...)
		}
		r, size := unescape(s[at:])
		dst, s = utf8.AppendRune(append(dst, s[:at]...), r), s[at+max(size, 1):]
	}
}

// unescape reads the escape that s starts with. size is 0 when JSON has no such escape.
func unescape(s string) (r rune, size int) {
	if len(s) < 2 {
		return '\\', 0
	}
	if c := escaped[s[1]]; c != 0 {
		return rune(c), 2
	}
	first, ok := codeUnit(s)
	if !ok {
		return '\\', 0
	}
	if !utf16.IsSurrogate(first) {
		return first, 6
	}
	second, _ := codeUnit(s[6:])
	r = utf16.DecodeRune(first, second)
	if r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit := hexValue(s[2])<<12 | hexValue(s[3])<<8 | hexValue(s[4])<<4 | hexValue(s[5])
	return unit, unit >= 0
}

// hexValue is negative for a byte that is no digit.
func hexValue(c byte) rune {
	switch {
	case isDigit(c):
		return rune(c - '0')
	case c|0x20-'a' < 6:
		return rune(c|0x20-'a') + 10
	}
	return -1
}

// AppendFloat appends a float of 32 or 64 bits in the fewest digits that give it back.
func AppendFloat(dst []byte, f float64, size int) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case f == 0:
		return append(dst, '0')
	case magnitude < 1e-6 || magnitude >= 1e21:
		return strconv.AppendFloat(dst, f, 'e', -1, size)
	case size == 64:
		return decimal.AppendFloat(dst, f)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, size)
}
