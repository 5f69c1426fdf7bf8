package sqlite

import (
	"context"
	"strconv"
	"strings"

	"copyinto/planner/value/rows"
)

// exposedSources are the row sources that SQL can read.
type exposedSources struct {
	virtual virtualTables
	// abandoned are temporary tables that could not be dropped yet, as SQLite drops none while a cursor is open.
	abandoned map[string]bool
	// hasLookups is set once that database has been attached.
	hasLookups bool
}

// Stream lets SQL read a source under the given name, with columns c1, c2, ..., until release
// is called. The source is opened again for each scan, and only the rows that SQL asks for are read.
// A build without virtual tables stores the rows instead.
func (db *DB) Stream(ctx context.Context, name string, source *rows.Source) (release func() error, err error) {
	return db.exposed.virtual.stream(ctx, db, name, source)
}

func numberedColumns(n int) string {
	names := make([]string, max(n, 1))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i+1)
	}
	return strings.Join(names, ", ")
}

func (db *DB) dropTemporary(table string) error {
	if db.exposed.abandoned == nil {
		db.exposed.abandoned = map[string]bool{}
	}
	db.exposed.abandoned[table] = true
	return db.dropAbandoned()
}

func (db *DB) dropAbandoned() error {
	if db.conn == nil || db.Reading() || db.active && db.conn.AutoCommit() {
		return nil
	}
	for table := range db.exposed.abandoned {
		if err := db.Script("DROP TABLE IF EXISTS " + table); err != nil {
			return err
		}
		delete(db.exposed.abandoned, table)
	}
	return nil
}
