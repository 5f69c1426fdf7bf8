//go:build sqlite_vtable

package sqlite

import (
	"context"
	"errors"
	"io"

	"github.com/mattn/go-sqlite3"

	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Streams reports whether Stream reads only the rows that SQL asks for.
const Streams = true

const moduleName = Prefix + "rows"

// virtualTables is the SQLite module that streams row sources.
type virtualTables struct {
	byName map[string]*virtualTable
}

func (m *virtualTables) stream(ctx context.Context, db *DB, name string, source *rows.Source) (func() error, error) {
	if m.byName == nil {
		if err := db.conn.CreateModule(moduleName, m); err != nil {
			return nil, err
		}
		m.byName = map[string]*virtualTable{}
	}
	table := "temp." + name
	m.byName[name] = &virtualTable{ctx, &db.callbacks, source}
	create := "CREATE VIRTUAL TABLE " + table + " USING " + moduleName
	if err := db.Script("DROP TABLE IF EXISTS " + table + "; " + create); err != nil {
		return nil, err
	}
	delete(db.exposed.abandoned, table)
	return func() error {
		delete(m.byName, name)
		return db.dropTemporary(table)
	}, nil
}

func (m *virtualTables) Create(conn *sqlite3.SQLiteConn, args []string) (sqlite3.VTab, error) {
	return m.Connect(conn, args)
}

// Connect gets the module's, the database's and the table's name. SQLite connects even to a table that it is about to
// drop.
func (m *virtualTables) Connect(conn *sqlite3.SQLiteConn, args []string) (sqlite3.VTab, error) {
	table := m.byName[args[2]]
	if table == nil {
		table = &virtualTable{ctx: context.Background(), source: rows.Of(nil, nil)}
	}
	return table, conn.DeclareVTab("CREATE TABLE x (" + numberedColumns(len(table.source.Columns)) + ")")
}

func (*virtualTables) DestroyModule() {}

type virtualTable struct {
	// ctx is the statement's; SQLite's callbacks have no way to carry one.
	ctx       context.Context
	callbacks *callbacks
	source    *rows.Source
}

// scanCost makes SQLite scan a source in its outermost loop.
const scanCost = 1e9

func (*virtualTable) BestIndex(
	constraints []sqlite3.InfoConstraint, _ []sqlite3.InfoOrderBy,
) (*sqlite3.IndexResult, error) {
	return &sqlite3.IndexResult{Used: make([]bool, len(constraints)), EstimatedCost: scanCost}, nil
}

func (*virtualTable) Disconnect() error { return nil }
func (*virtualTable) Destroy() error    { return nil }

func (t *virtualTable) Open() (sqlite3.VTabCursor, error) { return &virtualCursor{table: t}, nil }

type virtualCursor struct {
	table  *virtualTable
	cursor rows.Cursor
	row    []value.Value
	number int64
	done   bool
}

// Filter starts a scan.
func (c *virtualCursor) Filter(int, string, []any) error {
	if err := c.Close(); err != nil {
		return err
	}
	cursor, err := c.table.source.Open(c.table.ctx)
	if err != nil {
		return c.table.callbacks.fail(err)
	}
	c.cursor, c.number = cursor, 0
	return c.Next()
}

func (c *virtualCursor) Next() error {
	var err error
	c.row, err = c.cursor.Next()
	c.number++
	c.done = errors.Is(err, io.EOF)
	if c.done {
		err, c.cursor = c.cursor.Close(), nil
	}
	return c.table.callbacks.fail(err)
}

func (c *virtualCursor) EOF() bool             { return c.done }
func (c *virtualCursor) Rowid() (int64, error) { return c.number, nil }

func (c *virtualCursor) Column(result *sqlite3.SQLiteContext, column int) error {
	if column >= len(c.row) {
		return nil
	}
	switch v := c.row[column]; {
	case v.Class() == value.IntClass:
		result.ResultInt64(v.Int())
	case v.Class() == value.RealClass:
		result.ResultDouble(v.Real())
	case v.Class() == value.TextClass:
		result.ResultText(v.Text())
	case v.Class() == value.BlobClass && v.Text() == "":
		result.ResultZeroblob(0)
	case v.Class() == value.BlobClass:
		result.ResultBlob(v.Blob())
	}
	return nil
}

// Close ends a scan that SQL did not need to finish. SQLite ignores what it returns.
func (c *virtualCursor) Close() error {
	if c.cursor == nil {
		return nil
	}
	cursor := c.cursor
	c.cursor = nil
	return cursor.Close()
}
