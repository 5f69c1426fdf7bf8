package pipeline

import (
	"bytes"
	"errors"
	"io"

	"copyinto/executor/files/codec"
	"copyinto/executor/format/delimited"
	"copyinto/grammar/diag"
)

// cutter reads a delimited file serially: record by record at its top, then in chunks.
type cutter struct {
	text    *codec.Text
	scanner *delimited.Scanner
	// pending[taken:] has been read but not handed out, and starts offset bytes into the text.
	pending []byte
	taken   int
	offset  int64
	// lines counts the line feeds that were handed out record by record.
	lines int64
	eof   bool
}

const firstRead = 2 << 10

func recordTooLong(file string, line int64) error {
	err := diag.OverLimit.New("the record at "+placeOf(file, line), "128 MiB")
	return err.WithHint("check the row terminator, and look for a quote that never closes")
}

// fill reads until the buffer is full or the text ends.
func (c *cutter) fill(buffer []byte) (n int, err error) {
	for n < len(buffer) && !c.eof && err == nil {
		var more int
		more, err = c.text.Read(buffer[n:])
		n += more
		if errors.Is(err, io.EOF) {
			c.eof, err = true, nil
		}
	}
	return n, err
}

// readMore at least doubles what is pending, so that a long record is scanned only a few times.
func (c *cutter) readMore() error {
	rest := c.pending[c.taken:]
	size := min(max(2*len(rest), firstRead, cap(c.pending)), delimited.MaxRecord+2*c.scanner.Lookahead())
	buffer := c.pending[:cap(c.pending)]
	if size > len(buffer) {
		buffer = make([]byte, size)
	}
	kept := copy(buffer, rest)
	n, err := c.fill(buffer[kept:])
	c.pending, c.taken = buffer[:kept+n], 0
	return err
}

func (c *cutter) take(n int) {
	c.lines += int64(countLines(c.pending[c.taken:][:n]))
	c.taken += n
	c.offset += int64(n)
}

// skipLine passes over one physical line, which ends in any of the given bytes or in CR LF, and adds it to a count.
// It reports whether the text goes on.
func (c *cutter) skipLine(endings string, count *lineCount) (bool, error) {
	take := func(n int) {
		count.add(c.pending[c.taken:][:n])
		c.take(n)
	}
	for {
		c.text.Release(c.offset)
		rest := c.pending[c.taken:]
		switch end := bytes.IndexAny(rest, endings); {
		case end < 0:
			take(len(rest))
			if c.eof {
				return false, nil
			}
		case bytes.HasPrefix(rest[end:], []byte("\r\n")):
			take(end + 2)
			return true, nil
		case end+1 < len(rest) || c.eof:
			take(end + 1)
			return true, nil
		default:
			take(end)
		}
		if err := c.readMore(); err != nil {
			return false, err
		}
	}
}

// peekRecord scans the next record, which the text it returns starts with; nil when there is none.
func (c *cutter) peekRecord(name string, width int, r *delimited.Record) ([]byte, error) {
	c.text.Release(c.offset)
	for {
		rest := c.pending[c.taken:]
		found := len(rest) > 0 && c.scanner.Record(rest, 0, width, r, nil)
		switch {
		case found && r.End > delimited.MaxRecord:
			return nil, recordTooLong(name, c.lines+1)
		case found && (c.eof || int(r.End)+c.scanner.Lookahead() <= len(rest)):
			return rest, nil
		case c.eof:
			return nil, nil
		}
		if err := c.readMore(); err != nil {
			return nil, err
		}
	}
}

// cut fills in the next chunk of about size bytes, and reports whether it is the last.
func (c *cutter) cut(next *chunk, size int) (last bool, err error) {
	lookahead := c.scanner.Lookahead()
	if cap(next.buffer) < size+lookahead {
		next.buffer = make([]byte, size+lookahead)
	}
	buffer := next.buffer[:size+lookahead]
	copied := copy(buffer, c.pending[c.taken:])
	n, err := c.fill(buffer[copied:])
	if err != nil {
		return true, err
	}
	next.data, next.offset = buffer[:copied+n], c.offset
	last = c.eof && c.taken+copied == len(c.pending)
	if last {
		next.limit = len(next.data)
		return true, nil
	}
	next.limit = c.scanner.GuessCut(next.data, size)
	c.offset += int64(next.limit)
	if n == 0 {
		c.taken += next.limit
	} else {
		c.pending, c.taken = append(c.pending[:0], next.data[next.limit:]...), 0
	}
	return false, nil
}
