package script

import (
	"slices"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

var errAfterLoss = &diag.Kind{Text: "the transaction begun at {1} was rolled back, so this statement did not run"}

// noteLoss makes a failure final if the database has rolled back the transaction for it. No handler could tell, and
// the statements after it would each commit alone.
func (in *Interpreter) noteLoss(f *failure) {
	if !in.s.DB.Lost() {
		return
	}
	in.s.DB.AcceptLoss()
	in.lost, in.doomed, f.final = true, false, true
	note := "the transaction was rolled back, with all its work"
	if in.begun.Source != nil {
		note = "the transaction begun at " + in.begun.Place() + " was rolled back, with all its work"
	}
	f.err.Notes = append(slices.Clip(f.err.Notes), note)
}

// LostTransaction reports whether the database has rolled back a transaction that the script takes to be open.
func (in *Interpreter) LostTransaction() bool { return in.lost }

// afterLoss stands in for a statement that follows the loss of its transaction, as a pasted one does in the shell.
func (in *Interpreter) afterLoss(stmt grammar.Statement) (*session.Result, error) {
	if isRollback(stmt) {
		in.lost = false
		return in.s.Status(session.Executed), nil
	}
	refusal := errAfterLoss.New(in.begun.Place())
	if ending, ok := stmt.(*grammar.Transaction); ok && ending.Verb == "COMMIT" {
		in.lost = false
	} else {
		refusal.Hint = "enter ROLLBACK to go on"
	}
	return nil, &failure{err: refusal, final: true}
}

func isRollback(stmt grammar.Statement) bool {
	ending, ok := stmt.(*grammar.Transaction)
	return ok && ending.Verb == "ROLLBACK"
}

// beginStatement and finishStatement pass over a trigger's statements, which share the fate of the one that fired it.
func (in *Interpreter) beginStatement(stmt grammar.Statement) {
	if !in.inTrigger() {
		in.s.BeginStatement(in.site(stmt, ""))
	}
}

func (in *Interpreter) finishStatement() {
	if !in.inTrigger() {
		in.s.FinishStatement()
	}
}

// hasDoneItsWork is false for a query, which works as its rows are read.
func hasDoneItsWork(stmt grammar.Statement, result *session.Result) bool {
	_, isQuery := stmt.(*grammar.Query)
	return !isQuery || result == nil || result.Rows == nil
}

// noteRemains tells of the work that a failed statement leaves, as one that commits in batches does.
// Inside a transaction, the transaction's own fate decides that.
func (in *Interpreter) noteRemains(f *failure) {
	if f.interrupted || in.inTrigger() {
		return
	}
	remains := in.s.Remains()
	in.s.ForgetStatement()
	if remains != "" && !in.lost && !in.s.DB.InTransaction() {
		f.err.Notes = append(slices.Clip(f.err.Notes), "the statement "+remains)
	}
}
