// Package sqlite is the SQLite database: its connection, transactions and stored catalog.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

const (
	// PageSize is that of a new file. Large pages halve the time of a bulk load.
	PageSize = 64 << 10
	// headerSize is the least that a SQLite file holds.
	headerSize = 100
)

// DB is one open database file. Only its counters are safe for concurrent use.
type DB struct {
	// Catalog follows the file through commits, rollbacks and other processes' changes. Change it through DB only.
	Catalog *catalog.Catalog
	// ManualCommit makes the first write open a transaction that only Commit ends.
	ManualCommit bool
	// Clock dates the changes to tables. Without one they are not dated.
	Clock func() time.Time
	// LastIdentity is the value that the latest insert generated for an identity column, or NULL.
	LastIdentity value.Value

	// Each of these parts has one job and its own state. DB's own methods are those that need several of them.
	connection
	transaction
	settings
	counters
	scratchFiles
	activity
	member

	stored      storedSchema
	definitions *definitionCache
	exposed     exposedSources
	triggers    map[string]Triggers
	keyIndexes  keyIndexes
	// lost is set from the loss of the user's transaction until AcceptLoss.
	lost bool
	// writeBack is nil for a temporary file.
	writeBack *writeBack
	derived   map[*catalog.Table]any
}

// Open opens a database file, or creates it. A file that is not a database, or
// that a newer release wrote, is refused and left as it is.
func Open(path string) (*DB, error) { return open(path, &writeBack{}, &definitionCache{}) }

// OpenTemporary is Open for a file that will not outlive the process, so nothing need reach the disk.
func OpenTemporary(path string) (*DB, error) { return open(path, nil, &definitionCache{}) }

func open(path string, back *writeBack, definitions *definitionCache) (*DB, error) {
	synchronous := "FULL"
	if back == nil {
		synchronous = "OFF"
	}
	db := &DB{
		writeBack:   back,
		definitions: definitions,
		Catalog:     &catalog.Catalog{},
		connection:  connection{path: path, cache: QueryCache},
		triggers:    map[string]Triggers{},
		keyIndexes:  keyIndexes{byTable: map[int64]*keyIndex{}, scans: map[int64]int{}},
		derived:     map[*catalog.Table]any{},
	}
	db.counters.settings = &db.settings
	db.scratchFiles = scratchFiles{owner: &db.connection, byColumns: map[string]*Scratch{}}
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
	const pragmas = "PRAGMA page_size = %d; PRAGMA cache_size = -%d; PRAGMA temp.cache_size = -%d; " +
		"PRAGMA legacy_alter_table = ON"
	err = db.run(fmt.Sprintf(pragmas, PageSize, QueryCache, AppendCache))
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

// Close rolls back an open transaction, and saves the settings and counters that no commit has.
func (db *DB) Close() error {
	if db.conn == nil {
		return nil
	}
	db.statements.close()
	db.AcceptLoss()
	// What is still pending after the rollback is not worth a wait for another process.
	return errors.Join(db.Rollback(), db.run("PRAGMA busy_timeout = 0"), db.SavePending(), db.disconnect())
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
