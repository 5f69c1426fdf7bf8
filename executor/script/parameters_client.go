package script

import (
	"copyinto/grammar/diag"
	"copyinto/planner/noeffect"
)

// SetParameter sets one of Snowflake's session parameters for a driver, with no statement. "" is the default.
// Drivers send names of their own among them, so one that is unknown is kept, and has no effect.
func (in *Interpreter) SetParameter(name, text string) error {
	if err := in.options.inheritParameters(); err != nil {
		return err
	}
	refusal := noeffect.SessionParameters.CheckSetting(name, text)
	if text != "" && refusal != nil && refusal.Kind == diag.NotSupported {
		return refusal
	}
	if err := in.options.applyParameter(name, text); err != nil {
		return err
	}
	in.options.ownParameters[name] = text != ""
	return nil
}
