//go:build unix

package main

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"copyinto/grammar/must"
)

// writeEndlessStage fills the folder stage with links to one file: more than a test waits for, in little space.
func (w *workplace) writeEndlessStage() {
	w.write("one.csv", numbered(1, 100_000, 0))
	must.Do(os.Mkdir(w.path("stage"), 0o755))
	for i := range 3000 {
		must.Do(os.Link(w.path("one.csv"), w.path(fmt.Sprintf("stage/%04d.csv", i))))
	}
}

// awaitWriting returns once a load has put more into a.db than an empty table takes.
func (w *workplace) awaitWriting() {
	w.await("the load to start writing", func() bool {
		info, err := os.Stat(w.path("a.db"))
		return err == nil && info.Size() > 4<<20
	})
}

// expectSound opens a.db in plain SQLite, and runs its integrity check.
func (w *workplace) expectSound() {
	w.Helper()
	db := must.Get(sql.Open("sqlite3", w.path("a.db")))
	defer db.Close()
	var verdict string
	must.Do(db.QueryRow("PRAGMA integrity_check").Scan(&verdict))
	if verdict != "ok" {
		w.Fatal(verdict)
	}
}

func (w *workplace) expectUntouched() {
	w.Helper()
	w.expectNoTemporaryFiles()
	w.expectSound()
	w.expectQuery("SELECT COUNT(*) FROM t", "0")
}

func TestSignalUndoesTheLoad(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		w := newWorkplace(t)
		w.writeEndlessStage()
		p := w.command("--db", "a.db", "--mount", "@s=stage", "-c", createNumbered+"COPY INTO t FROM @s")
		must.Do(p.Start())
		w.awaitWriting()
		must.Do(p.Process.Signal(signal))
		w.expect(p, 130, "interrupted")
		w.expectUntouched()
	}
}

func TestSignalKeepsWholeBatches(t *testing.T) {
	t.Parallel()
	const batch = 2000
	w := newWorkplace(t)
	w.write("a.csv", strings.Repeat(numbered(0, batch, 0), 400))
	load := fmt.Sprintf("BULK INSERT t FROM 'a.csv' WITH (FORMAT = 'CSV', BATCHSIZE = %d)", batch)
	p := w.command("--db", "a.db", "-c", createNumbered+load)
	must.Do(p.Start())
	w.awaitWriting()
	must.Do(p.Process.Signal(syscall.SIGTERM))
	w.expect(p, 130, "interrupted")
	w.expectNoTemporaryFiles()
	w.expectSound()
	w.expectQuery(fmt.Sprintf("SELECT SIGN(COUNT(*)), COUNT(*) %% %d, COUNT(*) - (SELECT rows_loaded FROM copyinto.loads) FROM t", batch), "1,0,0")
}

func TestSignalEndsAWaitForInputOrAnEndlessLoop(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"", "WHILE 1 = 1 SET @n = 1\n", "WITH c AS (SELECT 1 n UNION ALL SELECT 1 FROM c) SELECT COUNT(*) FROM c OPTION (MAXRECURSION 0)\n"} {
		w := newWorkplace(t)
		p := w.command("--dialect", "sqlserver")
		stdin := must.Get(p.StdinPipe())
		p.Stderr = nil
		stderr := must.Get(p.StderrPipe())
		must.Do(p.Start())
		fmt.Fprint(stdin, "DECLARE @n int PRINT 'x';\n"+script+"GO\n")
		must.Get(stderr.Read(make([]byte, 1)))
		must.Do(p.Process.Signal(syscall.SIGINT))
		w.expect(p, 130)
		w.expectNoTemporaryFiles()
	}
}

func TestSignalEndsAWaitForAPipe(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"load", "-", "--table", "t"}, {"load", "pipe", "--table", "t"}, {"pipe"}} {
		w := newWorkplace(t)
		must.Do(syscall.Mkfifo(w.path("pipe"), 0o600))
		p := w.command(args...)
		must.Get(p.StdinPipe())
		must.Do(p.Start())
		// The temporary database comes first, and then the copy of the data.
		w.await("the wait to start", func() bool { return len(must.Get(os.ReadDir(w.temp))) == min(len(args), 2) })
		must.Do(p.Process.Signal(syscall.SIGTERM))
		w.expect(p, 130)
		w.expectNoTemporaryFiles()
	}
}

func TestFileThatChangesMidLoadFailsItWhole(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(path string) error{
		"vanishes": os.Remove,
		"shrinks":  func(path string) error { return os.Truncate(path, 1000) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkplace(t)
			w.writeEndlessStage()
			w.write("stage/0030x.csv", numbered(1, 1000, 0))
			p := w.command("--db", "a.db", "--mount", "@s=stage",
				"-c", createNumbered+"COPY INTO t FROM @s ON_ERROR = CONTINUE")
			must.Do(p.Start())
			w.awaitWriting()
			must.Do(p.Process.Signal(syscall.SIGSTOP))
			must.Do(change(w.path("stage/0030x.csv")))
			must.Do(p.Process.Signal(syscall.SIGCONT))
			w.expect(p, 1, "0030x.csv")
			w.expectUntouched()
		})
	}
}

func TestFileSizeLimitLoadsNothing(t *testing.T) {
	t.Parallel()
	for name, badEvery := range map[string]int{"rows": 0, "rejects": 1} {
		t.Run(name, func(t *testing.T) {
			w := newWorkplace(t)
			w.write("a.csv", numbered(1, 400_000, badEvery))
			w.query(createNumbered)
			load := w.command("--db", "a.db", "-c", "COPY INTO t FROM 'a.csv' ON_ERROR = CONTINUE")
			output := w.expect(load.underLimit("-f 4096"), 1)
			if !strings.Contains(output, "too large") && !strings.Contains(output, "disk") {
				t.Errorf("the cause is not named:\n%s", output)
			}
			w.expectUntouched()
		})
	}
}

// withoutPrivileges makes permissions bind a process even when the tests run as root.
func (w *workplace) withoutPrivileges(p *process) *process {
	if os.Geteuid() != 0 {
		return p
	}
	const nobody = 65534
	program := must.Get(os.ReadFile(p.Path))
	p.Path = filepath.Join(w.TempDir(), "copyinto")
	must.Do(os.WriteFile(p.Path, program, 0o755))
	must.Do(os.Chmod(filepath.Dir(w.dir), 0o755))
	for _, root := range []string{w.dir, w.temp} {
		giveAway := func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }
		must.Do(filepath.WalkDir(root, giveAway))
	}
	p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return p
}

func TestReadOnlyFolderIsNamed(t *testing.T) {
	w := newWorkplace(t)
	w.write("a.csv", "1,a\nx,b\n")
	w.query(createNumbered)
	must.Do(os.Chmod(w.dir, 0o555))
	t.Cleanup(func() { _ = os.Chmod(w.dir, 0o755) })

	unprivileged := func(args ...string) *process { return w.withoutPrivileges(w.command(args...)) }
	w.expect(unprivileged("--db", "a.db", "-c", "COPY INTO t FROM 'a.csv' ON_ERROR = CONTINUE"), 1, "read-only")
	w.expect(unprivileged("--db", "a.db", "--format", "csv", "-c", "SELECT 40 + 2 + COUNT(*) FROM t"), 0, "42")
	w.expect(unprivileged("--db", "new.db", "-c", createNumbered), 1, "new.db")
	const withErrorFile = `CREATE TABLE t (id int, note varchar(9))
		BULK INSERT t FROM 'a.csv' WITH (FIELDTERMINATOR = ',', ERRORFILE = 'bad.csv')`
	w.expect(unprivileged("-c", withErrorFile), 1, "Msg 4861", "Access is denied")
	must.Do(os.Chmod(w.dir, 0o755))
	w.expectUntouched()
}

func TestClosedOutputPipeEndsTheRun(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", numbered(1, 50_000, 0))
	p := w.command("--keep-going", "--format", "csv", "-c", "SELECT $1, $2 FROM 'a.csv'; CREATE TABLE never (id INT)")
	reader, writer, err := os.Pipe()
	must.Do(err)
	p.Stdout = writer
	must.Do(reader.Close())
	w.expect(p, 1, "the result cannot be written")
	must.Do(writer.Close())
	w.expectNoTemporaryFiles()
}

func TestSignalEndsAWriteThatNobodyReads(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", numbered(1, 100_000, 0))
	p := w.command("--format", "csv", "-c", "SELECT $1, $2 FROM 'a.csv'")
	p.Stdout = nil
	stdout := must.Get(p.StdoutPipe())
	must.Do(p.Start())
	must.Get(stdout.Read(make([]byte, 1)))
	must.Do(p.Process.Signal(syscall.SIGTERM))
	w.expect(p, 130, "interrupted")
	w.expectNoTemporaryFiles()
}

func TestTwoProcessesLoadEachFileOnce(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	for i := range 20 {
		w.write(fmt.Sprintf("stage/%02d.csv", i), numbered(i*500, (i+1)*500, 0))
	}
	for range 5 {
		w.query("CREATE OR REPLACE TABLE t (id INT, note VARCHAR)")
		var racers []*process
		for range 2 {
			racers = append(racers, w.command("--db", "a.db", "--mount", "@s=stage", "-c", "COPY INTO t FROM @s"))
			must.Do(racers[len(racers)-1].Start())
		}
		w.expect(racers[0], 0)
		w.expect(racers[1], 0)
		w.expectQuery("SELECT COUNT(*), COUNT(DISTINCT id) FROM t", "10000,10000")
	}
}

func TestProcessesThatCreateOneDatabaseAllSucceed(t *testing.T) {
	t.Parallel()
	for range 10 {
		w := newWorkplace(t)
		w.write("a.csv", numbered(0, 100, 10))
		racers := make([]*process, 3)
		for i := range racers {
			script := fmt.Sprintf(`CREATE TABLE IF NOT EXISTS t (id INT, note VARCHAR);
				PUT file://a.csv @~/%d; COPY INTO t FROM @~/%[1]d ON_ERROR = CONTINUE`, i)
			racers[i] = w.command("--db", "a.db", "-c", script)
			must.Do(racers[i].Start())
		}
		for _, racer := range racers {
			w.expect(racer, 0)
		}
		w.expectQuery("SELECT COUNT(*), (SELECT COUNT(*) FROM copyinto.rejects) FROM t", "270,30")
	}
}

func TestDamagedLogIsNamedAndCanBeDeleted(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("in/a.csv", numbered(0, 10, 0))
	w.query(createNumbered + "COPY INTO t FROM 'in/'")
	w.write("in/b.csv", numbered(10, 20, 5))
	w.write("a.db.copyinto/log.db", numbered(0, 100, 0))
	const load = "COPY INTO t FROM 'in/' ON_ERROR = CONTINUE;"
	w.expect(w.command("--db", "a.db", "-c", load), 1, "log.db is damaged", "delete that file")
	must.Do(os.Remove(w.path("a.db.copyinto/log.db")))
	w.expectQuery(load+"SELECT COUNT(*), (SELECT COUNT(*) FROM copyinto.rejects) FROM t", "18,2")
}

func TestUnusableDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	const text = "id,name\n1,this is a CSV file, and long enough to hold what SQLite takes for a header\n"
	w.write("a.csv", text)
	w.expect(w.command("--db", "a.csv", "-c", createNumbered), 1, "is not a SQLite database")
	if after, err := os.ReadFile(w.path("a.csv")); err != nil || string(after) != text {
		t.Errorf("the file is now %q (%v)", after, err)
	}

	w.query(createNumbered)
	db := must.Get(sql.Open("sqlite3", w.path("a.db")+"?_txlock=immediate"))
	defer db.Close()
	lock := must.Get(db.Begin())
	w.expect(w.command("--db", "a.db", "-c", "INSERT INTO t VALUES (1, 'a')"), 1, "locked by another process")
	must.Do(lock.Rollback())
	w.expectUntouched()
}
