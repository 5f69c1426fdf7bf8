package session_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"copyinto/executor"
	"copyinto/executor/files"
	"copyinto/executor/sqlite"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

func openShared(t *testing.T, dir string, lockWait time.Duration) *executor.Database {
	storage := files.Config{WorkDir: dir, Mounts: []string{"s3://bucket=" + dir}}
	config := executor.Config{Shared: true, LockWait: lockWait, Storage: storage}
	db := must.Get(executor.Open(t.Context(), filepath.Join(dir, "shared.db"), config))
	t.Cleanup(func() { must.Do(db.Close()) })
	return db
}

func pragma(dir, name string) (answer string) {
	db := must.Get(sql.Open("sqlite3", filepath.Join(dir, "shared.db")))
	defer db.Close()
	must.Do(db.QueryRow("PRAGMA " + name).Scan(&answer))
	return answer
}

// The writer's rows outgrow the page cache, which with a rollback journal would lock every reader out.
func TestReadersDoNotWaitForAWriter(t *testing.T) {
	dir := t.TempDir()
	db := openShared(t, dir, time.Millisecond)
	must.Do(os.WriteFile(filepath.Join(dir, "one.csv"), []byte("1,a\n"), 0o600))
	writer := connect(t, db, dialect.Snowflake)
	writer.run("CREATE TABLE t (n INT, pad VARCHAR); CREATE STAGE s URL = 's3://bucket/'; COPY INTO t FROM @s/one.csv")
	writer.run("BEGIN; INSERT INTO t SELECT 2, REPEAT('x', 10000) FROM TABLE(GENERATOR(ROWCOUNT => 4000))")

	reader := connect(t, db, dialect.Snowflake)
	reader.expect(1, "SELECT COUNT(*) FROM t")
	for _, statement := range []string{
		"ALTER SESSION SET AUTOCOMMIT = FALSE", "USE SCHEMA public", "USE WAREHOUSE w", "USE ROLE r", "BEGIN",
		"SHOW TABLES", "DESC TABLE t", "SELECT * FROM information_schema.tables", "LIST @s", "SET v = 1",
		"SELECT $1 FROM @s/one.csv", "SELECT * FROM copyinto.loads",
		"SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))",
		"COPY INTO t FROM @s/one.csv VALIDATION_MODE = RETURN_ERRORS", "COMMIT", "ROLLBACK",
	} {
		reader.run(statement)
	}
	other := connect(t, db, dialect.SQLServer)
	other.expect(1, "SET NOCOUNT ON; BEGIN TRAN; DECLARE @n INT = (SELECT COUNT(*) FROM t); SELECT @n; COMMIT")
	other.run("USE master; SELECT * FROM sys.tables")
	must.Do(errors.Join(reader.s.Close(), other.s.Close()))

	must.Do(writer.s.Close())
	connect(t, db, dialect.Snowflake).expect(1, "INSERT INTO t SELECT COUNT(*), '' FROM t; SELECT MAX(n) FROM t")
}

// slowClient does something between the first row of a result and the rest.
type slowClient struct {
	client
	meanwhile func()
}

func (c *slowClient) ResultSet(_ []rows.Column, cursor rows.Cursor, _ value.Settings) (count int64, err error) {
	err = rows.Each(cursor, func([]value.Value) error {
		if count++; count == 1 {
			c.meanwhile()
		}
		return nil
	})
	c.counts = append(c.counts, count)
	return count, err
}

func TestAnOpenResultBlocksNoWriter(t *testing.T) {
	const size = 50_000
	db := openShared(t, t.TempDir(), time.Millisecond)
	writer := connect(t, db, dialect.Snowflake)
	writer.run(fmt.Sprintf("CREATE TABLE t AS SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => %d))", size))
	reader := &slowClient{client: *connect(t, db, dialect.Snowflake)}
	reader.meanwhile = func() { writer.run("DELETE FROM t; DROP TABLE t; CREATE TABLE t AS SELECT 7 AS other") }
	must.Do(reader.s.Run(t.Context(), executor.SQL("SELECT n FROM t"), nil, reader))
	if reader.counts[0] != size {
		t.Errorf("the reader got %d rows, and there were %d when it began", reader.counts[0], size)
	}
	reader.expect(7, "SELECT other FROM t")
}

func TestAWaitThatRunsOutNamesTheHolder(t *testing.T) {
	db := openShared(t, t.TempDir(), 20*time.Millisecond)
	holder := connect(t, db, dialect.SQLServer)
	holder.s.User = "ann"
	holder.run("CREATE TABLE t (n INT, password VARCHAR(20))")
	holder.run("BEGIN TRAN; INSERT INTO t VALUES (1, NULL); UPDATE t SET password = 'opensesame'")
	for _, d := range []dialect.Dialect{dialect.Snowflake, dialect.SQLServer} {
		err := connect(t, db, d).try(t.Context(), "DELETE FROM t")
		if !sqlite.ErrHeld.Is(err) {
			t.Fatalf("got %v", err)
		}
		for _, part := range []string{`session 1 of user "ann" since 20`, "INSERT INTO t VALUES (1, NULL)"} {
			if text := diag.From(err).In(d).Text; !strings.Contains(text, part) {
				t.Errorf("%q lacks %q", text, part)
			}
		}
	}
	holder.run("COMMIT; BEGIN TRAN; UPDATE t SET password = 'opensesame'")
	err := connect(t, db, dialect.Snowflake).try(t.Context(), "DELETE FROM t")
	if strings.Contains(err.Error(), "sesame") {
		t.Errorf("the secret shows in %q", err)
	}
}

func TestAWaitEndsOnCancellationOrTheSessionsTimeout(t *testing.T) {
	db := openShared(t, t.TempDir(), time.Hour)
	holder, waiter := connect(t, db, dialect.Snowflake), connect(t, db, dialect.Snowflake)
	holder.run("CREATE TABLE t (n INT); ALTER SESSION SET AUTOCOMMIT = FALSE; INSERT INTO t VALUES (1)")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := waiter.try(ctx, "INSERT INTO t VALUES (2)"); err == nil || ctx.Err() == nil {
		t.Errorf("got %v before the cancellation", err)
	}
	if err := waiter.try(t.Context(), "ALTER SESSION SET LOCK_TIMEOUT = 0; DELETE FROM t"); !sqlite.ErrHeld.Is(err) {
		t.Errorf("got %v", err)
	}
	connect(t, db, dialect.SQLServer).expect(1222,
		"SET LOCK_TIMEOUT 5; BEGIN TRY DELETE FROM t END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH")
	holder.run("COMMIT")
	waiter.expect(5, "INSERT INTO t VALUES (4); SELECT SUM(n) FROM t")
}

func TestTheJournalIsPutBack(t *testing.T) {
	dir := t.TempDir()
	db := openShared(t, dir, 0)
	connect(t, db, dialect.Snowflake).run("CREATE TABLE t AS SELECT 1 AS n")
	// A copy of the open files is what a crash leaves.
	crashed := t.TempDir()
	must.Do(os.CopyFS(crashed, os.DirFS(dir)))
	must.Do(db.Close())

	db = openShared(t, crashed, 0)
	connect(t, db, dialect.Snowflake).expect(1, "SELECT n FROM t")
	must.Do(db.Close())
	for _, dir := range []string{dir, crashed} {
		if mode, size := pragma(dir, "journal_mode"), pragma(dir, "page_size"); mode != "delete" || size != "65536" {
			t.Errorf("the journal is %s, and a page has %s bytes", mode, size)
		}
	}

	pragma(dir, "journal_mode = WAL")
	must.Do(openShared(t, dir, 0).Close())
	if mode := pragma(dir, "journal_mode"); mode != "wal" {
		t.Errorf("another program's write-ahead log became %s", mode)
	}
}

func TestTheLogIsEmptiedWhenWritersPause(t *testing.T) {
	dir := t.TempDir()
	c := connect(t, openShared(t, dir, 0), dialect.Snowflake)
	c.run("CREATE TABLE t AS SELECT REPEAT('x', 10000) AS pad FROM TABLE(GENERATOR(ROWCOUNT => 2000))")
	log := filepath.Join(dir, "shared.db-wal")
	for deadline := time.Now().Add(time.Minute); must.Get(os.Stat(log)).Size() > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the log is still there")
		}
	}
	c.expect(2000, "SELECT COUNT(*) FROM t")
}

func TestAClosedSessionsQueriesStayInTheHistory(t *testing.T) {
	db := must.Get(executor.Open(t.Context(), "", executor.Config{Shared: true}))
	defer db.Close()
	first := connect(t, db, dialect.Snowflake)
	first.run("CREATE TABLE t (n INT)")
	must.Do(first.s.Close())
	connect(t, db, dialect.Snowflake).expect(1,
		"SELECT COUNT(*) FROM TABLE(information_schema.query_history()) WHERE query_text LIKE 'CREATE%'")
}

func TestApplicationLocksKeepOtherSessionsOut(t *testing.T) {
	db := openShared(t, t.TempDir(), 0)
	a, b := connect(t, db, dialect.SQLServer), connect(t, db, dialect.SQLServer)
	get := func(arguments string) string {
		return "DECLARE @s INT; EXEC @s = sp_getapplock " + arguments + "; SELECT @s"
	}
	a.expect(0, get("'r', 'Shared', 'Session'"))
	b.expect(0, get("'r', 'Update', 'Session', 0"))
	a.expect(-1, get("'r', 'Update', 'Session', 5"))
	b.expect(-1, "BEGIN TRAN; "+get("'r', 'Exclusive', 'Transaction', 0")+"; COMMIT")
	b.expect(0, get("'R', 'Exclusive', 'Session', 0"))
	b.expect(-999, get("'r', 'Mine', 'Session', 0"))
	a.run("EXEC sp_releaseapplock 'r', 'Session'")

	b.expect(0, "BEGIN TRAN; "+get("'t', 'Exclusive'"))
	a.expect(-1, get("'t', 'Shared', 'Session', 0"))
	b.run("COMMIT")
	a.expect(0, get("'t', 'Exclusive', 'Session', 0"))

	// Each now asks for what the other has. One is the victim, and its end lets the other in.
	var group sync.WaitGroup
	var sum atomic.Int64
	for c, resource := range map[*client]string{a: "'R'", b: "'t'"} {
		group.Go(func() {
			c.run(get(resource + ", 'Exclusive', 'Session'"))
			sum.Add(c.rows[0][0].Int())
			must.Do(c.s.Close())
		})
	}
	group.Wait()
	if sum.Load() != -3+1 {
		t.Errorf("the statuses add up to %d", sum.Load())
	}
}

// Every transaction adds rows that sum to zero, and one table is replaced again and again by one of another shape.
func TestManySessionsAccountForEveryRow(t *testing.T) {
	const writers, readers, steps = 6, 2, 12
	dir := t.TempDir()
	db := openShared(t, dir, 0)
	must.Do(os.WriteFile(filepath.Join(dir, "pair.csv"), []byte("3\nbad\n-3\n"), 0o600))
	first := connect(t, db, dialect.Snowflake)
	first.run("CREATE TABLE t (id INT AUTOINCREMENT, n INT); CREATE STAGE s URL = 's3://bucket/'")
	first.run("CREATE TABLE shape AS SELECT 7 AS seven")
	var writing, reading sync.WaitGroup
	var committed atomic.Int64
	var done atomic.Bool
	for seed := range uint64(writers) {
		writing.Go(func() { committed.Add(writeAtRandom(t, db, rand.New(rand.NewPCG(seed, 22)), steps)) })
	}
	for range readers {
		reading.Go(func() {
			for c := connect(t, db, dialect.Snowflake); !done.Load() && !t.Failed(); {
				c.expect(0, "SELECT COALESCE(SUM(n), 0) FROM t")
				c.expect(7, "SELECT seven FROM shape")
			}
		})
	}
	writing.Wait()
	done.Store(true)
	reading.Wait()
	first.expect(int(committed.Load()), "SELECT COUNT(*) FROM t")
	first.expect(int(committed.Load()), "SELECT COUNT(DISTINCT id) FROM t")
	must.Do(db.Close())
	if verdict := pragma(dir, "integrity_check"); verdict != "ok" {
		t.Error(verdict)
	}
}

func writeAtRandom(t *testing.T, db *executor.Database, random *rand.Rand, steps int) (committed int64) {
	for range steps {
		c := connect(t, db, dialect.Snowflake)
		switch random.IntN(5) {
		case 0:
			shapes := []string{"7 seven", "1 a, 7 seven", "7 seven, 2 a"}
			c.run("CREATE OR REPLACE TABLE shape AS SELECT " + shapes[random.IntN(len(shapes))])
			c.run("ALTER SESSION SET AUTOCOMMIT = FALSE; INSERT INTO t (n) VALUES (1), (-1)")
		case 1:
			c.run("BEGIN; COPY INTO t (n) FROM @s/pair.csv FORCE = TRUE ON_ERROR = CONTINUE")
		case 2:
			c.run("CREATE TEMP TABLE own AS SELECT 5 AS n; BEGIN; INSERT INTO t (n) SELECT n FROM own")
			c.run("INSERT INTO t (n) SELECT -n FROM own")
		case 3:
			c.run("BEGIN; DECLARE c CURSOR FOR SELECT seven FROM shape; BEGIN FOR r IN c DO " +
				"INSERT INTO t (n) VALUES (7), (-7); END FOR; END")
		default:
			must.Do(c.s.Start(dialect.SQLServer))
			c.run("BEGIN TRAN; INSERT INTO t (n) VALUES (2); SELECT COUNT(*) FROM t; INSERT INTO t (n) VALUES (-2)")
		}
		switch random.IntN(4) {
		case 0:
			c.run("ROLLBACK")
		case 1: // the client goes away
		default:
			c.run("COMMIT")
			committed += 2
		}
		must.Do(c.s.Close())
	}
	return committed
}

func BenchmarkSharedSessions(b *testing.B) {
	db := must.Get(executor.Open(b.Context(), "", executor.Config{Shared: true}))
	defer db.Close()
	run := func(s *executor.Session, sql string) { must.Do(s.Run(b.Context(), executor.SQL(sql), nil, &client{})) }
	writer, reader := must.Get(db.NewSession(dialect.Snowflake)), must.Get(db.NewSession(dialect.Snowflake))
	for i := range 100 {
		run(writer, fmt.Sprintf("CREATE TABLE t%d (a INT, b VARCHAR, c DATE, d NUMBER(9, 2))", i))
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			must.Do(must.Get(db.NewSession(dialect.Snowflake)).Close())
		}
	})
	b.Run("query", func(b *testing.B) {
		for b.Loop() {
			run(reader, "SELECT 1")
		}
	})
	b.Run("commit and query", func(b *testing.B) {
		for b.Loop() {
			run(writer, "INSERT INTO t0 (a) VALUES (1)")
			run(reader, "SELECT 1")
		}
	})
}
