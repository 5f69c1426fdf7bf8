package tds

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
)

// Each client is given a host, a port, a user and a password. None then asks the SQL Browser or Azure for anything.

// installed finds what .ci/run has installed, or skips the test.
func installed(t *testing.T, path string) string {
	t.Helper()
	folder := os.Getenv("COPYINTO_DRIVERS")
	path = filepath.Join(folder, path)
	if _, err := os.Stat(path); folder == "" || err != nil {
		t.Skip("COPYINTO_DRIVERS does not hold " + path)
	}
	return path
}

// passes runs a client's own checks against a server, and then looks for some lines in the server's log.
func (s *served) passes(t *testing.T, dir string, command []string, logged ...string) {
	t.Helper()
	if status := s.run(t.Context(), dir, &s.log, command...); status != 0 {
		t.Fatalf("status %d:\n%s", status, s.log.String())
	}
	for _, line := range logged {
		if !strings.Contains(s.log.String(), line) {
			t.Errorf("the log lacks %q:\n%s", line, s.log.String())
		}
	}
}

func python(t *testing.T, module string) []string {
	script := must.Get(filepath.Abs(filepath.Join("testdata", "python", module+".py")))
	return []string{installed(t, "tds-python/bin/python"), "-B", script}
}

func TestPython(t *testing.T) {
	for _, module := range []string{"with_pymssql", "with_pyodbc", "with_pandas", "with_freebcp"} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			s := &served{dialect: dialect.SQLServer}
			s.passes(t, t.TempDir(), python(t, module))
		})
	}
}

func TestFabricErrorFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := &served{dialect: dialect.Fabric, mounts: []string{"https://lake.blob.core.windows.net/Files=" + dir}}
	s.passes(t, dir, python(t, "fabric_error_files"), "3 rows rejected")
}

func TestSqlcmd(t *testing.T) {
	t.Parallel()
	const script = "CREATE TABLE t (n int); INSERT INTO t VALUES (20), (22); " +
		"PRINT 'loaded'; SELECT sum(n) AS total FROM t"
	s := &served{dialect: dialect.SQLServer}
	command := []string{installed(t, "tds-python/bin/sqlcmd"), "-b", "-W", "-Q", script}
	s.passes(t, t.TempDir(), command, "(2 rows affected)\nloaded\ntotal\n-----\n42\n")
}

func TestTedious(t *testing.T) {
	t.Parallel()
	modules := installed(t, "tds-node/node_modules")
	script := must.Get(filepath.Abs("testdata/node/with_tedious.js"))
	s := &served{dialect: dialect.SQLServer}
	s.passes(t, t.TempDir(), []string{"node", script, modules})
}

func TestGoDriver(t *testing.T) {
	t.Parallel()
	installed(t, ".")
	program := filepath.Join(t.TempDir(), "client.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-trimpath", "-vet=off", "-c", "-o", program)
	build.Dir = "testdata/go"
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	s := &served{dialect: dialect.SQLServer}
	s.passes(t, t.TempDir(), []string{program, "-test.timeout=5m"},
		"<bulk copy>:2", "the server garbles it in the code page that the client names")
}

// TestGuide runs the example of docs/serve-tds.md.
func TestGuide(t *testing.T) {
	t.Parallel()
	program, dir := installed(t, "tds-python/bin/python"), t.TempDir()
	page := must.Get(os.ReadFile("../../../docs/serve-tds.md"))
	example := regexp.MustCompile("(?s)```python file=\\S+\n(.*?)```.*?```text\n(.*?)```").FindSubmatch(page)
	s := &served{dialect: dialect.SQLServer}
	status := s.run(t.Context(), dir, &s.log, program, "-c", string(example[1]))
	log := s.log.String()
	if status != 1 || !strings.Contains(log, "(2627,") || !strings.Contains(log, string(example[2])) {
		t.Errorf("status %d:\n%s", status, log)
	}
}

func TestFreeTDSLosingTimesInAnArrayIsAHazard(t *testing.T) {
	t.Parallel()
	const program = `
from common import *
cursor = by_pyodbc(autocommit=True).cursor()
cursor.execute("CREATE TABLE t (day date, fast datetime2, slow datetime2)")
sent = [(None,)] + [(dt.datetime(2024, 1, 2, 3, 4, 5, 678000),)] * 2
for column in "slow", "day", "fast":
    cursor.fast_executemany = column != "slow"
    cursor.executemany(f"INSERT INTO t ({column}) VALUES (?)", sent)
`
	s := &served{dialect: dialect.SQLServer}
	command := []string{installed(t, "tds-python/bin/python"), "-B", "-c", program}
	s.passes(t, must.Get(filepath.Abs("testdata/python")), command,
		"(fast) VALUES (@P1)\nwarning: with fast_executemany")
	if log := s.log.String(); strings.Count(log, "warning:") != 1 {
		t.Errorf("the log is:\n%s", log)
	}
}
