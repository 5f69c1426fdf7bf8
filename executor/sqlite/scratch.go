package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"copyinto/executor/scratch"
	"copyinto/executor/sqlite/pages"
	"copyinto/planner/value"
)

// Scratch is a small file of table pages, attached so that SQLite can copy rows from it.
//
// SQLite cannot detach a file inside a transaction, so one file serves every load of
// the same columns, and is overwritten between statements.
type Scratch struct {
	// SQL names the table.
	SQL    string
	conn   *connection
	schema string
	file   *scratch.File
}

// scratchFiles are those that are attached to a connection.
type scratchFiles struct {
	owner *connection
	// byColumns has them by their column definitions.
	byColumns map[string]*Scratch
	// attachments counts all that there have been.
	attachments int
}

// mostScratches stays under SQLite's limit of ten attached files.
const mostScratches = 8

// Scratch returns the current transaction's scratch file for a table of these column definitions.
// It returns nil when there can be none, and rows must take another way.
func (f *scratchFiles) Scratch(columns string) *Scratch {
	if s := f.byColumns[columns]; s != nil || len(f.byColumns) == mostScratches {
		return s
	}
	file, err := scratch.NewFile()
	if err != nil {
		return nil
	}
	f.attachments++
	s := &Scratch{conn: f.owner, schema: "scratch_" + strconv.Itoa(f.attachments), file: file}
	s.SQL = s.schema + "." + pages.TableName
	if err := f.attach(s, columns); err != nil {
		_ = s.file.Discard() // a later run clears what stays
		return nil
	}
	file.Unlink()
	f.byColumns[columns] = s
	return s
}

func (f *scratchFiles) attach(s *Scratch, columns string) error {
	_, err := s.file.Write(pages.FirstPage(columns))
	uri, badPath := fileURI(s.file.Name(), "mode=ro&immutable=1")
	if err = errors.Join(err, badPath, s.file.Truncate(pages.FileSize)); err != nil {
		return err
	}
	if err := f.owner.step(context.Background(), "ATTACH ? AS "+s.schema, value.OfText(uri)); err != nil {
		return err
	}
	return f.owner.run("PRAGMA " + s.schema + ".mmap_size = " + strconv.Itoa(pages.FileSize))
}

// Fill replaces the file's rows, and has SQLite drop any pages that it kept of the old ones.
// Shrinking its cache to nothing does that. It is done each time, as SQLite resets the size when it reads a schema
// again.
func (s *Scratch) Fill(rows *pages.Table) error {
	if err := rows.Save(s.file.File); err != nil {
		return err
	}
	return s.conn.run("PRAGMA " + s.schema + ".cache_size = 0")
}

// CopyRows puts rows in a scratch file, and has an INSERT, of which this is the start, take them from there.
func (db *DB) CopyRows(insert string, s *Scratch, rows *pages.Table) error {
	if err := s.Fill(rows); err != nil {
		return fmt.Errorf("cannot write a scratch file in the temporary folder: %w", err)
	}
	copied, err := db.Exec(context.Background(), insert+" SELECT * FROM "+s.SQL)
	if err == nil && copied != int64(rows.Len()) {
		err = fmt.Errorf("SQLite copied %d rows from a scratch file that holds %d", copied, rows.Len())
	}
	return err
}

// detachScratches runs after each transaction. One that an open cursor holds back waits for the next.
func (f *scratchFiles) detachScratches() {
	for columns, s := range f.byColumns {
		if f.owner.run("DETACH "+s.schema) == nil {
			_ = s.file.Discard() // a later run clears what stays
			delete(f.byColumns, columns)
		}
	}
}
