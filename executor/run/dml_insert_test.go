package run_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
)

// connection runs T-SQL, on a day that the test sets, and keeps what it prints.
type connection struct {
	session.Silence
	t       *testing.T
	session *executor.Session
	day     int
	printed []string
}

func connectTSQL(t *testing.T, path string) *connection {
	c := &connection{t: t, day: 1}
	clock := func() time.Time { return time.Date(2030, time.January, c.day, 0, 0, 0, 0, time.UTC) }
	db := must.Get(executor.Open(t.Context(), path, executor.Config{Clock: clock}))
	t.Cleanup(func() { must.Do(db.Close()) })
	c.session = must.Get(db.NewSession(dialect.SQLServer))
	c.run("SET NOCOUNT ON")
	return c
}

func (c *connection) Print(text string) { c.printed = append(c.printed, text) }

func (c *connection) run(sql string) {
	must.Do(c.session.Run(c.t.Context(), executor.SQL(sql), nil, c))
}

func (c *connection) expect(query, want string) {
	c.t.Helper()
	c.run("DECLARE @v VARCHAR(99) = (" + query + ") PRINT @v")
	if got := strings.Join(c.printed, "\n"); got != want {
		c.t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachInsertHasItsOwnClock(t *testing.T) {
	c := connectTSQL(t, "")
	c.run("CREATE TABLE other.t (n INT, d INT DEFAULT DAY(GETDATE()), r FLOAT DEFAULT RAND(), CHECK (n <= DAY(SYSDATETIME())))")
	for ; c.day <= 3; c.day++ {
		c.run("DECLARE @n INT = DAY(GETDATE()) INSERT other.t (n) VALUES (@n), (0)")
	}
	c.expect("SELECT CONCAT(STRING_AGG(d, '') WITHIN GROUP (ORDER BY d), ' ', (SELECT COUNT(DISTINCT r) FROM other.t)) FROM other.t", "112233 3")
}

func TestInsertFollowsAnotherConnectionsChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shared.db")
	first, second := connectTSQL(t, path), connectTSQL(t, path)
	first.run("CREATE TABLE t (n INT, tag CHAR CONSTRAINT d DEFAULT 'a') INSERT t (n) VALUES (1)")
	second.run("ALTER TABLE t DROP CONSTRAINT d ALTER TABLE t ADD DEFAULT 'b' FOR tag")
	first.run("INSERT t (n) VALUES (2)")
	first.expect("SELECT STRING_AGG(tag, '') WITHIN GROUP (ORDER BY n) FROM t", "ab")
}
