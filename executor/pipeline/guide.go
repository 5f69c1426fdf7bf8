package pipeline

import (
	"strings"

	"copyinto/executor/scan"
	"copyinto/planner/fault"
	"copyinto/planner/value"
)

// guide tells the scanner what it needs to tell a line break in a value from a short row.
func (e *engine) guide() scan.Guide {
	return scan.Guide{Fit: e.fit, ServerTerminator: e.plan.ServerRowTerminator}
}

func (e *engine) fit(position int, text []byte) scan.Fit {
	f := e.shape.fieldAt(position)
	if f == nil {
		return scan.Unknown
	}
	converts := f.parser.Check(strings.ToValidUTF8(value.Alias(text), "?"), new([]byte)).Fault == fault.None
	switch isText := f.Type.Kind == value.Text; {
	case isText && converts:
		return scan.Unknown
	case isText:
		return scan.TooLong
	case converts:
		return scan.Fits
	}
	return scan.Misfits
}
