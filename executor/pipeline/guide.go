package pipeline

import (
	"unicode/utf8"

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
	if f == nil || f.Type.Kind == value.Text {
		return scan.Unknown
	}
	if !utf8.Valid(text) || f.parser.Check(value.Alias(text), new([]byte)).Fault != fault.None {
		return scan.Misfits
	}
	return scan.Fits
}
