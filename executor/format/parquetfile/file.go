// Package parquetfile reads Parquet files as records of the load pipeline, and writes them.
package parquetfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"copyinto/executor/files"
	"copyinto/grammar/diag"
)

// Each kind takes the file's name.
var (
	// NotParquet is a file that does not start as Parquet files do.
	NotParquet = &diag.Kind{Text: "'{1}' is not a Parquet file"}
	// Truncated is a file without the footer that says where its data is.
	Truncated = &diag.Kind{Text: "'{1}' is cut short: it does not end with a Parquet footer"}
	// Corrupt also takes the reason.
	Corrupt = &diag.Kind{Text: "'{1}' is a damaged Parquet file: {2}"}
)

const (
	// Magic starts and ends every file.
	Magic          = "PAR1"
	encryptedMagic = "PARE"
	// remoteBuffer is the least that one request fetches of a remote file's footer or column.
	remoteBuffer = 512 << 10
)

// file is an open Parquet file.
type file struct {
	*files.File
	source  files.Reader
	parquet *parquet.File
	root    *node
}

func open(ctx context.Context, stored *files.File) (*file, error) {
	source, err := stored.Open(ctx)
	if err != nil {
		return nil, err
	}
	f := &file{File: stored, source: source}
	if err := f.readFooter(); err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return f, nil
}

func (f *file) readFooter() (err error) {
	defer f.guard(&err)
	config := parquet.DefaultFileConfig()
	config.SkipMagicBytes, config.SkipPageIndex, config.SkipBloomFilters = true, true, true
	if f.IsRemote() {
		config.ReadBufferSize, config.OptimisticRead = remoteBuffer, true
	}
	if f.Size < int64(len(Magic+"size"+Magic)) {
		return f.explain(io.ErrUnexpectedEOF)
	}
	if f.parquet, err = parquet.OpenFile(f.source, f.Size, config); err != nil {
		return f.explain(err)
	}
	if f.root, err = parseSchema(f.parquet.Metadata().Schema); err != nil {
		return f.damaged(err)
	}
	if strings.HasPrefix(f.parquet.Metadata().CreatedBy, creator) {
		f.root.trustTimes()
	}
	return nil
}

// explain tells a file of another kind, and one that is cut short, from one with a bad footer.
func (f *file) explain(cause error) error {
	head, tail := make([]byte, len(Magic)), make([]byte, len(Magic))
	_, err := f.source.ReadAt(head, 0)
	if err == nil {
		_, err = f.source.ReadAt(tail, f.Size-int64(len(Magic)))
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case string(head) == encryptedMagic:
		return diag.NotSupported.New("the encrypted Parquet file '" + f.URL + "'")
	case string(head) != Magic:
		return NotParquet.New(f.URL).WithHint("leave it out with a narrower path or pattern, or name its real type")
	case string(tail) != Magic || f.Size == int64(len(Magic)):
		return Truncated.New(f.URL).WithHint("copy or upload the file again")
	}
	return f.damaged(cause)
}

func (f *file) damaged(err error) error {
	if worded, ok := errors.AsType[*diag.Error](err); ok {
		return worded
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return Corrupt.New(f.URL, err.Error())
}

// guard turns a panic into an error: a damaged file can hold any index or length.
func (f *file) guard(err *error) {
	if cause := recover(); cause != nil {
		*err = Corrupt.New(f.URL, fmt.Sprint(cause))
	}
}
