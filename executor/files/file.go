package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"copyinto/planner/plan"
)

// File is a file that was found. None of its names holds a secret or a mount's local folder.
type File struct {
	// URL is the whole location as a script would write it: "s3://bucket/in/a.csv",
	// `C:\in\a.csv`, or for a stage with no URL "@DB.S.NAME/in/a.csv".
	URL string
	// Name is the key within the bucket or container; else the path within the stage; else the URL.
	Name string
	// Path is what follows the location's stage or URL.
	Path string
	// Wildcards holds the text that each wildcard matched.
	Wildcards []string
	// Partition holds the values that an external table has registered the file under.
	Partition string
	Size      int64
	Modified  time.Time

	// from is shared by the files of a listing, which may be very many. rest leads from there to the file.
	from   *place
	rest   string
	object object

	hashing    sync.Mutex
	contentKey string
	hashReads  bool
}

// file is the file at p.
func (p place) file(o object) *File { return p.fileBelow("", o) }

// fileBelow is the file at p.extend(rest).
func (p *place) fileBelow(rest string, o object) *File {
	url := p.url + rest
	extend := func(name string) string {
		if strings.HasSuffix(p.url, name) {
			return url[len(p.url)-len(name):]
		}
		return name + rest
	}
	return &File{
		URL: url, Name: extend(p.name), Path: strings.TrimPrefix(extend(p.path), "/"),
		Size: o.size, Modified: o.modified, from: p, rest: rest, object: o,
	}
}

func (f *File) place() place { return f.from.extend(f.rest) }

// Base is the file's name without its folders.
func (f *File) Base() string { return f.URL[strings.LastIndexAny(f.URL, `/\`)+1:] }

// IsRemote reports whether the file is read over the network.
func (f *File) IsRemote() bool { return f.from.remote }

// Find returns the one file that a location names, whatever its Match, or a NotFound error.
func (f *Files) Find(ctx context.Context, loc plan.Location) (*File, error) {
	if loc.URL.IsStdin() && f.config.Stdin != nil {
		open := func() (io.ReadCloser, error) { return io.NopCloser(f.config.Stdin), nil }
		return f.spooled(ctx, place{url: "<stdin>", name: "<stdin>"}, "", open)
	}
	p, err := f.resolve(loc, false)
	if err != nil {
		return nil, err
	}
	return f.find(ctx, p)
}

func (f *Files) find(ctx context.Context, p place) (*File, error) {
	o, err := object{}, fs.ErrNotExist
	namesFile := !p.literal && p.key != "" && !strings.HasSuffix(p.key, "/")
	if namesFile || p.remote && p.address.isWebFile() {
		o, err = p.volume.stat(ctx, p.key)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, NotFound.New(p.url).WithHint(p.absenceHint())
	case err != nil:
		return nil, p.failure("read", err)
	case o.stream && p.remote:
		open := func() (io.ReadCloser, error) { return p.volume.open(ctx, o) }
		return f.spooled(ctx, p, fmt.Sprint(p.address.url.Query(), o), open)
	case o.stream:
		return f.spooled(ctx, p, "", func() (io.ReadCloser, error) { return os.Open(o.key) })
	}
	return p.file(o), nil
}

// ReadFile reads a whole small file, such as a script or a format file.
func (f *Files) ReadFile(ctx context.Context, loc plan.Location) ([]byte, error) {
	file, err := f.Find(ctx, loc)
	if err != nil {
		return nil, err
	}
	r, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// Open reads the file as it was when it was found; one that has changed since gives a Changed error.
func (f *File) Open(ctx context.Context) (Reader, error) {
	r, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	if f.hashReads {
		r.hash = xxh3.New()
	}
	return r, nil
}

func (f *File) open(ctx context.Context) (*checkedReader, error) {
	r, err := f.from.volume.open(ctx, f.object)
	if err != nil {
		return nil, f.place().failure("read", err)
	}
	return &checkedReader{Reader: r, file: f}, nil
}

// checkedReader words failures, and notices a file that does not end where it should.
type checkedReader struct {
	Reader
	file   *File
	offset int64
	// hash, when set, takes what is read in order.
	hash *xxh3.Hasher
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.offset += int64(n)
	if r.hash != nil {
		r.learnKey(p[:n])
	}
	if isEnd(err) && r.offset != r.file.Size {
		err = errChanged
	}
	return n, r.worded(err)
}

func (r *checkedReader) learnKey(data []byte) {
	_, _ = r.hash.Write(data) // a hash never fails
	if f := r.file; r.offset == f.Size {
		f.hashing.Lock()
		defer f.hashing.Unlock()
		f.contentKey = keyOf(r.hash)
	}
}

func (r *checkedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.Reader.ReadAt(p, offset)
	if isEnd(err) && offset+int64(n) < r.file.Size {
		err = errChanged
	}
	return n, r.worded(err)
}

func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // a failed request may wrap io.EOF, and is not the end of the file
}

func (r *checkedReader) worded(err error) error {
	if err == nil || isEnd(err) {
		return err
	}
	return r.file.place().failure("read", err)
}

// LocalPath is where a file is on this machine's disk; "" for one that is not.
func (f *File) LocalPath() string {
	if f.from.remote {
		return ""
	}
	return filepath.FromSlash(f.object.key)
}
