package rows

import (
	"fmt"
	"io"

	"copyinto/planner/value"
)

// Ahead returns a Cursor that reads c on another goroutine while its rows are used; a small result starts none.
// Until it is closed, its reader must leave alone all that c uses, such as the database.
func Ahead(c Cursor) Cursor {
	switch c := c.(type) {
	case *sliceCursor:
		return c
	case Observer:
		c.ReadSourceAhead()
		return c
	}
	return &aheadCursor{filler: filler{source: c}}
}

// Observer is a Cursor that does some work with another's rows as they pass.
// That work belongs on the reader's goroutine, as a query's own is the busier.
type Observer interface {
	Cursor
	ReadSourceAhead()
}

const (
	// batchSize is how many bytes of rows are handed over at a time.
	batchSize = 128 << 10
	// batches lets either side run on while the other is held up.
	batches   = 4
	cacheLine = 64
)

// batch holds some rows, and then the error that ended them, if any has. The rows are
// packed, since values and their text in many places cost far more to move between cores.
type batch struct {
	block []byte
	end   error
}

// filler packs rows in a block of its own, and then copies them. Memory that another core
// has just read is slow to write a little at a time between the driver's locks.
type filler struct {
	source Cursor
	own    []byte
}

func (f *filler) fill(b *batch) *batch {
	b.end = f.pack()
	if len(f.own) > 2*batchSize {
		b.block, f.own = f.own, nil // a huge row is not copied
	} else {
		b.block = append(b.block[:0], f.own...)
	}
	return b
}

// pack turns a panic into an error, as on a goroutine of its own no caller could recover it.
func (f *filler) pack() (err error) {
	source, block := f.source, f.own[:0]
	defer func() {
		f.own = block
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	for len(block) < batchSize {
		row, err := source.Next()
		if err != nil {
			return err
		}
		block = Pack(block, row)
	}
	return nil
}

type aheadCursor struct {
	filler
	current *batch
	// rest is what remains of current's block. It changes with each row, so it shares no cache line with
	// what the source uses.
	_    [cacheLine]byte
	rest []byte
	row  []value.Value
	_    [cacheLine]byte
	// Batches go round through empty and full. The reading goroutine closes full as it ends.
	empty, full chan *batch
}

func (c *aheadCursor) Next() ([]value.Value, error) {
	for len(c.rest) == 0 {
		switch {
		case c.current == nil:
			c.current = c.fill(&batch{})
			if c.current.end == nil {
				c.start()
			}
		case c.current.end != nil:
			return nil, c.current.end
		default:
			c.empty <- c.current
			c.current = <-c.full
		}
		c.rest = c.current.block
	}
	c.row, c.rest = Unpack(c.row[:0], c.rest)
	return c.row, nil
}

func (c *aheadCursor) start() {
	empty, full := make(chan *batch, batches), make(chan *batch, batches)
	for range batches - 1 {
		empty <- &batch{}
	}
	c.empty, c.full = empty, full
	go func() {
		defer close(full)
		for b := range empty {
			last := c.fill(b).end != nil
			full <- b
			if last {
				return
			}
		}
	}()
}

// Close takes back the batches that are not begun, and waits for the one that is.
func (c *aheadCursor) Close() error {
	if c.empty != nil {
		close(c.empty)
		for range c.empty {
		}
		for range c.full {
		}
	}
	c.empty, c.current, c.rest = nil, &batch{end: io.EOF}, nil
	return c.source.Close()
}
