package run

import (
	"copyinto/executor/session"
	"copyinto/grammar"
)

// RouteDefinition returns the action for a statement of this package, or nil.
func RouteDefinition(stmt grammar.Statement) session.Action {
	switch stmt := stmt.(type) {
	case *grammar.CreateTable:
		if stmt.Query == nil && stmt.Template == nil {
			return session.Bind(createTable, stmt)
		}
	case *grammar.AlterTable:
		if stmt.Triggers == nil {
			return session.Bind(alterTable, stmt)
		}
	case *grammar.Truncate:
		return session.Bind(truncate, stmt)
	case *grammar.CheckIdent:
		return session.Bind(checkIdentity, stmt)
	case *grammar.Console:
		return session.Bind(console, stmt)
	case *grammar.AlterIndex:
		return session.Bind(alterIndex, stmt)
	case *grammar.CreateIndex:
		return session.Bind(createIndex, stmt)
	case *grammar.CreateView:
		return session.Bind(createView, stmt)
	case *grammar.CreateSequence:
		return session.Bind(createSequence, stmt)
	case *grammar.CreateSynonym:
		return session.Bind(createSynonym, stmt)
	case *grammar.CreateNamespace:
		return session.Bind(createNamespace, stmt)
	case *grammar.AlterObject:
		if stmt.Action == "" || stmt.Kind == "SEQUENCE" {
			return session.Bind(alterObject, stmt)
		}
	case *grammar.Drop:
		return session.Bind(drop, stmt)
	case *grammar.Use:
		return session.Bind(use, stmt)
	case *grammar.Transaction:
		return session.Bind(transact, stmt)
	}
	return nil
}
