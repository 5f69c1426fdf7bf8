// Package sqlite is the SQLite database: its connection, transactions and stored catalog.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

const (
	// PageSize is that of a new file. Large pages halve the time of a bulk load.
	PageSize = 64 << 10
	// headerSize is the least that a SQLite file holds.
	headerSize = 100
)

// Cache is a size of SQLite's page cache, in KiB.
type Cache int

const (
	// AppendCache is for pages that are written or read once: a small one stays in the processor's cache.
	AppendCache Cache = 2 << 10
	QueryCache  Cache = 32 << 10
	// KeyCache is for keys in random order, each of which costs a page read and a page written if it misses.
	KeyCache Cache = 72 << 10
)

// DB is one open database file. Only its counters are safe for concurrent use.
type DB struct {
	// Catalog follows the file through commits, rollbacks and other processes' changes. Change it through DB only.
	Catalog *catalog.Catalog
	// ManualCommit makes the first write open a transaction that only Commit ends.
	ManualCommit bool
	// LastIdentity is the value that the latest insert generated for an identity column, or NULL.
	LastIdentity value.Value

	path string
	// file is what path named when it was opened.
	file       os.FileInfo
	cache      Cache
	conn       *sqlite3.SQLiteConn
	statements statementCache
	callbacks  callbacks
	tx         transaction
	stored     storedState
	counters   counters
	exposed    exposedSources
	triggers   map[string]Triggers
	// scratches are by their column definitions; attachments counts all that there have been.
	scratches   map[string]*Scratch
	attachments int
	// waiting ends a wait for another process's lock. It may be nil.
	waiting  context.Context
	activity activity
	// lost is set from the loss of the user's transaction until AcceptLoss.
	lost bool
	// writeFailed is set when the disk has refused something since the last rollback.
	writeFailed bool
	// writeBack is nil for a temporary file.
	writeBack *writeBack
	derived   map[*catalog.Table]any
}

// Open opens a database file, or creates it. A file that is not a database, or
// that a newer release wrote, is refused and left as it is.
func Open(path string) (*DB, error) {
	db, err := open(path, "FULL")
	if err == nil {
		db.writeBack = &writeBack{}
	}
	return db, err
}

// OpenTemporary is Open for a file that will not outlive the process, so nothing need reach the disk.
func OpenTemporary(path string) (*DB, error) { return open(path, "OFF") }

func open(path, synchronous string) (*DB, error) {
	db := &DB{
		Catalog:   &catalog.Catalog{},
		path:      path,
		cache:     QueryCache,
		triggers:  map[string]Triggers{},
		scratches: map[string]*Scratch{},
		derived:   map[*catalog.Table]any{},
	}
	// SQLite takes a file of one byte for an empty database, and would overwrite it.
	info, err := os.Stat(path)
	if err == nil && (info.IsDir() || info.Size() > 0 && info.Size() < headerSize) {
		return nil, ErrNotDatabase.New(path)
	}
	const options = "_mutex=no&_foreign_keys=0&_busy_timeout=%d&_synchronous=%s"
	uri, err := fileURI(path, fmt.Sprintf(options, lockSlice.Milliseconds(), synchronous))
	if err != nil {
		return nil, err
	}
	if err := db.connect(uri); err != nil {
		return nil, db.translate(err)
	}
	// With legacy_alter_table a rename touches only the table, and never other programs' views and triggers.
	const pragmas = "PRAGMA page_size = %d; PRAGMA cache_size = -%d; PRAGMA legacy_alter_table = ON"
	err = db.run(fmt.Sprintf(pragmas, PageSize, QueryCache))
	if err == nil {
		err = db.Refresh()
	}
	if err == nil {
		db.file, err = os.Stat(path)
	}
	if err != nil {
		return nil, errors.Join(err, db.disconnect())
	}
	return db, nil
}

// connect may have to wait, since the driver's own settings read the file.
func (db *DB) connect(uri string) error {
	try := func() error {
		conn, err := (&sqlite3.SQLiteDriver{}).Open(uri)
		db.conn, _ = conn.(*sqlite3.SQLiteConn)
		return err
	}
	err := try()
	if isBusy(err) {
		return db.awaitLock(try)
	}
	return err
}

func fileURI(path, query string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: query}
	return uri.String(), nil
}

// Cache is the page cache's current size.
func (db *DB) Cache() Cache { return db.cache }

// SetCache sizes the page cache, which takes memory only as it fills.
func (db *DB) SetCache(size Cache) error {
	if size == db.cache {
		return nil
	}
	db.cache = size
	return db.run(fmt.Sprintf("PRAGMA main.cache_size = -%d", size))
}

// Close rolls back an open transaction, and saves the settings and counters that no commit has.
func (db *DB) Close() error {
	if db.conn == nil {
		return nil
	}
	db.statements.close()
	db.AcceptLoss()
	// What is still pending after the rollback is not worth a wait for another process.
	return errors.Join(db.Rollback(), db.run("PRAGMA busy_timeout = 0"), db.savePending(), db.disconnect())
}

func (db *DB) disconnect() error {
	db.statements.close()
	db.detachScratches()
	conn := db.conn
	db.conn = nil
	return db.translate(conn.Close())
}

// CopyTo writes the database, as it is between two commits, to a new file. It cannot be called in a transaction.
func (db *DB) CopyTo(ctx context.Context, path string) error {
	uri, err := fileURI(path, "")
	if err == nil {
		_, err = db.Exec(ctx, "VACUUM main INTO ?", value.OfText(uri))
	}
	return err
}
