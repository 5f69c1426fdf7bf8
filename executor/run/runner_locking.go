package run

import (
	"slices"

	"copyinto/grammar"
	"copyinto/planner/query"
)

// plansUnderLock reports whether a statement must hold the write lock before it is planned.
// One that is not named here does, so a new kind of write is safe from the start.
func plansUnderLock(stmt grammar.Statement) bool {
	switch stmt := stmt.(type) {
	case *grammar.Query:
		return query.Into(stmt) != nil
	case *grammar.CopyInto:
		return !slices.ContainsFunc(stmt.Options, func(o *grammar.Option) bool { return o.Name == "VALIDATION_MODE" })
	case *grammar.Exec:
		return systemProcedureOf(stmt) != nil
	case *grammar.Show, *grammar.Describe, *grammar.Explain, *grammar.Use:
		return false
	case *grammar.List, *grammar.Get, *grammar.Put, *grammar.Remove, *grammar.Unload:
		return false // they change files, and no table
	case *grammar.Insert, *grammar.Update, *grammar.Delete, *grammar.Merge, *grammar.Housekeeping, *grammar.Transaction:
		return false // they take the lock themselves, before they decide anything
	}
	return true
}
