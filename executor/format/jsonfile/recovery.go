package jsonfile

import (
	"strings"

	"copyinto/planner/value/variant"
)

// endOfLine gives the place after the next line feed, or the end of the text.
func endOfLine(text string, pos int) int {
	if length := strings.IndexByte(text[pos:], '\n'); length >= 0 {
		return pos + length + 1
	}
	return len(text)
}

// lastByte is the last byte of text that is not white space, or 0.
func lastByte(text string) byte {
	text = strings.TrimRight(text, " \t\r\n")
	if text != "" {
		return text[len(text)-1]
	}
	return 0
}

// startsDocument reports whether a line that begins with first, after one that ended with
// last, must start a document: within one, a bracket follows only a bracket, a comma or a colon.
func startsDocument(last, first byte) bool {
	return (first == '{' || first == '[') && last != '[' && last != ',' && last != ':'
}

// lastSureStart finds the last line, other than the first, that must start a document, or gives 0.
func lastSureStart(text string) int {
	for end := len(text); end > 0; {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		line := strings.TrimLeft(text[start:end], " \t\r")
		if line != "" && (line[0] == '{' || line[0] == '[') {
			if last := lastByte(text[:start]); last != 0 && startsDocument(last, line[0]) {
				return start
			}
		}
		end = start - 1
	}
	return 0
}

// indentation counts the blanks before pos, when nothing else precedes it on its line; else it is 0.
func indentation(text string, pos int) int {
	before := strings.TrimRight(text[:pos], " \t")
	if before != "" && !strings.HasSuffix(before, "\n") {
		return 0
	}
	return pos - len(before)
}

// endOfBadDocument takes the rest of the line, and the lines after it that look like more of the
// same document. So a bad line of JSON Lines costs one row, and so does a bad document in print layout.
// Unless the text is final, it gives the text's end when the answer depends on what follows.
func endOfBadDocument(text string, start, margin int, final bool) int {
	end := endOfLine(text, start)
	opened, last := text[start] == '{' || text[start] == '[', lastByte(text[start:end])
	// An array with one element a line, none of them indented, shows itself by its second line.
	mayBeList, isList := last == '[' || text[start] == '[' && last == ',', false
	for opened {
		first := variant.SkipSpace(text, end)
		next := endOfLine(text, first)
		if !final && next == len(text) {
			return len(text)
		}
		if first == len(text) || startsDocument(last, text[first]) {
			break
		}
		indented := indentation(text, first) > margin
		last = lastByte(text[first:next])
		isList, mayBeList = isList || mayBeList && !indented && last != '}', false
		if !isList && !indented && !strings.Contains(`}],"`, text[first:first+1]) {
			break
		}
		end = next
	}
	return end
}

// endOfBadElement takes the text up to the comma or bracket that balances it. A string ends with
// its line at the latest, and so does the element when the next line starts one at its indentation.
func endOfBadElement(text string, start, margin int) int {
	depth, quoted := 0, false
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			quoted = false
			next := variant.SkipSpace(text, i)
			if next < len(text) && indentation(text, next) <= margin &&
				(text[next] == text[start] || text[next] == ']' && text[start] != '[') {
				return i + 1
			}
			i = next - 1
		case quoted && c == '\\' && !strings.HasPrefix(text[i+1:], "\n"):
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == ']'):
			return i
		case c == '}' || c == ']':
			depth = max(depth-1, 0)
		}
	}
	return len(text)
}
