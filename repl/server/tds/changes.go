package tds

import (
	"copyinto/executor/format/tabular"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value/types"
)

// told is what the client knows of its session.
type told struct {
	database string
	// transaction identifies the open one, or is 0. transactions counts them all.
	transaction, transactions uint64
}

func (r *reply) announce(change byte, now, before []byte) {
	r.sized(tokenChange, append(append([]byte{change}, now...), before...))
}

// announceChanges tells the client of its database and its transaction. The end of a request has a zero outcome.
func (r *reply) announceChanges(outcome session.Outcome) {
	_, isUse := outcome.Statement.(*grammar.Use)
	if !outcome.Nested && (isUse && outcome.Err == nil || r.session.Scope.Database != r.told.database) {
		r.announceDatabase()
	}
	isOpen, wasOpen := r.session.Interpreter.Transaction().Depth > 0, r.told.transaction != 0
	identifier := func() []byte { return le.AppendUint64([]byte{8}, r.told.transaction) }
	switch {
	case isOpen && !wasOpen:
		r.told.transactions++
		r.told.transaction = r.told.transactions
		r.announce(changeBegin, identifier(), []byte{0})
	case wasOpen && !isOpen:
		change := byte(changeRollback)
		stmt, isTransaction := outcome.Statement.(*grammar.Transaction)
		if isTransaction && stmt.Verb == "COMMIT" && outcome.Err == nil {
			change = changeCommit
		}
		r.announce(change, []byte{0}, identifier())
		r.told.transaction = 0
	}
}

// announceDatabase also gives its collation, in which the client then sends varchar.
func (r *reply) announceDatabase() {
	const changedDatabase = 5701
	sc := r.session.Scope
	r.announce(changeDatabase, tabular.AppendName(nil, sc.Database), tabular.AppendName(nil, r.told.database))
	r.told.database = sc.Database
	r.message(diag.Wording{Code: changedDatabase, Text: "Changed database context to '" + sc.Database + "'."}, "", 1)

	text := types.Varchar(r.dialect, 0)
	if own, err := types.Collate(r.dialect, text, sc.CollationOf(sc.Database)); err == nil {
		text = own
	}
	collation := tabular.CollationOf(tabular.TypeOf(text, r.login.readsUTF8).SQL)
	r.announce(changeCollation, append([]byte{byte(len(collation))}, collation[:]...), []byte{0})
}
