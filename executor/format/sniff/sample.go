// Package sniff works out how a file is written from its first bytes. It serves
// the load command, which is told nothing, and the doctor, which doubts what it was told.
package sniff

import (
	"bytes"
	"context"
	"errors"
	"io"

	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/format"
	"copyinto/planner/plan"
)

const (
	sampleBytes = 128 << 10
	// sampleLines is how many lines a sample grows to hold, up to largestSample.
	sampleLines   = 20
	largestSample = 32 << 20
	tailBytes     = 4 << 10
)

// Sample is the start of a file.
type Sample struct {
	// Name is the file's, whose ending may suggest a separator.
	Name        string
	Compression string
	Type        plan.FileType
	// Natural reads a file whose records describe themselves, as people would expect.
	Natural plan.Format
	// Charset names the character set that was read; Marked says that a byte-order mark chose it.
	Charset string
	Marked  bool
	Text    []byte
	// Whole is set when Text is all of the file.
	Whole bool
	// LastLine is the file's last that is not blank; "" when finding it would take reading the whole file.
	LastLine string
}

// Take reads the start of a file, in the given encoding or, for "", as its byte-order mark says.
func Take(ctx context.Context, file *files.File, encoding string) (*Sample, error) {
	reader, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	head, err := io.ReadAll(io.LimitReader(reader, codec.HeadSize))
	if err != nil {
		return nil, err
	}
	s := &Sample{Name: file.Name, Compression: codec.OfFile(file.Name, head)}
	plain, err := codec.Decompress(io.MultiReader(bytes.NewReader(head), reader), file.URL, s.Compression)
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	head, err = io.ReadAll(io.LimitReader(plain, codec.HeadSize))
	if err != nil {
		return nil, err
	}
	if format, isBinary := format.OfSignature(head); isBinary && (s.Compression == codec.None || !format.Seeks) {
		s.setType(format)
		return s, nil
	}
	text, err := codec.Open(io.MultiReader(bytes.NewReader(head), plain), file.URL, plan.Codec{Encoding: encoding})
	if err != nil {
		return nil, err
	}
	defer text.Close()
	buffer := new(bytes.Buffer)
	for !s.Whole && buffer.Len() < largestSample && lineCount(buffer.Bytes()) < sampleLines {
		more := max(sampleBytes, buffer.Len())
		room := make([]byte, 0, buffer.Len()+more+bytes.MinRead) // left to itself, the buffer takes twice that
		buffer = bytes.NewBuffer(append(room, buffer.Bytes()...))
		_, err := io.CopyN(buffer, text, int64(more))
		s.Whole = errors.Is(err, io.EOF)
		if err != nil && !s.Whole {
			return nil, err
		}
	}
	s.Text, s.Charset, s.Marked = buffer.Bytes(), text.Charset().Name, text.Marked()
	s.setType(format.OfText(file.Name, s.Text))
	tail := s.Text
	if !s.Whole {
		if s.Compression != codec.None || s.Charset != "UTF8" {
			return s, nil
		}
		tail = make([]byte, tailBytes)
		if _, err := reader.ReadAt(tail, file.Size-tailBytes); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	tail = bytes.TrimRight(tail, " \t\r\n,;")
	s.LastLine = string(tail[bytes.LastIndexAny(tail, "\r\n")+1:])
	return s, nil
}

func lineCount(text []byte) int {
	return max(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r")))
}

func (s *Sample) setType(format format.Format) {
	s.Type, s.Natural.Type = format.Type, format.Type
	if format.Natural != nil {
		format.Natural(&s.Natural, s.Text)
	}
}

// LineEnding is the first line ending in the sample, or "" when it has none.
func (s *Sample) LineEnding() string { return firstLineEnding(s.Text) }

func firstLineEnding(text []byte) string {
	switch i := bytes.IndexAny(text, "\r\n"); {
	case i < 0:
		return ""
	case bytes.HasPrefix(text[i:], []byte("\r\n")):
		return "\r\n"
	default:
		return string(text[i])
	}
}
