package run_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"copyinto/executor"
	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// client is a session on the database in dir, whose folder "in" is the stage @s.
type client struct {
	*executor.Session
	session.Silence
	t    *testing.T
	now  time.Time
	last [][]value.Value
}

func connect(t *testing.T, dir string) *client { return open(t, dir, true) }

// open makes a session that is alone on its database, and so faster, or one that may share it.
func open(t *testing.T, dir string, alone bool) *client {
	t.Helper()
	c := &client{t: t, now: time.Now()}
	db, err := executor.Open(t.Context(), filepath.Join(dir, "test.db"), executor.Config{
		Disposable: alone,
		Clock:      func() time.Time { return c.now },
		Storage:    files.Config{WorkDir: dir, Mounts: []string{"@s=in"}},
	})
	if err == nil {
		t.Cleanup(func() { _ = db.Close() })
		c.Session, err = db.NewSession(dialect.Snowflake)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *client) try(sql string) error {
	return c.Run(c.t.Context(), executor.SQL(sql), nil, c)
}

// run returns the rows of the last statement.
func (c *client) run(statements ...string) [][]value.Value {
	c.t.Helper()
	for _, sql := range statements {
		if err := c.try(sql); err != nil {
			c.t.Fatalf("%s: %v", sql, err)
		}
	}
	return c.last
}

func (c *client) count(table string) int64 { return c.run("SELECT COUNT(*) FROM " + table)[0][0].Int() }

func (c *client) ResultSet(_ []rows.Column, cursor rows.Cursor, _ value.Settings) (n int64, err error) {
	c.last, err = rows.Collect(cursor)
	return int64(len(c.last)), err
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, "in", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
