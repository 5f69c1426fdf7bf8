package client

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/term"

	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/repl/console"
)

// Process is everything that a run takes from the operating system, so that tests can run side by side in one.
type Process struct {
	// Version is the program's.
	Version        string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// LookupEnv may be nil, for an empty environment.
	LookupEnv func(string) (string, bool)
	Clock     func() time.Time
	NewID     func() string
	Tuning    session.Tuning
	// Exit ends the process at once. It is nil where a run shares one.
	Exit func(status int)
	// Test is set within a golden-file test.
	Test *Test
}

// Test is the part of a golden-file test that a run must know.
type Test struct {
	// Root is the test's own folder, which holds its database. Nothing outside it is written.
	Root string
	// Home is where .read and .mount look for what the test does not hold itself.
	Home string
	// ReadAhead reads results ahead, as outside a test. A long result's messages may then fall anywhere among its rows.
	ReadAhead bool
}

// Path makes a path that the user gave absolute.
func (p Process) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

// realPath is Path for .read and .mount, which in a test may name the files around the archive.
func (p Process) realPath(path string) string {
	if plan.IsRemote(path) {
		return path
	}
	if _, err := os.Stat(p.Path(path)); err != nil && p.Test != nil && !filepath.IsAbs(path) {
		return filepath.Join(p.Test.Home, path)
	}
	return p.Path(path)
}

var errOutsideTest = &diag.Kind{Text: "a test cannot write {1}, which is outside its folder"}

// mayWrite keeps a test from changing a real file.
func (p Process) mayWrite(path string) bool {
	if p.Test == nil {
		return true
	}
	resolved, _ := filepath.EvalSymlinks(p.Test.Root) // the root itself is tried as well
	return slices.ContainsFunc([]string{p.Test.Root, resolved}, func(root string) bool {
		relative, err := filepath.Rel(root, path)
		return err == nil && filepath.IsLocal(relative)
	})
}

// Env looks up an environment variable.
func (p Process) Env(name string) (string, bool) {
	if p.LookupEnv == nil {
		return "", false
	}
	return p.LookupEnv(name)
}

// Interactive reports whether a person is at both ends.
func (p Process) Interactive() bool {
	stdin, _ := p.Stdin.(*os.File)
	return stdin != nil && isTerminal(stdin) && isTerminal(p.Stdout)
}

// GatherOutput writes the outputs in bursts, unless one is a terminal. Call flush before the process ends.
func (p *Process) GatherOutput() (flush func() error) {
	var bursts console.Bursts
	if !isTerminal(p.Stdout) && !isTerminal(p.Stderr) {
		p.Stdout, p.Stderr = bursts.Writer(p.Stdout), bursts.Writer(p.Stderr)
	}
	return bursts.Flush
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(stream io.Writer) int {
	file, ok := stream.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(0, width)
}

func (p Process) wantsColour() bool {
	noColour, _ := p.Env("NO_COLOR")
	terminal, _ := p.Env("TERM")
	return noColour == "" && terminal != "dumb" && isTerminal(p.Stderr)
}
