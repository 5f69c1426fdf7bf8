package golden

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"copyinto/executor/session"
	"copyinto/repl/client"
)

// Program runs one command line in a process, and returns its exit status.
type Program func(ctx context.Context, args []string, process client.Process) int

// fixedTime is what every test's clock shows.
var fixedTime = time.Date(2026, time.October, 30, 12, 0, 0, 0, time.UTC)

// sandbox is a test's own folder, database, clock and ids.
type sandbox struct {
	ctx        context.Context
	program    Program
	root, work string
	// home is the folder of the test's file, where .read and .mount look for real files.
	home      string
	tuning    session.Tuning
	readAhead bool
	ids       atomic.Int64
}

func (b *sandbox) write(name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the file name %q leaves the test's folder", name)
	}
	path := filepath.Join(b.work, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(path, fixedTime, fixedTime)
}

// run returns what a user would see: both outputs in order, then the exit status unless it is 0.
func (b *sandbox) run(args []string, stdin string) string {
	var output transcript
	status := b.program(b.ctx, args, client.Process{
		Dir: b.work, Stdin: strings.NewReader(stdin), Stdout: &output, Stderr: &output,
		Clock:  func() time.Time { return fixedTime },
		NewID:  func() string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", b.ids.Add(1)) },
		Tuning: b.tuning,
		Test:   &client.Test{Root: b.root, Home: b.home, ReadAhead: b.readAhead},
	})
	if status != 0 {
		fmt.Fprintf(&output, "exit status %d\n", status)
	}
	relative := strings.NewReplacer(b.work+string(filepath.Separator), "", b.work, ".", b.root, "..")
	return relative.Replace(output.text.String())
}

// transcript takes both outputs. A query that is read ahead sends its messages from another goroutine.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(data)
}
