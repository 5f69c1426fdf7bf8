package codec

import (
	"bufio"
	"errors"
	"io"
)

// streams reads one compressed stream after another, as joining files makes them. A deflate
// reader stops at the end of the first, and would drop the rest of the file unseen.
type streams struct {
	io.ReadCloser
	input *bufio.Reader
	open  func(io.Reader) (io.ReadCloser, error)
}

// everyStream extends a reader that takes no byte past its stream from a buffered input.
func everyStream(open func(io.Reader) (io.ReadCloser, error)) func(io.Reader) (io.ReadCloser, error) {
	return func(r io.Reader) (_ io.ReadCloser, err error) {
		s := &streams{input: buffered(r), open: open}
		s.ReadCloser, err = open(s.input)
		return s, err
	}
}

func (s *streams) Read(p []byte) (int, error) {
	for {
		n, err := s.ReadCloser.Read(p)
		if errors.Is(err, io.EOF) {
			err = s.next()
		}
		if n > 0 || err != nil || len(p) == 0 {
			return n, err
		}
	}
}

func (s *streams) next() error {
	if _, err := s.input.Peek(1); err != nil {
		return err
	}
	next, err := s.open(s.input)
	if err == nil {
		s.ReadCloser = next
	}
	return err
}
