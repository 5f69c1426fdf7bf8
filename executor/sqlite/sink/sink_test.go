package sink

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"copyinto/executor/sqlite"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// way is when a sink starts to use scratch files, and to stage.
type way struct {
	bulkSize    int
	leastStaged int64
}

var (
	usual        = way{sqlite.BulkSize, leastStaged}
	neverPaged   = way{math.MaxInt, math.MaxInt64}
	alwaysPaged  = way{0, math.MaxInt64}
	alwaysStaged = way{0, 0}
)

func openDB(t testing.TB) *sqlite.DB {
	db := must.Get(sqlite.OpenTemporary(filepath.Join(t.TempDir(), "test.db")))
	t.Cleanup(func() { must.Do(db.Close()) })
	return db
}

func newTable(db *sqlite.DB, name string, columns []catalog.Column, constraints ...catalog.Constraint) *catalog.Table {
	t := &catalog.Table{
		Name: catalog.Home[dialect.SQLServer], Dialect: dialect.SQLServer, Columns: columns, Constraints: constraints,
	}
	t.Name.Object = name
	must.Do(db.CreateTable(t))
	return t
}

func key(kind catalog.ConstraintKind, columns ...string) catalog.Constraint {
	return catalog.Constraint{Kind: kind, Name: string(kind), Columns: columns, Enforced: kind != catalog.Index}
}

// load writes rows in batches, goes on after each violation, and lists the violations.
func load(
	t testing.TB, db *sqlite.DB, table *catalog.Table, data [][]value.Value, batchRows int, w way,
) (refused []string) {
	must.Do(db.Atomic(func() error {
		s, b := must.Get(Open(db, table, Options{RowByRow: true})), NewBatch(table)
		defer s.Close()
		s.bulkSize, s.leastStaged = w.bulkSize, w.leastStaged
		for start := 0; start < len(data); start += batchRows {
			b.Reset()
			for _, row := range data[start:min(start+batchRows, len(data))] {
				b.Append(row)
			}
			for from := 0; from < b.Len(); from++ {
				n, v, err := s.Write(t.Context(), b, from, b.Len())
				must.Do(err)
				from += n
				if v != nil {
					refused = append(refused, fmt.Sprint(start+from, " ", v.Constraint, " ", v.Key))
				}
			}
		}
		if want := int64(len(data) - len(refused)); s.Written() != want {
			t.Errorf("Written() = %d, want %d", s.Written(), want)
		}
		return s.Flush(t.Context())
	}))
	return refused
}

func contents(t *testing.T, db *sqlite.DB, table *catalog.Table) [][]value.Value {
	return must.Get(rows.Collect(must.Get(db.Query(t.Context(), "SELECT * FROM "+table.SQL()+" ORDER BY _rowid_"))))
}

func randomValue(r *rand.Rand, t value.Type) value.Value {
	length := r.IntN(1 << r.IntN(9))
	if r.IntN(3000) == 0 {
		length = sqlite.PageSize - 200 + r.IntN(400)*r.IntN(400) // around a page, and well over
	}
	switch {
	case r.IntN(8) == 0:
		return value.Null
	case t.Kind == value.Integer, t.Kind == value.Decimal && r.IntN(2) == 0:
		return value.OfInt(int64(r.Uint64()) >> r.IntN(64))
	case t.Kind == value.Decimal:
		return value.OfText("12345678901234567890.5")
	case t.Kind == value.Float:
		return value.OfReal(float64(r.IntN(100)) / 4)
	case t.Kind == value.Binary:
		return value.OfBlob(make([]byte, length))
	}
	return value.OfText(strings.Repeat("é", length/2) + fmt.Sprint(r.Int())[:length%5])
}

// randomTable has an id and a code that rows may repeat, and up to 150 other columns.
func randomTable(r *rand.Rand) ([]catalog.Column, []catalog.Constraint) {
	own := types.Of(dialect.SQLServer)
	columns := []catalog.Column{{Name: "id", Type: types.BigInt, NotNull: true}, {Name: "code", Type: own.Text}}
	for i := range r.IntN([]int{3, 12, 150}[r.IntN(3)]) {
		kinds := []value.Type{types.BigInt, own.Float, own.Text, own.Binary, types.Decimal(dialect.SQLServer, 38, 1)}
		columns = append(columns, catalog.Column{Name: fmt.Sprint("c", i), Type: kinds[r.IntN(len(kinds))]})
	}
	if r.IntN(3) == 0 {
		columns[0].Identity = &catalog.Identity{Start: -5, Step: 3}
	}
	return columns, [][]catalog.Constraint{
		nil, nil, {key(catalog.PrimaryKey, "id")}, {key(catalog.PrimaryKey, "id")}, {key(catalog.Index, "code")},
		{key(catalog.PrimaryKey, "id", "code")}, {key(catalog.PrimaryKey, "id"), key(catalog.Unique, "code")},
	}[r.IntN(7)]
}

func randomRows(r *rand.Rand, columns []catalog.Column, firstID int64) [][]value.Value {
	data, disorder := make([][]value.Value, r.IntN(40_000/len(columns))), []int{1 << 30, 3000, 2}[r.IntN(3)]
	for i := range data {
		id := firstID + int64(i)
		if r.IntN(disorder) == 0 {
			id -= r.Int64N(50)
		}
		data[i] = []value.Value{value.OfInt(id), value.OfText(fmt.Sprint("k", id))}
		if columns[0].Identity != nil {
			data[i][0] = value.Null
		}
		for _, column := range columns[2:] {
			data[i] = append(data[i], randomValue(r, column.Type))
		}
	}
	return data
}

func TestBothWaysGiveTheSameSoundTable(t *testing.T) {
	scratch := t.TempDir()
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		db := openDB(t)
		t.Setenv("TMPDIR", scratch)
		columns, constraints := randomTable(r)
		bound := newTable(db, "bound", slices.Clone(columns), constraints...)
		paged := newTable(db, "paged", slices.Clone(columns), constraints...)
		if r.IntN(2) == 0 {
			must.Do(db.Begin())
		}
		var all [][]value.Value
		for round := range int64(1 + r.IntN(3)) {
			data, batchRows := randomRows(r, columns, round*30_000-200), 1+r.IntN(6000)
			want := load(t, db, bound, data, batchRows, neverPaged)
			got := load(t, db, paged, data, batchRows, alwaysPaged)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: scratch pages refused %d rows, and bound values %d", seed, len(got), len(want))
			}
			all = append(all, data...)
		}
		must.Do(db.Commit())
		want := contents(t, db, bound)
		if !slices.EqualFunc(contents(t, db, paged), want, slices.Equal) {
			t.Fatalf("seed %d: the tables differ", seed)
		}
		sameValues := func(a, b []value.Value) bool { return slices.Equal(a[1:], b[1:]) }
		if constraints == nil && !slices.EqualFunc(want, all, sameValues) {
			t.Fatalf("seed %d: the table differs from the rows that were written", seed)
		}
		if verdict := must.Get(db.Row(t.Context(), "PRAGMA integrity_check"))[0].Text(); verdict != "ok" {
			t.Fatalf("seed %d: %s", seed, verdict)
		}
	}
	if left := must.Get(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("%d scratch files are left", len(left))
	}
}

// Undoing a CREATE TABLE makes SQLite read every schema again, and the scratch file's cache then has the default size.
func TestScratchPagesAreNeverStale(t *testing.T) {
	const first, count = 1 << 24, 200_000 // rows of one size, so each full file holds as many
	for _, upset := range []string{"", "PRAGMA mmap_size = 0", "PRAGMA mmap_size = 0; PRAGMA scratch_1.cache_size = 100; SELECT * FROM scratch_1.scratch"} {
		db := openDB(t)
		table := newTable(db, "t", integerColumns(1))
		must.Do(db.Begin())
		savepoint := must.Get(db.Savepoint())
		load(t, db, newTable(db, "undone", integerColumns(1)), numbers(0, 10, 1), 10, alwaysPaged)
		must.Do(savepoint.Rollback())
		must.Do(db.Script(upset))
		load(t, db, table, numbers(first, first+count, 1), count, alwaysPaged)
		distinct := must.Get(db.Row(t.Context(), "SELECT count(DISTINCT c0) FROM "+table.SQL()))[0].Int()
		if distinct != count {
			t.Errorf("after %q, %d of %d rows are distinct", upset, distinct, count)
		}
	}
}

func numbers(from, to, width int) (data [][]value.Value) {
	for n := from; n < to; n++ {
		data = append(data, slices.Repeat([]value.Value{value.OfInt(int64(n))}, width))
	}
	return data
}

func integerColumns(n int) (columns []catalog.Column) {
	for i := range n {
		columns = append(columns, catalog.Column{Name: fmt.Sprint("c", i), Type: types.BigInt, NotNull: true})
	}
	return columns
}

// Files of the same size and shape follow each other, so a page that SQLite had cached would go unnoticed but for the
// values.
func TestManyLoadsInOneTransaction(t *testing.T) {
	db := openDB(t)
	must.Do(db.Begin())
	for width := 1; width <= 12; width++ { // more shapes than SQLite can attach files
		table := newTable(db, fmt.Sprint("t", width), integerColumns(width))
		for round := range 3 {
			load(t, db, table, numbers(100_000+round*9000, 100_000+(round+1)*9000, width), 4000, alwaysPaged)
		}
		if !slices.EqualFunc(contents(t, db, table), numbers(100_000, 127_000, width), slices.Equal) {
			t.Fatalf("the table of %d columns has the wrong rows", width)
		}
	}
}

func family(db *sqlite.DB) (parent, child *catalog.Table) {
	parent = newTable(db, "parent", integerColumns(1), key(catalog.PrimaryKey, "c0"))
	reference := key(catalog.ForeignKey, "c1")
	reference.References, reference.ReferencedColumns = parent.ID, []string{"c0"}
	return parent, newTable(db, "child", integerColumns(2), key(catalog.PrimaryKey, "c0"), reference)
}

func TestViolationsAreLocated(t *testing.T) {
	for _, w := range []way{neverPaged, alwaysPaged} {
		db := openDB(t)
		parent, child := family(db)
		load(t, db, parent, numbers(0, 9000, 1), 9000, w)
		data := numbers(0, 9000, 2)
		data[0][1], data[8999][1] = value.OfInt(-1), value.OfInt(9000)
		data[77][0], data[78][0] = value.OfInt(5), value.OfInt(6)
		want := []string{"0 FOREIGN KEY -1", "77 PRIMARY KEY 5", "78 PRIMARY KEY 6", "8999 FOREIGN KEY 9000"}
		if got := load(t, db, child, data, 5000, w); !slices.Equal(got, want) {
			t.Errorf("refused %q, want %q", got, want)
		}
	}
}

// Stretches in which most rows are bad alternate with clean ones, so the sink changes its way many times.
func TestDenseViolationsAreAllFound(t *testing.T) {
	db, r := openDB(t), rand.New(rand.NewPCG(1, 2))
	parent, child := family(db)
	data := numbers(0, 20_000, 2)
	load(t, db, parent, numbers(0, len(data), 1), 5000, usual)
	var want []string
	for i := 1; i < len(data); i++ {
		switch dense := i/2500%2 == 0 && i/200%2 == 0; {
		case dense && r.IntN(3) == 0:
			data[i][0], want = value.OfInt(0), append(want, fmt.Sprint(i, " PRIMARY KEY 0"))
		case dense && r.IntN(2) == 0, i%2499 == 0:
			data[i][1], want = value.OfInt(-1), append(want, fmt.Sprint(i, " FOREIGN KEY -1"))
		}
	}
	got := load(t, db, child, data, 3000, alwaysPaged)
	if !slices.Equal(got, want) || len(contents(t, db, child)) != len(data)-len(want) {
		t.Errorf("refused %d rows, want %d", len(got), len(want))
	}
}

func TestIndexesThatALargeLoadDropsComeBack(t *testing.T) {
	db := openDB(t)
	table := newTable(db, "t", integerColumns(2), key(catalog.Index, "c1"))
	load(t, db, table, numbers(0, 2*leastDeferred, 2), 5000, usual)
	index := sqlite.IndexName(table, &table.Constraints[0])
	count := must.Get(db.Row(t.Context(), "SELECT count(*) FROM t INDEXED BY "+index+" WHERE c1 >= 0"))
	if count[0].Int() != 2*leastDeferred {
		t.Errorf("the index has %d rows", count[0].Int())
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, bench := range []struct {
		name    string
		way     way
		shuffle bool
		keys    []catalog.Constraint
	}{
		{"bound", neverPaged, false, nil},
		{"paged", usual, false, nil},
		{"rising key", usual, false, []catalog.Constraint{key(catalog.PrimaryKey, "c0")}},
		{"random key", usual, true, []catalog.Constraint{key(catalog.PrimaryKey, "c0")}},
		{"random unique", usual, true, []catalog.Constraint{key(catalog.Unique, "c0")}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			db := openDB(b)
			table := newTable(db, "t", integerColumns(10), bench.keys...)
			data := numbers(1<<24, 1<<24+b.N, 10)
			if bench.shuffle {
				rand.Shuffle(len(data), func(i, j int) { data[i], data[j] = data[j], data[i] })
			}
			b.ResetTimer()
			load(b, db, table, data, 8000, bench.way)
		})
	}
}

func BenchmarkViolations(b *testing.B) {
	for _, percent := range []int{0, 1, 50} {
		b.Run(fmt.Sprint(percent, "%"), func(b *testing.B) {
			db := openDB(b)
			parent, child := family(db)
			load(b, db, parent, numbers(0, 1000, 1), 1000, usual)
			data := numbers(0, b.N, 2)
			for i, row := range data {
				row[1] = value.OfInt(int64(i % 1000))
				if rand.IntN(100) < percent {
					row[rand.IntN(2)] = value.OfInt(-1)
				}
			}
			b.ResetTimer()
			load(b, db, child, data, 8000, usual)
		})
	}
}
