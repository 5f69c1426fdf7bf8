package sqlite

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync"
	"time"
)

const (
	// journalSetting is lentLog while the file has a write-ahead log only because it is shared. It is
	// stored, so that after a crash the next to share the file still puts the rollback journal back.
	journalSetting, lentLog = "journal", "lent"
	// The write-ahead log is copied into the file, and emptied, once it has grown by idleGrowth and the writers have
	// paused for idleTime. That slows a load which runs meanwhile, so busy writers are left alone until busyGrowth.
	idleGrowth, busyGrowth = 16 << 20, 512 << 20
	idleTime               = 200 * time.Millisecond
	// readerWait is how long the writers are held up for readers to leave the log, so that it can be emptied.
	readerWait = 20 * time.Millisecond
)

// Shared is a file that many connections of this process use at once. While it is shared it has a write-ahead log,
// so readers and the writer pass each other, and its writers queue. It is safe for concurrent use.
type Shared struct {
	queue queue
	// keeper is a connection that runs no statement of a user's. Until Close, only the goroutine of keep uses it.
	keeper *DB
	// logPath is SQLite's name for the write-ahead log; "" if the file cannot be written, and so has none.
	logPath string
	// committed wakes keep.
	committed chan struct{}
	stop      context.CancelFunc
	keeping   sync.WaitGroup
}

// Share takes over a new connection, and prepares its file for more of them.
// A writer gives up when one other has kept it waiting for patience.
func Share(keeper *DB, patience time.Duration) (*Shared, error) {
	sh := &Shared{keeper: keeper, queue: queue{patience: patience}, committed: make(chan struct{}, 1)}
	if err := sh.startLog(); err != nil && !ErrReadOnly.Is(err) {
		return nil, errors.Join(err, keeper.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	sh.stop = stop
	sh.keeping.Go(func() { sh.keep(ctx) })
	return sh, nil
}

// startLog also makes copyinto's own tables, which a reader of the history would otherwise have to.
func (sh *Shared) startLog() error {
	db := sh.keeper
	mode, err := db.text("PRAGMA main.journal_mode")
	if err != nil {
		return err
	}
	err = db.AutoCommit(func() error {
		if mode != "wal" {
			db.SetSetting(journalSetting, lentLog)
		}
		return db.initialize()
	})
	if err != nil {
		return err
	}
	if err := db.run("PRAGMA main.journal_mode = WAL"); err != nil {
		return err
	}
	file, err := db.text("SELECT file FROM pragma_database_list WHERE name = 'main'")
	sh.logPath = file + "-wal"
	if db.writeBack != nil {
		db.writeBack.log = sh.logPath
	}
	return err
}

// keep copies the log into the file in the background, so that no commit waits for that.
func (sh *Shared) keep(ctx context.Context) {
	var left int64 // a slow reader keeps the log from being emptied
	pause := time.NewTimer(idleTime)
	for {
		limit := left + busyGrowth
		select {
		case <-ctx.Done():
			return
		case <-sh.committed:
			pause.Reset(idleTime)
		case <-pause.C:
			if sh.queue.isEmpty() {
				limit = idleGrowth
			}
		}
		if sh.logSize() >= limit {
			sh.checkpoint(ctx)
			left = sh.logSize()
		}
	}
}

func (sh *Shared) logSize() int64 {
	info, err := os.Stat(sh.logPath)
	if err != nil {
		return 0
	}
	return info.Size()
}

// checkpoint copies most of the log while the writers go on, and the rest in a turn of its own.
// A failure loses nothing: the log stays whole, and the next checkpoint tries again.
func (sh *Shared) checkpoint(ctx context.Context) {
	_ = sh.keeper.run("PRAGMA main.wal_checkpoint(PASSIVE)")
	turn, err := sh.queue.acquire(ctx, Claim{Who: "copyinto, to empty the write-ahead log,"})
	if err != nil {
		return
	}
	defer sh.queue.release(turn)
	wait := strconv.FormatInt(readerWait.Milliseconds(), 10)
	_ = sh.keeper.run("PRAGMA busy_timeout = " + wait + "; PRAGMA main.wal_checkpoint(TRUNCATE)")
}

// Close leaves the file with the journal that it had. The other connections must be closed first.
func (sh *Shared) Close() error {
	sh.stop()
	sh.keeping.Wait()
	return errors.Join(sh.endLog(), sh.keeper.Close())
}

func (sh *Shared) endLog() error {
	db := sh.keeper
	if err := db.Refresh(); err != nil || sh.logPath == "" || db.Setting(journalSetting) != lentLog {
		return err
	}
	_, err := db.conn.Exec("PRAGMA main.journal_mode = DELETE", nil)
	if isBusy(err) {
		return nil // another process has the file open, and needs the log
	}
	db.SetSetting(journalSetting, "")
	return db.translate(err)
}

// member is a connection's part in a Shared file.
type member struct {
	// shared is nil for a connection that has the file to itself, as far as this process goes.
	shared *Shared
	claim  func() Claim
	// turn is set while the connection has the write lock.
	turn *ticket
	// pinned is set while SQLite has a transaction open for Consistently.
	pinned bool
	// hurried is set while the connection would rather not write than wait.
	hurried bool
}

// Connect opens one more connection. claim is called whenever that asks for the write lock.
func (sh *Shared) Connect(claim func() Claim) (*DB, error) {
	db, err := open(sh.keeper.path, sh.keeper.writeBack, sh.keeper.definitions)
	if err != nil {
		return nil, err
	}
	db.shared, db.claim = sh, claim
	if err := db.run("PRAGMA wal_autocheckpoint = 0"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// takeTurn waits until this connection is the one of its process that may write.
func (db *DB) takeTurn() error {
	if db.shared == nil {
		return nil
	}
	// SQLite refuses to write from a snapshot that another connection has overtaken.
	db.Drain()
	if err := db.unpin(); err != nil {
		return err
	}
	ctx, claim := db.waiting, db.claim()
	if ctx == nil {
		ctx = context.Background()
	}
	if db.hurried {
		claim.Timeout, claim.HasTimeout = 0, true
	}
	var err error
	db.turn, err = db.shared.queue.acquire(ctx, claim)
	return err
}

func (m *member) endTurn() {
	if m.turn == nil {
		return
	}
	m.shared.queue.release(m.turn)
	m.turn = nil
	select {
	case m.shared.committed <- struct{}{}:
	default:
	}
}

// Consistently shows work one state of a shared file, so that the tables which a query reads are those that it was
// planned for. A cursor that work leaves open goes on reading that state. A write ends it.
func (db *DB) Consistently(work func() error) (err error) {
	if db.shared == nil || db.active || db.pinned {
		return work()
	}
	if err := db.step(context.Background(), "BEGIN"); err != nil {
		return err
	}
	db.pinned = true
	defer func() {
		if unpinned := db.unpin(); err == nil {
			err = unpinned
		}
	}()
	if err := db.reloadIfChanged(); err != nil {
		return err
	}
	return work()
}

func (db *DB) unpin() error {
	if !db.pinned {
		return nil
	}
	db.pinned = false
	if db.conn.AutoCommit() {
		return nil // an interrupt has ended it
	}
	return db.step(context.Background(), "COMMIT")
}
