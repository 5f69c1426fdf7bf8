package rows

import (
	"bytes"
	"slices"
)

// QuoteField makes the end of line, from start, a field of RFC 4180. Empty
// text gets quotes, which tell it from NULL, as encoding/csv cannot.
func QuoteField(line []byte, start int) []byte {
	if !needsQuotes(line[start:]) {
		return line
	}
	// The text moves right, last byte first, to make room for the quotes.
	end, more := len(line), 2+bytes.Count(line[start:], []byte{'"'})
	line = slices.Grow(line, more)[:end+more]
	line[len(line)-1] = '"'
	for shift := more - 1; shift > 1; end-- {
		b := line[end-1]
		line[end-1+shift] = b
		if b == '"' {
			shift--
			line[end-1+shift] = b
		}
	}
	copy(line[start+1:], line[start:end])
	line[start] = '"'
	return line
}

func needsQuotes(field []byte) bool {
	for _, b := range field {
		if b <= ',' && (b == ',' || b == '"' || b == '\n' || b == '\r') {
			return true
		}
	}
	return len(field) == 0
}
