package files

import (
	"io"
	"sync/atomic"
)

// Counter counts the stored bytes that a decoder has taken from a file.
type Counter struct {
	io.ReadCloser
	count atomic.Int64
}

func (c *Counter) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// Count may be called beside Read.
func (c *Counter) Count() int64 { return c.count.Load() }
