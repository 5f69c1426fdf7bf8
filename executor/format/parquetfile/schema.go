package parquetfile

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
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
	name               string
	key                []byte
	meaning            meaning
	optional, repeated bool
	// definition is the level at which the node is present, and repetition that at which it repeats.
	definition, repetition byte
	// children are in the file's order, and sorted by name.
	children, sorted []*node
	// first and end bound the node's columns among those that are read.
	first, end int
	// assembled is set when the values are read as JSON.
	read, assembled bool
	// wraps is set on a list whose repeated group only wraps its item.
	wraps bool

	// column counts the file's columns, from 0.
	column   int
	physical format.Type
	// size is how many bytes each plain value takes; 0 for booleans, and for arrays of any length.
	size  int
	spare sparePages
	// bits is an integer's width. Precision and scale are a decimal's.
	bits, precision, scale int
	unit                   time.Duration
	// instant is set on a timestamp that is adjusted to UTC.
	instant bool
	// shifted is set on a time of day that is adjusted to UTC, which may have taken it into another day.
	shifted bool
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

func parseSchema(metadata *format.FileMetaData) (*node, error) {
	if len(metadata.Schema) == 0 {
		return nil, errors.New("it has no schema")
	}
	p := schemaParser{elements: metadata.Schema[1:]}
	root := &node{}
	if err := p.children(root, metadata.Schema[0].NumChildren.V, 0); err != nil {
		return nil, err
	}
	for _, group := range metadata.RowGroups {
		if len(group.Columns) != p.columns {
			return nil, errors.New("a row group has other columns than its schema")
		}
	}
	return root, nil
}

func (p *schemaParser) children(parent *node, count int32, depth int) error {
	for range count {
		if len(p.elements) == 0 || depth == maxNesting {
			return errors.New("its schema is incomplete or nests too deeply")
		}
		e := &p.elements[0]
		p.elements = p.elements[1:]
		n := &node{name: e.Name, physical: e.Type.V, definition: parent.definition, repetition: parent.repetition}
		n.optional, n.repeated = e.RepetitionType.V == format.Optional, e.RepetitionType.V == format.Repeated
		if n.optional || n.repeated {
			n.definition++
		}
		if n.repeated {
			n.repetition++
		}
		if err := p.describe(n, e, depth); err != nil {
			return err
		}
		// A group with no columns has no data.
		if n.isColumn() || len(n.children) > 0 {
			parent.children = append(parent.children, n)
		}
	}
	nameApart(parent.children)
	for _, n := range parent.children {
		n.wraps = n.meaning == meansList && n.wrapsItem()
	}
	parent.sorted = slices.Clone(parent.children)
	slices.SortStableFunc(parent.sorted, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	return nil
}

func (p *schemaParser) describe(n *node, e *format.SchemaElement, depth int) error {
	if e.NumChildren.V == 0 && e.Type.Valid {
		n.column = p.columns
		p.columns++
		return n.annotateColumn(e)
	}
	err := p.children(n, e.NumChildren.V, depth+1)
	n.annotateGroup(e)
	return err
}

// nameApart lets every node be found by its name. One that repeats a name gets the first free of name_1, name_2
// and so on, and one with no name is called by its place.
func nameApart(siblings []*node) {
	// owners has the first node of each name, and suffixes the last number that was tried after it.
	owners, suffixes := map[string]*node{}, map[string]int{}
	for _, n := range slices.Backward(siblings) {
		owners[n.name] = n
	}
	for i, n := range siblings {
		base := cmp.Or(n.name, "C"+strconv.Itoa(i+1))
		n.name = base
		for owners[n.name] != nil && owners[n.name] != n {
			suffixes[base]++
			n.name = base + "_" + strconv.Itoa(suffixes[base])
		}
		owners[n.name], n.key = n, append(variant.AppendString(make([]byte, 0, shortText), n.name), ':')
	}
}

func (n *node) child(name string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// wrapsItem reports whether a list has a group around its item, which older writers leave out.
func (n *node) wrapsItem() bool {
	r := n.children[0]
	return len(r.children) == 1 && r.name != "array" && r.name != n.name+"_tuple" && !r.children[0].repeated
}

// element is a list's item.
func (n *node) element() *node {
	if n.wraps {
		return n.children[0].children[0]
	}
	return n.children[0]
}

// follow descends through structs for as long as a path names their members, and returns the rest of it.
func (n *node) follow(path variant.Path) (*node, variant.Path) {
	for len(path) > 0 && n.meaning == meansStruct && !n.repeated && !path[0].IsIndex && n.child(path[0].Key) != nil {
		n, path = n.child(path[0].Key), path[1:]
	}
	return n, path
}

// markRead notes that all of a node's columns are needed, and whether as JSON.
func (n *node) markRead(asJSON bool) {
	n.read, n.assembled = true, n.assembled || asJSON
	for _, c := range n.children {
		c.markRead(asJSON)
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
