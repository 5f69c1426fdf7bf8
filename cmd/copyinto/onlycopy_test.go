//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"copyinto/grammar/must"
	"copyinto/repl/client"
)

func (w *workplace) read(name string) string {
	content, _ := os.ReadFile(w.path(name)) // an absent file reads as empty
	return string(content)
}

func TestADatabaseThatWasAwayFindsItsFiles(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", "1,a\nx,b\n")
	w.write("b.csv", "2,a\ny,b\n3,c\n")
	fill := func(file string) {
		w.query(createNumbered + "CREATE STAGE s; PUT file://" + file + " @s; PUT file://" + file + " @~;" +
			"COPY INTO t FROM @s ON_ERROR = CONTINUE")
	}
	const kept = `SELECT (SELECT COUNT(*) FROM @s), (SELECT COUNT(*) FROM @~),
		(SELECT LISTAGG(value) FROM copyinto.rejects)`
	fill("a.csv")
	must.Do(os.Rename(w.path("a.db"), w.path("away.db")))

	w.expectQuery("LIST @~", "name,size,md5,last_modified")
	fill("b.csv")
	w.expectQuery(kept, "3,3,y")
	w.query("DROP STAGE s; REMOVE @~;\n.rejects clear")
	w.expectQuery("SELECT COUNT(*) FROM copyinto.rejects", "0")

	must.Do(os.Rename(w.path("away.db"), w.path("a.db")))
	w.expectQuery(kept, "2,2,x")
	must.Do(os.Symlink("a.db", w.path("link.db")))
	w.expect(w.command("--db", "link.db", "--format", "csv", "-c", kept), 0, "2,2,x")
}

func TestATemporaryDatabaseCostsNoSource(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("in/a.csv", "1,a\n")
	w.write("in/unused.txt", "-")
	run := func(sql string, flags ...string) *process {
		return w.command(append(flags, "--mount", "@s=in", "--allow", "delete", "-c", createNumbered+sql)...)
	}
	const purge = "COPY INTO t FROM @s/a PURGE = TRUE;"
	w.expect(run(purge), 0, "PURGE left 1 file", "--db")
	w.expect(run("COPY INTO t FROM @s/a; REMOVE @s/a"), 1, "only lasting copy")
	w.expect(run(purge, "--db", ""), 2, "--db")
	w.expect(run("REMOVE @s/unused"), 0)
	if w.read("in/a.csv") != "1,a\n" || w.read("in/unused.txt") != "" {
		t.Fatal("the source is gone, or the file that was never loaded is not")
	}
	w.expect(run(purge, "--db", "a.db"), 0)
	if w.read("in/a.csv") != "" {
		t.Error("PURGE left a file whose rows are kept")
	}
}

func TestWorkThatIsUndonePurgesNothing(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", "1,a\n")
	w.query(createNumbered + "PUT file://a.csv @~")
	var output strings.Builder
	c := w.openHere(&output)
	load := client.Script{Name: "load", Text: strings.NewReader("COPY INTO t FROM @~ PURGE = TRUE")}
	must.Do(c.Session.DB.Rehearse(func() error { return c.Run(t.Context(), []client.Script{load}) }))
	must.Do(c.Close())
	if !strings.Contains(output.String(), "LOADED") {
		t.Errorf("nothing was loaded:\n%s", &output)
	}
	w.expectQuery("SELECT COUNT(*), (SELECT COUNT(*) FROM @~) FROM t", "0,1")
}

func TestTheOpenDatabaseIsNeverADestination(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("in/a.db", "1,a\nx,b\n")
	w.query(createNumbered + "COPY INTO t FROM 'in/a.db' ON_ERROR = CONTINUE")
	w.query("PUT file://in/a.db @~ AUTO_COMPRESS = FALSE")
	must.Do(os.Symlink("a.db", w.path("link")))
	must.Do(os.Symlink("a.db.copyinto", w.path("folder")))
	run := func(sql string) *process {
		return w.command("--db", "a.db", "--dialect", "snowflake", "--mount", "@here=.", "--allow", "delete", "-c", sql)
	}
	const unload = " FROM t SINGLE = TRUE OVERWRITE = TRUE"
	for _, sql := range []string{
		"COPY INTO @here/a.db" + unload,
		"COPY INTO @here/a.db-journal" + unload,
		"COPY INTO @here/a.db.copyinto/log.db" + unload,
		"COPY INTO @here/folder/new" + unload,
		"GET @~ file://.",
		"PUT file://in/a.db @here AUTO_COMPRESS = FALSE OVERWRITE = TRUE",
		"PUT file://a.db @~",
		"REMOVE @here/folder/rejects",
		"COPY INTO t FROM 'in/a.db' FORCE = TRUE ON ERROR REDIRECT ERRORS INTO 'a.db.copyinto/bad.csv'",
		".output a.db",
		".output link",
	} {
		w.expect(run(sql), 1, "open database")
	}
	w.expect(run("REMOVE @here/a."), 0)
	w.expectQuery("SELECT COUNT(*), (SELECT COUNT(*) FROM copyinto.rejects), (SELECT COUNT(*) FROM @~) FROM t", "1,1,2")
}

func TestAKilledLoadHasWrittenTheBadRowsOfItsBatches(t *testing.T) {
	const sound, bad = 90, 10
	for name, c := range map[string]struct {
		ending  string
		headers int
	}{
		"ERRORS INTO": {") ON ERROR REDIRECT ERRORS INTO 'bad.csv'", 1},
		"ERRORFILE":   {", MAXERRORS = 1000000, ERRORFILE = 'bad.csv')", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t)
			w.write("a.csv", numbered(0, 200_000, 10))
			w.expect(w.inDialect("sqlserver", createNumbered), 0)
			const load = "BULK INSERT t FROM 'a.csv' WITH (FORMAT = 'CSV', ROWTERMINATOR = '0x0a', BATCHSIZE = 100"
			victim := w.inDialect("sqlserver", load+c.ending)
			must.Do(victim.Start())
			w.await("some batches", func() bool { return strings.Count(w.read("bad.csv"), "\n") > 5*bad })
			must.Do(victim.Process.Kill())
			w.expect(victim, -1)

			batches := must.Get(strconv.Atoi(w.query("SELECT COUNT(*) FROM t"))) / sound
			lines := strings.Split(strings.TrimSpace(w.read("bad.csv")), "\n")[c.headers:]
			if len(lines) != batches*bad && len(lines) != (batches+1)*bad {
				t.Errorf("%d batches are committed, and the file has %d rows", batches, len(lines))
			}
			for i, line := range lines {
				if !strings.HasPrefix(line, "x"+strconv.Itoa(i*10)+",") {
					t.Fatalf("row %d of the file is %s", i, line)
				}
			}
		})
	}
}

func TestHistoryCanBeReadInAReadOnlyFolder(t *testing.T) {
	w := newWorkplace(t)
	w.write("a.csv", "1,a\nx,b\n")
	w.query(createNumbered + "COPY INTO t FROM 'a.csv' ON_ERROR = CONTINUE")
	w.expect(w.command("--db", "bare.db", "--dialect", "sqlserver", "-c", createNumbered), 0)
	setModes := func(folder, file fs.FileMode) {
		must.Do(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry.IsDir() {
				return os.Chmod(path, folder)
			}
			return os.Chmod(path, file)
		}))
	}
	t.Cleanup(func() { setModes(0o755, 0o644) })
	run := func(database, sql string) *process {
		return w.withoutPrivileges(w.command("--db", database, "--dialect", "snowflake", "--format", "csv", "-c", sql))
	}
	for _, fileMode := range []fs.FileMode{0o644, 0o444} {
		setModes(0o555, fileMode)
		w.expect(run("a.db", `SELECT status, rows_loaded FROM copyinto.loads; SELECT value, raw FROM copyinto.rejects;
			COPY INTO t FROM 'a.csv' FORCE = TRUE VALIDATION_MODE = RETURN_ERRORS`),
			0, "Partially loaded,1", `x,"x,b`, "Numeric value")
		w.expect(run("a.db", "SHOW TABLES"), 0)
		w.expect(run("bare.db", "SHOW TABLES"), 0)
	}

	// A load's rejected rows would have nowhere to last.
	must.Do(os.Chmod(w.dir, 0o755))
	must.Do(os.Chmod(w.path("a.db"), 0o644))
	w.expect(run("a.db", "COPY INTO t FROM 'a.csv' FORCE = TRUE ON_ERROR = CONTINUE"), 1, "read-only")
	w.expectNoTemporaryFiles()
}
