package pipeline

import (
	"strings"

	"copyinto/executor/format/delimited"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// guide tells the scanner what it needs to tell a line break in a value from a short row.
func (e *engine) guide() delimited.Guide {
	return delimited.Guide{Fit: e.fit, ServerTerminator: e.plan.ServerRowTerminator}
}

func (e *engine) fit(position int, text []byte) delimited.Fit {
	f := e.shape.fieldAt(position)
	if f == nil {
		return delimited.Unknown
	}
	converts := f.parser.Check(strings.ToValidUTF8(value.Alias(text), "?"), new([]byte)).Fault == fault.None
	switch isText := f.Type.Kind == value.Text; {
	case isText && converts:
		return delimited.Unknown
	case isText:
		return delimited.TooLong
	case converts:
		return delimited.Fits
	}
	return delimited.Misfits
}
