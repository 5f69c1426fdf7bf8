package pipeline

import (
	"sort"

	"copyinto/executor/sqlite/pages"
	"copyinto/planner/value"
)

// Annex is a table that has more slots for the rows of a scan. Each of its rows starts with its owner, the id of a
// scanned row, and they are in that order. Only in a scan's last annex may an owner have several.
type Annex struct {
	pages.Raw
	// Absent are the slots of a row that owns none, unless DropsAbsent leaves that out.
	Absent      []value.Value
	DropsAbsent bool
}

var ownerLayout = pages.Layout{Places: []int{0}}

func ownerAt(leaf *pages.Leaf, index int) int64 {
	var owner [1]value.Value
	ownerLayout.Fill(owner[:], leaf, index)
	return owner[0].Int()
}

// annexReader goes through one leaf of an annex, in step with the scanned rows.
type annexReader struct {
	*Annex
	// slots are the worker's.
	slots []value.Value
	leaf  *pages.Leaf
	// ahead holds the leaf's row at index, if that is below end.
	ahead      []value.Value
	index, end int
}

func newAnnexReader(annex *Annex, slots []value.Value) annexReader {
	const ownerAndID = 2
	return annexReader{Annex: annex, slots: slots, ahead: make([]value.Value, len(slots)+ownerAndID)}
}

// seek starts on a leaf, which may be nil, at the first owner from one on.
func (r *annexReader) seek(leaf *pages.Leaf, owner int64) {
	r.leaf, r.end = leaf, 0
	if leaf != nil {
		r.end = leaf.Len()
	}
	r.moveTo(sort.Search(r.end, func(i int) bool { return ownerAt(leaf, i) >= owner }))
}

func (r *annexReader) moveTo(index int) {
	r.index = index
	if index < r.end {
		r.Layout.Fill(r.ahead, r.leaf, index)
	}
}

// take fills the slots from an owner's next row, and reports whether it has one.
func (r *annexReader) take(owner int64) bool {
	if r.index == r.end || r.ahead[0].Int() != owner {
		return false
	}
	copy(r.slots, r.ahead[1:])
	r.moveTo(r.index + 1)
	return true
}
