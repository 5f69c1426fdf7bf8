package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"copyinto/grammar/diag"
)

var (
	errProtected = &diag.Kind{Text: "cannot {2} '{1}': it is part of the open database"}
	errOnlyCopy  = &diag.Kind{Text: "'{1}' was loaded into a temporary database, and is the only lasting copy"}
	errReplaced  = &diag.Kind{Text: "'{1}' has changed since it was read"}

	errIsDatabase = errors.New("it is part of the open database")
)

// journalSuffixes follow a database's name in those of the files that SQLite keeps beside it.
var journalSuffixes = []string{"-journal", "-wal", "-shm"}

// isDatabase reports whether a key is the open database, by any name, or its journal. info may be nil.
// Not even a read is safe: closing the file would drop the locks that SQLite holds on it.
func (d disk) isDatabase(key string, info fs.FileInfo) bool {
	for _, suffix := range journalSuffixes {
		if stem, isJournal := strings.CutSuffix(key, suffix); isJournal {
			owner, err := os.Stat(stem)
			if err == nil && os.SameFile(owner, d.database) {
				return true
			}
		}
	}
	return os.SameFile(info, d.database)
}

// holds reports whether a key is the database, its journal, its own folder or anything in that.
func (d disk) holds(key string) bool {
	info, _ := os.Stat(key) // a file that is absent may still have the journal's name
	return d.isDatabase(key, info) || strings.HasPrefix(realPath(key), realPath(d.hidden))
}

// checkChange refuses to write or delete where no permission reaches.
func (f *Files) checkChange(p place, action string) error {
	switch {
	case !p.remote && !p.own && f.local.holds(path.Clean(p.key)):
		return errProtected.New(p.url, action)
	case f.config.OnlyCopies.has(p):
		return errOnlyCopy.New(p.url).WithHint("add --db FILE to keep the rows")
	}
	return p.confined(action)
}

// CheckOutput refuses a local path that the run is about to open for writing by itself.
func (f *Files) CheckOutput(name string) error {
	return f.checkChange(place{key: f.absolute(name), url: name}, "write")
}

// source names a file by where it is stored, whatever stage or mount led to it.
func (p place) source() string {
	if p.remote {
		return p.url
	}
	return p.key
}

// OnlyCopies are the files that were loaded into a temporary database. It is safe for concurrent use.
type OnlyCopies struct{ sources sync.Map }

func (o *OnlyCopies) has(p place) bool {
	if o == nil {
		return false
	}
	_, found := o.sources.Load(p.source())
	return found
}

// NoteLoaded tells of files whose rows go into a table. If the database is temporary, the run cannot destroy them.
func (f *Files) NoteLoaded(files []*File) {
	if f.config.OnlyCopies == nil || !f.config.Allow.Delete {
		return
	}
	for _, file := range files {
		if !file.from.own {
			f.config.OnlyCopies.sources.Store(file.place().source(), true)
		}
	}
}

// NoteUncommitted tells of files whose rows are in an open transaction, until forget is called.
func (f *Files) NoteUncommitted(files []*File) (forget func()) {
	for _, file := range files {
		f.uncommitted[file.place().source()]++
	}
	return func() {
		for _, file := range files {
			source := file.place().source()
			f.uncommitted[source]--
			if f.uncommitted[source] == 0 {
				delete(f.uncommitted, source)
			}
		}
	}
}

// IsUncommitted reports whether a ROLLBACK would leave a file as the only copy of rows that were loaded.
func (f *Files) IsUncommitted(file *File) bool { return f.uncommitted[file.place().source()] > 0 }

// Purge is Remove for a file that has been loaded. It spares one that was written again since, which has other rows.
func (f *Files) Purge(ctx context.Context, file *File) error {
	if err := f.CheckRemove(file); err != nil {
		return err
	}
	now, err := file.from.volume.stat(ctx, file.object.key)
	switch {
	case isAbsent(err):
		return nil
	case err != nil:
		return file.place().failure("delete", err)
	case !now.isVersion(file.object):
		return errReplaced.New(file.URL)
	}
	return file.remove(ctx)
}

func (o object) isVersion(other object) bool {
	if o.etag != "" || other.etag != "" {
		return o.etag == other.etag
	}
	return o.size == other.size && o.modified.Equal(other.modified)
}
