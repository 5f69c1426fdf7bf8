package sqlite

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/catalog"
)

// transaction is the user's, or else a statement's own. SQLite's begins only with the first write, so until then no
// lock is held. It keeps the books, and DB runs the SQL that begins and ends it.
type transaction struct {
	// active is set while SQLite's transaction is open, and holds the write lock.
	active bool
	// reserved is set while Locked holds the lock, and no savepoint or BEGIN has taken it over.
	reserved bool
	// depth counts the user's BEGINs that no COMMIT has matched.
	depth int
	// rehearsals counts the calls of Rehearse that are running.
	rehearsals int
	// undo restores what is kept in memory, latest last.
	undo       []func()
	savepoints []*Savepoint
	named      []namedSavepoint
	// began has the versions of the tracked tables when the user's began, by their Tracking.
	began map[int64]catalog.Version
	// finishing are the last writes before the commit.
	finishing []func() error
	// committed runs once the transaction is on disk.
	committed []func() error
	// touched are the IDs of the tables that it has changed.
	touched []int64
	// changed is set while it holds a change to a table or an object that is not temporary.
	changed bool
	// name is the user's for the transaction.
	name string
}

// startSavepoint lets a transaction be undone without giving up its lock.
const startSavepoint = "start"

type namedSavepoint struct {
	name string
	undo int
}

// TransactionDepth counts the user's open transactions, as @@TRANCOUNT does.
func (tx *transaction) TransactionDepth() int { return tx.depth }

// InTransaction reports whether the user has a transaction open.
func (tx *transaction) InTransaction() bool { return tx.depth > 0 }

// BeforeFirstWrite reports whether the user has a transaction open that does not hold the write lock.
func (tx *transaction) BeforeFirstWrite() bool { return tx.depth > 0 && !tx.active }

// Uncommitted reports whether what has been written so far may yet be undone.
func (tx *transaction) Uncommitted() bool { return tx.active }

// HasChanges reports whether a rollback would lose something that outlasts the session.
// A statement that failed leaves nothing, though the transaction keeps its lock.
func (tx *transaction) HasChanges() bool { return tx.changed }

func (tx *transaction) noteChange() {
	if tx.active && !tx.changed {
		tx.changed = true
		tx.OnRollback(func() { tx.changed = false })
	}
}

// OnCommit registers what cannot be undone, such as removing a file, to be done if the current work is committed.
func (tx *transaction) OnCommit(action func() error) {
	before := tx.committed
	tx.committed = append(before, action)
	tx.OnRollback(func() { tx.committed = before })
}

// beforeCommit registers a write that the transaction itself must not see.
func (tx *transaction) beforeCommit(write func() error) {
	before := tx.finishing
	tx.finishing = append(before, write)
	tx.OnRollback(func() { tx.finishing = before })
}

// NameTransaction lets RollbackTo undo the whole transaction by this name.
func (tx *transaction) NameTransaction(name string) { tx.name = name }

// OnRollback registers what undoes a change in memory if the current savepoint or transaction is undone.
func (tx *transaction) OnRollback(undo func()) {
	if tx.active {
		tx.undo = append(tx.undo, undo)
	}
}

func (tx *transaction) undoTo(length int) {
	for _, undo := range slices.Backward(tx.undo[length:]) {
		undo()
	}
	tx.undo = slices.Delete(tx.undo, length, len(tx.undo))
}

func (tx *transaction) loseSavepoints() {
	for _, s := range tx.savepoints {
		s.state = lost
	}
	tx.savepoints = nil
}

// Begin opens the user's transaction, or counts one more level of it. It takes no lock: the first write does.
func (db *DB) Begin() error {
	if db.lost {
		return errLost.New()
	}
	if db.depth == 0 {
		if err := db.noteVersions(); err != nil {
			return err
		}
	}
	db.reserved = false
	db.depth++
	return nil
}

// begin takes the write lock, and catches up with other processes' commits.
// If it fails, the user's transaction stays as it was: open, and with nothing written.
func (db *DB) begin() error {
	if db.lost {
		return errLost.New()
	}
	if db.active {
		db.reserved = false
		return nil
	}
	if err := db.takeTurn(); err != nil {
		return err
	}
	if err := db.step(context.Background(), "BEGIN IMMEDIATE"); err != nil {
		db.endTurn()
		return err
	}
	unlocked := db.transaction
	db.active = true
	err := db.reloadIfChanged()
	if err == nil {
		err = db.step(context.Background(), "SAVEPOINT "+startSavepoint)
	}
	if err == nil {
		err = db.dropStaleTriggers()
	}
	if err == nil {
		err = db.openNamed()
	}
	if err != nil {
		err = errors.Join(err, db.abort())
		db.transaction = unlocked
	}
	return err
}

// openNamed tells SQLite of the places that the user saved before the first write.
func (db *DB) openNamed() error {
	named := slices.Clone(db.named) // begin may have to put the old ones back
	for i := range named {
		if err := db.run("SAVEPOINT " + userSavepoint(i)); err != nil {
			return err
		}
		named[i].undo = len(db.undo)
	}
	db.named = named
	return nil
}

// Commit ends one level of the user's transaction, and the last level for good. With none open it does nothing.
func (db *DB) Commit() error {
	if db.depth == 0 || db.rehearsals > 0 {
		return nil
	}
	db.depth--
	if db.depth == 0 && len(db.savepoints) == 0 {
		db.OnRollback(func() { db.lost = true }) // if the commit fails
	}
	return db.commitIfOutermost()
}

func (db *DB) commitIfOutermost() error {
	if db.depth > 0 || len(db.savepoints) > 0 {
		return nil
	}
	if !db.active {
		db.endTransaction()
		return nil
	}
	db.beginEnding()
	defer db.finishEnding()
	err := db.commitWithPending()
	if err != nil {
		return errors.Join(err, db.abort())
	}
	committed := db.committed
	db.endTransaction()
	for _, action := range committed {
		err = errors.Join(err, action())
	}
	return err
}

func (db *DB) commitWithPending() error {
	for _, write := range db.finishing {
		if err := write(); err != nil {
			return err
		}
	}
	if err := db.writePending(); err != nil {
		return err
	}
	if err := db.checkInPlace(); err != nil {
		return err
	}
	return db.step(context.Background(), "COMMIT")
}

// Rollback undoes the whole transaction, if there is one. The ids and counter values that
// it used up are stored before its lock is given up, or another process would use them again.
func (db *DB) Rollback() error {
	if !db.active {
		db.endTransaction()
		return nil
	}
	db.beginEnding()
	defer db.finishEnding()
	db.undoTo(0)
	if !db.conn.AutoCommit() && !db.writeFailed && db.hasPending() && db.commitOnlyPending() == nil {
		db.endTransaction()
		return nil
	}
	return db.abort()
}

func (db *DB) commitOnlyPending() error {
	if err := db.step(context.Background(), "ROLLBACK TO "+startSavepoint); err != nil {
		return err
	}
	db.loseSavepoints()
	return db.commitWithPending()
}

// abort undoes the transaction, and leaves what is pending to a later one.
func (db *DB) abort() error {
	var err error
	if !db.conn.AutoCommit() {
		err = db.step(context.Background(), "ROLLBACK")
	}
	if db.writeFailed {
		// SQLite leaves such a transaction's journal for the next read to play back, which gives the space back. If
		// this one cannot, a later one will.
		_, _ = db.integer("PRAGMA main.schema_version")
		db.writeFailed = false
	}
	db.undoTo(0)
	db.endTransaction()
	return err
}

func (db *DB) endTransaction() {
	db.loseSavepoints()
	db.transaction = transaction{}
	db.endTurn()
	db.detachScratches()
}

// Save marks a place in the user's transaction.
func (db *DB) Save(name string) error {
	if db.active {
		if err := db.Script("SAVEPOINT " + userSavepoint(len(db.named))); err != nil {
			return err
		}
	}
	db.named = append(db.named, namedSavepoint{name, len(db.undo)})
	return nil
}

// RollbackTo undoes what followed the latest Save of this name, or the transaction of this name, and reports whether
// there was one.
func (db *DB) RollbackTo(name string) (bool, error) {
	for i, saved := range slices.Backward(db.named) {
		if !strings.EqualFold(saved.name, name) {
			continue
		}
		if running := db.innermost(); running != nil && running.named > i {
			return false, nil // it was saved before the running statement began
		}
		db.undoTo(saved.undo)
		db.named = db.named[:i+1]
		if !db.active {
			return true, nil
		}
		return true, db.run("ROLLBACK TO " + userSavepoint(i))
	}
	if name != db.name {
		return false, nil
	}
	return true, db.Rollback()
}

func userSavepoint(n int) string { return "user_" + strconv.Itoa(n) }
