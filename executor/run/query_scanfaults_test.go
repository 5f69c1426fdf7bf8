package run_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

const largeTable = `CREATE TABLE t AS SELECT SEQ4() id, 'a row of some length' s, '0' v FROM TABLE(GENERATOR(ROWCOUNT => 30000))`

func openScanning(t *testing.T, path string, config executor.Config) (*executor.Database, *executor.Session) {
	db := must.Get(executor.Open(t.Context(), path, config))
	t.Cleanup(func() { _ = db.Close() })
	s := must.Get(db.NewSession(dialect.Snowflake))
	if !s.DB.HasRawTables() {
		t.Skip("SQLite was compiled without sqlite_dbpage")
	}
	return db, s
}

func TestScansSeeOneMomentWhileAnotherSessionCommits(t *testing.T) {
	db, reader := openScanning(t, filepath.Join(t.TempDir(), "db"), executor.Config{Shared: true})
	writer := must.Get(db.NewSession(dialect.Snowflake))
	must.Do(writer.Run(t.Context(), executor.SQL(largeTable), nil, session.Silence{}))
	written := make(chan error)
	go func() {
		var err error
		for i := 0; i < 8 && err == nil; i++ {
			err = writer.Run(t.Context(), executor.SQL("UPDATE t SET v = v::int + 1"), nil, session.Silence{})
		}
		written <- err
	}()
	const agreeing = `SELECT COUNT(*), COUNT(DISTINCT a.v::int) FROM t a JOIN t b ON a.id = b.id AND a.v::int = b.v::int`
	want := shown(t, reader, "SELECT 30000, 1")
	for done := false; !done; {
		select {
		case err := <-written:
			must.Do(err)
			done = true
		default:
		}
		if got := shown(t, reader, agreeing); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAScanOfDamagedPagesFailsByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	db, s := openScanning(t, path, executor.Config{})
	must.Do(s.Run(t.Context(), executor.SQL(largeTable), nil, session.Silence{}))
	must.Do(db.Close())
	sound := must.Get(os.ReadFile(path))
	page := strings.Index(string(sound[len(sound)/2:]), "a row of some length")
	page = (len(sound)/2 + page) / sqlite.PageSize * sqlite.PageSize
	parts := map[string][2]int{"its kind": {0, 1}, "its cells' places": {8, 99}, "its rows": {9000, 60000}}
	for name, spoiled := range parts {
		damaged := slices.Clone(sound)
		for i := spoiled[0]; i < spoiled[1]; i++ {
			damaged[page+i] = 0xff
		}
		copied := filepath.Join(t.TempDir(), "db")
		must.Do(os.WriteFile(copied, damaged, 0o600))
		_, s := openScanning(t, copied, executor.Config{})
		if got := shown(t, s, "SELECT id, v::int FROM t"); len(got) == 0 || !strings.Contains(got[0], "damaged") {
			t.Errorf("with %s spoiled, a page gives %.200q", name, got[:min(len(got), 1)])
		}
	}
}

// cancelling is a receiver that gives up after the first row.
type cancelling struct {
	session.Silence
	cancel func()
	rows   int
}

func (c *cancelling) ResultSet(_ []rows.Column, cursor rows.Cursor, _ value.Settings) (int64, error) {
	return 0, rows.Each(cursor, func([]value.Value) error {
		c.cancel()
		c.rows++
		return nil
	})
}

func TestACancelledScanStopsAndLetsGoOfItsTable(t *testing.T) {
	_, s := openScanning(t, "", executor.Config{})
	must.Do(s.Run(t.Context(), executor.SQL(largeTable), nil, session.Silence{}))
	ctx, cancel := context.WithCancel(t.Context())
	out := &cancelling{cancel: cancel}
	err := s.Run(ctx, executor.SQL("SELECT v::int FROM t"), nil, out)
	if !errors.Is(err, context.Canceled) || out.rows == 30000 {
		t.Errorf("got %v after %d rows", err, out.rows)
	}
	must.Do(s.Run(t.Context(), executor.SQL("DROP TABLE t"), nil, session.Silence{}))
}
