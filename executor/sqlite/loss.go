package sqlite

import "copyinto/grammar/diag"

// SQLite rolls back the whole transaction by itself after a full disk, an I/O error or an interrupted write, and where
// another program's table asks for that. Whoever opened it must hear of it before anything else is written.

var errLost = &diag.Kind{Text: "the statement cannot go on without its transaction"}

// giveUp rolls back a transaction that cannot go on.
func (db *DB) giveUp() error {
	wasOpen := db.InTransaction()
	err := db.Rollback()
	db.lost = db.lost || wasOpen
	return err
}

// Lost reports whether the user's transaction has been rolled back without being asked to.
// Nothing can be written then, until AcceptLoss.
func (db *DB) Lost() bool {
	if db.InTransaction() && db.active && db.conn.AutoCommit() {
		_ = db.giveUp() // SQLite has done its part, and the rest cannot fail
	}
	return db.lost
}

// AcceptLoss allows writes again.
func (db *DB) AcceptLoss() { db.lost = false }
