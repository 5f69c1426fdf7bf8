package snowflake

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"copyinto/planner/plan/option"
)

const longestDelimiter = 20

var (
	delimiter = characters("up to 20 characters in quotes, or NONE", func(text string) bool {
		return text != "" && utf8.RuneCountInString(text) <= longestDelimiter
	})
	oneByte = characters("one single-byte character in quotes, or NONE", func(text string) bool {
		return len(text) <= 1
	})
)

// characters is the shape of a delimiter, an escape or an enclosure. Its normal form is the decoded text, "" for NONE.
func characters(description string, valid func(decoded string) bool) option.Shape {
	read := func(v option.Value) (option.Value, bool) {
		if strings.EqualFold(v.Text, "NONE") {
			v.Text = ""
			return v, true
		}
		v.Text = decodeCharacters(v.Text)
		return v, v.InQuotes() && valid(v.Text)
	}
	return option.Shape{Description: description, Words: []string{"NONE"}, Read: read}
}

// decodeCharacters applies the second round of decoding that Snowflake gives these values: 0x5e, \136 and \x5e all mean
// ^.
func decodeCharacters(text string) string {
	if digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex && digits != "" {
		if decoded, err := hex.DecodeString(strings.ReplaceAll(digits, "0x", "")); err == nil {
			return string(decoded)
		}
	}
	var out []byte
	for text != "" {
		char, multibyte, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case text[0] != '\\' || err != nil:
			out, rest = append(out, text[0]), text[1:]
		case multibyte:
			out = utf8.AppendRune(out, char)
		default:
			out = append(out, byte(char))
		}
		text = rest
	}
	return string(out)
}

// rowTerminators lists what ends a record. A line feed is a logical newline, so CRLF counts too.
func rowTerminators(recordDelimiter string) []string {
	switch recordDelimiter {
	case "":
		return nil
	case "\n":
		return []string{"\r\n", "\n"}
	}
	return []string{recordDelimiter}
}
