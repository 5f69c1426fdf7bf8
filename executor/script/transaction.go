package script

import (
	"context"
	"strconv"

	"copyinto/grammar"
)

// transactionDepth counts the statement that fired a trigger as a transaction, as the server does.
func (in *Interpreter) transactionDepth() int {
	depth := in.s.DB.TransactionDepth()
	if trigger := in.triggerFrame(); trigger != nil {
		if trigger.rolledBack {
			return 0
		}
		return max(depth, 1)
	}
	return depth
}

// rollBack is T-SQL's ROLLBACK. In a trigger it takes effect when the trigger ends, and fails the
// statement that fired it.
func (in *Interpreter) rollBack(ctx context.Context, stmt *grammar.Transaction) error {
	if trigger := in.triggerFrame(); trigger != nil && stmt.Name == nil {
		trigger.rolledBack = true
		return nil
	}
	return in.keepingTableVariables(ctx, func() error {
		_, err := in.handOn(ctx, stmt)
		return err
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

// checkBalance fails a call that left more or fewer transactions open than it found.
func (in *Interpreter) checkBalance(before int) error {
	after := in.transactionDepth()
	if after == before || in.isOn("IMPLICIT_TRANSACTIONS") {
		return nil
	}
	return errUnbalanced.New(strconv.Itoa(before), strconv.Itoa(after))
}
