package script

import (
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// watchedOutput passes what statements show to the running frame's receiver. It sees the errors that a statement
// sends without failing, such as a load's tolerated rows.
type watchedOutput struct {
	in *Interpreter
	// client is the receiver that the running source came with.
	client session.Receiver
}

// Output is the receiver for the session's statements. It leads to the one that Run was given.
func (in *Interpreter) Output() session.Receiver { return &in.watched }

func (w *watchedOutput) receiver() session.Receiver {
	if w.in.frame.isSilent {
		return session.Silence{}
	}
	return w.client
}

const lastNoticeLevel = 10

// Error hides an error inside TRY, as the server does. The rows are still in the closing summary.
func (w *watchedOutput) Error(err *diag.Error) {
	in := w.in
	if wording := err.In(in.dialect()); wording.Level > lastNoticeLevel && in.language().errorsHaveReach {
		if in.tries > 0 {
			return
		}
		in.frame.toleratedError, in.lastFailure = wording.Code, &failure{err: err, reported: true}
	}
	w.receiver().Error(in.frame.locate(err))
}

// Warn points a warning at the running statement.
func (w *watchedOutput) Warn(warning *diag.Error, hazard bool) {
	w.receiver().Warn(w.in.frame.locate(warning), hazard)
}

func (w *watchedOutput) ResultSet(columns []rows.Column, cursor rows.Cursor, settings value.Settings) (int64, error) {
	return w.receiver().ResultSet(columns, cursor, settings)
}

func (w *watchedOutput) Affected(count int64)         { w.receiver().Affected(count) }
func (w *watchedOutput) Done(outcome session.Outcome) { w.receiver().Done(outcome) }
func (w *watchedOutput) Print(text string)            { w.receiver().Print(text) }
func (w *watchedOutput) Note(text string)             { w.receiver().Note(text) }
func (w *watchedOutput) Failure(err *diag.Error)      { w.receiver().Failure(err) }

func (w *watchedOutput) Progress(label string, done, total int64) {
	w.receiver().Progress(label, done, total)
}
