package convert

import (
	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Parser converts text to one type. It is safe for concurrent use.
type Parser struct {
	// Parse converts text, which must be valid UTF-8 unless the type is Binary. The value
	// aliases text or bytes appended to *scratch. On a Truncation it is the part that fits.
	Parse func(text string, scratch *[]byte) (value.Value, Outcome)
	// Check gives Parse's outcome, perhaps without the Wide flag, and skips building the value where that saves time.
	Check func(text string, scratch *[]byte) Outcome
	// Verbatim is the most bytes that a text may have and be sure to convert to itself; VerbatimASCII, an ASCII one.
	Verbatim, VerbatimASCII int
	// StoredLength, unless it is 0, is the length at which a text that IsStoredMoment converts to itself.
	StoredLength int

	to       value.Type
	settings value.Settings
}

type parseFunc = func(text string, scratch *[]byte) (value.Value, Outcome)

var (
	malformed  = Outcome{Fault: fault.Conversion}
	overflowed = Outcome{Fault: fault.Overflow}
)

// NewParser compiles the conversion of text to type t. It fails on a bad setting.
func NewParser(t value.Type, s value.Settings, r Rules) (*Parser, error) {
	p := &Parser{to: t, settings: s}
	if r.Lossless {
		r.Exponents, r.NonFinite, r.SpaceAfterSign = false, false, false
		r.BlankIsZero, r.DropSurplusSpaces = false, false
	}
	switch {
	case t.Kind == value.Boolean:
		p.Parse = booleanParser(r)
	case t.Kind.IsExact():
		p.Parse, p.Check = newExactParser(t, r, s.Exact).compile()
	case t.Kind == value.Float:
		p.Parse, p.Check = newFloatParser(t, r).compile()
	case t.Kind.IsTemporal():
		parser := newMomentParser(t, s, r)
		checker := *parser
		checker.checksOnly = true
		p.Parse, p.Check = parser.compile(), checkBy(checker.compile())
		p.StoredLength = parser.storedLength()
	case types.IsCLR(t):
		p.Parse = clrParser(t)
	case t.Kind == value.Binary:
		decode, err := binaryDecoder(s.BinaryFormat)
		if err != nil {
			return nil, err
		}
		p.Parse = binaryParser(t, decode)
	case t.Kind == value.UUID:
		p.Parse = parseUUID
	case t.Kind.IsSemiStructured():
		p.Parse = jsonParser(t.Kind)
	case t.Name == jsonName:
		p.Parse = parseJSONDocument
	case types.IsXML(t):
		p.Parse = parseXML
	default:
		p.Parse = textParser(t, s.Exact, r.DropSurplusSpaces)
		p.Verbatim, p.VerbatimASCII = verbatimLengths(t)
	}
	if r.Lossless {
		p.Parse, p.Check = lossless(t, &r, p.Parse), nil
	}
	r.wrap(p)
	if p.Check == nil {
		p.Check = checkBy(p.Parse)
	}
	return p, nil
}

// checkBy keeps only a conversion's outcome.
func checkBy(parse parseFunc) func(text string, scratch *[]byte) Outcome {
	return func(text string, scratch *[]byte) Outcome {
		used := len(*scratch)
		_, o := parse(text, scratch)
		*scratch = (*scratch)[:used]
		return o
	}
}

// Err words a failed outcome as a cast of that text would, or for Snowflake, a load.
func (p *Parser) Err(text string, o Outcome) *diag.Error {
	if o.Fault == fault.Truncation && !p.settings.Dialect.IsTSQL() {
		return fieldTooLong(p.to, text)
	}
	return p.err("varchar", text, o)
}

// trimBlanks is strings.TrimSpace for ASCII alone: no vendor trims other spaces.
func trimBlanks(text string) string {
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	for text != "" && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool { return c-'0' <= 9 }

// textFrom is the text that was appended to scratch since it had the given length.
func textFrom(scratch *[]byte, start int) value.Value {
	return value.OfText(value.Alias((*scratch)[start:]))
}
