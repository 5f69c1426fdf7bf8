//go:build linux

package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"copyinto/grammar/must"
)

const createKeep = "CREATE TABLE keep (id INT); INSERT INTO keep VALUES (1);"

// survivors would each go on after the error of a statement, and delete a row in what they take for their transaction.
func survivors(tsqlStatement, snowflakeStatement string) map[string][]string {
	const rest = "; DELETE FROM keep; ROLLBACK;"
	return map[string][]string{
		"TRY": {"--dialect", "sqlserver", "-c",
			"BEGIN TRAN; BEGIN TRY " + tsqlStatement + " END TRY BEGIN CATCH END CATCH" + rest},
		"next batch": {"--dialect", "sqlserver", "--keep-going", "-c", "BEGIN TRAN; " + tsqlStatement, "-c", rest},
		"keep going": {"--dialect", "snowflake", "--keep-going", "-c", "BEGIN; " + snowflakeStatement + rest},
		"handler": {"--dialect", "snowflake", "-c",
			"BEGIN BEGIN TRANSACTION; " + snowflakeStatement + rest + " EXCEPTION WHEN OTHER CONTINUE THEN NULL; END;"},
	}
}

func TestNothingRunsAfterAFullDiskEndsTheTransaction(t *testing.T) {
	if os.Getenv(inOwnMounts) == "" {
		t.Parallel()
		rerunInOwnMounts(t)
		return
	}
	file := filepath.Join(t.TempDir(), "a.csv")
	must.Do(os.WriteFile(file, []byte(numbered(0, 150_000, 0)), 0o644))
	bulkInsert, copyInto := "BULK INSERT t FROM '"+file+"' WITH (FORMAT = 'CSV')", "COPY INTO t FROM 'file://"+file+"'"
	for name, args := range survivors(bulkInsert, copyInto) {
		t.Run(name, func(t *testing.T) {
			w := newWorkplace(t)
			w.limit(w.dir, "2m")
			w.query(createNumbered + createKeep)
			w.expect(w.command(append(args, "--db", "a.db")...), 1, "the disk is full")
			w.expectQuery("SELECT COUNT(*) FROM keep", "1")
		})
	}
}

// withRollingTable adds a table of another program's, whose trigger rolls back the transaction of any insert.
func (w *workplace) withRollingTable() {
	db := must.Get(sql.Open("sqlite3", w.path("a.db")))
	defer db.Close()
	must.Get(db.Exec(`CREATE TABLE theirs (id INTEGER);
		CREATE TRIGGER refuse BEFORE INSERT ON theirs BEGIN SELECT RAISE(ROLLBACK, 'no'); END`))
}

const insertTheirs = "INSERT INTO theirs VALUES (1)"

func TestNothingRunsAfterAnotherProgramsTriggerEndsTheTransaction(t *testing.T) {
	t.Parallel()
	for name, args := range survivors(insertTheirs, insertTheirs) {
		t.Run(name, func(t *testing.T) {
			w := newWorkplace(t)
			w.query(createKeep)
			w.withRollingTable()
			w.expect(w.command(append(args, "--db", "a.db")...), 1, "the transaction begun at -c:1:", "was rolled back")
			w.expectQuery("SELECT COUNT(*) FROM keep", "1")
		})
	}
}

func TestTheShellRefusesWritesUntilALostTransactionIsRolledBack(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.query(createKeep)
	w.withRollingTable()
	term := w.openShell("--db", "a.db")
	term.press("", "snowflake> ")
	term.press("BEGIN;\r", "snowflake*> ")
	term.press(insertTheirs+";\r", "was rolled back", "snowflake> ")
	term.press("DELETE FROM keep;\r", "enter ROLLBACK to go on", "snowflake> ")
	term.press("ROLLBACK;\r", "successfully", "snowflake> ")
	term.press("INSERT INTO keep VALUES (2);\r", "1 row inserted", "snowflake> ")
	term.press(keyCtrlD)
	w.expect(term.shell, 0)
	w.expectQuery("SELECT COUNT(*) FROM keep", "2")
}
