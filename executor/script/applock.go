package script

import (
	"context"
	"strings"
	"time"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value/types"
)

var errLockNotHeld = diag.ServerKind(1223, 1, diag.ReachStatement,
	"Cannot release the application lock (Database Principal: 'public', Resource: '{1}') because it is not currently held.")

// getLock is sp_getapplock. A transaction's lock also takes the database's write lock, which keeps out other processes.
func (in *Interpreter) getLock(ctx context.Context, stmt *grammar.Exec) (session.LockStatus, error) {
	values, err := run.Arguments(in.s, stmt, 2,
		"@resource", "@lockmode", "@lockowner", "@locktimeout", "@dbprincipal")
	if err != nil {
		return 0, err
	}
	timeout, err := in.lockTimeout(values[3])
	if err != nil {
		return 0, err
	}
	lock := &session.AppLock{
		Session: in.s.ID, Resource: in.lockResource(values[0]), OfTransaction: ownedByTransaction(values[2]),
		Mode: session.LockMode(strings.ToUpper(values[1].Value.Text())),
	}
	switch {
	case !lock.Mode.IsValid():
		in.s.Out.Print("Option '" + values[1].Value.Text() + "' not recognized for '@LockMode' parameter.")
		return session.LockMisused, nil
	case lock.OfTransaction && in.transaction.depth() == 0:
		in.s.Out.Print("You attempted to acquire a transactional application lock without an active transaction.")
		return session.LockMisused, nil
	}
	status := in.s.AppLocks.Acquire(ctx, lock, timeout)
	if status < session.LockGranted {
		return status, ctx.Err()
	}
	if !lock.OfTransaction {
		return status, nil
	}
	if err := in.s.DB.LockTransaction(); err != nil {
		in.s.AppLocks.Release(lock)
		return 0, err
	}
	in.s.DB.OnRollback(func() { in.s.AppLocks.Release(lock) })
	in.s.DB.OnCommit(func() error {
		in.s.AppLocks.Release(lock)
		return nil
	})
	return status, nil
}

// lockTimeout is negative for a wait without end.
func (in *Interpreter) lockTimeout(given scope.Datum) (time.Duration, error) {
	if !given.Value.IsNull() {
		milliseconds, err := in.values.convert(given, types.Of(in.dialect()).Int)
		return time.Duration(milliseconds.Value.Int()) * time.Millisecond, err
	}
	if timeout, isSet := in.s.LockTimeout(); isSet {
		return timeout, nil
	}
	return -1, nil
}

func (in *Interpreter) lockResource(name scope.Datum) string {
	return strings.ToUpper(in.s.Scope.Database) + "\x00" + name.Value.Text()
}

func ownedByTransaction(owner scope.Datum) bool {
	return !strings.EqualFold(owner.Value.Text(), "Session")
}

func (in *Interpreter) releaseLock(stmt *grammar.Exec) error {
	values, err := run.Arguments(in.s, stmt, 1, "@resource", "@lockowner", "@dbprincipal")
	if err != nil {
		return err
	}
	if !in.s.AppLocks.ReleaseOne(in.s.ID, in.lockResource(values[0]), ownedByTransaction(values[1])) {
		return errLockNotHeld.New(values[0].Value.Text())
	}
	return nil
}
