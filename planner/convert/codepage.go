package convert

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"copyinto/planner/value"
)

// codePageByte encodes r in code page 1252, which Windows completes with five control characters.
func codePageByte(r rune) (b byte, ok bool) {
	if r < utf8.RuneSelf || 0xA0 <= r && r <= 0xFF || strings.ContainsRune("\u0081\u008D\u008F\u0090\u009D", r) {
		return byte(r), true
	}
	return charmap.Windows1252.EncodeRune(r)
}

// CodePageRune decodes a byte of code page 1252.
func CodePageRune(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

func inCodePage(text string) bool {
	for _, r := range text {
		if _, ok := codePageByte(r); !ok {
			return false
		}
	}
	return true
}

// lookAlikes each start with a character of the code page, then list those that Windows turns into it.
var lookAlikes = []string{
	"+┌┐└┘├┼╒╓╔╕╖╗╘╙╚╛╜╝╪╫╬", "-─┬┴═╤╥╦╧╨╩‐‑−", "¦│┤║╞╟╠╡╢╣█▌▐░▒▓■", "¯▀", "_▄", "=≡≤≥", "8∞", "v√", "·∙", "¬⌐", "˜≈",
	"(⌠", ")⌡", "aα", "dδđ", "eε", "fφ", "hħ", "iı", "lł", "n∩ⁿ", "pπ", "sσ", "tτ", "µμ", "ßβ",
	"ÐĐ", "FΦ", "GΓ", "HĦ", "LŁ", "OΩ", "P₧", "SΣ", "TΘ",
}

// appendBestFit replaces each character that code page 1252 lacks with a look-alike or question marks.
func appendBestFit(dst []byte, text string) []byte {
	for _, r := range text {
		if _, ok := codePageByte(r); ok {
			dst = utf8.AppendRune(dst, r)
		} else {
			dst = append(dst, bestFit(r)...)
		}
	}
	return dst
}

func bestFit(r rune) string {
	for _, group := range lookAlikes {
		if strings.ContainsRune(group, r) {
			_, size := utf8.DecodeRuneInString(group)
			return group[:size]
		}
	}
	if base := norm.NFD.String(string(r)); base[0] < utf8.RuneSelf {
		return base[:1]
	}
	return "??"[:utf16.RuneLen(r)]
}

var utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)

// Encode gives the bytes that the server stores for text in this unit.
func Encode(text string, unit value.Unit) []byte {
	switch unit {
	case value.UTF16Units:
		encoded, _ := utf16LE.NewEncoder().Bytes([]byte(text)) // it replaces what it cannot encode
		return encoded
	case value.CodePageBytes:
		encoded := make([]byte, 0, len(text))
		for _, r := range string(appendBestFit(nil, text)) {
			b, _ := codePageByte(r)
			encoded = append(encoded, b)
		}
		return encoded
	}
	return []byte(text)
}

// decode reverses Encode.
func decode(encoded []byte, unit value.Unit) string {
	switch unit {
	case value.UTF16Units:
		text, _ := utf16LE.NewDecoder().Bytes(encoded) // it replaces what it cannot decode
		return string(text)
	case value.CodePageBytes:
		var text strings.Builder
		for _, b := range encoded {
			text.WriteRune(CodePageRune(b))
		}
		return text.String()
	}
	return strings.ToValidUTF8(string(encoded), "\uFFFD")
}

// VarcharLiteral is the text that a literal of type t stands for. The server reads one without N in its code page.
func VarcharLiteral(t value.Type, text string, s *value.Settings) string {
	if t.Unit != value.CodePageBytes || IsASCII(text) || inCodePage(text) {
		return text
	}
	s.Damage.Note(value.LiteralReplaced)
	if s.Exact {
		return string(appendBestFit(nil, text))
	}
	return text
}
