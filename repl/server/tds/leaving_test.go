package tds

import (
	"path/filepath"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/repl/client"
)

func TestOnlyLostChangesAreReportedOnLeaving(t *testing.T) {
	t.Parallel()
	const tables = "CREATE TABLE t (n int NOT NULL); CREATE TABLE u (n int NOT NULL); INSERT INTO t VALUES (1)"
	for sql, isLost := range map[string]bool{
		"SELECT n FROM t":                  false,
		"INSERT INTO t VALUES (NULL)":      false,
		"INSERT INTO t VALUES (2), (NULL)": false,
		"UPDATE t SET n = NULL":            false,
		"CREATE TABLE t (n int)":           false,
		"SELECT n INTO #copy FROM t":       false,

		"DECLARE @v TABLE (n int); INSERT INTO @v VALUES (1)":   false,
		"SAVE TRAN s; DELETE FROM t; ROLLBACK TRAN s":           false,
		"DELETE FROM t; SAVE TRAN s; ROLLBACK TRAN s":           true,
		"INSERT INTO t VALUES (2); INSERT INTO t VALUES (NULL)": true,
		"INSERT INTO t VALUES (NULL); INSERT INTO t VALUES (2)": true,

		"INSERT INTO u SELECT n FROM t": true,
		"UPDATE t SET n = 2":            true,
		"DELETE FROM t":                 true,
		"TRUNCATE TABLE t":              true,
		"ALTER TABLE t SWITCH TO u":     true,
		"ALTER TABLE t ADD m int":       true,
		"SELECT n INTO copied FROM t":   true,
		"DROP TABLE t":                  true,
		"CREATE VIEW v AS SELECT 1 n":   true,

		"MERGE u USING t ON 1 = 0 WHEN NOT MATCHED THEN INSERT VALUES (t.n);": true,
	} {
		s := &served{dialect: dialect.SQLServer}
		t.Run(sql, func(t *testing.T) { // the server has stopped when this returns
			c := connect(t, s.listen(t))
			for _, batch := range []string{tables, "BEGIN TRAN", sql} {
				c.runs(batch, "")
			}
		})
		if log := s.log.String(); strings.Contains(log, "that had written") != isLost {
			t.Errorf("%s leaves this log:\n%s", sql, log)
		}
	}
}

func TestPyodbcClosingWithoutCommitIsWorkLeftOut(t *testing.T) {
	t.Parallel()
	program, dir := installed(t, "tds-python/bin/python"), must.Get(filepath.Abs("testdata/python"))
	const start = "from common import *; c = by_pyodbc(); c.execute('CREATE TABLE t (n int)'); c.commit(); " +
		"c.execute('INSERT INTO t VALUES (?)', 1); "
	for ending, isLost := range map[string]bool{
		"c.close()": true, "pass": true, "c.commit(); c.close()": false, "c.rollback(); c.close()": false,
	} {
		s := &served{dialect: dialect.SQLServer, failOn: []string{"incomplete"}}
		status := s.run(t.Context(), dir, &s.log, program, "-B", "-c", start+ending)
		want := map[bool]int{true: client.StatusOutcome, false: client.StatusDone}[isLost]
		if log := s.log.String(); status != want || strings.Contains(log, "that had written") != isLost {
			t.Errorf("%s leaves status %d and this log:\n%s", ending, status, log)
		}
	}
}
