package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"copyinto/grammar/must"
	"copyinto/repl/client"
)

// otherProgram makes test.db in a new folder, without copyinto.
func otherProgram(t *testing.T, script string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	db := must.Get(sql.Open("sqlite3", filepath.Join(dir, "test.db")))
	must.Get(db.Exec(script))
	must.Do(db.Close())
	return dir
}

func TestCountsAgreeWithWhatAnotherProgramsTriggersKeep(t *testing.T) {
	dir := otherProgram(t, `CREATE TABLE t (a INT); CREATE TABLE u (a INT); CREATE VIEW v AS SELECT a FROM u;
		CREATE TRIGGER sift BEFORE INSERT ON t BEGIN
			SELECT RAISE(IGNORE) WHERE NEW.a = 2; SELECT RAISE(ABORT, 'no 3') WHERE NEW.a = 3;
		END;
		CREATE TRIGGER late AFTER INSERT ON u BEGIN SELECT RAISE(FAIL, 'too late') WHERE NEW.a = 3; END;
		CREATE TRIGGER pass INSTEAD OF INSERT ON v BEGIN INSERT INTO u VALUES (NEW.a); END`)
	must.Do(os.WriteFile(filepath.Join(dir, "a.csv"), []byte("1\n2\n3\n4\n"), 0o600))
	results, messages := loadIn(t, dir, client.StatusFailed, "--keep-going", "-c", `
		COPY INTO t FROM 'a.csv' ON_ERROR = CONTINUE;
		SELECT rows_parsed, rows_loaded, rows_rejected, rows_skipped, (SELECT COUNT(*) FROM t) FROM copyinto.loads;
		COPY INTO u FROM 'a.csv' ON_ERROR = CONTINUE;
		SELECT COUNT(*) AS kept FROM u;
		INSERT INTO v VALUES (7);`)
	wantIn(t, results+messages, "\n4,2,1,1,2\n", "too late", "KEPT\n0\n", "number of rows inserted\n1\n")
}

func TestStrayValuesInAnotherProgramsTableAreNeverMisread(t *testing.T) {
	dir := otherProgram(t, `
		CREATE TABLE t (id INTEGER PRIMARY KEY, n INT, r REAL, loose NUMERIC, d DECIMAL(5,2), ok BOOLEAN);
		INSERT INTO t VALUES
			(1, 3, 0.5, 2, 0.1 + 0.2, 't'), (2, '', 'n/a', 'x', 'y', 0), (3, 2.5, NULL, NULL, NULL, NULL)`)
	results, _ := loadIn(t, dir, client.StatusDone, "-c", "SELECT * FROM t WHERE id = 1; SELECT COUNT(*) AS exact FROM t WHERE CASE WHEN id = 1 THEN d END = 0.3")
	wantIn(t, results, "1,3,0.5,2,0.30,true\n", "EXACT\n1\n")
	for query, stray := range map[string]string{
		"SELECT SUM(n) FROM t":              "holds ''",
		"SELECT n FROM t WHERE id = 3":      "holds 2.5",
		"SELECT id FROM t WHERE r > 1":      "holds 'n/a'",
		"SELECT MAX(loose) FROM t":          "holds 'x'",
		"CREATE TABLE u AS SELECT d FROM t": "holds 'y'",
		"BEGIN; DELETE FROM t WHERE id > 1; SELECT SUM(n) FROM t; ROLLBACK; SELECT SUM(n) FROM t": "column n of table t",
	} {
		_, messages := loadIn(t, dir, client.StatusFailed, "-c", query)
		wantIn(t, messages, stray)
	}
	results, _ = loadIn(t, dir, client.StatusDone, "-c",
		"UPDATE t SET n = 1 WHERE id > 1; SELECT SUM(n) AS total FROM t")
	wantIn(t, results, "TOTAL\n5\n")
}

// SQLite itself says which texts it keeps: they are those that read back the same from a second table.
func TestAnotherProgramsColumnTakesOnlyTextThatItKeeps(t *testing.T) {
	texts := []string{
		"007", "7", "-7", "+7", "-0", "0", " 7", "7\t", "7x", "1e3", "1e", "0x10",
		"1.50", "1.5", "1.", ".5", "0.0001", "0.00001", "-", ".", "٣",
		"9223372036854775807", "9223372036854775808", "12345678901234.5",
		"1234567890123456789012345678901234567890123", "0.10000000000000000001",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := make([]byte, 1+random.IntN(18))
		for i := range text {
			text[i] = "0001234567890123456789..-e"[random.IntN(26)]
		}
		texts = append(texts, string(text))
	}
	var file, plain strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&file, "%s,%[1]s\n", text)
		fmt.Fprintf(&plain, "INSERT INTO plain VALUES ('%s', '%[1]s');", text)
	}
	dir := otherProgram(t, `CREATE TABLE t (code STRING, given TEXT);
		CREATE TABLE plain (code STRING, given TEXT); CREATE TABLE n (id NUMERIC);
		CREATE TABLE untyped (a, b UUID_TEXT); CREATE TABLE exact (a ANY, b TEXT) STRICT;
		BEGIN;`+plain.String()+"COMMIT")
	must.Do(os.WriteFile(filepath.Join(dir, "a.csv"), []byte(file.String()), 0o600))
	results, _ := loadIn(t, dir, client.StatusDone, "-c", `COPY INTO t FROM 'a.csv' ON_ERROR = CONTINUE;
		SELECT raw, message FROM copyinto.rejects WHERE line = 1;
		COPY INTO untyped FROM 'a.csv'; COPY INTO exact FROM 'a.csv'; INSERT INTO n VALUES (7), (0.25), (1e30)`)
	wantIn(t, results, "007,007", "SQLite_would_change")
	for what, query := range map[string]string{
		"changed": "SELECT given FROM t WHERE CAST(code AS TEXT) <> given",
		"refused": `SELECT given FROM plain WHERE CAST(code AS TEXT) = given AND given NOT IN (SELECT given FROM t)
			AND (typeof(code) <> 'real' OR length(given) <= 13 AND given NOT LIKE '%e%')`,
	} {
		wrong := runSQLite(t, filepath.Join(dir, "test.db"), "SELECT json_group_array(given) FROM ("+query+")")
		if wrong != "[]" {
			t.Errorf("%s: %s", what, wrong)
		}
	}
	for _, statement := range []string{
		"INSERT INTO t VALUES ('007', '')",
		"UPDATE t SET code = '1.50'",
		"INSERT INTO n VALUES (9007199254740993)",
	} {
		_, messages := loadIn(t, dir, client.StatusFailed, "-c", statement)
		wantIn(t, messages, "_takes_no_")
	}
}
