package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"copyinto/executor/scratch"
)

// disk is the local file system. Its keys are absolute paths.
type disk struct {
	// hidden is the database's own folder: private, and left out of listings that start above it.
	hidden string
	// database is the open database's file, or nil.
	database fs.FileInfo
}

func objectOf(key string, info fs.FileInfo) object {
	return object{key: key, size: info.Size(), modified: info.ModTime(), stream: !info.Mode().IsRegular()}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (d disk) list(ctx context.Context, prefix string, wanted func(string) bool) ([]object, error) {
	folder, start := path.Split(prefix)
	w := walk{hidden: d.hidden, wanted: wanted}
	if err := w.folder(ctx, folder, start, nil); err != nil {
		return nil, err
	}
	found := make([]object, len(w.keys))
	err := inParallel(len(found), func(i int) (err error) {
		found[i], err = d.stat(ctx, w.keys[i])
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errIsDatabase) {
			return nil
		}
		return err
	})
	return slices.DeleteFunc(found, func(o object) bool { return o.key == "" || o.stream }), err
}

// walk gathers the keys of what may be files.
type walk struct {
	hidden string
	wanted func(string) bool
	keys   []string
}

// folder follows symbolic links, except to a folder that it is already in.
func (w *walk) folder(ctx context.Context, folder, start string, ancestors []fs.FileInfo) error {
	self, err := os.Stat(folder)
	if isAbsent(err) || slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, self) }) {
		return nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	ancestors = append(ancestors, self)
	for _, entry := range entries {
		key := folder + entry.Name()
		if !strings.HasPrefix(entry.Name(), start) || scratch.IsName(entry.Name()) || key == w.hidden {
			continue
		}
		if err := w.entry(ctx, key, entry, ancestors); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w *walk) entry(ctx context.Context, key string, entry fs.DirEntry, ancestors []fs.FileInfo) error {
	isFolder := entry.IsDir()
	if entry.Type()&fs.ModeSymlink != 0 {
		target, err := os.Stat(key)
		isFolder = err == nil && target.IsDir()
	}
	if isFolder {
		if !w.wanted(key + "/") {
			return nil
		}
		return w.folder(ctx, key+"/", "", ancestors)
	}
	if w.wanted(key) {
		w.keys = append(w.keys, key)
	}
	return nil
}

func (d disk) stat(_ context.Context, key string) (object, error) {
	info, err := os.Stat(key)
	if isAbsent(err) || err == nil && info.IsDir() {
		return object{}, fs.ErrNotExist
	}
	if err != nil {
		return object{}, err
	}
	if d.isDatabase(key, info) {
		return object{}, errIsDatabase
	}
	return objectOf(key, info), nil
}

func (disk) open(_ context.Context, o object) (Reader, error) {
	// Without the flag, os.Open spends four system calls on learning that a file cannot be polled.
	file, err := os.OpenFile(o.key, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	r := &diskReader{File: file, found: o}
	if err := r.unchanged(); err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return r, nil
}

// diskReader notices a file that is written to while it is read, even if its size stays the same.
type diskReader struct {
	*os.File
	found  object
	offset int64
}

func (r *diskReader) Read(p []byte) (int, error) {
	n, err := r.File.Read(p)
	r.offset += int64(n)
	if r.offset == r.found.size {
		err = cmp.Or(r.unchanged(), io.EOF)
	}
	return n, err
}

func (r *diskReader) unchanged() error {
	info, err := r.Stat()
	if err == nil && (info.Size() != r.found.size || !info.ModTime().Equal(r.found.modified)) {
		return errChanged
	}
	return err
}

// draft is made in the nearest folder that exists, so a draft that is dropped leaves no new folders.
func (disk) draft(key string) (*scratch.File, error) {
	folder := path.Dir(key)
	for {
		_, err := os.Stat(folder)
		if !errors.Is(err, fs.ErrNotExist) || folder == path.Dir(folder) {
			break
		}
		folder = path.Dir(folder)
	}
	return scratch.NewFileIn(folder, 0o666)
}

func (d disk) publish(_ context.Context, draft *os.File, key string, replace bool) error {
	mode := fs.FileMode(0o777)
	if strings.HasPrefix(key, d.hidden+"/") {
		mode = 0o700
	}
	old, err := os.Stat(key)
	if err == nil {
		if old.IsDir() {
			return syscall.EISDIR
		}
		if !replace {
			return fs.ErrExist
		}
		if err := draft.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	err = errors.Join(draft.Sync(), draft.Close(), os.MkdirAll(path.Dir(key), mode))
	if err != nil {
		return err
	}
	// A link, unlike a rename, cannot replace a file that appeared meanwhile. Not every file system has links.
	if !replace {
		err := os.Link(draft.Name(), key)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(draft.Name(), key)
}

func (disk) remove(_ context.Context, key string) error { return os.Remove(key) }
