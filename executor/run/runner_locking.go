package run

import (
	"slices"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/ddl"
	"copyinto/planner/precheck"
	"copyinto/planner/query"
)

// repeatableLevels are the isolation levels under which a transaction may write what it has read, and lose no update.
var repeatableLevels = []string{"REPEATABLE READ", "SNAPSHOT", "SERIALIZABLE"}

// locksBeforeReading reports whether a transaction that has only read must take the write lock to run a plan.
func locksBeforeReading(s *session.Session, p *query.Plan) bool {
	switch {
	case s.DB.BeforeFirstWrite():
		return asksForLocks(s, p) || p.AdvancesSequence || ddl.RulesOf(s.Scope).ReadsSnapshot
	case s.DB.ManualCommit && !s.DB.Uncommitted():
		return asksForLocks(s, p) && len(p.Tables) > 0 // reading a table opens an implicit transaction
	}
	return false
}

func asksForLocks(s *session.Session, p *query.Plan) bool {
	return p.HoldsLocks || slices.Contains(repeatableLevels, s.Scope.Parameters["TRANSACTION ISOLATION LEVEL"])
}

// plansUnderLock reports whether a statement must hold the write lock before it is planned.
// One that is not named here does, so a new kind of write is safe from the start.
func plansUnderLock(stmt grammar.Statement) bool {
	switch stmt := stmt.(type) {
	case *grammar.Query:
		return query.Into(stmt) != nil
	case *grammar.CopyInto:
		return !precheck.OnlyValidates(stmt)
	case *grammar.Exec:
		return systemProcedureOf(stmt) != nil
	case *grammar.Show, *grammar.Describe, *grammar.Explain, *grammar.Use:
		return false
	case *grammar.List, *grammar.Get, *grammar.Put, *grammar.Remove, *grammar.Unload, *grammar.CopyFiles:
		return false // they change files, and no table
	case *grammar.Insert, *grammar.MultiInsert, *grammar.Update, *grammar.Delete, *grammar.Merge,
		*grammar.InsertBulk, *grammar.Housekeeping, *grammar.Transaction:
		return false // they take the lock themselves, before they decide anything
	}
	return true
}

// readsTables reports whether a statement that needs no lock must find the tables as they were when it was planned.
func readsTables(stmt grammar.Statement) bool {
	switch stmt.(type) {
	case *grammar.Query, *grammar.Unload, *grammar.Show:
		return true
	}
	return false
}
