package codec

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// PUT gzips every file, so a stage holds thousands of small ones, and gzip's state outweighs them.
var (
	gzipReaders = sync.Pool{New: func() any { return &gzipReader{input: buffered(nil)} }}
	gzipWriters = sync.Pool{New: func() any {
		w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only an unknown level fails
		return w
	}}
)

type gzipReader struct {
	gzip.Reader
	input *bufio.Reader
}

func newGzipReader(r io.Reader) (io.ReadCloser, error) {
	g := gzipReaders.Get().(*gzipReader)
	g.input.Reset(r)
	return g, g.Reset(g.input)
}

func (g *gzipReader) Close() error {
	g.input.Reset(nil)
	gzipReaders.Put(g)
	return nil
}

type gzipWriter struct{ *gzip.Writer }

func newGzipWriter(w io.Writer) (io.WriteCloser, error) {
	g := gzipWriters.Get().(*gzip.Writer)
	g.Reset(w)
	return &gzipWriter{g}, nil
}

func (g *gzipWriter) Close() error {
	if g.Writer == nil {
		return nil
	}
	err := g.Writer.Close()
	gzipWriters.Put(g.Writer)
	g.Writer = nil
	return err
}
