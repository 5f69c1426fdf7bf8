package script

import (
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
)

// damages words what a server does to the values that a statement computes.
var damages = []struct {
	damage             value.Damage
	cause, server, fix string
}{
	{
		value.CutShort, "a computed string passes 8,000 bytes, or 4,000 characters of nvarchar",
		"cuts it there", "CAST its first part to varchar(max) or nvarchar(max)",
	},
	{
		value.LiteralReplaced, "a literal without N has characters outside code page 1252",
		"turns them into look-alikes or ?", "write it as N'...'",
	},
	{
		value.CastReplaced, "text is converted to a varchar whose code page lacks some of its characters",
		"turns them into look-alikes or ?", "use nvarchar",
	},
}

var (
	warnDamageAvoided = &diag.Kind{Text: "{1} (at {2}): kept whole here, but the server {3}"}
	warnDamageCopied  = &diag.Kind{Text: "{1} (at {2}): the server {3}"}

	warnTruncated = &diag.Kind{Text: "text is cut to fit a variable, a parameter or ISNULL (at {1}), as on the server"}
)

// damageLog remembers what each statement of the running source has been warned of.
type damageLog struct {
	onSession
	stack    *callStack
	reported map[grammar.Statement]value.Damage
}

// report warns of the hazards that the running statement's expressions have met, once however often it runs.
func (dl *damageLog) report() {
	settings := &dl.s.Scope.Settings
	met := settings.Damage.Take()
	if met == 0 {
		return
	}
	stmt := dl.stack.frame.statement
	met &^= dl.reported[stmt]
	if dl.reported == nil {
		dl.reported = map[grammar.Statement]value.Damage{}
	}
	dl.reported[stmt] |= met

	warning, place := warnDamageAvoided, dl.stack.frame.locate(warnDamageAvoided.New()).Place()
	if settings.Exact {
		warning = warnDamageCopied
	}
	if met&value.Truncated != 0 { // the script may mean it
		dl.s.Out.Warn(warnTruncated.New(place).WithHint("declare it longer, or cut the text with LEFT"), false)
	}
	for _, d := range damages {
		if met&d.damage != 0 {
			dl.s.Out.Warn(warning.New(d.cause, place, d.server).WithHint(d.fix), true)
		}
	}
}
