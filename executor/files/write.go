package files

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"copyinto/executor/scratch"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

var errAppeared = &diag.Kind{Text: "'{1}' was made by another process while the statement ran, and is left as it is"}

// Writer builds a file that appears, whole, at Commit. It is buffered. Close must always be called.
type Writer struct {
	place   place
	draft   *scratch.File
	buffer  *bufio.Writer
	replace bool
}

// CheckWrite reports whether new files can be made under a location, or at it. It leaves nothing behind.
func (f *Files) CheckWrite(loc plan.Location) error {
	p, err := f.resolve(loc, true)
	if err != nil {
		return err
	}
	if p.remote && p.address.isWebFile() {
		return errReadOnlyWeb()
	}
	info, err := os.Stat(p.key)
	isFolder := err == nil && info.IsDir()
	if p.top || isFolder {
		p.key = joinKey(p.key, "probe")
	}
	if err := f.checkChange(p, "write"); err != nil {
		return err
	}
	w, err := p.writer(false)
	if err != nil {
		return err
	}
	return w.Close()
}

// Create starts the file that a location names, making folders as needed. It replaces an
// existing file only in an internal stage or with permission to delete; otherwise that is NotAllowed.
func (f *Files) Create(ctx context.Context, loc plan.Location) (*Writer, error) {
	p, old, err := f.target(ctx, loc)
	if err != nil {
		return nil, err
	}
	mayReplace := p.own || f.config.Allow.Delete
	if old != nil && !mayReplace {
		return nil, p.needsDelete("overwrite")
	}
	return p.writer(mayReplace)
}

// CreateNew is Create for a statement that found the name free. Commit fails if it has been taken since.
func (f *Files) CreateNew(ctx context.Context, loc plan.Location) (*Writer, error) {
	p, _, err := f.target(ctx, loc)
	if err != nil {
		return nil, err
	}
	return p.writer(false)
}

// target resolves a file to be written, and finds what is there now.
func (f *Files) target(ctx context.Context, loc plan.Location) (place, *File, error) {
	p, err := f.resolve(loc, true)
	if err != nil {
		return p, nil, err
	}
	if p.literal || p.key == "" || strings.HasSuffix(p.key, "/") {
		return p, nil, BadName.New(p.url)
	}
	if err := f.checkChange(p, "write"); err != nil {
		return p, nil, err
	}
	old, err := p.volume.stat(ctx, p.key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p, nil, nil
	case err != nil:
		return p, nil, p.failure("write", err)
	case old.stream:
		return p, nil, Failed.New(p.url, "write", "it is not a regular file")
	}
	return p, p.file(old), nil
}

func (p place) needsDelete(action string) error {
	return NotAllowed.New(p.url, action).WithHint("add --allow delete")
}

func (p place) writer(replace bool) (*Writer, error) {
	draft, err := p.volume.draft(p.key)
	if err != nil {
		return nil, p.failure("write", err)
	}
	return &Writer{place: p, draft: draft, buffer: bufio.NewWriterSize(draft, 64<<10), replace: replace}, nil
}

func (w *Writer) Write(data []byte) (int, error) {
	n, err := w.buffer.Write(data)
	if err != nil {
		return n, w.place.failure("write", err)
	}
	return n, nil
}

// Commit makes the file appear, and returns it.
func (w *Writer) Commit(ctx context.Context) (*File, error) {
	p := w.place
	err := w.buffer.Flush()
	if err == nil {
		err = p.volume.publish(ctx, w.draft.File, p.key, w.replace)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, errAppeared.New(p.url)
	}
	var written object
	if err == nil {
		written, err = p.volume.stat(ctx, p.key)
	}
	if err != nil {
		return nil, p.failure("write", err)
	}
	return p.file(written), w.Close()
}

// Close drops a file that was not committed. Closing twice is harmless.
func (w *Writer) Close() error { return w.draft.Discard() }

// CheckRemove returns the refusal that Remove would give, if any.
func (f *Files) CheckRemove(file *File) error {
	p, allow := file.place(), f.config.Allow
	switch {
	case p.remote && (!allow.RemoteWrite || !allow.Delete):
		return NotAllowed.New(p.url, "delete").WithHint("add --allow remote-write,delete")
	case !p.own && !allow.Delete:
		return p.needsDelete("delete")
	}
	return f.checkChange(p, "delete")
}

// Remove deletes a file. Outside the internal stages that needs permission.
func (f *Files) Remove(ctx context.Context, file *File) error {
	if err := f.CheckRemove(file); err != nil {
		return err
	}
	return file.remove(ctx)
}

func (f *File) remove(ctx context.Context) error {
	if err := f.from.volume.remove(ctx, f.object.key); err != nil && !isAbsent(err) {
		return f.place().failure("delete", err)
	}
	return nil
}

// RemoveFolder deletes an internal stage's folder, as a Location names it. It never touches a mount.
func (f *Files) RemoveFolder(ctx context.Context, folder string) error {
	key := path.Join(f.stageRoot(), folder)
	if !strings.HasPrefix(key, f.config.Home+"/") {
		return Escapes.New(folder)
	}
	if f.layer == nil {
		return os.RemoveAll(key)
	}
	objects, err := f.disk.list(ctx, key+"/", func(string) bool { return true })
	for _, o := range objects {
		err = errors.Join(err, f.disk.remove(ctx, o.key))
	}
	return err
}
