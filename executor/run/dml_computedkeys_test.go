package run_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
)

// allocatedBy runs some SQL, and measures its work by the bytes that it allocates.
func allocatedBy(t *testing.T, s *executor.Session, sql string) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := s.Run(t.Context(), executor.SQL(sql), nil, session.Silence{}); err != nil {
		t.Fatal(sql, err)
	}
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAWriteToATableWithAComputedKeyDoesNotReadItAll(t *testing.T) {
	const writes = `DECLARE @i int = (SELECT MIN(id) - 1 FROM t);
		CREATE TABLE #x (a int); DROP TABLE #x;
		INSERT t VALUES (@i, CONCAT('k', @i));
		UPDATE t SET k = CONCAT('m', @i) WHERE id = @i;
		DELETE t WHERE id = 5; INSERT t VALUES (5, 'k5');
		BEGIN TRY INSERT t VALUES (@i - 1, 'K7') END TRY BEGIN CATCH END CATCH`
	allocated := func(rows int) uint64 {
		s := sessionAfter(t, dialect.SQLServer,
			`CREATE TABLE t (id int PRIMARY KEY, k varchar(9), c AS k + '.' UNIQUE)`,
			fmt.Sprintf("INSERT t SELECT value, CONCAT('k', value) FROM GENERATE_SERIES(1, %d)", rows), writes, writes)
		return allocatedBy(t, s, writes)
	}
	if few, many := allocated(10), allocated(5000); many > 2*few {
		t.Errorf("the writes allocate %d bytes beside 10 rows, and %d beside 5,000", few, many)
	}
}

// The twin's key is on a stored column, so SQLite enforces it.
func TestAComputedKeyRefusesWhatAStoredOneDoes(t *testing.T) {
	db := must.Get(executor.Open(t.Context(), filepath.Join(t.TempDir(), "a.db"), executor.Config{}))
	defer func() { _ = db.Close() }()
	s, other := must.Get(db.NewSession(dialect.SQLServer)), must.Get(db.NewSession(dialect.SQLServer))
	succeeds := func(s *executor.Session, sql string) bool {
		caught := "BEGIN TRY " + sql + "; END TRY BEGIN CATCH THROW; END CATCH"
		return s.Run(t.Context(), executor.SQL(caught), nil, session.Silence{}) == nil
	}
	allocatedBy(t, s, `CREATE TABLE t (id int PRIMARY KEY, k varchar(9), c AS k + '' UNIQUE);
		CREATE TABLE twin (id int PRIMARY KEY, k varchar(9) UNIQUE); BEGIN TRAN; SAVE TRAN a`)
	writes := []string{
		"INSERT $ VALUES (#, 'k#')", "INSERT $ VALUES (#, 'K#'), (#, 'k# ')", "INSERT $ VALUES (#, NULL)",
		"UPDATE $ SET k = 'k#' WHERE id = #", "UPDATE $ SET id = # WHERE id = #", "DELETE $ WHERE id IN (#, #)",
		"MERGE $ m USING (SELECT # id, 'k#' k) s ON m.id = s.id WHEN MATCHED THEN UPDATE SET k = s.k " +
			"WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.k)",
	}
	random := rand.New(rand.NewPCG(5, 0))
	for step := range 600 {
		sql, writer := writes[random.IntN(len(writes))], s
		for strings.Contains(sql, "#") {
			sql = strings.Replace(sql, "#", fmt.Sprint(random.IntN(25)), 1)
		}
		switch random.IntN(60) {
		case 0, 1, 2:
			allocatedBy(t, s, "SAVE TRAN a")
		case 3, 4, 5:
			allocatedBy(t, s, "ROLLBACK TRAN a")
		case 6:
			allocatedBy(t, s, "CREATE TABLE x (a int); DROP TABLE x")
		case 8, 9, 10:
			allocatedBy(t, s, "CREATE TABLE #x (a int); DROP TABLE #x")
		case 7:
			allocatedBy(t, s, "COMMIT")
			writer = other
		}
		got := succeeds(writer, strings.ReplaceAll(sql, "$", "t"))
		if want := succeeds(writer, strings.ReplaceAll(sql, "$", "twin")); got != want {
			t.Fatalf("step %d: %s succeeds: %v, want %v", step, sql, got, want)
		}
		if writer == other {
			allocatedBy(t, s, "BEGIN TRAN; SAVE TRAN a")
		}
	}
	allocatedBy(t, s, "COMMIT; DELETE t; INSERT t VALUES (1, 'a');"+strings.Repeat("UPDATE t SET k = 'a';", 5))
	if !succeeds(other, "INSERT t VALUES (2, 'theirs')") || succeeds(s, "INSERT t VALUES (3, 'theirs')") {
		t.Error("another session's key was not seen")
	}
}
