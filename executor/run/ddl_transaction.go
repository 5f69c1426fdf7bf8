package run

import (
	"context"

	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/ddl"
)

var errNoSavepoint = &diag.Kind{
	TSQL: diag.TSQL{
		Number: 6401, Level: 16, State: 1,
		Text: "Cannot roll back {1}. No transaction or savepoint of that name was found.",
	},
}

func transact(_ context.Context, s *session.Session, stmt *grammar.Transaction) (*session.Result, error) {
	if err := control(s.DB, ddl.RulesOf(s.Scope), stmt); err != nil {
		return nil, err
	}
	return s.Status(session.Executed), nil
}

func control(db *sqlite.DB, rules *ddl.Rules, stmt *grammar.Transaction) error {
	name := ""
	if stmt.Name != nil {
		name = stmt.Name.Text
	}
	switch refusal := rules.NeedsTransaction[stmt.Verb]; {
	case stmt.Verb == "BEGIN" && db.InTransaction() && !rules.NestsTransactions:
		return nil
	case stmt.Verb == "BEGIN":
		err := db.Begin()
		if db.TransactionDepth() == 1 {
			db.NameTransaction(name)
		}
		return err
	case refusal != nil && !db.InTransaction():
		return refusal.New()
	case stmt.Verb == "COMMIT":
		return db.Commit()
	case stmt.Verb == "SAVE":
		return db.Save(name)
	case name == "" || !rules.NestsTransactions:
		return db.Rollback()
	}
	found, err := db.RollbackTo(name)
	if !found {
		return errNoSavepoint.New(name).At(stmt.Name.Span())
	}
	return err
}

// Define runs a change to the catalog as one unit.
// In Snowflake it first commits the open transaction, and is committed itself.
func Define(s *session.Session, work func() error) error {
	if !ddl.RulesOf(s.Scope).Commits {
		return s.DB.Atomic(work)
	}
	if err := s.DB.CommitAndRelock(); err != nil {
		return err
	}
	return s.DB.AutoCommit(work)
}

// define is Define for work that gives Snowflake's reply.
func define(s *session.Session, work func() (status string, err error)) (*session.Result, error) {
	var status string
	err := Define(s, func() (err error) {
		status, err = work()
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.Status(status), nil
}
