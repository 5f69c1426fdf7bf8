package sink

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"copyinto/executor/sqlite"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// shuffledRows repeat about a tenth of their keys, some under another spelling, and a few have no parent.
func shuffledRows(r *rand.Rand, n int, oddOneIn int) (data [][]value.Value) {
	for range n {
		code := value.OfText(fmt.Sprint("k", r.IntN(10*n)))
		if r.IntN(oddOneIn) == 0 {
			odd := []string{
				"",
				fmt.Sprint("K", r.IntN(10*n), " "),
				fmt.Sprint("é", r.IntN(50)),
				fmt.Sprint("É", r.IntN(50)),
				fmt.Sprint(r.IntN(50), "\x00", r.IntN(200)),
			}
			code = value.TextOrNull(odd[r.IntN(len(odd))])
		}
		parent := r.Int64N(100)
		if r.IntN(oddOneIn) == 0 {
			parent = -1
		}
		id := value.OfInt(r.Int64N(int64(10 * n)))
		size := value.OfReal(float64(r.IntN(20*n)) / 2)
		data = append(data, []value.Value{id, code, value.OfInt(parent), size})
	}
	return data
}

func TestStagingChangesNothing(t *testing.T) {
	text := types.Of(dialect.SQLServer).Text
	text.Collation = value.Collation{IgnoreCase: true, IgnoreTrailingSpaces: true}
	columns := []catalog.Column{
		{Name: "id", Type: types.BigInt, NotNull: true},
		{Name: "code", Type: text},
		{Name: "parent", Type: types.BigInt},
		{Name: "size", Type: types.Of(dialect.SQLServer).Float},
	}
	refused := 0
	for seed := range uint64(16) {
		r, db := rand.New(rand.NewPCG(seed, 2)), openDB(t)
		parent, _ := family(db)
		load(t, db, parent, numbers(0, 100, 1), 100, usual)
		constraints := [][]catalog.Constraint{
			{key(catalog.PrimaryKey, "id")},
			{key(catalog.Unique, "code")},
			{key(catalog.PrimaryKey, "parent", "code"), key(catalog.Index, "id")},
			{key(catalog.Unique, "size"), key(catalog.PrimaryKey, "id"), key(catalog.UniqueIndex, "parent", "size")},
		}[seed%4]
		if r.IntN(2) == 0 {
			reference := key(catalog.ForeignKey, "parent")
			reference.References, reference.ReferencedColumns = parent.ID, []string{"c0"}
			constraints = append(constraints, reference)
		}
		direct := newTable(db, "direct", slices.Clone(columns), constraints...)
		staged := newTable(db, "staged", slices.Clone(columns), constraints...)
		// The last round is not staged, so it shows that the indexes and the spellings are whole.
		for _, w := range []way{{0, 500}, alwaysStaged, neverPaged} {
			data, batchRows := shuffledRows(r, 2000, []int{3, 200}[r.IntN(2)]), 50+r.IntN(1000)
			want, got := load(t, db, direct, data, batchRows, neverPaged), load(t, db, staged, data, batchRows, w)
			refused += len(want)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: staging refused %d rows, and the indexes %d", seed, len(got), len(want))
			}
		}
		if !slices.EqualFunc(contents(t, db, staged), contents(t, db, direct), slices.Equal) {
			t.Fatalf("seed %d: the tables differ", seed)
		}
		verdict := must.Get(db.Row(t.Context(), "SELECT integrity_check, (SELECT count(*) FROM temp.sqlite_schema WHERE name = ?) FROM pragma_integrity_check", value.OfText(sqlite.OwnName("staged", staged))))
		if verdict[0].Text() != "ok" || verdict[1].Int() != 0 {
			t.Fatalf("seed %d: %v", seed, verdict)
		}
	}
	if refused < 10_000 {
		t.Errorf("only %d rows were refused", refused)
	}
}

func TestOnlyDisorderedKeysAreStaged(t *testing.T) {
	for _, shuffle := range []bool{false, true} {
		db, data := openDB(t), numbers(0, 1000, 1)
		table := newTable(db, "t", integerColumns(1), key(catalog.Unique, "c0"))
		if shuffle {
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(data), func(i, j int) { data[i], data[j] = data[j], data[i] })
		}
		savepoint, s, b := must.Get(db.Savepoint()), must.Get(Open(db, table, Options{})), NewBatch(table)
		for _, row := range data {
			b.Append(row)
		}
		s.leastStaged = 0
		if _, v, err := s.Write(t.Context(), b, 0, b.Len()); v != nil || err != nil || (s.staging != nil) != shuffle {
			t.Errorf("shuffled %t: staged %t, with %v and %v", shuffle, s.staging != nil, v, err)
		}
		s.Close()
		must.Do(savepoint.Rollback())
		if len(load(t, db, table, data, 1000, alwaysStaged)) > 0 || len(contents(t, db, table)) != len(data) {
			t.Errorf("shuffled %t: a load that was rolled back left something", shuffle)
		}
	}
}
