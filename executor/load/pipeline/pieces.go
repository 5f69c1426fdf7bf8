package pipeline

import (
	"errors"
	"io"
	"math"
	"sort"

	"copyinto/executor/sqlite/pages"
)

// piece is those of a leaf's rows whose slots are all in one leaf of each annex. So its size has a bound, however many
// matches a row has: that row is in as many pieces as it takes.
type piece struct {
	leaf *pages.Leaf
	// annexes has nil for one that has ended.
	annexes []*pages.Leaf
	// from and to are the least and the greatest id.
	from, to int64
}

func (p piece) size() int {
	size := p.leaf.Size()
	for _, leaf := range p.annexes {
		if leaf != nil {
			size = max(size, leaf.Size())
		}
	}
	return size
}

// rows gives the range of the piece's indexes in its leaf.
func (p piece) rows() (first, end int) {
	if len(p.annexes) == 0 {
		return 0, p.leaf.Len()
	}
	first = sort.Search(p.leaf.Len(), func(i int) bool { return idAt(p.leaf, i) >= p.from })
	end = sort.Search(p.leaf.Len(), func(i int) bool { return idAt(p.leaf, i) > p.to })
	return first, end
}

func idAt(leaf *pages.Leaf, index int) int64 {
	id, _ := leaf.Row(index)
	return id
}

// leafReader holds the current leaf of a table or an annex.
type leafReader struct {
	tree *pages.Tree
	idAt func(leaf *pages.Leaf, index int) int64
	// leaf is nil before the first and after the last. Its ids go from first to last.
	leaf        *pages.Leaf
	first, last int64
}

func (r *leafReader) advance() error {
	for {
		leaf, err := r.tree.Next()
		switch {
		case errors.Is(err, io.EOF):
			r.leaf, r.last = nil, math.MaxInt64
			return nil
		case err != nil:
			return err
		case leaf.Len() > 0:
			r.leaf, r.first, r.last = &leaf, r.idAt(&leaf, 0), r.idAt(&leaf, leaf.Len()-1)
			return nil
		}
	}
}

// pieceCutter reads a table and its annexes in step.
type pieceCutter struct {
	// readers are the table's, and then the annexes'.
	readers []leafReader
	latest  piece
}

func newPieceCutter(config *ScanConfig) *pieceCutter {
	c := &pieceCutter{readers: []leafReader{{tree: config.Table.Tree, idAt: idAt}}}
	for _, annex := range config.Annexes {
		c.readers = append(c.readers, leafReader{tree: annex.Tree, idAt: ownerAt})
	}
	return c
}

// next gives io.EOF after the last piece.
func (c *pieceCutter) next() (piece, error) {
	from, err := c.advance()
	table := &c.readers[0]
	if err != nil {
		return piece{}, err
	}
	if table.leaf == nil {
		return piece{}, io.EOF
	}
	c.latest = piece{leaf: table.leaf, from: from, to: table.last}
	for _, annex := range c.readers[1:] {
		c.latest.annexes, c.latest.to = append(c.latest.annexes, annex.leaf), min(c.latest.to, annex.last)
	}
	return c.latest, nil
}

// advance replaces the leaves that the latest piece has used up, and gives the least id of the next.
func (c *pieceCutter) advance() (from int64, err error) {
	isFirst, reached := c.latest.leaf == nil, c.latest.to
	for i := len(c.readers) - 1; i >= 0; i-- {
		r := &c.readers[i]
		if !isFirst && r.last != reached {
			continue
		}
		if err := r.advance(); err != nil {
			return 0, err
		}
		if hasMoreMatches := !isFirst && r.leaf != nil && r.first == reached; hasMoreMatches {
			return reached, nil
		}
	}
	if isFirst {
		return math.MinInt64, nil
	}
	return reached + 1, nil
}
