package scratch

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sort"

	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

const (
	// Rows go to disk in blocks of whole rows. A last block that is small stays in memory.
	blockSize = 64 << 10
	smallTail = 1 << 10
)

// Spool is a temporary file that any number of Rows share. The zero File is ready, and is made when first needed.
type Spool struct {
	file *File
	size int64
}

type extent struct {
	offset int64
	size   int
	// end counts the rows of this block and those before it.
	end int
}

func (s *Spool) add(block []byte) (extent, error) {
	if s.file == nil {
		file, err := NewFile()
		if err != nil {
			return extent{}, err
		}
		s.file = file
		file.Unlink()
	}
	at := extent{offset: s.size, size: len(block)}
	_, err := s.file.WriteAt(block, s.size)
	s.size += int64(len(block))
	return at, err
}

// Close discards the file, and with it all its Rows.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Discard()
	*s = Spool{}
	return err
}

// Rows are rows that were kept. The zero Rows are those of NewRows.
type Rows struct {
	spool  *Spool
	blocks []extent
	tail   []byte
	size   int
	count  int
	// near holds the rows of the block that At last read, the first of which is number nearFirst.
	near      [][]value.Value
	nearFirst int
}

// NewRows starts an empty set of rows, for a holder that cannot know when they are last read. If they come to need
// a file, it is discarded some time after that.
func NewRows() *Rows { return &Rows{} }

// NewRows starts an empty set of rows in the file.
func (s *Spool) NewRows() *Rows { return &Rows{spool: s} }

// Size is about how many bytes the rows take.
func (r *Rows) Size() int { return r.size }

// Len counts the rows.
func (r *Rows) Len() int { return r.count }

// Add keeps a copy of a row. After a failure the rows must not be read.
func (r *Rows) Add(row []value.Value) error {
	r.tail = rows.Pack(r.tail, row)
	r.count++
	if len(r.tail) < blockSize {
		return nil
	}
	return r.flush()
}

func (r *Rows) flush() error {
	if r.spool == nil {
		r.spool = &Spool{}
		runtime.AddCleanup(r, func(s *Spool) { _ = s.Close() }, r.spool) // nothing is left to hear of a failure
	}
	at, err := r.spool.add(r.tail)
	at.end = r.count
	r.blocks, r.tail, r.size = append(r.blocks, at), r.tail[:0], r.size+at.size
	return err
}

// Shrink gives back the memory of rows that are complete and may be kept for long.
func (r *Rows) Shrink() (err error) {
	if len(r.tail) > smallTail {
		err = r.flush()
	}
	r.tail = append([]byte(nil), r.tail...)
	return err
}

// Read starts at the first row.
func (r *Rows) Read() rows.Cursor { return &replay{result: r} }

// ReadFrom leaves out so many rows.
func (r *Rows) ReadFrom(first int) rows.Cursor {
	index, before := r.blockOf(first)
	return &replay{result: r, next: index, skip: first - before}
}

// blockOf gives the index of the block that holds a row, and how many rows precede that block.
func (r *Rows) blockOf(row int) (index, before int) {
	index = sort.Search(len(r.blocks), func(i int) bool { return r.blocks[i].end > row })
	if index > 0 {
		before = r.blocks[index-1].end
	}
	return index, before
}

// At gives a row, counting from 0, of rows that are complete. It stays valid, and must not be changed.
func (r *Rows) At(n int) ([]value.Value, error) {
	if n < r.nearFirst || n >= r.nearFirst+len(r.near) {
		index, before := r.blockOf(n)
		block := replay{result: r, next: index}
		if err := block.fill(); err != nil {
			return nil, err
		}
		r.near, r.nearFirst = nil, before
		for rest := block.rest; len(rest) > 0; {
			var row []value.Value
			row, rest = rows.Unpack(nil, rest)
			r.near = append(r.near, row)
		}
	}
	return r.near[n-r.nearFirst], nil
}

// Source reads the rows, which have these columns.
func (r *Rows) Source(columns []rows.Column) *rows.Source {
	return &rows.Source{Columns: columns, Open: func(context.Context) (rows.Cursor, error) { return r.Read(), nil }}
}

// replay reads kept rows.
type replay struct {
	result *Rows
	// next indexes the result's blocks; the tail comes after them.
	next, skip   int
	buffer, rest []byte
	row          []value.Value
}

func (c *replay) Next() ([]value.Value, error) {
	for {
		for len(c.rest) == 0 {
			if err := c.fill(); err != nil {
				return nil, err
			}
		}
		c.row, c.rest = rows.Unpack(c.row[:0], c.rest)
		if c.skip == 0 {
			return c.row, nil
		}
		c.skip--
	}
}

func (c *replay) fill() error {
	index, blocks := c.next, c.result.blocks
	c.next++
	switch {
	case index > len(blocks):
		return io.EOF
	case index == len(blocks):
		c.rest = c.result.tail
		return nil
	}
	c.buffer = slices.Grow(c.buffer[:0], blocks[index].size)[:blocks[index].size]
	c.rest = c.buffer
	_, err := c.result.spool.file.ReadAt(c.buffer, blocks[index].offset)
	runtime.KeepAlive(c.result) // its file may go with it
	return err
}

func (*replay) Close() error { return nil }
