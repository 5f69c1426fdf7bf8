//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"copyinto/grammar/must"
)

// asProgram makes the test binary act as copyinto, for the tests that need a real process.
const asProgram = "COPYINTO_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// workplace is a folder to run copyinto in, with its own folder for temporary files.
type workplace struct {
	*testing.T
	dir, temp string
}

func newWorkplace(t *testing.T) *workplace { return &workplace{t, t.TempDir(), t.TempDir()} }

func (w *workplace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workplace) write(name, content string) {
	must.Do(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must.Do(os.WriteFile(w.path(name), []byte(content), 0o644))
}

// numbered gives the records from..to-1, of which every badEvery-th is bad unless that is 0.
func numbered(from, to, badEvery int) string {
	var text []byte
	for id := from; id < to; id++ {
		if badEvery > 0 && id%badEvery == 0 {
			text = append(text, 'x')
		}
		text = fmt.Appendf(text, "%d,some text to make the row longer\n", id)
	}
	return string(text)
}

const createNumbered = "CREATE TABLE t (id INT, note VARCHAR(40));"

// process is a copyinto that has not been started, with both outputs going to one buffer.
type process struct {
	*exec.Cmd
	output bytes.Buffer
}

func (w *workplace) command(args ...string) *process {
	self := must.Get(os.Executable())
	p := &process{Cmd: exec.CommandContext(w.Context(), self, args...)}
	p.Dir, p.Stdout, p.Stderr = w.dir, &p.output, &p.output
	p.Env = []string{asProgram + "=1", "TMPDIR=" + w.temp, "HOME=" + w.dir, "TERM=xterm", "GORACE=atexit_sleep_ms=0"}
	return p
}

// underLimit runs the process after a shell's ulimit.
func (p *process) underLimit(limit string) *process {
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, p.Args...)
	return p
}

// expect runs a process, or waits for one that has started, and checks how it ends.
func (w *workplace) expect(p *process, status int, fragments ...string) string {
	w.Helper()
	if p.Process == nil {
		must.Do(p.Start())
	}
	_ = p.Wait()
	output := p.output.String()
	if got := p.ProcessState.ExitCode(); got != status {
		w.Fatalf("exit status %d, want %d; output:\n%.3000s", got, status, output)
	}
	for _, fragment := range fragments {
		if !strings.Contains(output, fragment) {
			w.Fatalf("the output lacks %q:\n%.3000s", fragment, output)
		}
	}
	return output
}

// query runs SQL on the database a.db, and returns the last line of its result as CSV.
func (w *workplace) query(sql string) string {
	w.Helper()
	p := w.command("--db", "a.db", "--format", "csv", "-c", sql)
	var result bytes.Buffer
	p.Stdout = &result
	w.expect(p, 0)
	lines := strings.Split(strings.TrimSpace(result.String()), "\n")
	return lines[len(lines)-1]
}

func (w *workplace) expectQuery(sql, want string) {
	w.Helper()
	if got := w.query(sql); got != want {
		w.Fatalf("%s gave %s, want %s", sql, got, want)
	}
}

func (w *workplace) expectNoTemporaryFiles() {
	w.Helper()
	left := must.Get(os.ReadDir(w.temp))
	for _, pattern := range []string{"*-journal", "*.copyinto/*-journal", "*.copyinto/*tmp*", "*.copyinto/*scratch*"} {
		if names, _ := filepath.Glob(w.path(pattern)); len(names) > 0 {
			w.Errorf("left behind: %v", names)
		}
	}
	if len(left) > 0 {
		w.Errorf("left in the temporary folder: %v", left)
	}
}

// await polls until a condition holds. Its deadline only keeps a broken test from hanging.
func (w *workplace) await(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}
