package parquetfile

import (
	"bytes"
	"sync"
	"sync/atomic"
)

// page is a decoded page of one column. It has a level for each value or null, and a datum for each value.
type page struct {
	column *node
	// users counts the holders that have yet to release it, and stored is its size in the file, decompressed.
	users  atomic.Int32
	stored int64
	levels int
	// repetitions are empty where they would all be zero, and definitions where every level has a value.
	repetitions, definitions []byte
	// present is the definition level of a value.
	present byte
	// indexes, when set, lead from a datum to its place in the dictionary, which values then are.
	indexes []int32
	values
	// plain, own and ownIndexes are the memory that the column's next page may use again.
	plain      []byte
	own        valueRoom
	ownIndexes []int32
}

// sparePages are a column's released pages. A sync.Pool would keep one more for each core, and a page can be huge.
type sparePages struct {
	sync.Mutex
	pages []*page
}

// newPage gives a page that has one user.
func (n *node) newPage() *page {
	n.spare.Lock()
	defer n.spare.Unlock()
	if len(n.spare.pages) == 0 {
		n.spare.pages = append(n.spare.pages, &page{column: n, present: n.definition})
	}
	last := len(n.spare.pages) - 1
	p := n.spare.pages[last]
	n.spare.pages = n.spare.pages[:last]
	p.users.Store(1)
	return p
}

func (p *page) release() {
	if p.users.Add(-1) > 0 {
		return
	}
	p.values, p.indexes = values{}, nil
	spare := &p.column.spare
	spare.Lock()
	defer spare.Unlock()
	spare.pages = append(spare.pages, p)
}

// run is a range of a page's levels, and the place of its first datum.
type run struct {
	page             *page
	level, end, next int
}

// cursor walks the runs of one column.
type cursor struct {
	run
	rest []run
}

func newCursor(runs []run) cursor { return cursor{runs[0], runs[1:]} }

func (c *cursor) definition() byte {
	if len(c.page.definitions) == 0 {
		return c.page.present
	}
	return c.page.definitions[c.level]
}

// repeatsAt reports whether the next level adds an item to the list at this depth.
func (c *cursor) repeatsAt(repetition byte) bool {
	return c.level < c.end && c.page.repetitions[c.level] == repetition
}

// take passes one level, and gives its value if it has one.
func (c *cursor) take() (d datum, ok bool) {
	if ok = c.hasValue(); ok {
		d = c.nextValue()
	}
	c.pass(1)
	return d, ok
}

func (c *cursor) hasValue() bool { return c.definition() == c.page.present }

// nextValue counts the value of a level that has one.
func (c *cursor) nextValue() datum {
	p, at := c.page, c.next
	c.next++
	if p.indexes != nil {
		at = int(p.indexes[at])
	}
	return datum{&p.values, at}
}

// pass moves on by so many levels of the run, whose values have been counted.
func (c *cursor) pass(levels int) {
	c.level += levels
	if c.level == c.end && len(c.rest) > 0 {
		*c = newCursor(c.rest)
	}
}

// noValue is the place of a level that has no value.
const noValue = -1

// takeMany passes up to a level for each of places, within one page. It gives the place of each one's value.
func (c *cursor) takeMany(places []int32) (*values, []int32) {
	p, next := c.page, c.next
	places = places[:min(len(places), c.end-c.level)]
	count := run{page: p, level: c.level, end: c.level + len(places)}.values()
	// The values' places come first, and then move back to their levels.
	if p.indexes != nil {
		copy(places, p.indexes[next:next+count])
	} else {
		for i := range places[:count] {
			places[i] = int32(next + i)
		}
	}
	c.next += count
	for i := len(places) - 1; i >= count; i-- {
		place := int32(noValue)
		if p.definitions[c.level+i] == p.present {
			count--
			place = places[count]
		}
		places[i] = place
	}
	c.pass(len(places))
	return &p.values, places
}

// skipRow passes the rest of a row.
func (c *cursor) skipRow() {
	for c.take(); c.level < c.end && len(c.page.repetitions) > 0 && c.page.repetitions[c.level] != 0; {
		c.take()
	}
}

// cut finds where so many rows end, and how many of them the run lacks.
func (r run) cut(rows int) (end, lacking int) {
	if len(r.page.repetitions) == 0 {
		taken := min(rows, r.end-r.level)
		return r.level + taken, rows - taken
	}
	for end = r.level; end < r.end; end++ {
		if r.page.repetitions[end] == 0 {
			if rows == 0 {
				break
			}
			rows--
		}
	}
	return end, rows
}

func (r run) values() int {
	if len(r.page.definitions) == 0 {
		return r.end - r.level
	}
	return bytes.Count(r.page.definitions[r.level:r.end], []byte{r.page.present})
}
