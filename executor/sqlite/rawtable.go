package sqlite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"copyinto/executor/sqlite/pages"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// A large table is read as pages, which the pipeline's workers decode. They come through SQLite's own pager, by the
// virtual table sqlite_dbpage, so they hold what this connection's queries would see, uncommitted rows included.

// errNotRaw is a table that only SQLite can read, as another program has changed it.
var errNotRaw = errors.New("the table's records are not as its definition has them")

// A table is large from about where a scan repays its start.
const leastLargeRows, leastLargeBytes = 20_000, 512 << 10

// HasRawTables reports whether SQLite was compiled with sqlite_dbpage.
func (db *DB) HasRawTables() bool {
	used, _ := db.integer("SELECT sqlite_compileoption_used('ENABLE_DBPAGE_VTAB')") // a failure means no
	return used == 1
}

// IsLarge reports whether a table can be read as pages, and is worth it. What fails here will fail its query too.
func (db *DB) IsLarge(t *catalog.Table) bool {
	if most, _ := db.MostRows(t); most < leastLargeRows || !db.HasRawTables() {
		return false
	}
	tree, err := db.tree(t)
	if err != nil {
		return false
	}
	large, _ := tree.Exceeds(leastLargeBytes)
	return large
}

// MostRows bounds a table's rows without counting them: it is the span of their ids.
func (db *DB) MostRows(t *catalog.Table) (int64, error) {
	const id = catalog.RowID
	span, err := db.Row(context.Background(),
		"SELECT (SELECT max("+id+") FROM "+t.SQL()+") - (SELECT min("+id+") FROM "+t.SQL()+") + 1.0")
	if err != nil {
		return 0, err
	}
	return int64(min(span[0].Real(), math.MaxInt64/2)), nil
}

// OpenRaw starts on a table, to fill the wanted places of rows that hold its columns and then their ids.
// Until it has been read, a snapshot must be held, and nothing may write to the table.
func (db *DB) OpenRaw(t *catalog.Table, wanted []bool) (pages.Raw, error) {
	layout, err := db.layout(t, wanted)
	if err != nil {
		return pages.Raw{}, err
	}
	tree, err := db.tree(t)
	return pages.Raw{Tree: tree, Layout: layout}, err
}

func (db *DB) tree(t *catalog.Table) (*pages.Tree, error) {
	query := "SELECT data FROM sqlite_dbpage('" + t.SQLiteSchema() + "') WHERE pgno = ?"
	read := func(number uint32) ([]byte, error) {
		row, err := db.Row(context.Background(), query, value.OfInt(int64(number)))
		if row == nil {
			return nil, cmp.Or(err, pages.ErrDamaged)
		}
		return row[0].Blob(), err
	}
	findRoot := "SELECT rootpage FROM " + t.SQLiteSchema() + ".sqlite_schema WHERE type = 'table' AND name = ?"
	root, err := db.integer(findRoot, value.OfText(t.Storage))
	if err != nil {
		return nil, err
	}
	first, err := read(1)
	if err != nil {
		return nil, err
	}
	header := pages.HeaderOf(first)
	if root == 0 || !header.IsPlain {
		return nil, errNotRaw
	}
	return pages.NewTree(uint32(root), header.Usable, read), nil
}

// layout goes by what SQLite says of the table, since another program may have added, dropped or moved a column.
func (db *DB) layout(t *catalog.Table, wanted []bool) (l pages.Layout, err error) {
	const fields = `SELECT name, type, pk, hidden OR dflt_value IS NOT NULL
			OR type NOT IN ('', 'INT', 'INTEGER', 'REAL', 'BLOB', 'TEXT') OR pk > 1 OR pk AND type <> 'INTEGER'
		FROM pragma_table_xinfo(?, ?) ORDER BY cid`
	missing := slices.Clone(wanted[:len(t.Columns)])
	err = db.Each(context.Background(), fields, func(field []value.Value) error {
		place := slices.IndexFunc(t.Columns, func(c catalog.Column) bool { return c.Storage == field[0].Text() })
		l.Places = append(l.Places, -1)
		switch {
		case field[3].IsTrue():
			return errNotRaw
		case place < 0 || !wanted[place]:
			return nil
		case field[2].IsTrue():
			l.IDs = append(l.IDs, place)
		case field[1].Text() == "REAL":
			l.Reals = append(l.Reals, place)
			fallthrough
		default:
			l.Places[len(l.Places)-1] = place
		}
		missing[place] = false
		return nil
	}, value.OfText(t.Storage), value.OfText(t.SQLiteSchema()))
	if err == nil && slices.Contains(missing, true) {
		err = errNotRaw
	}
	l.IDs = append(l.IDs, len(t.Columns))
	return l, err
}

// ExplainDamage words a damaged page as SQLite's own finding would be. It passes any other error on.
func (db *DB) ExplainDamage(err error) error {
	if errors.Is(err, pages.ErrDamaged) {
		return ErrDamaged.New(db.path, err.Error())
	}
	return err
}

// StandsAlone reports whether a table can be made again with no loss: no other program has given it a column, an index
// or a trigger.
func (db *DB) StandsAlone(t *catalog.Table) (bool, error) {
	const parts = `SELECT (SELECT count(*) FROM pragma_table_xinfo(?1, ?2)) +
		(SELECT count(*) FROM main.sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE AND type <> 'table')`
	n, err := db.integer(parts, value.OfText(t.Storage), value.OfText(t.SQLiteSchema()))
	return n == int64(len(StoredColumns(t))), err
}

// HoldSnapshot keeps other connections' commits from showing between several statements, until release is called.
// A query that is left open does that.
func (db *DB) HoldSnapshot() (release func() error, err error) {
	if db.active {
		return func() error { return nil }, nil
	}
	open, err := db.Query(context.Background(), "SELECT count(*) FROM (SELECT 1 FROM main.sqlite_schema LIMIT 1)")
	if err != nil {
		return nil, err
	}
	if _, err := open.Next(); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, open.Close())
	}
	open.(*cursor).isHold = true
	return func() error { return errors.Join(open.Close(), db.dropAbandoned()) }, nil
}

// HasFailed reports whether the disk has refused a write, or SQLite has ended the transaction.
func (db *DB) HasFailed() bool { return db.writeFailed || db.active && db.conn.AutoCommit() }
