package run_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"copyinto/executor"
	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/value"
)

func sessionAfter(t *testing.T, d dialect.Dialect, statements ...string) *executor.Session {
	db := must.Get(executor.Open(t.Context(), "", executor.Config{}))
	t.Cleanup(func() { _ = db.Close() })
	s := must.Get(db.NewSession(d))
	for _, sql := range statements {
		if err := s.Run(t.Context(), executor.SQL(sql), nil, session.Silence{}); err != nil {
			t.Fatal(sql, err)
		}
	}
	return s
}

// sqlitePlan runs a query, and gives the steps by which SQLite did.
func sqlitePlan(t *testing.T, s *session.Session, sql string) string {
	must.Get(runQuery(s, sql))
	p := must.Get(run.CompileQuery(t.Context(), s, must.Get(grammar.ParseQuery(s.Dialect(), sql))))
	var steps []string
	must.Get(0, s.DB.Each(t.Context(), "EXPLAIN QUERY PLAN "+p.SQL, func(row []value.Value) error {
		steps = append(steps, row[3].Clone().Text())
		return nil
	}))
	return strings.Join(steps, "\n")
}

var keyedQueries = []string{
	"SELECT t.v FROM $ t WHERE k = 'A'",
	"SELECT t.v FROM $ t WHERE k = N'É '",
	"SELECT t.v FROM $ t WHERE k IN ('a', N'Я', NULL)",
	"SELECT t.v FROM $ t WHERE k = 'ab' OR k = N'é'",
	"SELECT s.v, t.v FROM s JOIN $ t ON t.k = s.k",
	"SELECT s.v, t.v FROM $ t JOIN s ON t.k = s.k",
	"SELECT s.v, t.v FROM s, $ t WHERE t.k = UPPER(s.k) + ''",
	"SELECT s.v, t.v FROM s LEFT JOIN $ t ON t.k = s.k AND t.v > 1",
	"SELECT s.v, t.v FROM $ t RIGHT JOIN s ON t.k = s.k",
	"SELECT t.v FROM $ t WHERE k IN (SELECT k FROM s WHERE v % 2 = 0)",
	"SELECT s.v FROM s WHERE NOT EXISTS (SELECT 1 FROM $ t WHERE t.k = s.k)",
}

func TestAnIndexFindsTheRowsThatAScanFinds(t *testing.T) {
	spellings := []string{
		"NULL", "''", "'a'", "'A '", "'ab'", "N'é'", "N'É'", "N'Éa'", "N'éA  '", "'e'", "N'я'", "N'Я'",
		"'a' + CHAR(0) + 'x'", "'A' + CHAR(0) + 'X'", "'a' + CHAR(0) + 'y'",
	}
	random := rand.New(rand.NewPCG(3, 0))
	for _, index := range []string{"INDEX i ON t (k)", "UNIQUE INDEX i ON t (k)", "UNIQUE INDEX i ON t (k, v)"} {
		for _, collation := range []string{"Latin1_General_CI_AS", "Latin1_General_CS_AS"} {
			columns := " (k nvarchar(9) COLLATE " + collation + ", v int);"
			script := "CREATE TABLE t" + columns + "CREATE TABLE s" + columns + "CREATE " + index + ";"
			for i, spelling := range spellings {
				script += fmt.Sprintf("INSERT s VALUES (%s, %d);", spelling, i)
				script += fmt.Sprintf("BEGIN TRY INSERT t VALUES (%s, %d) END TRY BEGIN CATCH END CATCH;",
					spellings[random.IntN(len(spellings))], i)
			}
			s := sessionAfter(t, dialect.SQLServer, script, "SELECT * INTO plain FROM t")
			for _, form := range keyedQueries {
				rowsOf := func(table string) (lines []string) {
					for _, row := range must.Get(runQuery(s.Session, strings.ReplaceAll(form, "$", table))) {
						lines = append(lines, fmt.Sprint(row))
					}
					slices.Sort(lines)
					return lines
				}
				if got, want := rowsOf("t"), rowsOf("plain"); !slices.Equal(got, want) {
					t.Errorf("%s, %s: %s gave %v, want %v", index, collation, form, got, want)
				}
				plan := sqlitePlan(t, s.Session, strings.ReplaceAll(form, "$", "t"))
				if !strings.Contains(plan, "(<expr>=?") {
					t.Errorf("%s, %s: %s uses no index:\n%s", index, collation, form, plan)
				}
			}
		}
	}
}

func TestNoJoinOnEqualValuesComparesEveryPair(t *testing.T) {
	s := sessionAfter(t, dialect.SQLServer, `CREATE TABLE a (id int, k varchar(9)); SELECT * INTO b FROM a;
		CREATE TABLE c (id int UNIQUE, k varchar(9) INDEX i)`)
	for sql, searches := range map[string]int{
		"SELECT 1 FROM c WHERE id = 5":                                                             1,
		"SELECT 1 FROM a JOIN b ON a.k = b.k OR a.k IS NULL AND b.k IS NULL":                       1,
		"SELECT 1 FROM a WHERE EXISTS (SELECT 1 FROM b JOIN b x ON b.k = x.k WHERE x.id = a.id)":   2,
		"SELECT id, (SELECT ',' + k FROM b WHERE b.id = a.id FOR XML PATH('')) FROM a GROUP BY id": 1,
	} {
		if plan := sqlitePlan(t, s.Session, sql); strings.Count(plan, "SEARCH") < searches {
			t.Errorf("%s:\n%s", sql, plan)
		}
	}
}

func TestFlattenReadsItsParentOnce(t *testing.T) {
	for _, sql := range []string{
		"SELECT d:id::int + f.value FROM j, LATERAL FLATTEN(d:items) f",
		"SELECT d:id FROM j, LATERAL FLATTEN(d:items) f, LATERAL FLATTEN([d:id]) g",
		"SELECT d:id FROM j, LATERAL FLATTEN([d:id]) f, LATERAL FLATTEN(d:items) g",
		"SELECT d:id FROM (SELECT 1) LEFT JOIN j ON TRUE, LATERAL FLATTEN(d:items) f",
		"SELECT d:id, SUM(f.value * d:id) FROM j, LATERAL FLATTEN(d:items) f GROUP BY ROLLUP (d:id)",
		"SELECT RANK() OVER (PARTITION BY d:id ORDER BY f.index) FROM j, LATERAL FLATTEN(d:items) f WHERE f.value > d:id",
	} {
		allocated := func(items int) uint64 {
			s := sessionAfter(t, dialect.Snowflake,
				fmt.Sprintf("CREATE TABLE j AS SELECT {'id': 7, 'items': ARRAY_GENERATE_RANGE(0, %d)} d", items))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			must.Get(runQuery(s.Session, sql))
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if few, many := allocated(500), allocated(5000); many > 20*few {
			t.Errorf("%s allocates %d bytes, and %d for ten times the items", sql, few, many)
		}
	}
}

func TestAParentsBadValueFailsOnlyTheRowsThatReadIt(t *testing.T) {
	s := sessionAfter(t, dialect.Snowflake, `CREATE TABLE j AS SELECT PARSE_JSON(column1) d
		FROM VALUES ('{"id":"x","items":[]}'), ('{"id":"y","items":[1]}'), ('{"id":3,"items":[2]}')`)
	const from = " FROM j, LATERAL FLATTEN(d:items) f"
	for _, sql := range []string{
		"SELECT SUM(d:id::int)" + from + " WHERE f.value = 2",
		"SELECT SUM(CASE WHEN f.value = 2 THEN d:id::int END)" + from,
	} {
		if got, err := runQuery(s.Session, sql); err != nil || got[0][0] != value.OfInt(3) {
			t.Errorf("%s gave %v, %v", sql, got, err)
		}
	}
	if _, err := runQuery(s.Session, "SELECT d:id::int"+from); err == nil || !strings.Contains(err.Error(), "y") {
		t.Errorf("got %v, want the failure of y", err)
	}
}

func TestACascadeFindsItsChildrenThroughTheirIndex(t *testing.T) {
	allocated := func(children int) uint64 {
		s := sessionAfter(t, dialect.SQLServer, fmt.Sprintf(`CREATE TABLE p (k nvarchar(9) PRIMARY KEY);
			CREATE TABLE c (k nvarchar(9) REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE INDEX i);
			INSERT p VALUES ('a'), ('b'), ('other'), (N'é'), (N'я');
			INSERT c VALUES ('A '), ('B'), (N'É'), (N'Я'), (NULL);
			INSERT c SELECT 'other' FROM GENERATE_SERIES(1, %d);
			DELETE p WHERE k = N'é'; UPDATE p SET k = 'y' WHERE k = N'я'`, children))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		sql := executor.SQL("DELETE p WHERE k = 'a'; UPDATE p SET k = 'x' WHERE k = 'b'")
		must.Get(0, s.Run(t.Context(), sql, nil, session.Silence{}))
		runtime.ReadMemStats(&after)
		const remaining = "SELECT STRING_AGG(k, '') WITHIN GROUP (ORDER BY k) FROM c WHERE k <> 'other'"
		got := must.Get(runQuery(s.Session, remaining))
		if got[0][0].Text() != "xy" {
			t.Errorf("the children are %v", got)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(10), allocated(10_000); many > 2*few {
		t.Errorf("a cascade allocates %d bytes beside 10 other rows, and %d beside 10,000", few, many)
	}
}

func sortedRows(s *executor.Session, sql string) (lines []string) {
	for _, row := range must.Get(runQuery(s.Session, sql)) {
		lines = append(lines, fmt.Sprint(row))
	}
	slices.Sort(lines)
	return lines
}

func TestAJoinOnAlternativesFindsItsRowsByIndexes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	script := `CREATE TABLE a (id int, n int, k nvarchar(9), d decimal(5, 1)); SELECT * INTO b FROM a;
		CREATE TABLE c (id int PRIMARY KEY, n int INDEX n, k nvarchar(9) INDEX k, d decimal(5, 1));`
	for i := range 36 {
		script += fmt.Sprintf("INSERT %c VALUES (%d, %s, %s, %s);", "abc"[i%3], i/3, pick("NULL", "1", "2", "3", "4"),
			pick("NULL", "'a'", "'A '", "N'é'", "N'É'", "'b'", "'c'"), pick("NULL", "1", "2.5", "2", "7"))
	}
	s := sessionAfter(t, dialect.SQLServer, script)
	for _, form := range []string{
		"SELECT a.id, t.id FROM a JOIN $ t ON #",
		"SELECT a.id, t.id FROM a LEFT JOIN $ t ON (#) AND t.id > 2",
		"SELECT a.id, t.id FROM $ t RIGHT JOIN a ON #",
		"SELECT a.id, t.id FROM $ t JOIN (SELECT DISTINCT * FROM a) a ON #",
		"SELECT a.id, t.id FROM a, $ t WHERE #",
		"SELECT a.id FROM a WHERE NOT EXISTS (SELECT 1 FROM $ t WHERE #)",
	} {
		for _, condition := range []string{
			"a.n = t.n OR t.k = a.k",
			"a.id = t.id OR UPPER(a.k) = TRIM(t.k) OR a.d = t.d",
			"a.n = t.n AND a.k = t.k AND a.d < t.d OR (t.id = 3 OR a.id = t.n)",
			"a.n IS NOT DISTINCT FROM t.n OR ISNULL(a.k, 'b') = ISNULL(t.k, 'c')",
		} {
			for _, table := range []string{"b", "c"} {
				sql := strings.NewReplacer("$", table, "#", condition).Replace(form)
				plain := strings.NewReplacer("$", table, "#", "IIF("+condition+", 1, 0) = 1").Replace(form)
				if got, want := sortedRows(s, sql), sortedRows(s, plain); !slices.Equal(got, want) {
					t.Errorf("%s gave %v, want %v", sql, got, want)
				}
				plan := sqlitePlan(t, s.Session, sql)
				if !strings.Contains(plan, "(rowid=?)") || strings.Contains(plan, "SCAN _k") {
					t.Errorf("%s:\n%s", sql, plan)
				}
			}
		}
	}
}

func TestAppendingToAnArrayOnlyCopiesIt(t *testing.T) {
	s := sessionAfter(t, dialect.Snowflake)
	const turns, bytes = 50, 100_000
	loop := fmt.Sprintf(`DECLARE a ARRAY DEFAULT SPLIT(REPEAT(',', %d / 3), ',');
		BEGIN FOR i IN 1 TO %d DO a := ARRAY_APPEND(a, i); END FOR; END`, bytes, turns)
	if got := allocatedBy(t, s, loop); got > 4*turns*bytes {
		t.Errorf("%d turns allocate %d bytes for an array of %d", turns, got, bytes)
	}
}

func TestARejectedRecordIsNotCopied(t *testing.T) {
	const size = 2 << 20
	folder := t.TempDir()
	must.Get(0, os.WriteFile(filepath.Join(folder, "a.csv"), []byte("x,"+strings.Repeat("x", size)), 0o600))
	s := sessionAfter(t, dialect.Snowflake, "CREATE TABLE good (a text)", "CREATE TABLE bad (a int)",
		"CREATE STAGE s URL = 'file://"+filepath.ToSlash(folder)+"/'")
	const rest = " FROM (SELECT $1 FROM @s) ON_ERROR = CONTINUE"
	loading, rejecting := allocatedBy(t, s, "COPY INTO good"+rest), allocatedBy(t, s, "COPY INTO bad"+rest)
	if rejecting > loading+size/2 {
		t.Errorf("loading a record of %d bytes allocates %d, and rejecting it %d", size, loading, rejecting)
	}
}

func TestAComparisonWithAnyOrAllReadsItsQueryOnce(t *testing.T) {
	s := sessionAfter(t, dialect.SQLServer,
		`CREATE TABLE t (id int, n int, d decimal(30, 2), k nvarchar(9), s varchar(9));
		INSERT t VALUES (1, 9, 9.5, 'a', '9'), (2, 10, 1234567890123456789012.25, 'B', '10'), (3, -1, -1, N'É ', '-1'),
			(4, 9, 9.5, 'A ', '09'), (5, NULL, NULL, NULL, NULL)`)
	for _, columns := range [][2]string{{"n", "n"}, {"n", "d"}, {"d", "n"}, {"k", "k"}, {"n", "s"}, {"s", "s"}} {
		for _, operator := range []string{"> ALL", "<= ALL", "= ALL", "< ANY", ">= ANY", "<> ANY"} {
			for _, ids := range []string{"0", "1, 4", "1, 2, 4", "2, 3, 5"} {
				test := fmt.Sprintf("o.%s %s (SELECT %s FROM t WHERE id IN (%s)$)",
					columns[0], operator, columns[1], ids)
				sql := "SELECT id, CASE WHEN " + test + " THEN 1 WHEN NOT " + test + " THEN 0 END FROM t o"
				got := sortedRows(s, strings.ReplaceAll(sql, "$", ""))
				if want := sortedRows(s, strings.ReplaceAll(sql, "$", " AND o.id > 0")); !slices.Equal(got, want) {
					t.Errorf("%s gave %v, want %v", sql, got, want)
				}
			}
		}
	}
	allocated := func(rows int) uint64 {
		return allocatedBy(t, s, fmt.Sprintf(`SELECT value INTO n%d FROM GENERATE_SERIES(1, %[1]d);
			DELETE n%[1]d WHERE value > ALL (SELECT SQUARE(value) FROM n%[1]d)`, rows))
	}
	if few, many := allocated(50), allocated(500); many > 20*few {
		t.Errorf("it allocates %d bytes, and %d for ten times the rows", few, many)
	}
}

func TestUpdatingAKeyBeyondASCIIChecksOnlyItsRow(t *testing.T) {
	allocated := func(rows int) uint64 {
		s := sessionAfter(t, dialect.SQLServer, fmt.Sprintf(`CREATE TABLE t (id int PRIMARY KEY, k nvarchar(9) UNIQUE);
			INSERT t SELECT value, value FROM GENERATE_SERIES(1, %d); UPDATE t SET k = N'é' WHERE id = 1`, rows))
		for _, repeat := range []string{"k = N'É ' WHERE id = 2", "k = IIF(id = 2, N'я', N'Я') WHERE id IN (2, 3)"} {
			err := s.Run(t.Context(), executor.SQL("UPDATE t SET "+repeat), nil, session.Silence{})
			if err == nil && len(sortedRows(s, "SELECT 1 FROM t WHERE id = 2 AND k = '2'")) == 0 {
				t.Errorf("%s was not refused", repeat)
			}
		}
		return allocatedBy(t, s, "UPDATE t SET k = N'É' WHERE id = 1; UPDATE t SET k = N'ü' WHERE id = 2")
	}
	if few, many := allocated(10), allocated(5000); many > 2*few {
		t.Errorf("the updates allocate %d bytes beside 10 rows, and %d beside 5,000", few, many)
	}
}
