package variant

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"copyinto/grammar/diag"
)

// Malformed takes what is wrong, in Snowflake's words, and then the character at fault and its position.
var Malformed = &diag.Kind{
	Text:      "malformed JSON: {1}",
	Snowflake: diag.Snowflake{Code: 100069, State: "22P02", Text: "Error parsing JSON: {1}"},
	TSQL: diag.TSQL{
		Number: 13609, Level: 16, State: 1, Reach: diag.ReachBatch,
		Text: "JSON text is not properly formatted. Unexpected character '{2}' is found at position {3}.",
	},
}

// Problem is what stopped a parse.
type Problem struct {
	Detail string
	// Offset is the byte of the text at which it was found.
	Offset int
	// Incomplete is set when the text ended, so more of it might have helped.
	Incomplete bool
	// NotUTF8 is set for a fault of encoding and not of syntax.
	NotUTF8 bool
	// TooDeep is set when nesting passed MaxDepth.
	TooDeep bool
}

// Err words a problem that was found in text, with this detail.
func (p *Problem) Err(text, detail string) *diag.Error {
	character, position := characterAt(text, p.Offset)
	return Malformed.New(detail, character, position)
}

// In gives the detail with its place in text, as PARSE_JSON reports it.
func (p *Problem) In(text string) string {
	before := text[:p.Offset]
	place := ", pos " + strconv.Itoa(utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1)
	if lines := strings.Count(before, "\n"); lines > 0 {
		place = ", line " + strconv.Itoa(lines+1) + place
	}
	return p.Detail + place
}
