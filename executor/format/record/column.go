package record

import (
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// Troubles are what a reader finds wrong with some records, in the order of those.
type Troubles struct {
	Faults  []Fault
	Hazards []Hazard
}

// Fault is a fault of one record, counted from 0 among those of the last Block.Next.
type Fault struct {
	Row int
	fault.Fault
}

// Hazard is a hazard that one record met.
type Hazard struct {
	Row int
	fault.Hazard
}

// Reset drops the troubles.
func (t *Troubles) Reset() { t.Faults, t.Hazards = t.Faults[:0], t.Hazards[:0] }

// Fail records a fault.
func (t *Troubles) Fail(row int, f fault.Fault) { t.Faults = append(t.Faults, Fault{row, f}) }

// Note records a hazard.
func (t *Troubles) Note(row int, h fault.Hazard) { t.Hazards = append(t.Hazards, Hazard{row, h}) }

// Column receives one field of some records. A row gets a value, a text, a span or a fault, or else is NULL.
//
// The pipeline treats texts and spans as delimited fields: it applies the format's TrimSpace
// and NullIf, and converts by the load's rules.
type Column struct {
	Troubles
	// Present is set when some record has the field, even as null. A column that is never present draws a warning.
	Present bool
	// Spans, unless nil, has a span of Data for each row, and is the quickest way to hand over text.
	// That text must be UTF-8. A row that gets none has an empty span.
	Data  []byte
	Spans []convert.Span
	// Texts lists the rows that were given a text. AllUTF8 spares those a check.
	Texts   []int32
	AllUTF8 bool
	// Scratch may be appended to, for text that has to be built.
	Scratch *[]byte

	values []value.Value
	stride int
}

// Reset starts on a field whose values, which are NULL, are every stride-th of these.
func (c *Column) Reset(values []value.Value, stride int) {
	c.Troubles.Reset()
	c.Present, c.AllUTF8, c.Spans, c.Texts, c.values, c.stride = false, false, nil, c.Texts[:0], values, stride
}

// Set gives a row a value of the field's type.
func (c *Column) Set(row int, v value.Value) { c.values[row*c.stride] = v }

// SetText gives a row a text.
func (c *Column) SetText(row int, text string) {
	c.values[row*c.stride], c.Texts = value.OfText(text), append(c.Texts, int32(row))
}

// SetCast gives a row a value converted, or the reason why it cannot be.
func (c *Column) SetCast(row int, cast *convert.Caster, v value.Value) {
	if converted, err := cast.Apply(v); err != nil {
		c.Fail(row, fault.Fault{Kind: convert.FaultOf(err), Value: v.Text(), Err: err})
	} else {
		c.Set(row, converted)
	}
}

// Keep takes Scratch with some text appended, and returns that text.
func (c *Column) Keep(extended []byte) string {
	text := value.Alias(extended[len(*c.Scratch):])
	*c.Scratch = extended
	return text
}

// Spanned is the text of a row's span, or "".
func (c *Column) Spanned(row int) string {
	if c.Spans == nil {
		return ""
	}
	return value.Alias(c.Data[c.Spans[row].Start:c.Spans[row].End])
}
