package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/mattn/go-sqlite3"

	"copyinto/grammar/diag"
)

// logVersion is the log's user_version. A log with a higher one is refused untouched.
const logVersion = 1

const logSchema = `
CREATE TABLE IF NOT EXISTS loads (
	id INTEGER PRIMARY KEY, database TEXT NOT NULL, query_id TEXT NOT NULL, session TEXT NOT NULL,
	statement TEXT NOT NULL, pipe TEXT NOT NULL, table_id INTEGER NOT NULL,
	table_database TEXT NOT NULL, table_schema TEXT NOT NULL, table_name TEXT NOT NULL,
	dry_run INTEGER NOT NULL, started INTEGER NOT NULL, ended INTEGER, error TEXT NOT NULL, details TEXT NOT NULL,
	columns BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS loads_by_query ON loads (query_id);
CREATE INDEX IF NOT EXISTS loads_by_table ON loads (table_id);
CREATE TABLE IF NOT EXISTS files (
	load_id INTEGER NOT NULL, number INTEGER NOT NULL, name TEXT NOT NULL, url TEXT NOT NULL, location TEXT NOT NULL,
	size INTEGER NOT NULL, status TEXT NOT NULL, parsed INTEGER NOT NULL, loaded INTEGER NOT NULL,
	rejected INTEGER NOT NULL, error_limit INTEGER NOT NULL, error TEXT NOT NULL, error_line INTEGER NOT NULL,
	error_character INTEGER NOT NULL, error_column TEXT NOT NULL, charset TEXT NOT NULL, header BLOB,
	PRIMARY KEY (load_id, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS query_batches (
	id INTEGER PRIMARY KEY, database TEXT NOT NULL, ended INTEGER NOT NULL, queries BLOB NOT NULL);`

const lockWait = 10 * time.Second

// NewerFormat takes the path of a file that a later release wrote.
var NewerFormat = &diag.Kind{Text: "{1} was written by a newer version of copyinto"}

var errDamagedLog = &diag.Kind{Text: "the load history in {1} is damaged"}

const logName = "log.db"

func (l *Ledger) logPath() string { return filepath.Join(l.dir, logName) }

func (l *Ledger) exists() bool {
	if l.log != nil {
		return true
	}
	_, err := os.Stat(l.logPath())
	return err == nil
}

// enter opens the log, and returns the identity under which it keeps this database's entries.
func (l *Ledger) enter() (database string, err error) {
	if database, err = l.main.Identity(); err != nil {
		return "", err
	}
	return database, l.connect()
}

// connect opens the log, creating it if need be.
func (l *Ledger) connect() error {
	err := l.connectInPlace()
	if errReadOnly.Is(err) {
		return l.connectToCopy()
	}
	return err
}

func (l *Ledger) connectInPlace() error {
	if l.log != nil {
		return nil
	}
	if err := l.makeFolder(); err != nil {
		return l.failure(err)
	}
	path := (&url.URL{Path: filepath.ToSlash(l.logPath())}).EscapedPath()
	const options = "_txlock=immediate&_sync=OFF&_cache_size=-2000"
	source := fmt.Sprintf("file:%s?%s&_busy_timeout=%d", path, options, lockWait.Milliseconds())
	log, err := sql.Open("sqlite3", source)
	if err != nil {
		return l.failure(err)
	}
	log.SetMaxOpenConns(1)
	if err := l.prepare(log); err != nil {
		_ = log.Close() // the first failure is the one to report
		return l.failure(err)
	}
	l.log = log
	return nil
}

func (l *Ledger) prepare(log *sql.DB) error {
	var version int
	if err := log.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	switch {
	case version > logVersion:
		return NewerFormat.New(l.logPath())
	case l.Temporary:
		_, err := log.Exec("PRAGMA journal_mode = MEMORY")
		if err != nil {
			return err
		}
		return createTables(log)
	case version == 0:
		if err := useWAL(log); err != nil {
			return err
		}
		if err := createTables(log); err != nil {
			return err
		}
	}
	// With a write-ahead log this syncs at checkpoints only: a power cut may lose the last entries, but not the file.
	_, err := log.Exec("PRAGMA synchronous = NORMAL")
	return err
}

// useWAL retries by itself because SQLite skips the busy handler when two connections make this change at once.
func useWAL(log *sql.DB) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := log.Exec("PRAGMA journal_mode = WAL")
		if e, ok := errors.AsType[sqlite3.Error](err); !ok || e.Code != sqlite3.ErrBusy || time.Now().After(deadline) {
			return err
		}
	}
}

func createTables(log *sql.DB) error {
	return transact(log, func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", logSchema, logVersion))
		return err
	})
}

func transact(log *sql.DB, write func(*sql.Tx) error) error {
	tx, err := log.Begin()
	if err != nil {
		return err
	}
	if err := write(tx); err != nil {
		_ = tx.Rollback() // the first failure is the one to report
		return err
	}
	return tx.Commit()
}

// transactDurably is transact for an entry that must survive a power cut.
func (l *Ledger) transactDurably(write func(*sql.Tx) error) error {
	if _, err := l.log.Exec("PRAGMA synchronous = FULL"); err != nil {
		return err
	}
	err := transact(l.log, write)
	_, restored := l.log.Exec("PRAGMA synchronous = NORMAL")
	return errors.Join(err, restored)
}

// selectAll reads a whole result, so the log's one connection is free again when it returns.
func selectAll[T any](log *sql.DB, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	result, err := log.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	var all []T
	for result.Next() {
		item, err := scan(result)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, result.Err()
}

// failure names the log in an error of SQLite's, which would otherwise seem to be about the user's database.
func (l *Ledger) failure(err error) error {
	if err == nil || NewerFormat.Is(err) {
		return err
	}
	if isReadOnly(err) {
		return errReadOnly.New(l.logPath())
	}
	if e, ok := errors.AsType[sqlite3.Error](err); ok && (e.Code == sqlite3.ErrCorrupt || e.Code == sqlite3.ErrNotADB) {
		return errDamagedLog.New(l.logPath()).WithHint("delete that file: the history starts afresh, and tables and the record of files already loaded stay")
	}
	return fmt.Errorf("cannot use the load history in %s: %w", l.logPath(), err)
}
