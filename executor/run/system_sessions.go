package run

import "slices"

// IsolationLevels are in the order of their numbers, from 1.
var IsolationLevels = []string{"READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE", "SNAPSHOT"}

// listOwnSession is sys.dm_exec_sessions as a user sees it who may not view the server's state.
func listOwnSession(in *inventory) *listing {
	const readCommitted = 2
	level := slices.Index(IsolationLevels, in.Scope.Parameters["TRANSACTION ISOLATION LEVEL"]) + 1
	if level == 0 {
		level = readCommitted
	}
	return list(in, []entry{{}}, entry{}, func(r *row, _ entry) {
		r.short("session_id", in.ProcessID(), true)
		r.short("transaction_isolation_level", int64(level), true)
		r.number("open_transaction_count", int64(in.DB.TransactionDepth()))
	})
}
