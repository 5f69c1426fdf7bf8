package sqlite

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// exposedSources are the row sources that SQL can read.
type exposedSources struct {
	virtual virtualTables
	// abandoned are temporary tables that could not be dropped yet, as SQLite drops none while a cursor is open.
	abandoned map[string]bool
}

// Stream lets SQL read a source under the given name, with columns c1, c2, ..., until release
// is called. The source is opened again for each scan, and only the rows that SQL asks for are read.
// A build without virtual tables stores the rows instead.
func (db *DB) Stream(ctx context.Context, name string, source *rows.Source) (release func() error, err error) {
	return db.exposed.virtual.stream(ctx, db, name, source)
}

// Spool reads a source once, into a temporary table of the given name with columns c1, c2, ...; release drops it.
// No column has an affinity. A name must not be used for both Spool and Stream.
func (db *DB) Spool(ctx context.Context, name string, source *rows.Source) (release func() error, err error) {
	table := "temp." + name
	create := "CREATE TABLE " + table + " (" + numberedColumns(len(source.Columns)) + ")"
	if err := db.Script("DROP TABLE IF EXISTS " + table + "; " + create); err != nil {
		return nil, err
	}
	delete(db.exposed.abandoned, table)
	release = func() error { return db.dropTemporary(table) }
	if err := db.fill(ctx, table, source); err != nil {
		return nil, errors.Join(err, release())
	}
	return release, nil
}

func numberedColumns(n int) string {
	names := make([]string, max(n, 1))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i+1)
	}
	return strings.Join(names, ", ")
}

func (db *DB) fill(ctx context.Context, table string, source *rows.Source) error {
	cursor, err := source.Open(ctx)
	if err != nil {
		return err
	}
	width := max(len(source.Columns), 1)
	full := RowsPerStatement(width)
	var args []value.Value
	var text []byte
	err = rows.Each(cursor, func(row []value.Value) error {
		if len(source.Columns) == 0 {
			row = []value.Value{value.Null}
		}
		for _, v := range row[:width] {
			v, text = keep(v, text)
			args = append(args, v)
		}
		if len(args) < full*width {
			return nil
		}
		if err := db.InsertAll(table, width, args); err != nil {
			return err
		}
		args, text = args[:0], text[:0]
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return db.InsertAll(table, width, args)
}

// keep copies a value's bytes to the end of buffer.
func keep(v value.Value, buffer []byte) (value.Value, []byte) {
	start := len(buffer)
	buffer = append(buffer, v.Text()...)
	switch v.Class() {
	case value.TextClass:
		v = value.OfText(value.Alias(buffer[start:]))
	case value.BlobClass:
		v = value.OfBlob(buffer[start:])
	}
	return v, buffer
}

func (db *DB) dropTemporary(table string) error {
	if db.exposed.abandoned == nil {
		db.exposed.abandoned = map[string]bool{}
	}
	db.exposed.abandoned[table] = true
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
