package main

import (
	"context"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

// lastWords is how long after a signal a write waits for a reader that has stalled.
const lastWords = 300 * time.Millisecond

// pipeWriter lets a signal end a run whose output nobody is reading.
// Nothing can cut a blocked write short, so it is left behind.
type pipeWriter struct {
	ctx  context.Context
	pipe *os.File

	mu      sync.Mutex
	stalled bool
}

// interruptible changes only a pipe, since no other output waits for a reader.
func interruptible(ctx context.Context, output *os.File) io.Writer {
	if info, err := output.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return output
	}
	return &pipeWriter{ctx: ctx, pipe: output}
}

func (w *pipeWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stalled {
		return 0, w.ctx.Err()
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = w.pipe.Write(data)
		done <- err
	}()
	var timeout <-chan time.Time
	for signalled := w.ctx.Done(); ; {
		select {
		case err := <-done:
			return n, err
		case <-signalled:
			signalled, timeout = nil, time.After(lastWords)
		case <-timeout:
			w.stalled = true
			return 0, w.ctx.Err()
		}
	}
}
