package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"copyinto/executor"
	"copyinto/executor/load"
	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

var scanRounds = flag.Int("scan-rounds", 2, "rounds of random statements that a scan and SQLite must agree on")

// transcript is a receiver that keeps all that a statement shows, with the rows of each result sorted.
type transcript struct {
	session.Silence
	lines []string
}

func (t *transcript) ResultSet(_ []rows.Column, cursor rows.Cursor, _ value.Settings) (int64, error) {
	all, err := rows.Collect(cursor)
	if err != nil {
		return 0, err // which rows precede an error depends on their order
	}
	first := len(t.lines)
	for _, row := range all {
		line := ""
		for _, v := range row {
			if f := v.Float(); v.Class() == value.RealClass && f == float64(int64(f)) {
				v = value.OfInt(int64(f)) // SQLite's arithmetic may leave a whole decimal as a real
			}
			line += fmt.Sprint(v)
		}
		t.lines = append(t.lines, line)
	}
	slices.Sort(t.lines[first:])
	return int64(len(all)), nil
}

func (t *transcript) Affected(count int64) { t.lines = append(t.lines, fmt.Sprint("affected ", count)) }

func (t *transcript) Failure(err *diag.Error) { t.lines = append(t.lines, "failed: "+err.Error()) }

// twins are two databases of the same rows, of which one scans every table and the other none.
type twins struct {
	t               *testing.T
	scanning, plain *executor.Session
}

func newTwins(t *testing.T, d dialect.Dialect) twins {
	open := func(tuning session.Tuning) *executor.Session {
		db := must.Get(executor.Open(t.Context(), "", executor.Config{}))
		t.Cleanup(func() { _ = db.Close() })
		s := must.Get(db.NewSession(d))
		s.Tuning = tuning
		return s
	}
	both := twins{
		t,
		open(session.Tuning{Scans: session.ScanAlways, ChunkSize: 1, Workers: 3}),
		open(session.Tuning{Scans: session.ScanNever}),
	}
	if !both.scanning.DB.HasRawTables() {
		t.Skip("SQLite was compiled without sqlite_dbpage")
	}
	return both
}

func shown(t *testing.T, s *executor.Session, sql string) []string {
	out := &transcript{}
	if err := s.Run(t.Context(), executor.SQL(sql), nil, out); err != nil {
		out.lines = append(out.lines, "failed: "+err.Error())
	}
	return out.lines
}

// agree runs a statement in both, and reports whether it has succeeded.
func (w twins) agree(sql string) bool {
	w.t.Helper()
	got, want := shown(w.t, w.scanning, sql), shown(w.t, w.plain, sql)
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			w.t.Fatalf("%s\ngives %d lines by scans, and %d by SQLite; from line %d:\n%.300q\n%.300q",
				sql, len(got), len(want), i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
	return !slices.ContainsFunc(want, func(line string) bool { return strings.HasPrefix(line, "failed: ") })
}

func (w twins) succeed(statements ...string) {
	w.t.Helper()
	for _, sql := range statements {
		if !w.agree(sql) {
			w.t.Fatalf("%.200s: %.300s", sql, shown(w.t, w.plain, sql))
		}
	}
}

// feedRows have text as feeds do. A few are longer than a page, and some keys repeat.
func feedRows(r *rand.Rand, from, to int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	key := func(n int) string { return fmt.Sprintf("'k%d'", n) }
	var list []string
	for id := from; id < to; id++ {
		note := fmt.Sprintf("'%s'", strings.Repeat("n", r.IntN(200)))
		if id%500 == 7 {
			note = fmt.Sprintf("'%s'", strings.Repeat("long ", 13_000+r.IntN(20_000)))
		}
		list = append(list, fmt.Sprintf("(%d, %s, %s, %s, %s, %s, %s, %s)", id,
			pick("NULL", key(r.IntN(9*to)), key(r.IntN(9*to)), key(id)),
			pick("NULL", "''", "'a'", "'A '", "' b'", "'é'", "'É'"),
			pick("NULL", "'12'", "' 7 '", "'-3'", "'1.5'", "'n/a'", "'2024-02-29'"),
			pick("NULL", "0", "1", "-7", "100", "2147483647"),
			pick("NULL", "0", "2", "-2.5", "33.3333", "12345678901234567890.0001"),
			pick("NULL", "1", "0.5", "-300"), note))
	}
	return strings.Join(list, ", ")
}

var (
	// The values' results are equal exactly when they look it, so any of a group's may stand for it.
	scannedValues = []string{
		"n", "m", "f", "id % 5", "UPPER(TRIM(s))", "LEN(note)", "TRY_CAST(x AS int)", "TRY_CAST(x AS date)",
		"TRY_CAST(x AS decimal(9,2)) * 2", "COALESCE(n, id)", "m + 1", "f * 2", "NULLIF(LEN(s), 1)",
		"CASE UPPER(TRIM(s)) WHEN 'A' THEN 1 WHEN 'B' THEN 2 ELSE 0 END", "CONCAT(n, '-', LEFT(k, 2))",
		"CASE WHEN x = '12' AND CAST(x AS int) > 0 THEN CAST(x AS int) END",
		"CASE WHEN n = 12345 AND CAST(x AS date) > '2020-01-01' THEN 1 END",
	}
	scannedTests = []string{
		"1 = 1", "s = 'a'", "n > 0 OR s IS NULL", "TRY_CAST(x AS int) IS NULL", "m < 10 AND k LIKE 'k1%'", "id % 2 = 0",
		"UPPER(s) IN ('A', 'É')", "NOT (f > 0)", "x = '12' AND CAST(x AS int) = 12", "id < 0",
		"n IN (SELECT n FROM u WHERE LEN(TRIM(s)) = 1)", "EXISTS (SELECT 1 FROM u WHERE UPPER(u.k) = UPPER(t.k))",
	}
	// Each $V, $W and $T is one of the values or the tests. Every error is that of a single row.
	scannedQueries = []string{
		"SELECT id, $V, $W FROM t WHERE $T",
		"SELECT * FROM t WHERE $T",
		"WITH a AS (SELECT id, $V v, $W w FROM t WHERE $T), b AS (SELECT id, v FROM a WHERE w IS NOT NULL) SELECT * FROM b",
		"WITH a AS (SELECT id, k, $V v FROM t) SELECT a.id, b.v FROM a JOIN a b ON a.k = b.k AND a.id < b.id",
		"SELECT COUNT(*), COUNT($V), COUNT(DISTINCT $W), SUM(m), MAX($V) FROM t WHERE $T",
		"SELECT $V, COUNT(*), MIN($W), SUM(id) FROM t WHERE $T GROUP BY $V",
		"SELECT $V, $W, COUNT(*) FROM t GROUP BY ROLLUP ($V, $W)",
		"SELECT MIN(id), COUNT(*) FROM t WHERE $T GROUP BY k HAVING COUNT(*) > 1",
		"SELECT MIN(id) FROM t GROUP BY k, s, $V HAVING COUNT(n) >= 2 AND MAX(id) > 9",
		"SELECT MIN(id) FROM t GROUP BY k HAVING COUNT(n) <> 1",
		"SELECT * FROM (SELECT id, s, ROW_NUMBER() OVER (PARTITION BY k ORDER BY $V DESC, id) r FROM t WHERE $T) q WHERE r = 1",
		"SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY s) FROM t",
		"SELECT id, RANK() OVER (PARTITION BY s, $V ORDER BY m), COUNT(*) OVER (PARTITION BY k) FROM t WHERE $T",
		"SELECT r, COUNT(*) FROM (SELECT DENSE_RANK() OVER (PARTITION BY k ORDER BY $V) r FROM t) q WHERE r > 1 GROUP BY r",
		"SELECT id, AVG(n * 0.5) OVER (PARTITION BY k ORDER BY id) + 1, id - LAG(n) OVER (ORDER BY id) FROM t WHERE $T",
		"SELECT id, LEAD($V) OVER (PARTITION BY k ORDER BY id), SUM(m) OVER (PARTITION BY $W) FROM t",
		"SELECT DISTINCT $V, $W FROM t WHERE $T",
		"SELECT TOP 9 id, $V FROM t WHERE $T ORDER BY $W DESC, id",
		"SELECT a.id, b.id, COALESCE(b.v, b.v), LEN(COALESCE(b.s, 'none')) FROM t a LEFT JOIN (SELECT id, k, s, $V v FROM u) b" +
			" ON UPPER(a.k) = UPPER(b.k) AND LEN(b.s) > 0",
		"SELECT a.id, b.id, UPPER(COALESCE(a.s, b.s, '?')) FROM t a FULL JOIN u b ON a.k = b.k AND TRIM(a.s) <> ''",
		"SELECT a.id, b.id FROM t a RIGHT JOIN u b ON a.id = b.id + 1 WHERE LEN(COALESCE(a.s, '')) = 0",
		"SELECT a.id, CAST(a.x AS int) FROM t a JOIN u b ON a.id = b.id AND (a.x = '12' OR b.id < 0)",
		"SELECT a.*, b.* FROM (SELECT * FROM t WHERE $T) a JOIN u b ON a.k = b.k",
		"SELECT a.id, b.id, a.v, b.w FROM (SELECT id, k, $V v FROM t) a LEFT JOIN (SELECT id, k, $W w FROM u) b ON a.k = b.k",
		"SELECT a.id, b.id FROM (SELECT id, $V v FROM t WHERE id % 40 = 0) a JOIN (SELECT id, $V v FROM u) b ON a.v = b.v",
		"SELECT a.id, b.note FROM t a JOIN t b ON a.s = b.s WHERE a.id < 12",
		"SELECT a.id, b.id FROM t a, u b WHERE a.m = b.n AND b.f = a.n AND a.s <> b.s AND b.id % 5 = 0",
		"SELECT a.id, b.id FROM t a LEFT JOIN u b ON a.id = b.id AND a.n > 0 AND b.f > 0 WHERE a.id % 3 = 0 AND b.m IS NULL",
		"SELECT a.id, b.id FROM t a LEFT JOIN u b ON a.id = b.id - 300 WHERE a.s = b.s",
		"SELECT a.id, b.id FROM t a JOIN u b ON a.id % 50 = b.id % 50 AND (a.k = b.k OR a.k IS NULL AND b.k IS NULL)",
		"SELECT * FROM (SELECT a.id, b.n, b.note FROM t a JOIN u b ON a.id = b.id) q WHERE n > 0 AND id % 2 = 0",
		"SELECT a.id, a.r, b.r FROM (SELECT id, k, RANK() OVER (PARTITION BY k ORDER BY n) r FROM t) a" +
			" LEFT JOIN (SELECT k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) r FROM u) b ON a.k = b.k WHERE a.r < 3",
		"SELECT a.id, b.id FROM t a JOIN u b ON a.n = b.n AND a.id BETWEEN b.id AND b.id + 2",
		"SELECT a.id, 100 / b.n FROM t a JOIN u b ON a.id = b.id",
		"SELECT id, (SELECT MAX($V) FROM u WHERE u.k = o.k) FROM t o",
		"SELECT $V FROM t WHERE $T UNION SELECT $V FROM u",
		"SELECT id, 100 / (id - 1234) FROM t",
		"SELECT id FROM t WHERE 100 / n > 1 AND n = 1",
		"SELECT id, CASE WHEN CAST(x AS date) > '2020-01-01' AND 1 = 0 THEN 1 END FROM t WHERE CAST(x AS int) > 0 OR 0 = 0",
		"SELECT id FROM (SELECT id, 100 / n c, n, ROW_NUMBER() OVER (PARTITION BY n ORDER BY id) r FROM t) q WHERE c > 0 AND n = 1",
		"SELECT SUM(CAST(x AS decimal(9,2))) FROM t WHERE x = 'n/a' OR $T AND x = '12'",
	}
	scannedWrites = []string{
		"UPDATE t SET s = UPPER(TRIM(s)), m = COALESCE(m, 0)",
		"UPDATE t SET f = LEN(note), s = x WHERE $T",
		"UPDATE t SET n = 100 / (id - 1234) WHERE id > 1000",
		"UPDATE t SET id = NULLIF(id, 1500)",
		"UPDATE t SET m = 12345678901234567890.5 WHERE id % 3 = 0",
		"UPDATE t SET s = u.s FROM u WHERE u.id = t.id AND LEN(TRIM(u.s)) > 0",
		"DELETE FROM t WHERE $T AND id % 9 = 0",
		"DELETE FROM t WHERE CAST(x AS int) > 0 AND 1 = 0",
		"UPDATE t SET f = 9 WHERE 100 / n > 1 AND n = 1",
		"INSERT INTO u SELECT * FROM t WHERE $T AND id % 4 = 0 AND id NOT IN (SELECT id FROM u)",
		"INSERT INTO keyed (id, v) SELECT id, LEN(CONCAT($V, '')) FROM t WHERE $T",
		"INSERT INTO keyed (id, v) SELECT NULLIF(id, 1900), 1 FROM t",
		"INSERT INTO keyed (id, v) SELECT id, CASE WHEN id = 1700 THEN -1 ELSE 1 END FROM t",
		"INSERT INTO keyed (id, v) SELECT MIN(id), LEN(CONCAT(MAX($V), '')) FROM t GROUP BY k",
		"INSERT INTO t SELECT id + 10000, k, s, x, n, m, f, 'copy' FROM t WHERE id % 50 = 0 AND id < 10000",
		"MERGE INTO u USING (SELECT * FROM t WHERE $T) s ON u.id = s.id WHEN MATCHED AND s.n = 0 THEN DELETE" +
			" WHEN MATCHED THEN UPDATE SET s = UPPER(s.s) WHEN NOT MATCHED THEN INSERT (id, k) VALUES (s.id, TRIM(s.k));",
		"MERGE INTO u USING (SELECT 3000 - id i, n, m, note FROM t WHERE $T) s ON u.id = s.i" +
			" WHEN MATCHED AND u.n = s.n THEN UPDATE SET n = NULL, note = s.note WHEN MATCHED AND u.f > 0 THEN DELETE" +
			" WHEN MATCHED THEN UPDATE SET m = s.m + u.m, n = 3 WHEN NOT MATCHED AND s.n > 0 THEN INSERT (id) VALUES (-s.i)" +
			" WHEN NOT MATCHED THEN INSERT (id, m) VALUES (s.i, s.m);",
		"MERGE INTO u USING (SELECT id, MAX(n) n FROM t GROUP BY id) s ON u.id = s.id" +
			" WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id);",
		"MERGE INTO u USING t ON u.id = t.id WHEN MATCHED THEN UPDATE SET n = 1" +
			" WHEN NOT MATCHED THEN INSERT (id) VALUES (NULLIF(t.id, 1201));",
		"MERGE INTO u USING t ON u.id = t.id WHEN MATCHED THEN UPDATE SET id = NULLIF(t.id, 1701);",
		"MERGE INTO u USING u s ON u.id = s.id + 7 WHEN MATCHED THEN UPDATE SET n = s.n" +
			" WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id + 7);",
		"UPDATE u SET n = 7 FROM t WHERE t.id % 700 = u.id % 700",
		"DELETE FROM u WHERE id % 2 = 0",
		"DELETE FROM u",
		"DELETE FROM u WHERE id IN (SELECT id FROM t WHERE $T)",
		"MERGE INTO u USING t ON u.k = t.k WHEN MATCHED THEN UPDATE SET n = 1;",
	}
	ownForms = map[dialect.Dialect][]string{
		dialect.Snowflake: {
			"CREATE OR REPLACE TABLE made AS SELECT id, $V v FROM t WHERE $T" +
				" QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY id DESC) = 1",
			"CREATE OR REPLACE TABLE made AS SELECT * FROM made WHERE id % 2 = 0",
			"INSERT OVERWRITE INTO u SELECT * FROM u WHERE id % 7 <> 0",
			"SELECT id FROM t QUALIFY COUNT(*) OVER (PARTITION BY k) > 1 AND IFF(n = 12345 AND x::date > '2020-01-01', 0, 1) = 1",
		},
		dialect.SQLServer: {
			"DROP TABLE made; SELECT id, $V v INTO made FROM t WHERE $T",
			"WITH r AS (SELECT ROW_NUMBER() OVER (PARTITION BY k, s, n ORDER BY id) r FROM t) DELETE FROM r WHERE r > 1",
			"WITH c AS (SELECT s, n FROM t WHERE $T) UPDATE c SET s = LOWER(s) WHERE n IS NOT NULL",
			"MERGE u USING t ON u.id = t.id WHEN NOT MATCHED BY SOURCE THEN DELETE WHEN MATCHED THEN UPDATE SET f = t.f;",
			"UPDATE t SET n = 5 OUTPUT deleted.id, deleted.n, inserted.n WHERE $T",
		},
	}
)

func TestAScanDoesWhatSQLiteDoes(t *testing.T) {
	for d, own := range ownForms {
		t.Run(d.String(), func(t *testing.T) {
			t.Parallel()
			g, w := generator{rand.New(rand.NewPCG(uint64(d), 7))}, newTwins(t, d)
			text := map[bool]string{true: "nvarchar(max)", false: "varchar"}[d.IsTSQL()]
			columns := "(id int NOT NULL, k varchar(20), s nvarchar(20), x varchar(20), n int, m decimal(30,4), f float, note " + text + ")"
			w.succeed("CREATE TABLE t "+columns, "CREATE TABLE u "+columns, "CREATE TABLE made (id int)",
				"CREATE TABLE keyed (id int NOT NULL PRIMARY KEY, v int CHECK (v >= 0), d int DEFAULT 4)",
				"INSERT INTO t VALUES "+feedRows(g.Rand, 0, 1000), "INSERT INTO t VALUES "+feedRows(g.Rand, 1000, 2000),
				"INSERT INTO u VALUES "+feedRows(g.Rand, 1500, 2300))
			fill := func(form string) string {
				v := g.IntN(len(scannedValues))
				other := (v + 1 + g.IntN(len(scannedValues)-1)) % len(scannedValues)
				test := "(" + g.pick(scannedTests...) + ")"
				return strings.NewReplacer("$V", scannedValues[v], "$W", scannedValues[other], "$T", test).Replace(form)
			}
			succeeded, scanned, queries := 0, 0, 0
			for round := range map[bool]int{true: 1, false: *scanRounds}[testing.Short()] {
				w.scanning.Tuning.SortProbes = round%2 == 1
				for _, form := range scannedQueries {
					sql := fill(form)
					queries++
					if w.agree(sql) {
						succeeded++
						q := must.Get(grammar.ParseQuery(d, sql))
						w.scanning.Scope.Source = &diag.Source{Text: sql}
						if must.Get(run.CompileQuery(t.Context(), w.scanning.Session, q)).Scanned != nil {
							scanned++
						}
					}
				}
				for _, form := range slices.Concat(scannedWrites, own) {
					w.succeed("BEGIN TRANSACTION", "DELETE FROM t WHERE id % 100 = "+fmt.Sprint(round+1))
					w.agree(fill(form))
					w.agree(fill(g.pick(scannedQueries...)))
					w.succeed("SELECT * FROM t", "SELECT * FROM u", "SELECT * FROM keyed", "SELECT * FROM made")
					w.agree("ROLLBACK")
				}
				w.agree(fill(g.pick(scannedWrites...)))
			}
			if succeeded < queries*4/5 || scanned < succeeded*3/4 {
				t.Errorf("of %d queries, %d have succeeded and %d were scanned", queries, succeeded, scanned)
			}
		})
	}
}

func TestAChangeOfManyRowsLoadsANewTable(t *testing.T) {
	w := newTwins(t, dialect.SQLServer)
	w.succeed("CREATE TABLE t (id int, n int)", "CREATE TABLE s (id int, n int)",
		"INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 100)",
		"INSERT s SELECT 150 - value, value FROM GENERATE_SERIES(1, 100)")
	rootPage := func() value.Value {
		return must.Get(w.scanning.DB.Row(t.Context(), "SELECT rootpage FROM sqlite_schema WHERE name = 't'"))[0]
	}
	for _, change := range []struct {
		sql      string
		rewrites bool
	}{
		{"UPDATE t SET n = 1", true},
		{"UPDATE t SET n = 2 WHERE id > 50", true},
		{"UPDATE t SET n = 3 WHERE id > 90", false},
		{"UPDATE t SET n = s.n FROM s WHERE s.id = t.id", true},
		{"UPDATE t SET n = 4 FROM s WHERE s.id / 2 = t.id", false}, // each row is joined twice
		{"MERGE t USING s ON s.id = t.id WHEN MATCHED THEN UPDATE SET n = 5 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 6);", true},
		{"DELETE t WHERE id IN (SELECT id FROM s)", true},
	} {
		before := rootPage()
		w.succeed(change.sql, "SELECT * FROM t")
		if rewritten := rootPage() != before; rewritten != change.rewrites {
			t.Errorf("%s: rewritten is %t", change.sql, rewritten)
		}
	}
}

func TestAScanLeavesToSQLiteAJoinThatWouldStoreFarMoreThanItsSides(t *testing.T) {
	w := newTwins(t, dialect.SQLServer)
	w.succeed("SELECT value id, value % 5 k INTO f FROM GENERATE_SERIES(1, 500)",
		"SELECT value % 5 k, value n, REPLICATE('x', 2000) doc INTO d FROM GENERATE_SERIES(1, 100)")
	for sql, want := range map[string]bool{
		"SELECT f.id, d.n FROM f JOIN d ON f.k = d.k":                  true,
		"SELECT f.id, d.doc FROM f JOIN d ON f.id = d.n":               true,
		"SELECT f.id, d.n FROM f JOIN d ON f.k = d.k AND f.id < d.n":   false,
		"SELECT f.id, LEFT(d.doc, f.k) FROM f JOIN d ON f.k + 1 = d.n": false,
	} {
		w.succeed(sql)
		s := w.scanning.Session
		p := must.Get(run.CompileQuery(t.Context(), s, must.Get(grammar.ParseQuery(dialect.SQLServer, sql))))
		scan, err := load.OpenScan(t.Context(), s, p.Scanned.Scan)
		if err == nil {
			must.Get(0, scan.Close())
		}
		if got := err == nil; got != want {
			t.Errorf("%s: opening its scan gives %v", sql, err)
		}
	}
}

func TestAScanReadsEveryKindOfStoredRow(t *testing.T) {
	w := newTwins(t, dialect.SQLServer)
	w.succeed(
		"CREATE TABLE t (b varbinary(max), id bigint PRIMARY KEY, twice AS f * 2, f float, g uniqueidentifier)",
		"INSERT t (b, id, f) VALUES (0x, -9223372036854775807, 3), (NULL, 9223372036854775807, 0.5), (0x00ff, -1, NULL)",
		// The sizes pass each point at which a record takes one more page.
		`INSERT t (b, id, f) SELECT CAST(REPLICATE(CAST('x' AS varchar(max)), size + value) AS varbinary(max)),
			size + value, value FROM GENERATE_SERIES(-12, 12)
			CROSS JOIN (VALUES (65495), (73690), (131030)) sizes (size)`,
		"SELECT * FROM t",
		"ALTER TABLE t ADD later int NOT NULL DEFAULT 7",
		"SELECT later, twice, id FROM t",
		"SELECT id, f INTO #copy FROM t",
		"SELECT * FROM #copy",
	)
}

func TestAScanLeavesAnotherProgramsChangesToSQLite(t *testing.T) {
	w := newTwins(t, dialect.Snowflake)
	w.succeed("CREATE TABLE t (a int, b text)", "INSERT INTO t VALUES (1, 'x'), (2, 'y')")
	for _, change := range []string{
		"CREATE INDEX theirs ON t (b)",
		"ALTER TABLE t ADD COLUMN c DEFAULT 5",
		"CREATE TRIGGER noted AFTER UPDATE ON t BEGIN UPDATE t SET c = c + 1 WHERE rowid = NEW.rowid; END",
	} {
		for _, s := range []*executor.Session{w.scanning, w.plain} {
			s.Tuning.SpoolChanges = true
			must.Get(0, s.DB.Script(change))
		}
		w.succeed("UPDATE t SET b = b || 'z'", "SELECT * FROM t")
	}
	const kept = "SELECT (SELECT count(*) FROM sqlite_schema WHERE name IN ('theirs', 'noted')), sum(c) FROM t"
	if row := must.Get(w.scanning.DB.Row(t.Context(), kept)); row[0].Int() != 2 || row[1].Int() != 12 {
		t.Errorf("the other program's index, trigger and column give %v", row)
	}
}

func TestOnlyALargeTableThatNoIndexServesIsScanned(t *testing.T) {
	db := must.Get(executor.Open(t.Context(), filepath.Join(t.TempDir(), "db"), executor.Config{}))
	defer db.Close()
	s := must.Get(db.NewSession(dialect.SQLServer))
	if !s.DB.HasRawTables() {
		t.Skip("SQLite was compiled without sqlite_dbpage")
	}
	shown(t, s, `CREATE TABLE big (id int PRIMARY KEY, s varchar(50), n int);
		INSERT big SELECT value, CONCAT('some text of row ', value), 1 FROM GENERATE_SERIES(1, 30000);
		CREATE TABLE sparse (id int PRIMARY KEY, s varchar(9)); INSERT sparse VALUES (1, 'a'), (9000000, 'b')`)
	for sql, want := range map[string]bool{
		"SELECT TRY_CAST(s AS date) FROM big":                                           true,
		"SELECT COUNT(*) FROM big WHERE TRY_CAST(s AS date) IS NULL":                    true,
		"SELECT TRY_CAST(s AS date) FROM sparse":                                        false,
		"SELECT TRY_CAST(s AS date) FROM big WHERE id = 5":                              false,
		"SELECT * FROM (SELECT id, TRY_CAST(s AS date) d FROM big) q WHERE id < 9":      false,
		"SELECT TOP 5 TRY_CAST(s AS date) FROM big":                                     false,
		"SELECT MAX(REVERSE(s)) FROM big WHERE 1 = 0":                                   false,
		"SELECT * FROM (SELECT n, MAX(REVERSE(s)) r FROM big GROUP BY n) q WHERE n = 7": false,
		"SELECT REVERSE(s) FROM (SELECT 7 n) one LEFT JOIN big ON big.n = one.n":        false,
		"SELECT SUM(n) FROM big":                                                        false,
	} {
		p := must.Get(run.CompileQuery(t.Context(), s.Session, must.Get(grammar.ParseQuery(dialect.SQLServer, sql))))
		if got := p.Scanned != nil; got != want {
			t.Errorf("%s: scanned is %t", sql, got)
		}
	}
	const join = "SELECT a.s, b.n FROM sparse a JOIN big b ON a.s = b.s"
	for sql, want := range map[string]bool{join: true, join + " WHERE b.n > 7": true, join + " WHERE b.n = 7": false} {
		p := must.Get(run.CompileQuery(t.Context(), s.Session, must.Get(grammar.ParseQuery(dialect.SQLServer, sql))))
		if p.IsScan() != want {
			t.Errorf("%s: being a scan whole is %t", sql, p.IsScan())
		}
	}
}
