package sqlite

import (
	"cmp"
	"os"
	"sync"
	"sync/atomic"
)

// writeBackBytes is how much a load appends between two early syncs.
const writeBackBytes = 4 << 20

// writeBack sends a large load's pages to the disk while it still runs, so that the commit's sync
// finds little left to wait for. It decides nothing: SQLite's own sync still reports any failure.
// The connections of a Shared file have one between them, which the holder of the write lock uses.
type writeBack struct {
	// log is where the pages go, if that is a write-ahead log.
	log      string
	file     *os.File
	appended int
	busy     atomic.Bool
}

// neverClosed keeps such files open until the process ends, since on POSIX
// closing any descriptor of a file drops the locks that SQLite holds on it.
var neverClosed sync.Map

// Appended notes that so many more bytes have gone into the file.
func (db *DB) Appended(bytes int) {
	w := db.writeBack
	if w == nil {
		return
	}
	w.appended += bytes
	if w.appended < writeBackBytes || !w.busy.CompareAndSwap(false, true) {
		return
	}
	w.appended = 0
	if w.file == nil {
		var err error
		if w.file, err = os.Open(cmp.Or(w.log, db.path)); err != nil {
			return // it stays busy, so this is not tried again
		}
		neverClosed.Store(w.file, true)
	}
	go func() {
		w.busy.Store(w.file.Sync() != nil)
	}()
}
