package variant

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"copyinto/planner/value"
)

// Options say what a Parser accepts. The zero value is Snowflake's PARSE_JSON, which also takes
// single quotes, bare keys, trailing commas, holes in arrays, any letter case and loosely written numbers.
type Options struct {
	// Strict takes standard JSON only, as T-SQL does, and gives values as written, not in stored form.
	Strict bool
	// AllowDuplicate keeps the last of repeated keys.
	AllowDuplicate bool
	// StripNulls removes null members, and the nulls that end an array.
	StripNulls bool
	// Octal reads a whole number with a leading zero in base 8.
	Octal bool
	// ReplaceInvalid reads each byte that is not UTF-8 as U+FFFD.
	ReplaceInvalid bool
}

// Parser checks JSON and gives its stored form. It reuses its buffers, so serves one goroutine.
type Parser struct {
	Options
	text string
	pos  int
	// out holds the values that differ from their text, until Reset.
	out     []byte
	problem *Problem
	// members are those of the objects that are open, and sorting is where one is put in order.
	members []span
	sorting []byte
}

// Reset ends the life of the values that the parser has returned.
func (p *Parser) Reset() { p.out = p.out[:0] }

// Reserve is Reset, with room made at once for values of so many bytes.
func (p *Parser) Reserve(size int) { p.out = slices.Grow(p.out[:0], size) }

// Next parses the value that starts at text[pos], and returns it and where it ends.
// The value aliases text or the parser.
func (p *Parser) Next(text string, pos int) (stored string, end int, problem *Problem) {
	p.begin(text, pos)
	stored = p.value(0)
	return stored, p.pos, p.problem
}

func (p *Parser) begin(text string, pos int) {
	p.text, p.pos, p.problem, p.members = text, pos, nil, p.members[:0]
}

// Document parses text that is one value, or only white space, which gives an absent value.
func (p *Parser) Document(text string) (string, *Problem) {
	start := SkipSpace(text, 0)
	if start == len(text) {
		return "", nil
	}
	stored, end, problem := p.Next(text, start)
	end = SkipSpace(text, end)
	if problem == nil && end < len(text) {
		return "", &Problem{Detail: "more than one document in the input", Offset: end}
	}
	return stored, problem
}

// Parse is Snowflake's PARSE_JSON. White space alone gives "".
func Parse(text string) (string, error) {
	var p Parser
	stored, problem := p.Document(text)
	if problem != nil {
		return "", problem.Err(text, problem.In(text))
	}
	return stored, nil
}

// AppendCanonical appends the stored form of text. White space alone appends nothing.
func AppendCanonical(dst []byte, text string) ([]byte, error) {
	p := Parser{out: dst}
	stored, problem := p.Document(text)
	if problem != nil {
		return dst, problem.Err(text, problem.In(text))
	}
	if len(p.out) > len(dst) {
		return p.out, nil
	}
	return append(dst, stored...), nil
}

// SkipSpace returns the first position from pos on that is not white space.
func SkipSpace(text string, pos int) int {
	for pos < len(text) && text[pos] <= ' ' &&
		(text[pos] == ' ' || text[pos] == '\n' || text[pos] == '\r' || text[pos] == '\t') {
		pos++
	}
	return pos
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *Parser) peek() byte {
	p.pos = SkipSpace(p.text, p.pos)
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

func (p *Parser) fail(detail string) bool {
	if p.problem == nil {
		p.problem = &Problem{Detail: detail, Offset: p.pos, Incomplete: p.pos >= len(p.text)}
	}
	return false
}

// unexpected reports the next byte, in a container of this kind, where something else should be.
func (p *Parser) unexpected(container, otherwise string) bool {
	switch c := p.peek(); {
	case p.pos == len(p.text):
		return p.fail("incomplete " + container + " value")
	case c == ',':
		return p.fail("misplaced comma")
	case c == ':':
		return p.fail("misplaced colon")
	case c == '}' || c == ']':
		return p.fail("misplaced " + string(c))
	case c == '{' || c == '[' || c == '"' || c == '\'' || c == '-' || isWordByte(c):
		return p.fail(otherwise)
	}
	r, size := utf8.DecodeRuneInString(p.text[p.pos:])
	if r == utf8.RuneError && size == 1 {
		return p.failEncoding()
	}
	return p.fail("invalid character outside of a string: " + strconv.QuoteRune(r))
}

// value parses a value, and returns "" on failure. It copies only what it must rewrite.
func (p *Parser) value(depth int) string {
	start, mark := p.pos, len(p.out)
	if p.skipPlain() {
		if p.Strict {
			return p.text[start:p.pos]
		}
		return trimZeros(p.text[start:p.pos])
	}
	if !p.appendOther(depth) {
		p.out = p.out[:mark]
		return ""
	}
	if p.Strict {
		p.out = p.out[:mark]
		return p.text[start:p.pos]
	}
	return value.Alias(p.out[mark:])
}

func (p *Parser) appendValue(depth int) bool {
	start := p.pos
	if p.skipPlain() {
		p.out = append(p.out, trimZeros(p.text[start:p.pos])...)
		return true
	}
	return p.appendOther(depth)
}

// appendOther appends a value that skipPlain does not take.
func (p *Parser) appendOther(depth int) bool {
	switch c := p.peek(); {
	case (c == '{' || c == '[') && depth == MaxDepth:
		p.fail("arrays and objects nest more than " + strconv.Itoa(MaxDepth) + " deep")
		p.problem.TooDeep = true
		return false
	case c == '{':
		return p.appendObject(depth + 1)
	case c == '[':
		return p.appendArray(depth + 1)
	case c == '"' || c == '\'' && !p.Strict:
		return p.appendString()
	case isWordByte(c) || c == '-' || c == '+' || c == '.':
		return p.appendLoose()
	}
	return p.unexpected("object", "invalid character outside of a string: \"'\"")
}

func (p *Parser) appendArray(depth int) bool {
	p.out = append(p.out, '[')
	p.pos++
	kept := len(p.out)
	for first := true; p.peek() != ']' || !first; first = false {
		start, c := len(p.out), p.peek()
		switch {
		case p.pos == len(p.text):
			return p.unexpected("array", "")
		case (c == ',' || c == ']') && !p.Strict:
			p.out = append(p.out, Hole...)
		case !p.appendValue(depth):
			return false
		case c|0x20 == 'u': // undefined
			p.out = append(p.out[:start], Hole...)
		}
		p.out = append(p.out, ',')
		if !p.StripNulls || p.out[start] != 'n' && p.out[start] != Hole[0] {
			kept = len(p.out)
		}
		if c := p.peek(); c == ']' {
			break
		} else if c != ',' {
			return p.unexpected("array", "missing comma")
		}
		p.pos++
	}
	p.pos++
	p.out = Close(p.out[:kept], ']')
	return true
}
