package wording

import (
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// ssisComponent holds the error codes of one SSIS component, from Microsoft's Integration Services error reference.
type ssisComponent struct{ conversion, truncation, signMismatch, overflow, noStatus int64 }

var (
	flatFileSource = ssisComponent{-1071607676, -1071607675, -1071607674, -1071607673, -1071607677}
	dataConversion = ssisComponent{-1071607681, -1071607680, -1071607679, -1071607678, -1071607666}
	destination    = ssisComponent{-1071607689, -1071607688, -1071607687, -1071607686, -1071607685}
)

const integrityViolation = -1071607683

// SSISCode is the ErrorCode of a redirected row. It is that of the component which would have met the fault:
// the source for a file's field, a conversion for an expression over one, and otherwise the destination.
func SSISCode(p *plan.Load, f *fault.Fault) int64 {
	component := flatFileSource
	switch {
	case f.Kind == fault.NotNull:
		return integrityViolation
	case f.Kind > fault.NotNull, len(p.Input.Locations) == 0:
		component = destination
	case f.Detail == fault.InExpression:
		component = dataConversion
	}
	switch {
	case f.Detail == fault.Negative:
		return component.signMismatch
	case f.Kind == fault.Overflow:
		return component.overflow
	case f.Kind == fault.Truncation:
		return component.truncation
	case f.Kind == fault.Conversion, f.Kind == fault.Encoding:
		return component.conversion
	}
	return component.noStatus
}

// SSISColumn is the ErrorColumn of a redirected row; "" when the whole row is at fault.
func SSISColumn(p *plan.Load, f *fault.Fault) string {
	if f.Kind == fault.ColumnCount || f.Kind == fault.Quoting {
		return ""
	}
	return ColumnName(p, f)
}
