package pages

import (
	"encoding/binary"
	"errors"
	"io"
)

// ErrDamaged is a page that is not what the file format puts in its place.
var ErrDamaged = errors.New("a table's pages are damaged")

// deepestTree is SQLite's own limit, and ends the walk of pages that point at each other.
const deepestTree = 20

// Tree walks a table's pages in the order of its rows.
type Tree struct {
	read func(number uint32) ([]byte, error)
	// usable is the size of a page, less what the file reserves at its end.
	usable int
	// unread holds the pages that are still to come at each level, from the root down.
	unread [][]uint32
}

// NewTree starts at a table's root. read gives a copy of a page, which the tree's leaves keep.
func NewTree(root uint32, usable int, read func(number uint32) ([]byte, error)) *Tree {
	return &Tree{read: read, usable: usable, unread: [][]uint32{{root}}}
}

// Header is what a reader needs of the start of a database file.
type Header struct {
	Usable int
	// IsPlain is set when text is UTF-8, and no page moves but by a write to its own table.
	IsPlain bool
}

// HeaderOf reads a file's first page.
func HeaderOf(first []byte) Header {
	const reserved, autoVacuum, textEncoding, utf8 = 20, 52, 56, 1
	number := func(at int) uint32 { return binary.BigEndian.Uint32(first[at:]) }
	return Header{len(first) - int(first[reserved]), number(autoVacuum) == 0 && number(textEncoding) == utf8}
}

// Next gives the next leaf, or io.EOF after the last. It panics on some damage, as a Leaf's methods do.
func (t *Tree) Next() (Leaf, error) {
	for len(t.unread) > 0 {
		level := &t.unread[len(t.unread)-1]
		if len(*level) == 0 {
			t.unread = t.unread[:len(t.unread)-1]
			continue
		}
		data, err := t.read((*level)[0])
		*level = (*level)[1:]
		switch {
		case err != nil:
			return Leaf{}, err
		case data[0] == leafPage:
			return t.leaf(data)
		case data[0] != interiorPage || len(t.unread) == deepestTree:
			return Leaf{}, ErrDamaged
		}
		t.unread = append(t.unread, children(data))
	}
	return Leaf{}, io.EOF
}

func cellCount(data []byte) int { return int(binary.BigEndian.Uint16(data[3:])) }

func cellAt(data []byte, headerSize, index int) []byte {
	return data[binary.BigEndian.Uint16(data[headerSize+2*index:]):]
}

func children(data []byte) []uint32 {
	numbers := make([]uint32, cellCount(data), cellCount(data)+1)
	for i := range numbers {
		numbers[i] = binary.BigEndian.Uint32(cellAt(data, interiorHeaderSize, i))
	}
	return append(numbers, binary.BigEndian.Uint32(data[leafHeaderSize:]))
}

// Leaf is a page of rows.
type Leaf struct {
	data []byte
	// long has the records that went on in other pages, by their rows' indexes.
	long map[int][]byte
	size int
}

func (t *Tree) leaf(data []byte) (_ Leaf, err error) {
	l := Leaf{data: data, size: len(data)}
	for i := range l.Len() {
		cell := cellAt(data, leafHeaderSize, i)
		size, sizeBytes := varint(cell)
		if size <= uint64(t.usable-pageSize+MaxRecord) {
			continue
		}
		if l.long == nil {
			l.long = map[int][]byte{}
		}
		_, idBytes := rowID(cell[sizeBytes:])
		if l.long[i], err = t.gather(cell[sizeBytes+idBytes:], size); err != nil {
			return l, err
		}
		l.size += int(size)
	}
	return l, nil
}

// gather joins the start of a record to the rest, which is in a chain of pages.
func (t *Tree) gather(start []byte, size uint64) ([]byte, error) {
	const link, longestRecord = 4, 1 << 31
	if size >= longestRecord {
		return nil, ErrDamaged
	}
	least := (t.usable-12)*32/255 - 23
	local := least + (int(size)-least)%(t.usable-link)
	if local > t.usable-pageSize+MaxRecord {
		local = least
	}
	record := append(make([]byte, 0, size), start[:local]...)
	for next := start[local:]; len(record) < int(size); {
		data, err := t.read(binary.BigEndian.Uint32(next))
		if err != nil {
			return nil, err
		}
		record = append(record, data[link:min(t.usable, link+int(size)-len(record))]...)
		next = data
	}
	return record, nil
}

// Len is the number of rows.
func (l *Leaf) Len() int { return cellCount(l.data) }

// Size is about the number of bytes that the rows take.
func (l *Leaf) Size() int { return l.size }

// Row gives the id and the record of the row at index.
func (l *Leaf) Row(index int) (id int64, record []byte) {
	cell := cellAt(l.data, leafHeaderSize, index)
	size, sizeBytes := varint(cell)
	id, idBytes := rowID(cell[sizeBytes:])
	if l.long != nil && l.long[index] != nil {
		return id, l.long[index]
	}
	return id, cell[sizeBytes+idBytes:][:size]
}

// rowID reads a varint that may have a ninth byte, of which all eight bits count.
func rowID(b []byte) (id int64, size int) {
	for ; size < maxVarint-1; size++ {
		id = id<<7 | int64(b[size]&0x7f)
		if b[size] < 0x80 {
			return id, size + 1
		}
	}
	return id<<8 | int64(b[size]), maxVarint
}

// Exceeds reports whether the table's leaves take so many bytes. It ends the walk.
func (t *Tree) Exceeds(bytes int) (bool, error) {
	root, err := t.read(t.unread[0][0])
	t.unread = nil
	if err != nil {
		return false, err
	}
	if root[0] != interiorPage {
		return bytes == 0, nil
	}
	if (cellCount(root)+1)*t.usable >= bytes {
		return true, nil
	}
	last, err := t.read(binary.BigEndian.Uint32(root[leafHeaderSize:]))
	return err == nil && last[0] == interiorPage, err
}
