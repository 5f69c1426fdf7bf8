//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"copyinto/executor/autoload"
	"copyinto/grammar/must"
	"copyinto/repl/client"
)

// openRun is a process on a.db that stays open, and runs what it is sent.
type openRun struct {
	w       *workplace
	process *process
	input   io.WriteCloser
	results *bufio.Scanner
	// end follows each piece of SQL.
	end string
}

func (w *workplace) open(dialect string, flags ...string) *openRun {
	p := w.command(append(flags, "--db", "a.db", "--format", "csv", "--dialect", dialect)...)
	p.Stdout = nil
	r := &openRun{w: w, process: p, input: must.Get(p.StdinPipe()), results: bufio.NewScanner(must.Get(p.StdoutPipe()))}
	r.end = ";\nSELECT 'ran' AS END_OF_PIECE;\n"
	if dialect != "snowflake" {
		r.end += "GO\n"
	}
	must.Do(p.Start())
	return r
}

// run waits for SQL to end, and returns the last line of its results.
func (r *openRun) run(sql string) (last string) {
	r.w.Helper()
	must.Get(io.WriteString(r.input, sql+r.end))
	for r.results.Scan() {
		switch line := r.results.Text(); line {
		case "END_OF_PIECE":
			return last
		case "ran", "":
		default:
			last = line
		}
	}
	r.close(0)
	r.w.Fatalf("the run ended at %s", sql)
	return ""
}

// close ends the input, and checks how the run ends.
func (r *openRun) close(status int, fragments ...string) {
	r.w.Helper()
	must.Do(r.input.Close())
	for r.results.Scan() {
	}
	r.w.expect(r.process, status, fragments...)
}

// whileWaiting starts processes while another holds the lock. That one then runs SQL and commits.
func (w *workplace) whileWaiting(sql string, waiters ...*process) {
	w.Helper()
	holder := w.open("sqlserver")
	holder.run("BEGIN TRAN; CREATE TABLE #first_write (n int)")
	for _, p := range waiters {
		must.Do(p.Start())
	}
	time.Sleep(400 * time.Millisecond) // one that is not waiting by then passes without being put to the test
	holder.run(sql + " COMMIT")
	holder.close(0)
}

func (w *workplace) inDialect(dialect, sql string) *process {
	return w.command("--db", "a.db", "--dialect", dialect, "-c", sql)
}

func TestLoadsThatCreateOneTableAllKeepTheirRows(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("q.csv", "id,note\n"+numbered(0, 1000, 0))
	load := func(flags ...string) *process {
		args := []string{"load", "q.csv", "--table", "t", "--db", "a.db", "--dialect", "sqlserver"}
		return w.command(append(args, flags...)...)
	}
	loads := []*process{load(), load(), load("--partial")}
	w.whileWaiting("", loads...)
	for _, p := range loads {
		w.expect(p, 0)
	}
	w.expectQuery("SELECT COUNT(*) FROM t", "3000")
	w.expectQuery("SELECT COUNT(*) FROM information_schema.tables WHERE table_name = 't'", "1")
}

func TestAWriteThatWaitedSeesTheNewCatalog(t *testing.T) {
	const replace = "EXEC sp_rename 't', 'old'; CREATE TABLE t (id int); INSERT t VALUES (7);"
	const counts = "SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM old)"
	for name, c := range map[string]struct{ dialect, waiter, query, want string }{
		"BULK INSERT": {"sqlserver", "BULK INSERT t FROM 'a.csv'", counts, "3,0"},
		"COPY":        {"snowflake", "COPY INTO t FROM 'a.csv'", counts, "3,0"},
		"CLONE":       {"snowflake", "CREATE TABLE c CLONE t", "SELECT SUM(id) FROM c", "7"},
		"CREATE AS":   {"snowflake", "CREATE TABLE c AS SELECT * FROM old", "SELECT COUNT(*) FROM c", "0"},
		"SELECT INTO": {"sqlserver", "SELECT * INTO c FROM old", "SELECT COUNT(*) FROM c", "0"},
		"a new trigger": {
			"sqlserver", "CREATE TRIGGER g ON t AFTER INSERT AS INSERT old VALUES (1)\nGO\nINSERT t VALUES (8)",
			counts, "2,1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t)
			w.write("a.csv", "1\r\n2\r\n")
			w.expect(w.inDialect("sqlserver", "CREATE TABLE t (id int)"), 0)
			waiter := w.inDialect(c.dialect, c.waiter)
			w.whileWaiting(replace, waiter)
			w.expect(waiter, 0)
			w.expectQuery(c.query, c.want)
		})
	}
}

func TestChangesToOneObjectAreAllKept(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.expect(w.inDialect("snowflake", "CREATE FILE FORMAT f"), 0)
	var changes []*process
	for _, sql := range []string{
		"ALTER FILE FORMAT f SET FIELD_DELIMITER = '|'",
		"ALTER FILE FORMAT f SET SKIP_HEADER = 1",
		"CREATE PROCEDURE p(a INT) RETURNS INT AS BEGIN RETURN 1; END",
		"CREATE PROCEDURE p(a INT, b INT) RETURNS INT AS BEGIN RETURN 2; END",
	} {
		changes = append(changes, w.inDialect("snowflake", sql))
	}
	w.whileWaiting("", changes...)
	for _, p := range changes {
		w.expect(p, 0)
	}
	w.write("in/a.csv", "a|b\n1|2\n")
	const use = "CALL p(1); CALL p(1, 2); SELECT LISTAGG($2) || '!' FROM @s (FILE_FORMAT => 'f')"
	reader := w.command("--db", "a.db", "--dialect", "snowflake", "--format", "csv", "--mount", "@s=in", "-c", use)
	w.expect(reader, 0, "\n2!\n")
}

func TestOpenRunsNeverShareACounterValue(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	a, b := w.open("snowflake"), w.open("sqlserver")
	b.run("CREATE SEQUENCE s START WITH 1; CREATE TABLE t (id int IDENTITY, n int)")
	got := []string{
		a.run("SELECT s.NEXTVAL"),
		b.run("SELECT NEXT VALUE FOR s"),
		b.run("DECLARE @n int = NEXT VALUE FOR s; SELECT @n"),
		a.run("SELECT s.NEXTVAL"),
	}
	if fmt.Sprint(got) != "[1 2 3 4]" {
		t.Errorf("the sequence gave %v", got)
	}

	// The waiter gets the lock the moment that the rollback lets it go.
	a.run("BEGIN; INSERT INTO t (n) VALUES (s.NEXTVAL)")
	must.Get(io.WriteString(a.input, "ROLLBACK;\n"))
	if row := b.run("INSERT t (n) VALUES (NEXT VALUE FOR s); SELECT id, n FROM t"); row != "2,6" {
		t.Errorf("after a rollback of id 1 and value 5, the table holds %s", row)
	}

	shown := a.run("SELECT s.NEXTVAL")
	must.Do(a.process.Process.Kill())
	a.close(-1)
	if next := b.run("SELECT NEXT VALUE FOR s"); shown != "7" || next != "8" {
		t.Errorf("a run that was killed showed %s, and the next value is %s", shown, next)
	}
	b.close(0)
}

func TestForeignKeysStayWithATableThatAnotherRunRenames(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	r := w.open("sqlserver", "--keep-going")
	r.run(`CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (id int REFERENCES p (id));
		INSERT p VALUES (1); INSERT c VALUES (1)`)
	w.expect(w.inDialect("sqlserver", "EXEC sp_rename 'c', 'old'; CREATE TABLE c (id int)"), 0)
	r.run("INSERT c VALUES (9); INSERT old VALUES (8)")
	w.expect(w.inDialect("sqlserver", "EXEC sp_rename 'old', 'older'"), 0)
	r.run("INSERT older VALUES (7); INSERT older VALUES (1); CREATE TABLE old (id int); INSERT old VALUES (6)")
	r.close(1, "Msg 547")
	w.expectQuery("SELECT (SELECT SUM(id) FROM c), (SELECT SUM(id) FROM older), (SELECT SUM(id) FROM old)", "9,2,6")
}

func TestAConditionSeesAnotherRunsTables(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	r := w.open("sqlserver")
	r.run("CREATE TABLE other (id int)")
	w.expect(w.inDialect("sqlserver", "CREATE TABLE t (id int); INSERT t VALUES (5)"), 0)
	if got := r.run("IF OBJECT_ID('t') IS NULL CREATE TABLE t (id int); SELECT id FROM t"); got != "5" {
		t.Errorf("the table holds %s", got)
	}
	r.close(0)
}

// openHere opens a.db in this process, where a test can act between two steps of a statement.
func (w *workplace) openHere(output io.Writer) *client.Client {
	process := client.Process{Dir: w.dir, Stdout: output, Stderr: output, Clock: time.Now, NewID: uuid.NewString}
	return must.Get(client.Open(w.Context(), client.Options{DB: "a.db", Format: "csv"}, process))
}

func TestAFailedPartialLoadLeavesAnotherRunsRows(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("q.csv", "id,note\n"+numbered(0, 10, 0))
	w.query("CREATE TABLE other (n INT)")
	loader := w.openHere(io.Discard)
	loader.Session.DB.OnCommit(func() error {
		w.query("INSERT INTO t VALUES (7, 'theirs'); ALTER TABLE t ADD COLUMN more INT")
		return nil
	})
	request := &autoload.Request{File: "q.csv", Table: "t", Partial: true}
	_, err := autoload.Run(t.Context(), loader.Session.Session, request)
	must.Do(loader.Close())
	if err == nil {
		t.Error("the load went on into a table that had changed")
	}
	w.expectQuery("SELECT note FROM t", "theirs")
}

func TestChangesBetweenTwoBatches(t *testing.T) {
	const createTables = createNumbered + "CREATE TABLE bad (id varchar(9));"
	const counts = "SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM bad)"
	for name, c := range map[string]struct {
		change, query, want string
		status              int
	}{
		"renames are followed": {
			"EXEC sp_rename 't', 'old'; EXEC sp_rename 'bad', 'old_bad';" + createTables,
			counts + ", (SELECT COUNT(*) FROM old), (SELECT COUNT(*) FROM old_bad)", "0,0,30,30", client.StatusDone,
		},
		"a new rule fails the load": {"ALTER TABLE t ADD CHECK (id < 20)", counts, "10,10", client.StatusFailed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t)
			w.write("a.csv", numbered(0, 60, 2))
			w.expect(w.inDialect("sqlserver", createTables), 0)
			var output strings.Builder
			loader := w.openHere(&output)
			loader.Session.DB.OnCommit(func() error { return w.inDialect("sqlserver", c.change).Run() })
			load := strings.NewReader(`BULK INSERT t FROM 'a.csv'
				WITH (FORMAT = 'CSV', ROWTERMINATOR = '0x0a', BATCHSIZE = 20, CHECK_CONSTRAINTS)
				ON ERROR REDIRECT ERRORS INTO bad`)
			status := loader.Finish(t.Context(), loader.Run(t.Context(), []client.Script{{Name: "load", Text: load}}))
			must.Do(loader.Close())
			if status != c.status {
				t.Errorf("exit status %d:\n%s", status, &output)
			}
			w.expectQuery(c.query, c.want)
		})
	}
}

func TestAnUnloadLeavesAFileThatAppearedMeanwhile(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	must.Do(os.Mkdir(w.path("out"), 0o755))
	unload := w.command("--mount", "@out=out", "--allow", "delete", "-c",
		"COPY INTO @out/a.gz FROM (SELECT UUID_STRING() FROM TABLE(GENERATOR(ROWCOUNT => 300000))) SINGLE = TRUE")
	must.Do(unload.Start())
	w.await("the unload to write", func() bool {
		entries := must.Get(os.ReadDir(w.path("out")))
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			info, err := entry.Info()
			return err == nil && info.Size() > 0
		})
	})
	other, err := os.OpenFile(w.path("out/a.gz"), os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		w.expect(unload, 0)
		t.Skip("the unload finished first")
	}
	must.Do(other.Close())
	w.expect(unload, 1, "made by another process")
	if w.read("out/a.gz") != "" {
		t.Error("the file was replaced")
	}
}

func TestAQueryNeedsNoWriteLock(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	holder := w.open("sqlserver")
	holder.run("CREATE TABLE t (id int); BEGIN TRAN; INSERT t VALUES (1)")
	w.expect(w.inDialect("snowflake", "SELECT COUNT(*) FROM t; SHOW TABLES"), 0)
	holder.run("COMMIT")
	holder.close(0)
}

func TestACommitToADatabaseThatIsGoneFails(t *testing.T) {
	for name, lose := range map[string]func(path string) error{
		"deleted":  os.Remove,
		"replaced": func(path string) error { return os.Rename(strings.TrimSuffix(path, "a.db")+"other", path) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t)
			w.write("other", "")
			r := w.open("sqlserver")
			r.run("CREATE TABLE t (id int); BEGIN TRAN; INSERT t VALUES (1)")
			must.Do(lose(w.path("a.db")))
			must.Get(io.WriteString(r.input, "COMMIT\n"))
			r.close(1, "moved or deleted")
		})
	}
}
