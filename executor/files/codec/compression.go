// Package codec turns the bytes of a file into UTF-8 text: it decompresses and
// decodes, and finds its way back to the source bytes of a rejected record.
package codec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"copyinto/grammar/diag"
)

// The values of plan.Codec's Compression. "" is None.
const (
	Auto        = "AUTO"
	ByExtension = "BY_EXTENSION"
	None        = "NONE"
	Gzip        = "GZIP"
	Zstd        = "ZSTD"
	Bzip2       = "BZ2"
	Brotli      = "BROTLI"
	Deflate     = "DEFLATE"
	RawDeflate  = "RAW_DEFLATE"
)

// Both kinds take the file's name and the compression.
var (
	// Truncated is a compressed file that ends too soon.
	Truncated = &diag.Kind{Text: "'{1}' is cut short: its {2} data ends unexpectedly"}
	// Corrupt also takes the decompressor's reason.
	Corrupt = &diag.Kind{Text: "'{1}' is not valid {2} data: {3}"}
)

type compression struct {
	name, extension string
	reader          func(io.Reader) (io.ReadCloser, error)
	writer          func(io.Writer) (io.WriteCloser, error)
}

var compressions = []compression{
	{Gzip, ".gz", newGzipReader, newGzipWriter},
	{Zstd, ".zst", newZstdReader, newZstdWriter},
	{Bzip2, ".bz2", newBzip2Reader, newBzip2Writer},
	{Brotli, ".br", newBrotliReader, newBrotliWriter},
	{Deflate, ".deflate", everyStream(zlib.NewReader), newZlibWriter},
	{RawDeflate, ".raw_deflate", everyStream(newFlateReader), newFlateWriter},
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

func compressionNamed(name string) compression {
	for _, c := range compressions {
		if c.name == name {
			return c
		}
	}
	return compression{}
}

// Extension is the usual ending of a compressed file's name, such as ".gz"; "" for None.
func Extension(compression string) string { return compressionNamed(compression).extension }

// OfName gives the compression that a file's name suggests, or None.
func OfName(fileName string) string {
	extension := path.Ext(fileName)
	for _, c := range compressions {
		if strings.EqualFold(extension, c.extension) {
			return c.name
		}
	}
	return None
}

// HeadSize is how much of a file Detect wants to see.
const HeadSize = 512

// OfFile gives the compression of a file by its first bytes or, for the two that have no signature, its name.
func OfFile(name string, head []byte) string {
	if named := OfName(name); named == Brotli || named == RawDeflate {
		return named
	}
	return Detect(head)
}

// Detect gives the compression that a file's first bytes show, or None. Brotli and raw deflate show nothing.
func Detect(head []byte) string {
	text := string(head[:min(len(head), 10)])
	switch {
	case strings.HasPrefix(text, "\x1f\x8b"):
		return Gzip
	case strings.HasPrefix(text, "\x28\xb5\x2f\xfd"):
		return Zstd
	case startsBzip2(text):
		return Bzip2
	case strings.HasPrefix(text, "x") && !utf8.Valid(head) && inflates(head):
		return Deflate
	}
	return None
}

// startsBzip2 looks in a file's first ten bytes for the signature, and then the mark of a block or of the end.
func startsBzip2(text string) bool {
	const block, end = "1AY&SY", "\x17rE8P\x90"
	return strings.HasPrefix(text, "BZh") && (strings.HasSuffix(text, block) || strings.HasSuffix(text, end))
}

// inflates tells a zlib stream from text that happens to start as one does, such as "x^2".
func inflates(head []byte) bool {
	r, err := zlib.NewReader(bytes.NewReader(head))
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err == nil || len(head) == HeadSize && errors.Is(err, io.ErrUnexpectedEOF)
}

// Decompress undoes a file's compression. Close leaves r open.
func Decompress(r io.Reader, fileName, compression string) (io.ReadCloser, error) {
	head, err := peek(r, HeadSize)
	if err != nil {
		return nil, err
	}
	switch compression {
	case ByExtension:
		compression = OfName(fileName)
	case Auto:
		compression = Detect(head.unread)
		if compression == None && OfName(fileName) == RawDeflate {
			compression = RawDeflate
		}
	}
	if compression == None || compression == "" || len(head.unread) == 0 {
		return io.NopCloser(head), nil
	}
	c := compressionNamed(compression)
	if c.reader == nil {
		return nil, diag.NotSupported.New(compression + " compression")
	}
	d := &decompressor{fileName: fileName, compression: strings.ToLower(compression)}
	d.ReadCloser, err = c.reader(head)
	if err != nil {
		return nil, d.worded(err)
	}
	return d, nil
}

type decompressor struct {
	io.ReadCloser
	fileName, compression string
}

func (d *decompressor) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.worded(err)
	}
	return n, err
}

// Close does not repeat a failure that Read has reported.
func (d *decompressor) Close() error {
	if d.ReadCloser != nil {
		_ = d.ReadCloser.Close()
		d.ReadCloser = nil
	}
	return nil
}

func (d *decompressor) worded(err error) error {
	if _, fromStorage := errors.AsType[*diag.Error](err); fromStorage || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return Truncated.New(d.fileName, d.compression).WithHint("copy or upload the file again")
	}
	return Corrupt.New(d.fileName, d.compression, strings.TrimPrefix(err.Error(), d.compression+": "))
}

// Compress returns a writer that compresses into w. Close ends the stream and leaves w open.
func Compress(w io.Writer, compression string) (io.WriteCloser, error) {
	if compression == None || compression == "" {
		return plainWriter{w}, nil
	}
	c := compressionNamed(compression)
	if c.writer == nil {
		return nil, diag.NotSupported.New(compression + " compression")
	}
	return c.writer(w)
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }

func newZstdReader(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(buffered(r), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

func newZstdWriter(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) }

func newBzip2Reader(r io.Reader) (io.ReadCloser, error) { return bzip2.NewReader(buffered(r), nil) }

func newBzip2Writer(w io.Writer) (io.WriteCloser, error) { return bzip2.NewWriter(w, nil) }

func newBrotliReader(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(brotli.NewReader(r)), nil
}

func newBrotliWriter(w io.Writer) (io.WriteCloser, error) { return brotli.NewWriterLevel(w, 4), nil }

func newZlibWriter(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil }

func newFlateReader(r io.Reader) (io.ReadCloser, error) { return flate.NewReader(r), nil }

func newFlateWriter(w io.Writer) (io.WriteCloser, error) {
	return flate.NewWriter(w, flate.DefaultCompression)
}
