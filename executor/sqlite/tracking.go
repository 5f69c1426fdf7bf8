package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// A tracked table's row ids only rise, so the rows that were inserted since some moment are a range of them, and an
// insert records nothing. Triggers copy a row to the change log before it is updated or deleted. They are stored in
// the file, so they see every write, another program's included.

// NewTracking numbers the history of a table that is about to be tracked. Rebuild then starts it.
func (db *DB) NewTracking(t *catalog.Table) int64 { return db.newID(t.Temporary) }

// TableDefinition is the SQL of all the columns of t's SQLite table.
func TableDefinition(t *catalog.Table) string {
	columns := ColumnDefinitions(t, t.RowKey())
	if t.Tracking == 0 {
		return columns
	}
	return columns + ", " + catalog.TrackedID + " INTEGER PRIMARY KEY AUTOINCREMENT"
}

// Exposed describes a tracked table as a plain one of the same layout, whose last column is its row key.
func Exposed(t *catalog.Table) *catalog.Table {
	plain, id := t.Clone(), catalog.OwnColumn(catalog.TrackedID)
	plain.Tracking, plain.Columns = 0, append(plain.Columns, id)
	if key := plain.PrimaryKey(); key != nil {
		key.Kind = catalog.Unique
	}
	rowKey := catalog.Constraint{Kind: catalog.PrimaryKey, Name: id.Name, Columns: []string{id.Name}, Enforced: true}
	plain.Constraints = slices.Insert(plain.Constraints, 0, rowKey)
	return plain
}

// Fill copies the rows of one table to an empty one, matching their columns by name.
type Fill func(from, to *catalog.Table) error

// refill fills the new SQLite table of a rebuilt one, and starts, carries over or ends its tracking.
func (db *DB) refill(old, t *catalog.Table, fill Fill) error {
	if old.Tracking != 0 && t.Tracking != 0 {
		return db.refillTracked(old, t, fill)
	}
	if err := fill(old, t); err != nil {
		return err
	}
	if t.Tracking == 0 {
		return db.dropTracking(old)
	}
	if err := db.createOffsets(t.Tracking); err != nil {
		return err
	}
	if err := db.createLog(t); err != nil {
		return err
	}
	return db.startLogging(t)
}

// refillTracked puts the old rows in the change log through the same change as the table's own.
func (db *DB) refillTracked(old, t *catalog.Table, fill Fill) error {
	if err := db.fillKeepingIDs(old, t, fill); err != nil {
		return err
	}
	oldLog, log := old.ChangeLog(), t.ChangeLog()
	oldLog.Storage = Prefix + "moved_log"
	if err := db.stopLogging(old); err != nil {
		return err
	}
	if err := db.Script("ALTER TABLE " + log.SQL() + " RENAME TO " + oldLog.Storage); err != nil {
		return err
	}
	if err := db.createLog(t); err != nil {
		return err
	}
	if err := db.fillKeepingIDs(oldLog, log, fill); err != nil {
		return err
	}
	if err := db.Script("DROP TABLE " + oldLog.SQL()); err != nil {
		return err
	}
	return db.startLogging(t)
}

// fillKeepingIDs also hands over the last id that was given out, whose row may be gone.
func (db *DB) fillKeepingIDs(from, to *catalog.Table, fill Fill) error {
	if err := fill(Exposed(from), Exposed(to)); err != nil {
		return err
	}
	sequences, name := to.SQLiteSchema()+".sqlite_sequence", value.OfText(to.Storage)
	if err := db.Do(context.Background(), "DELETE FROM "+sequences+" WHERE name = ?", name); err != nil {
		return err
	}
	rename := "UPDATE " + sequences + " SET name = ? WHERE name = ?"
	return db.Do(context.Background(), rename, name, value.OfText(from.Storage))
}

func (db *DB) createLog(t *catalog.Table) error {
	log := t.ChangeLog()
	return db.Script("CREATE TABLE " + log.SQL() + " (" + TableDefinition(log) + ")")
}

// startLogging has the old rows kept that some stream may ask for.
func (db *DB) startLogging(t *catalog.Table) error {
	const (
		index   = "CREATE INDEX %s.%s ON %s (" + catalog.ChangedRow + ")"
		trigger = "CREATE TRIGGER %s.%s BEFORE %s ON %s WHEN EXISTS (SELECT 1 FROM " + catalog.Offsets +
			" WHERE tracking = %d AND (needs_all OR last_row < OLD." + catalog.TrackedID + "))" +
			" BEGIN INSERT INTO %s VALUES (%s, OLD." + catalog.TrackedID + ", NULL); END"
	)
	schema, log, row := t.SQLiteSchema(), t.ChangeLog().Storage, ColumnList(t, "OLD.", StoredColumns(t))
	statements := []string{fmt.Sprintf(index, schema, t.TrackingName("index"), log)}
	for _, event := range []string{"update", "delete"} {
		statements = append(statements,
			fmt.Sprintf(trigger, schema, t.TrackingName(event), event, catalog.Quote(t.Storage), t.Tracking, log, row))
	}
	return db.Script(strings.Join(statements, "; "))
}

func (db *DB) stopLogging(t *catalog.Table) error {
	return db.Script(fmt.Sprintf("DROP INDEX %[1]s.%s; DROP TRIGGER %[1]s.%[3]s; DROP TRIGGER %[1]s.%[4]s",
		t.SQLiteSchema(), t.TrackingName("index"), t.TrackingName("update"), t.TrackingName("delete")))
}

// dropTracking removes the history of a table that is being dropped, and so makes its streams stale.
func (db *DB) dropTracking(t *catalog.Table) error {
	if t.Tracking == 0 {
		return nil
	}
	const drop = "DROP TABLE %s; DELETE FROM %s WHERE tracking = %d"
	return db.Script(fmt.Sprintf(drop, t.ChangeLog().SQL(), offsetsOf(t.Tracking), t.Tracking))
}
