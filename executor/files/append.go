package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"copyinto/executor/scratch"
	"copyinto/planner/plan"
)

// CheckAppend reports whether an Appender could write to a location, and returns the file that is there, or nil.
func (f *Files) CheckAppend(ctx context.Context, loc plan.Location) (*File, error) {
	p, old, err := f.target(ctx, loc)
	if err != nil {
		return nil, err
	}
	w, err := p.writer(false)
	if err != nil {
		return nil, err
	}
	return old, w.Close()
}

// Appender gathers what is to be added to a file, which is created if it is missing. Close must always be called.
type Appender struct {
	files    *Files
	location plan.Location
	waiting  *scratch.File
	buffer   *bufio.Writer
	size     int64
}

// NewAppender leaves the location alone until Flush.
func (f *Files) NewAppender(loc plan.Location) (*Appender, error) {
	waiting, err := scratch.NewFile()
	if err != nil {
		return nil, err
	}
	return &Appender{files: f, location: loc, waiting: waiting, buffer: bufio.NewWriterSize(waiting, 64<<10)}, nil
}

func (a *Appender) Write(data []byte) (int, error) {
	a.size += int64(len(data))
	return a.buffer.Write(data)
}

// Size is how many bytes wait for Flush.
func (a *Appender) Size() int64 { return a.size }

// Flush adds lead to the file, and then all that waits. They are on disk when it returns.
func (a *Appender) Flush(ctx context.Context, lead []byte) error {
	if err := a.buffer.Flush(); err != nil {
		return err
	}
	content := io.MultiReader(bytes.NewReader(lead), io.NewSectionReader(a.waiting, 0, a.size))
	if err := a.files.append(ctx, a.location, content); err != nil {
		return err
	}
	a.size = 0
	_, err := a.waiting.Seek(0, io.SeekStart)
	return err
}

// Close drops what still waits. Closing twice is harmless.
func (a *Appender) Close() error { return a.waiting.Discard() }

func (f *Files) append(ctx context.Context, loc plan.Location, content io.Reader) error {
	p, old, err := f.target(ctx, loc)
	if err != nil {
		return err
	}
	if p.growsInPlace() {
		if err := scratch.Exclusively(p.key, func() error { return appendInPlace(p.key, content) }); err != nil {
			return p.failure("write", err)
		}
		return nil
	}
	if old != nil {
		r, err := old.Open(ctx)
		if err != nil {
			return err
		}
		defer r.Close()
		content = io.MultiReader(r, content)
	}
	w, err := p.writer(old != nil)
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := io.Copy(w, content); err != nil {
		return err
	}
	_, err = w.Commit(ctx)
	return err
}

// growsInPlace is false for a symbolic link, which could lead out of a mount, and so is replaced.
func (p place) growsInPlace() bool {
	if _, local := p.volume.(disk); !local {
		return false
	}
	info, err := os.Lstat(p.key)
	return err == nil && info.Mode().IsRegular()
}

// appendInPlace leaves the file as it was if it fails.
func appendInPlace(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	// Sync reports whatever Close could.
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return errors.Join(err, os.Truncate(path, before.Size()))
	}
	return nil
}
