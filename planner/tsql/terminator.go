package tsql

import (
	"encoding/hex"
	"strings"
)

// terminator is a terminator as the statement wrote it.
type terminator struct {
	text string
	// raw terminators were written in hexadecimal, so are bytes of the file and not characters.
	raw bool
	// literal is set when the last character is a line feed itself, as CHAR(10) gives, and not the escape for one.
	literal bool
}

func parseTerminator(written string) terminator {
	if digits, isHex := strings.CutPrefix(strings.ToLower(written), "0x"); isHex {
		if decoded, err := hex.DecodeString(digits); err == nil && len(decoded) > 0 {
			return terminator{text: string(decoded), raw: true}
		}
	}
	return terminator{text: unescape(written), literal: strings.HasSuffix(written, "\n")}
}

// unescape applies bcp's escapes. A backslash before any other character is itself.
func unescape(written string) string {
	const letters, meanings = `tnr0\"`, "\t\n\r\x00\\\""
	var out strings.Builder
	for i := 0; i < len(written); i++ {
		c := written[i]
		if c == '\\' && i+1 < len(written) {
			if escape := strings.IndexByte(letters, written[i+1]); escape >= 0 {
				c = meanings[escape]
				i++
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

// isNewline reports whether the terminator ends in a \n that a server reads as its own system's line ending.
func (t terminator) isNewline() bool {
	return !t.raw && !t.literal && strings.HasSuffix(t.text, "\n") && !strings.HasSuffix(t.text, "\r\n")
}

// withCR is a newline terminator as Windows reads it.
func (t terminator) withCR() string { return strings.TrimSuffix(t.text, "\n") + "\r\n" }

// spellTerminators writes alternatives as options do.
func spellTerminators(texts ...string) string {
	escape := strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`, `\`, `\\`, "'", "''")
	spelled := make([]string, len(texts))
	for i, text := range texts {
		spelled[i] = "'" + escape.Replace(text) + "'"
	}
	return strings.Join(spelled, " or ")
}
