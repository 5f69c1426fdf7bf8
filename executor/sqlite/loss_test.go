package sqlite

import (
	"context"
	"errors"
	"testing"
	"time"

	"copyinto/grammar/must"
)

func beginLocked(db *DB) error {
	must.Do(db.Begin())
	return db.LockTransaction()
}

func TestNothingIsWrittenBetweenALossAndItsAcceptance(t *testing.T) {
	db := openAt(t, newPath(t))
	table := create(db, "t")
	must.Do(beginLocked(db))
	must.Do(db.run("ROLLBACK")) // as SQLite does by itself
	write := func() error { return db.Atomic(func() error { return insert(db, table, 1) }) }
	first, second := write(), write()
	if first == nil || second == nil || !db.Lost() {
		t.Fatal("a write went on without its transaction")
	}
	db.AcceptLoss()
	must.Do(write())
}

func TestATransactionBegunInsideAFailedStatementIsNoLoss(t *testing.T) {
	db := openAt(t, newPath(t))
	_ = db.Atomic(func() error { return errors.Join(db.Begin(), errors.New("a trigger failed")) })
	if db.Lost() || db.InTransaction() {
		t.Errorf("lost: %t; in a transaction: %t", db.Lost(), db.InTransaction())
	}
}

func TestAWaitForTheLockEndsWithItsContext(t *testing.T) {
	path := newPath(t)
	holder, waiter := openAt(t, path), openAt(t, path)
	must.Do(beginLocked(holder))
	ctx, cancel := context.WithTimeout(t.Context(), 150*time.Millisecond)
	defer cancel()
	defer waiter.StopWaitingOn(ctx)()
	if err := beginLocked(waiter); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
