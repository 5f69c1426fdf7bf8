package sqlite

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/mattn/go-sqlite3"

	"copyinto/executor/scratch"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// cursor reads a statement's rows, or what Drain has saved of them.
type cursor struct {
	conn      *connection
	statement *statement
	// result is nil once the statement has ended.
	result   *sqlite3.SQLiteRows
	stepping bool
	// isHold is set on a query whose only use is to stay open.
	isHold bool
	raw    []driver.Value
	row    []value.Value
	saved  *savedRows
}

func (c *cursor) Next() ([]value.Value, error) {
	if c.saved != nil {
		return c.saved.next()
	}
	if c.result == nil {
		return nil, io.EOF
	}
	c.stepping = true
	err := c.result.Next(c.raw)
	c.stepping = false
	if err != nil {
		// A statement that is stepped past its end starts again.
		err = c.conn.translate(err)
		_ = c.finish() // it can only repeat err
		return nil, err
	}
	if c.row == nil {
		c.row = make([]value.Value, len(c.raw))
	}
	for i, v := range c.raw {
		c.row[i] = fromDriver(v)
	}
	return c.row, nil
}

func (c *cursor) finish() error {
	if c.result == nil {
		return nil
	}
	err := c.result.Close()
	c.result = nil
	c.statement.release()
	delete(c.conn.statements.open, c)
	return c.conn.translate(err)
}

func (c *cursor) Close() error {
	if c.saved != nil {
		_ = c.saved.file.Close() // nothing in it is needed
		c.saved = nil
	}
	return c.finish()
}

// Drain runs every open query to its end, and keeps the rows in a file for its reader. It must precede
// a change of schema: SQLite refuses some while a query is open, and aborts the query after others.
func (c *connection) Drain() {
	for reader := range c.statements.open {
		if !reader.stepping && !reader.isHold {
			reader.row = nil // its caller may be using it
			reader.saved = saveRows(reader)
		}
	}
}

// savedRows are the rest of a statement's rows, and then the error that ended them, if any.
type savedRows struct {
	file scratch.Spool
	rows rows.Cursor
	end  error
}

func saveRows(c rows.Cursor) *savedRows {
	saved := &savedRows{rows: rows.Slice(nil)}
	kept := saved.file.NewRows()
	var lost error
	saved.end = rows.Each(c, func(row []value.Value) error {
		lost = kept.Add(row)
		return lost
	})
	if lost == nil {
		saved.rows = kept.Read()
	}
	return saved
}

func (s *savedRows) next() ([]value.Value, error) {
	row, err := s.rows.Next()
	if errors.Is(err, io.EOF) {
		err = cmp.Or(s.end, err)
	}
	return rows.Clone(row), err
}
