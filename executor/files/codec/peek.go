package codec

import (
	"errors"
	"io"
)

// peeked is a reader whose first bytes have been looked at. After them it reads straight into the caller's buffer.
type peeked struct {
	unread []byte
	// rest is nil when unread is all there is.
	rest io.Reader
}

func peek(r io.Reader, size int) (*peeked, error) {
	head := make([]byte, size)
	n, err := fill(r, head)
	if errors.Is(err, io.EOF) {
		return &peeked{unread: head[:n]}, nil
	}
	return &peeked{head, r}, err
}

func (p *peeked) Read(buffer []byte) (int, error) {
	if len(p.unread) > 0 {
		n := copy(buffer, p.unread)
		p.unread = p.unread[n:]
		return n, nil
	}
	if p.rest == nil {
		return 0, io.EOF
	}
	return p.rest.Read(buffer)
}

// fill is io.ReadFull, except that a short read ends with the reader's own error.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}
