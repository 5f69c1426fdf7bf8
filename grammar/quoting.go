package grammar

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"copyinto/grammar/dialect"
)

// In a T-SQL constant a backslash before a line break joins the lines, and both are dropped.
// So one that is to stay is followed by a second that joins nothing.
var (
	tsqlEscapes   = strings.NewReplacer("'", "''", "\\\n", "\\\\\n\n", "\\\r\n", "\\\\\r\n\r\n")
	continuations = strings.NewReplacer("\\\n", "", "\\\r\n", "")
)

// continuationAt measures the backslash and line break that text starts with, or is 0.
func continuationAt(text string) int {
	switch {
	case strings.HasPrefix(text, "\\\n"):
		return 2
	case strings.HasPrefix(text, "\\\r\n"):
		return 3
	}
	return 0
}

// Quote writes text as a string literal of the dialect.
func Quote(d dialect.Dialect, text string) string {
	if d.IsTSQL() {
		return "'" + tsqlEscapes.Replace(text) + "'"
	}
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''", "\n", `\n`, "\r", `\r`, "\t", `\t`,
		"\x00", `\x00`, "\a", `\x07`, "\v", `\x0b`).Replace(text) + "'"
}

// QuoteName writes a name so that the dialect reads it back unchanged, with quotes only where they are needed.
func QuoteName(d dialect.Dialect, name string) string {
	s := scanner{language: languages[d], text: name}
	kind, start := s.next()
	plain := kind == tokenWord && start == 0 && s.pos == len(name) && !isReserved(d, name)
	switch {
	case plain && (d.IsTSQL() || name == strings.ToUpper(name)):
		return name
	case d.IsTSQL():
		return "[" + strings.ReplaceAll(name, "]", "]]") + "]"
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// unquoteName decodes "name" or [name].
func unquoteName(token string) string {
	closer := token[len(token)-1:]
	return strings.ReplaceAll(token[1:len(token)-1], closer+closer, closer)
}

// unquote decodes a string token.
func (l *language) unquote(token string) string {
	if token[0] == '$' {
		return token[2 : len(token)-2]
	}
	return l.decode(token[strings.IndexByte(token, '\'')+1 : len(token)-1])
}

// Unquote decodes a string token. It also gives the offset in the token of each byte of the text, and of its end.
func Unquote(d dialect.Dialect, token string) (text string, offsets []int) {
	start, end := strings.IndexByte(token, '\'')+1, len(token)-1
	isRaw := token[0] == '$'
	if isRaw {
		start, end = len("$$"), len(token)-len("$$")
	}
	var decoded []byte
	for at, size := start, 1; at < end; at += size {
		if isRaw {
			decoded = append(decoded, token[at])
		} else {
			decoded, size = languages[d].appendDecoded(decoded, token[at:end])
		}
		for len(offsets) < len(decoded) {
			offsets = append(offsets, at)
		}
	}
	return string(decoded), append(offsets, end)
}

// decode reads what stands between a string's single quotes.
func (l *language) decode(body string) string {
	if !strings.Contains(body, `\`) {
		return strings.ReplaceAll(body, "''", "'")
	}
	text := make([]byte, 0, len(body))
	for body != "" {
		var size int
		text, size = l.appendDecoded(text, body)
		body = body[size:]
	}
	return string(text)
}

// appendDecoded decodes the first character or escape of a single-quoted string's body, and returns its size there.
func (l *language) appendDecoded(text []byte, body string) ([]byte, int) {
	switch {
	case strings.HasPrefix(body, "''"):
		return append(text, '\''), 2
	case l.tsql && continuationAt(body) > 0:
		return text, continuationAt(body)
	case l.tsql || body[0] != '\\' || len(body) == 1:
		return append(text, body[0]), 1
	}
	if n, ok := digits(body[1:], 3, 8); ok && n <= 0xFF {
		return append(text, byte(n)), 4
	}
	if n, ok := digits(body[2:], 2, 16); ok && body[1] == 'x' {
		return append(text, byte(n)), 4
	}
	if n, ok := digits(body[2:], 4, 16); ok && body[1] == 'u' {
		return utf8.AppendRune(text, rune(n)), 6
	}
	if i := strings.IndexByte("bfnrt0", body[1]); i >= 0 {
		return append(text, "\b\f\n\r\t\x00"[i]), 2
	}
	return append(text, body[1]), 2
}

func digits(text string, count, base int) (uint64, bool) {
	if len(text) < count || !isHex(text[0]) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[:count], base, 32)
	return n, err == nil
}
