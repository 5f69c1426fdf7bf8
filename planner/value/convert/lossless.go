package convert

import (
	"strings"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
)

// lossless refuses what parse would accept at the cost of something that the text says.
func lossless(t value.Type, r *Rules, parse parseFunc) parseFunc {
	faithful := func(string) bool { return true }
	switch {
	case t.Kind == value.Boolean:
		faithful = func(text string) bool { return strings.EqualFold(text, "true") || strings.EqualFold(text, "false") }
	case t.Kind.IsNumber():
		faithful = func(text string) bool {
			if digits := strings.TrimPrefix(text, "-"); t.Kind != value.Float && '1' <= digits[0] && digits[0] <= '9' {
				return true
			}
			shape, ok := ShapeOf(text, r)
			return ok && !shape.Decorated && (t.Kind != value.Float || shape.FitsFloat())
		}
	}
	return func(text string, scratch *[]byte) (value.Value, Outcome) {
		v, o := parse(text, scratch)
		if o.Fault == fault.None && (o.Flags&^Wide != 0 || !faithful(text)) {
			return value.Null, malformed
		}
		return v, o
	}
}

// hasPartsOf reports whether text, which was read as m, spells the parts of the parser's type and no others.
// A timestamp may leave out its time.
func (p *momentParser) hasPartsOf(text string, m *datetime.Moment) bool {
	midnight := m.Hour|m.Minute|m.Second|m.Nano == 0
	switch {
	case m.Zoned != (p.Kind >= value.TimestampLTZ):
		return false
	case p.Kind == value.Time:
		return p.model != nil || datetime.ParseClock(text, new(datetime.Moment))
	case p.Kind == value.Date && (!midnight || strings.Contains(text, ":")):
		return false
	}
	date, _, _ := strings.Cut(text, ":")
	return p.model != nil || spellsDay(date)
}

// spellsDay looks for three parts and a full year, which rules out 1.2.3 and May 2020.
func spellsDay(text string) bool {
	parts, fullYear := 0, false
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || ',' <= r && r <= '/' }) {
		parts++
		fullYear = fullYear || len(part) == 4 && isInteger(part)
	}
	return parts >= 3 && fullYear
}
