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
func (tx *transaction) noteLoss(f *failure) {
	if !tx.s.DB.Lost() {
		return
	}
	tx.s.DB.AcceptLoss()
	tx.lost, tx.doomed, f.final = true, false, true
	note := "the transaction was rolled back, with all its work"
	if tx.begun.Source != nil {
		note = "the transaction begun at " + tx.begun.Place() + " was rolled back, with all its work"
	}
	f.err.Notes = append(slices.Clip(f.err.Notes), note)
}

// LostTransaction reports whether the database has rolled back a transaction that the script takes to be open.
func (in *Interpreter) LostTransaction() bool { return in.transaction.lost }

// afterLoss stands in for a statement that follows the loss of its transaction, as a pasted one does in the shell.
func (tx *transaction) afterLoss(stmt grammar.Statement) (*session.Result, error) {
	if isRollback(stmt) {
		tx.lost = false
		return tx.s.Status(session.Executed), nil
	}
	refusal := errAfterLoss.New(tx.begun.Place())
	if ending, ok := stmt.(*grammar.Transaction); ok && ending.Verb == "COMMIT" {
		tx.lost = false
	} else {
		refusal.Hint = "enter ROLLBACK to go on"
	}
	return nil, &failure{err: refusal, final: true}
}

func isRollback(stmt grammar.Statement) bool {
	ending, ok := stmt.(*grammar.Transaction)
	return ok && ending.Verb == "ROLLBACK"
}

// hasDoneItsWork is false for a query, which works as its rows are read.
func hasDoneItsWork(stmt grammar.Statement, result *session.Result) bool {
	_, isQuery := stmt.(*grammar.Query)
	return !isQuery || result == nil || result.Rows == nil
}

// noteRemains tells of the work that a failed statement leaves, as one that commits in batches does.
// Inside a transaction, the transaction's own fate decides that.
func (tx *transaction) noteRemains(f *failure) {
	if f.interrupted || tx.stack.frame.inTrigger() {
		return
	}
	remains := tx.s.Remains()
	tx.s.ForgetStatement()
	if remains != "" && !tx.lost && !tx.s.DB.InTransaction() {
		f.err.Notes = append(slices.Clip(f.err.Notes), "the statement "+remains)
	}
}
