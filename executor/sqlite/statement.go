package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/mattn/go-sqlite3"

	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

const (
	cachedStatements = 256
	// cachedText bounds the cache's memory, as a program is some tens of times the size of its text.
	cachedText = 512 << 10
)

type statement struct {
	*sqlite3.SQLiteStmt
	writes bool
	// parameters is the highest number among its parameters. Values beyond it are not bound.
	parameters int
	// cursor is the one that is reading the statement, if any.
	cursor *cursor
	cached bool
	args   []driver.NamedValue
}

type statementCache struct {
	byText map[string]*statement
	text   int
	open   map[*cursor]struct{}
}

func (c *connection) prepare(sql string) (*statement, error) {
	cache := &c.statements
	known := cache.byText[sql]
	if known != nil && known.cursor == nil {
		return known, nil
	}
	prepared, err := c.conn.Prepare(sql)
	if isBusy(err) {
		err = c.awaitLock(func() (err error) {
			prepared, err = c.conn.Prepare(sql)
			return err
		})
	}
	if err != nil {
		return nil, c.translate(err)
	}
	s := &statement{SQLiteStmt: prepared.(*sqlite3.SQLiteStmt)}
	s.writes, s.parameters = !s.Readonly(), s.NumInput()
	if known == nil {
		if cache.byText == nil || len(cache.byText) >= cachedStatements || cache.text > cachedText {
			cache.evict()
		}
		s.cached, cache.byText[sql] = true, s
		cache.text += len(sql)
	}
	return s, nil
}

func (c *statementCache) evict() {
	for _, s := range c.byText {
		s.cached = false
		if s.cursor == nil {
			s.release()
		}
	}
	c.byText, c.text = map[string]*statement{}, 0
}

func (c *statementCache) close() {
	for cursor := range c.open {
		_ = cursor.Close() // its reader is gone
	}
	c.evict()
}

func (s *statement) release() {
	s.cursor = nil
	if !s.cached {
		_ = s.Close() // it can only repeat the failure of the last step
	}
}

func (s *statement) bind(args []value.Value) []driver.NamedValue {
	s.args = s.args[:0]
	for i, v := range args[:min(len(args), s.parameters)] {
		s.args = append(s.args, driver.NamedValue{Ordinal: i + 1, Value: toDriver(v)})
	}
	return s.args
}

func toDriver(v value.Value) driver.Value {
	switch v.Class() {
	case value.IntClass:
		return v.Int()
	case value.RealClass:
		return v.Real()
	case value.TextClass:
		return v.Text()
	case value.BlobClass:
		if v.Text() == "" {
			return []byte{} // a nil slice would be NULL
		}
		return v.Blob()
	}
	return nil
}

func fromDriver(v driver.Value) value.Value {
	switch v := v.(type) {
	case int64:
		return value.OfInt(v)
	case float64:
		return value.OfReal(v)
	case string:
		return value.OfText(v)
	case []byte:
		if v != nil {
			return value.OfBlob(v)
		}
	}
	return value.Null
}

// start takes a statement's first step. The driver's query path binds every value in one call into C.
func (c *connection) start(ctx context.Context, s *statement, args []value.Value) (*sqlite3.SQLiteRows, error) {
	result, err := s.QueryContext(ctx, s.bind(args))
	if isBusy(err) {
		err = c.awaitLock(func() (err error) {
			result, err = s.QueryContext(ctx, s.args)
			return err
		})
	}
	clear(s.args)
	if err != nil {
		return nil, c.translate(err)
	}
	return result.(*sqlite3.SQLiteRows), nil
}

// Query runs one SQLite statement. Text and blobs in its rows stay valid after the next row is read.
func (db *DB) Query(ctx context.Context, sql string, args ...value.Value) (rows.Cursor, error) {
	s, err := db.prepare(sql)
	if err != nil {
		return nil, err
	}
	c := &cursor{conn: &db.connection, statement: s}
	s.cursor = c
	if s.writes {
		err = db.openSavepoints()
	}
	if err == nil {
		c.result, err = db.start(ctx, s, args)
	}
	if err != nil {
		s.release()
		return nil, err
	}
	// The driver turns columns that are declared DATE or BOOLEAN into Go's types, and goes by this very slice.
	declared := c.result.DeclTypes()
	clear(declared)
	c.raw = make([]driver.Value, len(declared))
	if db.statements.open == nil {
		db.statements.open = map[*cursor]struct{}{}
	}
	db.statements.open[c] = struct{}{}
	return c, nil
}

// Row returns a query's first row, or nil when it has none.
func (db *DB) Row(ctx context.Context, sql string, args ...value.Value) ([]value.Value, error) {
	c, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	row, err := c.Next()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	closing := c.Close()
	if err == nil {
		err = closing
	}
	return row, err
}

// Each visits a query's rows.
func (db *DB) Each(ctx context.Context, sql string, visit func(row []value.Value) error, args ...value.Value) error {
	c, err := db.Query(ctx, sql, args...)
	if err != nil {
		return err
	}
	return rows.Each(c, visit)
}

// Exec runs one SQLite statement, and returns how many rows it inserted, updated or deleted.
// Cancelling a write makes SQLite roll back the whole transaction, so short ones should get a context that never ends.
func (db *DB) Exec(ctx context.Context, sql string, args ...value.Value) (int64, error) {
	if err := db.Do(ctx, sql, args...); err != nil {
		return 0, err
	}
	return db.Changes()
}

// Do is Exec without the count.
func (db *DB) Do(ctx context.Context, sql string, args ...value.Value) error {
	if err := db.openSavepoints(); err != nil {
		return err
	}
	return db.step(ctx, sql, args...)
}

func (c *connection) step(ctx context.Context, sql string, args ...value.Value) error {
	s, err := c.prepare(sql)
	if err != nil {
		return err
	}
	s.cursor = busy
	defer s.release()
	result, err := c.start(ctx, s, args)
	if err != nil {
		return err
	}
	return c.translate(result.Close())
}

// busy marks a statement that is running with no cursor, and that a callback must not reuse or evict.
var busy = &cursor{}

// Changes is how many rows the last INSERT, UPDATE or DELETE wrote, even if it then failed.
func (db *DB) Changes() (int64, error) { return db.integer("SELECT changes()") }

func (db *DB) integer(sql string, args ...value.Value) (int64, error) {
	row, err := db.Row(context.Background(), sql, args...)
	if row == nil {
		return 0, err
	}
	return row[0].Int(), err
}

func (db *DB) text(sql string) (string, error) {
	row, err := db.Row(context.Background(), sql)
	if row == nil {
		return "", err
	}
	return row[0].Text(), err
}

// Reading reports whether a cursor is open. SQLite drops no table or index while one is.
func (c *connection) Reading() bool { return len(c.statements.open) > 0 }

// run executes statements that are not worth caching, and opens no savepoint.
func (c *connection) run(sql string) error {
	try := func() error {
		_, err := c.conn.Exec(sql, nil)
		return err
	}
	err := try()
	if isBusy(err) {
		err = c.awaitLock(try) // nothing has been written, since that takes the lock
	}
	return c.translate(err)
}

// Script runs SQLite statements that take no values, such as those that change a schema.
func (db *DB) Script(sql string) error {
	db.Drain()
	if err := db.openSavepoints(); err != nil {
		return err
	}
	return db.run(sql)
}
