package convert

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"copyinto/planner/value"
	"copyinto/planner/value/charset"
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

// codePage is the character set of a varchar.
type codePage struct {
	// other is nil for 1252.
	other encoding.Encoding
}

func codePageOf(t value.Type) codePage {
	if t.CodePage == 0 {
		return codePage{}
	}
	if set := charset.Lookup(strconv.Itoa(t.CodePage)); set != nil {
		return codePage{set.Encoding}
	}
	return codePage{}
}

func (p codePage) has(r rune) (ok bool) {
	switch other := p.other.(type) {
	case nil:
		_, ok = codePageByte(r)
	case charset.SingleByte:
		_, ok = other.EncodeRune(r)
	default:
		_, err := other.NewEncoder().String(string(r))
		ok = err == nil
	}
	return ok
}

func (p codePage) holds(text string) bool {
	for _, r := range text {
		if r >= utf8.RuneSelf && !p.has(r) {
			return false
		}
	}
	return true
}

func (p codePage) encode(text string) []byte {
	fitted := p.appendBestFit(nil, text)
	if p.other != nil {
		encoded, _ := p.other.NewEncoder().Bytes(fitted) // the page has every character that is left
		return encoded
	}
	encoded := make([]byte, 0, len(text))
	for _, r := range string(fitted) {
		b, _ := codePageByte(r)
		encoded = append(encoded, b)
	}
	return encoded
}

func (p codePage) decode(encoded []byte) string {
	if p.other != nil {
		text, _ := p.other.NewDecoder().Bytes(encoded) // it replaces what it cannot decode
		return string(text)
	}
	var text strings.Builder
	for _, b := range encoded {
		text.WriteRune(CodePageRune(b))
	}
	return text.String()
}

// lookAlikes each start with a character of the code page, then list those that Windows turns into it.
var lookAlikes = []string{
	"+┌┐└┘├┼╒╓╔╕╖╗╘╙╚╛╜╝╪╫╬", "-─┬┴═╤╥╦╧╨╩‐‑−", "¦│┤║╞╟╠╡╢╣█▌▐░▒▓■", "¯▀", "_▄", "=≡≤≥", "8∞", "v√", "·∙", "¬⌐", "˜≈",
	"(⌠", ")⌡", "aα", "dδđ", "eε", "fφ", "hħ", "iı", "lł", "n∩ⁿ", "pπ", "sσ", "tτ", "µμ", "ßβ",
	"ÐĐ", "FΦ", "GΓ", "HĦ", "LŁ", "OΩ", "P₧", "SΣ", "TΘ",
}

// appendBestFit replaces each character that the page lacks with a look-alike or question marks.
func (p codePage) appendBestFit(dst []byte, text string) []byte {
	for _, r := range text {
		if p.has(r) {
			dst = utf8.AppendRune(dst, r)
		} else {
			dst = append(dst, p.bestFit(r)...)
		}
	}
	return dst
}

func (p codePage) bestFit(r rune) string {
	for _, group := range lookAlikes {
		lookAlike, size := utf8.DecodeRuneInString(group)
		if strings.ContainsRune(group, r) && p.has(lookAlike) {
			return group[:size]
		}
	}
	if base := norm.NFD.String(string(r)); base[0] < utf8.RuneSelf {
		return base[:1]
	}
	return "??"[:utf16.RuneLen(r)]
}

var utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)

// Encode gives the bytes that the server stores for text of type t.
func Encode(text string, t value.Type) []byte {
	switch t.Unit {
	case value.UTF16Units:
		encoded, _ := utf16LE.NewEncoder().Bytes([]byte(text)) // it replaces what it cannot encode
		return encoded
	case value.CodePageBytes:
		return codePageOf(t).encode(text)
	}
	return []byte(text)
}

// Decode reverses Encode.
func Decode(encoded []byte, t value.Type) string {
	switch t.Unit {
	case value.UTF16Units:
		text, _ := utf16LE.NewDecoder().Bytes(encoded) // it replaces what it cannot decode
		return string(text)
	case value.CodePageBytes:
		return codePageOf(t).decode(encoded)
	}
	return strings.ToValidUTF8(string(encoded), "\uFFFD")
}

// VarcharLiteral is the text that a literal of type t stands for. The server reads one without N in its code page.
func VarcharLiteral(t value.Type, text string, s *value.Settings) string {
	if t.Unit != value.CodePageBytes || IsASCII(text) || codePageOf(t).holds(text) {
		return text
	}
	s.Damage.Note(value.LiteralReplaced)
	if s.Exact {
		return string(codePageOf(t).appendBestFit(nil, text))
	}
	return text
}
