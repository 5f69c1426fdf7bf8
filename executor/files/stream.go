package files

import (
	"context"
	"errors"
	"io"

	"copyinto/executor/scratch"
)

type opener func() (io.ReadCloser, error)

// spooled finds a stream as a temporary file, which serves again while the stream's version is the same.
func (f *Files) spooled(ctx context.Context, p place, version string, open opener) (*File, error) {
	copied, err := f.spool(ctx, p.url+"?"+version, open)
	if err != nil {
		return nil, p.failure("read", err)
	}
	p.volume = disk{}
	return p.file(copied), nil
}

// spool copies a stream to a temporary file, once, so that it has a size and can be read again.
func (f *Files) spool(ctx context.Context, name string, open opener) (object, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if copied, ok := f.spools[name]; ok {
		return copied, nil
	}
	temp, err := scratch.NewFile()
	if err != nil {
		return object{}, err
	}
	err = copyStream(ctx, temp.File, open)
	info, statErr := temp.Stat()
	err = errors.Join(err, statErr, temp.Close())
	if err != nil {
		return object{}, errors.Join(err, temp.Discard())
	}
	f.spools[name] = objectOf(temp.Name(), info)
	f.copies = append(f.copies, temp)
	return f.spools[name], nil
}

// copyStream returns as soon as ctx ends, though nothing can cut short the wait to open or read a pipe.
// The copy then goes on until its next write fails.
func copyStream(ctx context.Context, to io.Writer, open opener) error {
	done := make(chan error, 1)
	go func() {
		from, err := open()
		if err == nil {
			// The wrapper hides ReadFrom: a file that copied for itself could not be closed during the wait.
			_, err = io.Copy(struct{ io.Writer }{to}, from)
			_ = from.Close() // nothing was written to it
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Interruptible reads a stream, such as a pipe, until ctx ends.
func Interruptible(ctx context.Context, open func() (io.ReadCloser, error)) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(copyStream(ctx, writer, open)) }()
	return reader
}
