package parquetfile

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"copyinto/planner/value/variant"
)

// meaning is what a node's values stand for, whichever of the two kinds of annotation says so.
type meaning uint8

const (
	meansStruct meaning = iota
	meansList
	meansMap
	meansVariant

	meansBoolean
	meansInteger
	meansUnsigned
	meansDecimal
	meansFloat
	meansBytes
	meansText
	meansJSON
	meansUUID
	meansInterval
	meansDate
	meansTime
	meansTimestamp
)

// node is a group or a column of the file's schema.
type node struct {
	// key is the name as it starts a member of a JSON object.
	name, key          string
	meaning            meaning
	optional, repeated bool
	// definition is the level at which the node is present, and repetition that at which it repeats.
	definition, repetition byte
	// children are in the file's order, and sorted by name.
	children, sorted []*node
	// first and end bound the node's columns among those that are read.
	first, end int
	read       bool

	// column counts the file's columns, from 0.
	column   int
	physical format.Type
	// bits is an integer's width. Precision and scale are a decimal's.
	bits, precision, scale int
	unit                   time.Duration
	// instant is set on a timestamp that is adjusted to UTC.
	instant bool
	// zoneUnknown is set on INT96, which does not say whether it is.
	zoneUnknown bool
	// needsLogicalType is set on a time that a reader of the older annotations takes for a number.
	needsLogicalType bool
}

func (n *node) isColumn() bool { return n.meaning > meansVariant }

// maxNesting keeps levels within a byte.
const maxNesting = 250

type schemaParser struct {
	elements []format.SchemaElement
	columns  int
}

func parseSchema(elements []format.SchemaElement) (*node, error) {
	p := schemaParser{elements: elements[1:]}
	root := &node{}
	return root, p.children(root, elements[0].NumChildren.V, 0)
}

func (p *schemaParser) children(parent *node, count int32, depth int) error {
	for range count {
		if len(p.elements) == 0 || depth == maxNesting {
			return errors.New("its schema is incomplete or nests too deeply")
		}
		e := &p.elements[0]
		p.elements = p.elements[1:]
		n := &node{
			name: e.Name, key: variant.Quote(e.Name) + ":", physical: e.Type.V,
			definition: parent.definition, repetition: parent.repetition,
		}
		n.optional, n.repeated = e.RepetitionType.V == format.Optional, e.RepetitionType.V == format.Repeated
		if n.optional || n.repeated {
			n.definition++
		}
		if n.repeated {
			n.repetition++
		}
		if e.NumChildren.V == 0 && e.Type.Valid {
			n.column = p.columns
			p.columns++
			n.annotateColumn(e)
		} else if err := p.children(n, e.NumChildren.V, depth+1); err != nil {
			return err
		} else {
			n.annotateGroup(e)
		}
		// A group with no columns has no data.
		if n.isColumn() || len(n.children) > 0 {
			parent.children = append(parent.children, n)
		}
	}
	parent.sorted = slices.Clone(parent.children)
	slices.SortStableFunc(parent.sorted, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	return nil
}

func (n *node) child(name string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// element is a list's item. Older writers leave out the group that wraps it.
func (n *node) element() (item *node, wrapped bool) {
	r := n.children[0]
	if len(r.children) != 1 || r.name == "array" || r.name == n.name+"_tuple" || r.children[0].repeated {
		return r, false
	}
	return r.children[0], true
}

// follow descends through structs for as long as a path names their members, and returns the rest of it.
func (n *node) follow(path variant.Path) (*node, variant.Path) {
	for len(path) > 0 && n.meaning == meansStruct && !n.repeated && !path[0].IsIndex && n.child(path[0].Key) != nil {
		n, path = n.child(path[0].Key), path[1:]
	}
	return n, path
}

// markRead notes that all of a node's columns are needed.
func (n *node) markRead() {
	n.read = true
	for _, c := range n.children {
		c.markRead()
	}
}

// prune drops what is not read, and appends the columns that are.
func (n *node) prune(columns []*node) []*node {
	n.first = len(columns)
	if n.isColumn() && n.read {
		columns = append(columns, n)
	}
	for _, c := range n.children {
		columns = c.prune(columns)
	}
	n.end = len(columns)
	unread := func(c *node) bool { return c.first == c.end }
	n.children, n.sorted = slices.DeleteFunc(n.children, unread), slices.DeleteFunc(n.sorted, unread)
	return columns
}
