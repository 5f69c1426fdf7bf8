package sqlite

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

var errTest = errors.New("failed on purpose")

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "odd ?#% name.db") }

func openAt(t *testing.T, path string) *DB {
	db := must.Get(OpenTemporary(path))
	t.Cleanup(func() { must.Do(db.Close()) })
	return db
}

func named(object string) catalog.Name {
	name := catalog.Home[dialect.SQLServer]
	name.Object = object
	return name
}

func create(db *DB, name string) *catalog.Table {
	t := &catalog.Table{Name: named(name), Dialect: dialect.SQLServer, Columns: []catalog.Column{
		{Name: "n", Type: types.BigInt, Identity: &catalog.Identity{Start: 1, Step: 1}},
	}}
	must.Do(db.CreateTable(t))
	return t
}

func find(db *DB, name string) *catalog.Table {
	return db.Catalog.Table(dialect.SQLServer, named(name))
}

func insert(db *DB, t *catalog.Table, n int64) error {
	return db.InsertOne(t, "INSERT INTO "+t.SQL()+" VALUES (?)", []value.Value{value.OfInt(n)})
}

func wantRows(t *testing.T, db *DB, table, want string) {
	t.Helper()
	if got := must.Get(db.Row(t.Context(), "SELECT group_concat(n, ' ') FROM "+table))[0].Text(); got != want {
		t.Errorf("%s holds %q, want %q", table, got, want)
	}
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	db := openAt(t, newPath(t))
	values := []value.Value{
		value.Null, value.OfInt(-1 << 63), value.OfReal(0.1), value.OfText(""), value.OfText("a\x00é"),
		value.OfBlob(nil), value.OfBlob([]byte{0}),
	}
	for _, v := range values {
		if got := must.Get(db.Row(t.Context(), "SELECT ?", v))[0]; got != v {
			t.Errorf("bound %#v, read %#v", v, got)
		}
	}
	source := rows.Of(make([]rows.Column, len(values)), slices.Repeat([][]value.Value{values}, 300))
	exposers := map[string]func(context.Context, string, *rows.Source) (func() error, error){
		"streamed": db.Stream,
		"spooled": func(ctx context.Context, name string, source *rows.Source) (func() error, error) {
			spool, err := db.Spool(ctx, name, source)
			return spool.Release, err
		},
	}
	for name, expose := range exposers {
		release := must.Get(expose(t.Context(), name, source))
		got := must.Get(rows.Collect(must.Get(db.Query(t.Context(), "SELECT * FROM "+name))))
		if len(got) != 300 || !slices.Equal(got[299][:len(values)], values) {
			t.Errorf("%s: read %d rows, the last %#v", name, len(got), got[len(got)-1])
		}
		must.Do(release())
	}
}

func TestAFunctionsErrorComesBackAsItIs(t *testing.T) {
	db := openAt(t, newPath(t))
	must.Do(db.SetFunction("f", true, func([]value.Value) (value.Value, error) { return value.Null, errTest }))
	if _, err := db.Row(t.Context(), "SELECT f()"); !errors.Is(err, errTest) {
		t.Errorf("got %v", err)
	}
}

func TestRollbackRestoresTheCatalogButNotCounters(t *testing.T) {
	path := newPath(t)
	db := openAt(t, path)
	kept := create(db, "kept")
	must.Do(db.Begin())
	lost := create(db, "lost")
	must.Get(db.Counter(kept.Columns[0].Identity).Next())
	must.Do(db.DropTable(kept))
	must.Do(db.Rollback())
	if find(db, "kept") != kept || find(db, "lost") != nil {
		t.Error("the catalog did not follow the rollback")
	}
	must.Do(db.Close())
	db = openAt(t, path)
	if n := must.Get(db.Counter(find(db, "kept").Columns[0].Identity).Next()); n != 2 {
		t.Errorf("the next identity is %d, want 2", n)
	}
	if again := create(db, "lost"); again.ID <= lost.ID || again.Storage != "lost" {
		t.Errorf("got ID %d after %d, stored as %s", again.ID, lost.ID, again.Storage)
	}
}

func TestSavepointsUndoRememberedAndJournalledRows(t *testing.T) {
	db := openAt(t, newPath(t))
	table := create(db, "t")
	must.Do(db.Begin())
	for _, count := range []int64{1, mostRemembered + 3} {
		must.Do(db.Atomic(func() error { return insert(db, table, count) }))
		err := db.Atomic(func() error {
			must.Do(db.Atomic(func() error { return insert(db, table, 100) }))
			for n := range count {
				must.Do(insert(db, table, 200+n))
			}
			must.Do(db.Atomic(func() error { return insert(db, table, 300) }))
			return errTest
		})
		if !errors.Is(err, errTest) {
			t.Fatal(err)
		}
	}
	must.Do(db.Commit())
	wantRows(t, db, "t", "1 7")
}

func TestRehearsalChangesNothing(t *testing.T) {
	db := openAt(t, newPath(t))
	table := create(db, "t")
	must.Do(beginLocked(db))
	must.Do(insert(db, table, 1))
	must.Do(db.Rehearse(func() error {
		must.Do(db.Commit())
		create(db, "u")
		return insert(db, table, must.Get(db.Counter(table.Columns[0].Identity).Next()))
	}))
	if _, used := db.Counter(table.Columns[0].Identity).Current(); used || find(db, "u") != nil || !db.InTransaction() {
		t.Error("the rehearsal left a trace")
	}
	wantRows(t, db, "t", "1")
}

func TestAnInterruptedWriteSaysThatTheTransactionIsGone(t *testing.T) {
	db := openAt(t, newPath(t))
	must.Do(db.Begin())
	create(db, "t")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	must.Do(db.SetFunction("cancel", false, func([]value.Value) (value.Value, error) {
		cancel()
		return value.Null, nil
	}))
	err := db.Atomic(func() error {
		return db.Do(ctx, "WITH RECURSIVE forever(n) AS (SELECT cancel() UNION ALL SELECT n FROM forever) INSERT INTO t SELECT n FROM forever WHERE n")
	})
	if !errors.Is(err, context.Canceled) || db.InTransaction() || find(db, "t") != nil || !db.Lost() {
		t.Errorf("got %v; in a transaction: %t", err, db.InTransaction())
	}
}

func TestAnOpenQueryOutlivesAChangeOfSchema(t *testing.T) {
	db := openAt(t, newPath(t))
	table := create(db, "t")
	must.Do(insert(db, table, 7))
	cursor := must.Get(db.Query(t.Context(), "SELECT 'first' UNION ALL SELECT n FROM t"))
	first := must.Get(cursor.Next())
	must.Do(db.DropTable(table))
	if first[0].Text() != "first" {
		t.Errorf("the current row became %#v", first)
	}
	if rest := must.Get(rows.Collect(cursor)); len(rest) != 1 || rest[0][0].Int() != 7 {
		t.Errorf("the rest is %#v", rest)
	}
}

func TestTwoConnections(t *testing.T) {
	path := newPath(t)
	a, b := openAt(t, path), openAt(t, path)
	mine := create(a, "t")
	must.Get(a.Counter(mine.Columns[0].Identity).Next())
	must.Do(a.Refresh())
	if other := create(b, "u"); find(b, "t") == nil || other.ID == mine.ID {
		t.Fatal("a write did not see the other connection's table")
	}
	n := must.Get(b.Counter(find(b, "t").Columns[0].Identity).Next())
	if n != 2 || must.Get(a.Identity()) != must.Get(b.Identity()) {
		t.Errorf("the next identity value is %d, or the identities differ", n)
	}
	must.Do(beginLocked(a))
	must.Do(b.run("PRAGMA busy_timeout = 1"))
	if err := beginLocked(b); !ErrLocked.Is(err) {
		t.Errorf("got %v", err)
	}
	must.Do(a.Rollback())
	if b.Lost() || !b.BeforeFirstWrite() {
		t.Fatal("the wait that timed out ended the transaction")
	}
	create(b, "undone")
	must.Do(b.Rollback())
	if find(b, "undone") != nil {
		t.Error("a write after the wait was committed alone")
	}
}

func TestOpenWaitsForAnotherProcessToCommit(t *testing.T) {
	path := newPath(t)
	writer := openAt(t, path)
	create(writer, "t")
	must.Do(writer.run("BEGIN EXCLUSIVE"))
	committed := make(chan error)
	time.AfterFunc(3*lockSlice, func() { committed <- writer.run("COMMIT") })
	reader, err := OpenTemporary(path)
	must.Do(<-committed)
	if err != nil {
		t.Fatal(err)
	}
	must.Do(reader.Close())
}

func TestFilesThatAreRefusedAreUntouched(t *testing.T) {
	newer := newPath(t)
	db := openAt(t, newer)
	create(db, "t")
	must.Do(db.run("UPDATE _copyinto_settings SET value = '3' WHERE name = 'format'"))
	must.Do(db.Close())
	contents := [][]byte{must.Get(os.ReadFile(newer)), []byte("x"), bytes.Repeat([]byte("id,name\n"), 100)}
	for _, content := range contents {
		path := newPath(t)
		must.Do(os.WriteFile(path, content, 0o600))
		want := ErrNotDatabase
		if bytes.HasPrefix(content, []byte("SQLite")) {
			want = ErrNewerFormat
		}
		if _, err := Open(path); !want.Is(err) {
			t.Errorf("got %v", err)
		}
		if !bytes.Equal(must.Get(os.ReadFile(path)), content) || len(must.Get(os.ReadDir(filepath.Dir(path)))) != 1 {
			t.Error("the file or its folder changed")
		}
	}
}

func TestOtherProgramsTablesAreAdopted(t *testing.T) {
	path := newPath(t)
	db := openAt(t, path)
	create(db, "replaced")
	must.Do(db.run(`DROP TABLE replaced;
		CREATE TABLE replaced (id INTEGER PRIMARY KEY, day DATE UNIQUE, ok BOOLEAN NOT NULL DEFAULT 1);
		CREATE TABLE child (parent REFERENCES replaced ON DELETE CASCADE);
		INSERT INTO replaced VALUES (1, '2024-01-31', 1)`))
	must.Do(db.Close())
	before := must.Get(os.ReadFile(path))
	db = openAt(t, path)
	parent, child := find(db, "REPLACED"), find(db, "child")
	if !parent.Adopted || strings.Join(parent.ColumnNames(), " ") != "id day ok" ||
		parent.Columns[1].Type.Kind != value.Date || parent.Columns[2].Default != "1" ||
		parent.KeyOn([]string{"day"}) == nil {
		t.Errorf("adopted as %+v", parent)
	}
	key := child.Constraints[0]
	if key.References != parent.ID || key.OnDelete != catalog.Cascade || key.ReferencedColumns[0] != "id" {
		t.Errorf("its foreign key is %+v", key)
	}
	row := must.Get(db.Row(t.Context(), "SELECT day, ok FROM replaced"))
	if row[0] != value.OfText("2024-01-31") || row[1] != value.OfInt(1) {
		t.Errorf("the driver converted the values to %#v", row)
	}
	query := "SELECT " + parent.Columns[1].SQL("r") + " FROM (SELECT '2024-02-01T08:00:00Z' AS day) r"
	if day := must.Get(db.Row(t.Context(), query))[0]; day != value.OfText("2024-02-01") {
		t.Errorf("a date in another form reads as %#v", day)
	}
	must.Do(db.Close())
	if !bytes.Equal(must.Get(os.ReadFile(path)), before) {
		t.Error("reading changed the file")
	}
}

func TestCopy(t *testing.T) {
	db, path := openAt(t, newPath(t)), newPath(t)
	must.Do(insert(db, create(db, "t"), 5))
	must.Do(db.CopyTo(t.Context(), path))
	if copied := openAt(t, path); find(copied, "t").Adopted {
		t.Error("the copy lost its catalog")
	} else {
		wantRows(t, copied, "t", "5")
	}
}
