package files

import (
	"context"
	"io"
	"os"
	"time"

	"copyinto/executor/scratch"
)

// volume is a store of files under slash-separated keys: the local disk, a bucket or a web server.
// A key that is absent gives an error that is fs.ErrNotExist.
type volume interface {
	// list returns the files whose keys start with prefix and satisfy wanted, in any order.
	// It may also ask about a folder, whose key ends in a slash, and then skip all that is in it.
	list(ctx context.Context, prefix string, wanted func(key string) bool) ([]object, error)
	stat(ctx context.Context, key string) (object, error)
	open(ctx context.Context, o object) (Reader, error)
	// draft makes the temporary file that publish turns into key.
	draft(key string) (*scratch.File, error)
	// publish fails with fs.ErrExist if the key is taken and replace is not set.
	publish(ctx context.Context, draft *os.File, key string, replace bool) error
	remove(ctx context.Context, key string) error
}

// object is a file as its volume describes it.
type object struct {
	key      string
	size     int64
	modified time.Time
	// etag is "" on disk.
	etag string
	// stream is set on what can be read only once, such as a named pipe.
	stream bool
	// overlaid is set when the file is in the overlay's scratch folder.
	overlaid bool
}

// Reader reads a file from the start, or at any offset. ReadAt is safe for concurrent use.
type Reader interface {
	io.ReadCloser
	io.ReaderAt
}
