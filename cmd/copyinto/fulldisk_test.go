//go:build linux

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"copyinto/executor/scratch"
	"copyinto/grammar/must"
)

// inOwnMounts marks a test process whose mounts nobody else sees, and that end with it.
const inOwnMounts = "COPYINTO_TEST_IN_OWN_MOUNTS"

func rerunInOwnMounts(t *testing.T) {
	test := exec.CommandContext(t.Context(), must.Get(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$")
	test.Env = append(os.Environ(), inOwnMounts+"=1")
	test.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	output, err := test.CombinedOutput()
	switch _, failed := errors.AsType[*exec.ExitError](err); {
	case failed:
		t.Fatalf("%s", output)
	case err != nil || strings.Contains(string(output), "--- SKIP"):
		t.Skipf("a small file system cannot be mounted here: %v\n%s", err, output)
	}
}

// limit makes a folder a file system of its own, of a size such as "2m". Called again, it changes the size.
func (w *workplace) limit(folder, size string) {
	if syscall.Mount("", folder, "", syscall.MS_REMOUNT, "size="+size) == nil {
		return
	}
	must.Do(os.MkdirAll(folder, 0o700))
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size="+size); err != nil {
		w.Skip(err)
	}
	w.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
}

// Each statement fails for want of space in one folder, changes nothing, and succeeds once there is room.
func TestFullDiskIsNamedAndChangesNothing(t *testing.T) {
	if os.Getenv(inOwnMounts) == "" {
		t.Parallel()
		rerunInOwnMounts(t)
		return
	}
	const rows = 150_000
	in := t.TempDir()
	must.Do(os.WriteFile(filepath.Join(in, "good.csv"), []byte(numbered(0, rows, 0)), 0o644))
	must.Do(os.WriteFile(filepath.Join(in, "bad.csv"), []byte(numbered(0, rows, 2)), 0o644))
	const temp, load = "the temporary folder", "COPY INTO t FROM @in/good.csv"
	const source = "(SELECT $1 AS id, $2 AS note FROM @in/good.csv)"
	for name, c := range map[string]struct{ folder, size, sql, says string }{
		"database":    {".", "2m", load, "the disk is full"},
		"transaction": {".", "2m", "BEGIN; INSERT INTO t VALUES (1, 'a');" + load + "; COMMIT", "the disk is full"},
		"rejected rows": {
			"a.db.copyinto", "1m", "COPY INTO t FROM @in/bad.csv ON_ERROR = CONTINUE", "cannot keep the rejected rows",
		},
		"log": {"a.db.copyinto", "8k", load, "load history"},
		"stage": {
			"a.db.copyinto", "1m", "PUT file://" + in + "/good.csv @~ AUTO_COMPRESS = FALSE", "no space left",
		},
		"unload": {
			"out", "1m", "COPY INTO @out FROM " + source + " FILE_FORMAT = (COMPRESSION = NONE)", "no space left",
		},
		"error output": {
			"out", "256k", "COPY INTO t FROM @in/bad.csv ON ERROR REDIRECT ERRORS INTO 'out/bad.csv'", "no space left",
		},
		"scratch file": {temp, "256k", load, "cannot write a scratch file"},
		"stored rows":  {temp, "256k", "INSERT INTO t SELECT a.* FROM " + source + " a JOIN (SELECT REPEAT($2, 9) AS s, $1 AS id FROM @in/good.csv) b ON a.id = b.id AND b.s <> ''", "temporary folder"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkplace(t)
			folder := w.path(c.folder)
			if c.folder == temp {
				folder = w.temp
			}
			w.limit(folder, "64m")
			w.query(createNumbered)
			must.Do(os.RemoveAll(w.path("a.db.copyinto/log.db")))
			statement := func() *process {
				p := w.command("--db", "a.db", "--mount", "@in="+in, "--mount", "@out=out",
					"--format", "csv", "-c", c.sql)
				p.Stdout = nil
				return p
			}
			w.limit(folder, c.size)
			if output := w.expect(statement(), 1, c.says); c.folder == "." && strings.Contains(output, "load history") {
				t.Errorf("the rollback left no room for the log:\n%s", output)
			}
			w.limit(folder, "256m")
			w.expectUntouched()
			must.Do(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
				if scratch.IsName(entry.Name()) || strings.Contains(entry.Name(), ".csv") {
					t.Errorf("left behind: %s", path)
				}
				return err
			}))
			w.expect(statement(), 0)
		})
	}
}
