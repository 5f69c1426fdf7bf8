// Package executor is the seam between the front ends and the engine:
//
//	db, err := executor.Open(ctx, path, config)
//	s, err := db.NewSession(dialect)
//	err = s.Run(ctx, executor.SQL(text), args, receiver)
package executor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"copyinto/executor/files"
	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/planner/scope"
)

// Config is what all the sessions of a database have in common.
type Config struct {
	// Rehearsal works on a copy of the database, and changes no file anywhere.
	Rehearsal bool
	// Disposable says that the database need not survive a crash.
	Disposable bool
	// Shared is for a server, whose sessions work at the same time. Readers and the writer then pass each other, and
	// writers queue. Open then reads or creates the file, which has a write-ahead log until Close.
	Shared bool
	// LockWait is how long a session of a Shared database waits while one other holds the write lock, unless it has set
	// LOCK_TIMEOUT. Zero is a minute.
	LockWait time.Duration
	// What Storage says of the database is set from its path.
	Storage files.Config
	Server  scope.Server
	// Database and Schema are where a session's unqualified names start; "" for the dialect's own.
	Database, Schema string
	// Clock and NewID must be safe for concurrent use. Nil gives the system's time, and random UUIDs.
	Clock  func() time.Time
	NewID  func() string
	Tuning session.Tuning
}

// Database is a database file with its mounts and credentials. It is safe for concurrent use. Each of its
// sessions has a connection of its own. Unless it is Shared, they take turns at the file just as processes do.
type Database struct {
	// Temporary is set when the database goes away on Close.
	Temporary bool

	// path is the file that sessions open. original is the one whose stages they see: in a rehearsal, the one copied.
	path, original string
	// folder holds a temporary database or a rehearsal's copy; nil for any other.
	folder   *scratch.Folder
	vault    session.Vault
	appLocks session.AppLocks
	// shared is nil unless the configuration asks for it.
	shared *sqlite.Shared

	mu       sync.Mutex
	config   Config
	sessions []*Session
	// opened counts the sessions that there have been.
	opened int64
	closed bool
}

// Open opens the database at path, or a temporary one for "". The first session reads the file, or creates it.
// ctx can stop the copying that a rehearsal begins with.
func Open(ctx context.Context, path string, config Config) (*Database, error) {
	if config.Clock == nil {
		config.Clock = time.Now
	}
	if config.NewID == nil {
		config.NewID = uuid.NewString
	}
	db := &Database{Temporary: path == "", path: path, original: path, config: config}
	if db.Temporary && !config.Rehearsal {
		db.config.Storage.OnlyCopies = &files.OnlyCopies{}
	}
	var err error
	if db.Temporary || config.Rehearsal {
		err = db.moveToScratch(ctx)
	}
	if err == nil && config.Shared {
		err = db.share()
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *Database) share() error {
	keeper, err := db.connect(db.config)
	if err != nil {
		return err
	}
	db.shared, err = sqlite.Share(keeper, cmp.Or(db.config.LockWait, time.Minute))
	return err
}

func (db *Database) connect(config Config) (*sqlite.DB, error) {
	if config.Disposable {
		return sqlite.OpenTemporary(db.path)
	}
	return sqlite.Open(db.path)
}

// moveToScratch makes the database a temporary one, which for a rehearsal is a copy of the real one.
func (db *Database) moveToScratch(ctx context.Context) error {
	folder, err := scratch.NewFolder()
	if err != nil {
		return err
	}
	db.folder, db.path = folder, filepath.Join(folder.Path(), "temporary.db")
	db.config.Disposable = true
	if db.config.Rehearsal {
		db.config.Storage.Overlay, db.config.Storage.Scratch = filepath.Join(folder.Path(), "overlay"), ""
	}
	info, err := os.Stat(db.original)
	if err != nil || info.Size() == 0 {
		db.original = db.path
		return nil
	}
	original, err := sqlite.Open(db.original)
	if err != nil {
		return err
	}
	return errors.Join(original.CopyTo(ctx, db.path), original.Close())
}

// Close closes the sessions that are still open, none of which may be running, and removes whatever was temporary.
func (db *Database) Close() error {
	db.mu.Lock()
	sessions, wasClosed := db.sessions, db.closed
	db.sessions, db.closed = nil, true
	db.mu.Unlock()
	var err error
	for _, s := range sessions {
		err = errors.Join(err, s.Close())
	}
	if db.shared != nil && !wasClosed {
		err = errors.Join(err, db.shared.Close())
	}
	if db.folder != nil && !wasClosed {
		err = errors.Join(err, db.folder.Discard())
	}
	return err
}

// WritersWait reports whether a session of a Shared database is waiting for another to finish writing.
func (db *Database) WritersWait() bool { return db.shared != nil && db.shared.WritersWait() }

var errClosed = errors.New("the session or its database is closed")

// enter counts a session among those that Close must close, and gives it its number and the configuration as it is now.
func (db *Database) enter(s *Session) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return errClosed
	}
	db.sessions = append(db.sessions, s)
	db.opened++
	s.number, s.config = db.opened, db.config
	return nil
}

func (db *Database) leave(s *Session) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.sessions = slices.DeleteFunc(db.sessions, func(other *Session) bool { return other == s })
}

func (db *Database) addMount(spec string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.config.Storage.Mounts = append(slices.Clip(db.config.Storage.Mounts), spec)
}

const homeSuffix = ".copyinto"

// homeOf is the own folder of a database that exists. It is beside the
// file that a symbolic link leads to, unless the link has such a folder itself.
func homeOf(database string) string {
	link, err := os.Lstat(database)
	if err != nil || link.Mode()&fs.ModeSymlink == 0 {
		return database + homeSuffix
	}
	if _, err := os.Stat(database + homeSuffix); err == nil {
		return database + homeSuffix
	}
	file, err := filepath.EvalSymlinks(database)
	if err != nil {
		return database + homeSuffix
	}
	return file + homeSuffix
}
