package pipeline

import (
	"bytes"
	"strings"

	"copyinto/planner/plan/fault"
)

// longestHeader bounds a skipped line whose names are checked.
const longestHeader = 64 << 10

// peekLine gives the next physical line, or nil if it is too long for a header.
func (c *cutter) peekLine(endings string) ([]byte, error) {
	for {
		rest := c.pending[c.taken:]
		rest = rest[:min(len(rest), longestHeader)]
		if end := bytes.IndexAny(rest, endings); end >= 0 {
			return rest[:end], nil
		}
		if c.eof || len(rest) == longestHeader {
			return nil, nil
		}
		if err := c.readMore(); err != nil {
			return nil, err
		}
	}
}

// checkHeaderOrder notes a skipped header that has two or more columns' names where other columns are read.
func (f *openFile) checkHeaderOrder(e *engine, header []byte) {
	if len(header) == 0 || len(header) > longestHeader {
		return
	}
	names := e.scanner.Texts(header)
	fed := map[string]int{}
	for i := range names {
		if column := f.shape.columnAt(i + 1); column > 0 {
			fed[foldedName(e.plan.Columns[column-1].Name)] = column
		}
	}
	misplaced := 0
	for i, name := range names {
		named, read := fed[foldedName(name)], f.shape.columnAt(i+1)
		if named > 0 && read > 0 && named != read {
			misplaced++
		}
	}
	if misplaced > 1 {
		f.sight(fault.HeaderOrder, f.cutter.lines+1)
	}
}

func foldedName(name string) string { return strings.ToLower(bareName(name)) }
