package pages

import (
	"encoding/binary"
	"io"
	"sort"

	"copyinto/planner/value"
)

// A scratch file is a database of one table. Page 1 is its schema, page 2 the table's root, and the rest are leaves.
const (
	pageSize  = 64 << 10
	maxLeaves = 16
	rootPage  = 2
	// FileSize is the size of every scratch file, however few of its pages are in use.
	FileSize = (rootPage + maxLeaves) * pageSize
	// MaxRecord is the longest record that needs no overflow page, and so the longest that a scratch file takes.
	MaxRecord = pageSize - 35
	// TableName is the name of a scratch file's table.
	TableName = "scratch"
)

const (
	fileHeaderSize     = 100
	leafHeaderSize     = 8
	interiorHeaderSize = 12
	leafPage           = 0x0d
	interiorPage       = 0x05
)

// FirstPage is the start of a scratch file whose table has these column definitions.
func FirstPage(columns string) []byte {
	data := make([]byte, pageSize)
	copy(data, "SQLite format 3\x00")
	// The page size (1 stands for 65536), the versions for writing and reading, no reserved bytes, and three fixed
	// fractions.
	copy(data[16:], []byte{0, 1, 1, 1, 0, 64, 32, 32})
	const changeCounter, pageCount, schemaCookie, schemaFormat, textEncoding, validFor = 24, 28, 40, 44, 56, 92
	header := map[int]uint32{
		changeCounter: 1,
		pageCount:     FileSize / pageSize,
		schemaCookie:  1,
		schemaFormat:  4,
		textEncoding:  1,
		validFor:      1,
	}
	for offset, n := range header {
		binary.BigEndian.PutUint32(data[offset:], n)
	}
	name := value.OfText(TableName)
	create := value.OfText("CREATE TABLE " + TableName + "(" + columns + ")")
	schema := []value.Value{value.OfText("table"), name, name, value.OfInt(rootPage), create}
	p := newPage(data, fileHeaderSize, leafHeaderSize)
	p.addRow(1, AppendRecord(nil, schema))
	p.finish(leafPage)
	return data
}

// page is a b-tree page being filled. Pointers to its cells grow up from the header, and the cells down from the end.
type page struct {
	data                 []byte
	header, pointer, top int
	cells                int
}

func newPage(data []byte, header, size int) page {
	return page{data: data, header: header, pointer: header + size, top: pageSize}
}

// addCell returns the empty space of a new cell, or nil if the page is too full.
func (p *page) addCell(size int) []byte {
	if p.top-size < p.pointer+2 {
		return nil
	}
	p.top -= size
	binary.BigEndian.PutUint16(p.data[p.pointer:], uint16(p.top))
	p.pointer += 2
	p.cells++
	return p.data[p.top:p.top]
}

func (p *page) addRow(rowID int64, record []byte) bool {
	cell := p.addCell(varintSize(uint64(len(record))) + varintSize(uint64(rowID)) + len(record))
	if cell != nil {
		cell = appendVarint(appendVarint(cell, uint64(len(record))), uint64(rowID))
		copy(cell[len(cell):cap(cell)], record)
	}
	return cell != nil
}

// addCells takes as many of the records from index from up to index to as fit, in one copy, and returns how many that
// is. It stops at one that is too long for its prefix.
func (p *page) addCells(r *Records, from, to, firstID int) int {
	start, room := r.start(from), p.top-p.pointer
	ends := r.ends[from:to]
	ends = ends[:sort.Search(len(ends), func(i int) bool { return ends[i]-start+2*(i+1) > room })]
	for i := 0; r.longest > longestPrefixed && i < len(ends); i++ {
		if len(r.At(from+i)) > longestPrefixed {
			ends = ends[:i]
		}
	}
	cells := r.data[start:r.start(from+len(ends))]
	p.top -= len(cells)
	copy(p.data[p.top:], cells)
	data, pointer, shift, at := (*[pageSize]byte)(p.data), p.pointer, p.top-start, p.top
	for i, next := range ends {
		binary.BigEndian.PutUint16(data[pointer+2*i:][:2], uint16(at))
		putRowID((*[prefixSize]byte)(data[at:]), firstID+i)
		at = next + shift
	}
	p.pointer, p.cells = pointer+2*len(ends), p.cells+len(ends)
	return len(ends)
}

// A cell starts with two varints: its record's length and its row id. Written with leading zeros,
// they take the same room for all rows, so a worker can leave that room before it knows either.
const (
	prefixSize      = 2 + 3
	longestPrefixed = 1<<14 - 1
)

func putLength(prefix *[prefixSize]byte, length int) {
	prefix[0], prefix[1] = byte(length>>7)|0x80, byte(length)&0x7f
}

func putRowID(prefix *[prefixSize]byte, rowID int) {
	prefix[2], prefix[3], prefix[4] = byte(rowID>>14)|0x80, byte(rowID>>7)|0x80, byte(rowID)&0x7f
}

func (p *page) finish(kind byte) {
	header := p.data[p.header : p.header+leafHeaderSize]
	clear(header)
	header[0] = kind
	binary.BigEndian.PutUint16(header[3:], uint16(p.cells))
	binary.BigEndian.PutUint16(header[5:], uint16(p.top))
}

// Table gathers the rows of a scratch file. The zero Table is empty.
type Table struct {
	// data holds the root and the leaves.
	data []byte
	leaf page
	// lastIDs has the highest row id of each leaf.
	lastIDs []int64
	rows    int
}

// Len is the number of rows.
func (t *Table) Len() int { return t.rows }

// Add takes a record of at most MaxRecord bytes, unless the table is full. Row ids must rise.
func (t *Table) Add(rowID int64, record []byte) bool {
	if t.rows == 0 || !t.leaf.addRow(rowID, record) {
		if len(t.lastIDs) == maxLeaves {
			return false
		}
		t.startLeaf()
		t.leaf.addRow(rowID, record)
	}
	t.lastIDs[len(t.lastIDs)-1] = rowID
	t.rows++
	return true
}

// AddRun is Add for the records from index from up to index to, each of which has its place in the table as its row id.
// It returns how many it took. The next one may be too long for this way, and still suit Add.
func (t *Table) AddRun(r *Records, from, to int) int {
	if t.rows == 0 {
		return 0
	}
	n := t.leaf.addCells(r, from, to, t.rows)
	t.rows += n
	t.lastIDs[len(t.lastIDs)-1] = int64(t.rows - 1)
	return n
}

func (t *Table) startLeaf() {
	if t.data == nil {
		t.data = make([]byte, FileSize-pageSize)
	}
	if t.rows > 0 {
		t.leaf.finish(leafPage)
	}
	t.lastIDs = append(t.lastIDs, 0)
	t.leaf = newPage(t.data[len(t.lastIDs)*pageSize:][:pageSize], 0, leafHeaderSize)
}

// Save replaces the rows of a scratch file with these, of which there must be some.
func (t *Table) Save(file io.WriterAt) error {
	t.leaf.finish(leafPage)
	leaves := len(t.lastIDs)
	used := t.data[:(1+leaves)*pageSize]
	if leaves == 1 {
		used = t.leaf.data // a lone leaf is the root
	} else {
		root := newPage(used[:pageSize], 0, interiorHeaderSize)
		for i, lastID := range t.lastIDs[:leaves-1] {
			cell := root.addCell(4 + varintSize(uint64(lastID)))
			appendVarint(binary.BigEndian.AppendUint32(cell, uint32(rootPage+1+i)), uint64(lastID))
		}
		root.finish(interiorPage)
		binary.BigEndian.PutUint32(root.data[leafHeaderSize:], uint32(rootPage+leaves))
	}
	_, err := file.WriteAt(used, (rootPage-1)*pageSize)
	return err
}

// Reset empties the table, and keeps its memory.
func (t *Table) Reset() { t.lastIDs, t.rows = t.lastIDs[:0], 0 }
