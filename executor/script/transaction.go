package script

import (
	"context"
	"strconv"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// transaction is what the script knows of the user's transaction, and the database does not.
type transaction struct {
	onSession
	stack *callStack
	// begun is the statement that opened it, and uncommitted are the loads that have run in it.
	begun       session.Site
	uncommitted []session.Site
	// spoiler is the error that doomed it, or passed over its COMMIT.
	spoiler *failure
	// doomed is set when it can only be rolled back, and doomReported when the user sees why.
	doomed, doomReported bool
	// lost is set from the database's own rollback until the user's.
	lost bool
}

// noteOpened starts the books of the transaction, if a statement has opened one. A query that locks what it reads
// can open an implicit one.
func (tx *transaction) noteOpened(wasOpen bool, by grammar.Statement) {
	if wasOpen || !tx.s.DB.InTransaction() || by == nil {
		return
	}
	tx.begun, tx.uncommitted, tx.spoiler = tx.stack.frame.site(by, ""), nil, nil
}

// depth counts the statement that fired a trigger as a transaction, as the server does.
func (tx *transaction) depth() int {
	depth := tx.s.DB.TransactionDepth()
	if trigger := tx.stack.frame.triggerFrame(); trigger != nil {
		if trigger.rolledBack {
			return 0
		}
		return max(depth, 1)
	}
	return depth
}

// isDoomed also holds for the statement that fired a trigger in which there has been an error.
func (tx *transaction) isDoomed() bool {
	trigger := tx.stack.frame.triggerFrame()
	return tx.doomed || trigger != nil && trigger.spoiled && !trigger.rolledBack
}

// rollBack is T-SQL's ROLLBACK. In a trigger it takes effect when the trigger ends, and fails the
// statement that fired it.
func (in *Interpreter) rollBack(ctx context.Context, stmt *grammar.Transaction) error {
	if trigger := in.frame.triggerFrame(); trigger != nil && stmt.Name == nil {
		trigger.rolledBack = true
		return nil
	}
	return in.rollBackWith(ctx, func() error {
		_, err := in.handOn(ctx, stmt)
		return err
	})
}

// rollBackWith runs a rollback, which spares table variables, and lifts the doom of a transaction that it ends.
func (in *Interpreter) rollBackWith(ctx context.Context, rollBack func() error) error {
	return in.tables.keepThrough(ctx, func() error {
		if err := rollBack(); err != nil {
			return err
		}
		in.transaction.doomed = in.transaction.doomed && in.s.DB.InTransaction()
		return nil
	})
}

// writes reports whether a transaction that can only be rolled back refuses the statement.
func writes(stmt grammar.Statement) bool {
	switch stmt := stmt.(type) {
	case *grammar.Query, *grammar.Use:
		return false
	case *grammar.Transaction:
		return stmt.Verb != "ROLLBACK"
	case *grammar.Insert:
		return stmt.Table.Variable == nil
	case *grammar.Update:
		return stmt.Table.Variable == nil
	case *grammar.Delete:
		return stmt.Table.Variable == nil
	}
	return true
}

// checkOutside refuses what T-SQL does to a whole database inside a transaction, where drivers are by default.
func (tx *transaction) checkOutside(stmt grammar.Statement) error {
	if !tx.language().hasBatches || tx.depth() == 0 {
		return nil
	}
	const hint = "commit first; with a driver, turn autocommit on"
	switch stmt := stmt.(type) {
	case *grammar.CreateNamespace:
		if stmt.Kind == "DATABASE" {
			return errInTransaction.New("CREATE DATABASE").WithHint(hint)
		}
	case *grammar.Drop:
		if stmt.Kind == "DATABASE" {
			return errInUserTransaction.New("DROP DATABASE").WithHint(hint)
		}
	}
	return nil
}

// checkBalance fails a call that left more or fewer transactions open than it found.
func (tx *transaction) checkBalance(before int) error {
	after := tx.depth()
	if after == before || tx.isOn("IMPLICIT_TRANSACTIONS") {
		return nil
	}
	return errUnbalanced.New(strconv.Itoa(before), strconv.Itoa(after))
}

// noteFailure dooms the transaction, and widens the failure's reach, where the server would.
func (tx *transaction) noteFailure(f *failure) {
	aborts := tx.isOn("XACT_ABORT") || tx.stack.frame.inTrigger()
	switch {
	case f.raised && !aborts, f.raised && f.reach == diag.ReachStatement && tx.stack.tries == 0,
		f.reach == diag.ReachCompile:
		return
	case aborts && f.reach == diag.ReachStatement && !f.raised:
		f.reach = diag.ReachBatch
	case !aborts && f.reach != diag.ReachBatch:
		return
	}
	if trigger := tx.stack.frame.triggerFrame(); trigger != nil {
		trigger.spoiled = true
	}
	// The batch's end rolls back what no handler has.
	tx.doomed, tx.spoiler = tx.s.DB.InTransaction(), f
	tx.doomReported = tx.stack.tries == 0
}
