package plan

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
)

// Scan computes rows from those of a table, in the pipeline's workers. It gives them in the table's order.
// Its expressions' slots are the table's columns, then the row's id, then its ranks, and then its join's values.
type Scan struct {
	Table *catalog.Table
	// Filters are tested in order, up to the first that does not hold.
	Filters []expr.Expr
	Columns []expr.Expr
	// Repeated lists some of the columns, as comparison keys. A row may be left out if no other has the same.
	Repeated []int
	Ranks    []Rank
	// Join may be nil.
	Join *Join
}

// Rank is a window function that is 1 for a row that is alone in its partition, so SQLite need only see the others.
type Rank struct {
	// Rivals gives those others' ids and keys.
	Rivals *Scan
	// Window is the function's SQL, over those as c1, c2, ...
	Window string
}

// Join repeats a row for each of its matches among other rows. SQLite finds those by their keys, and sees no other
// column of the scanned table.
type Join struct {
	// Probes gives the keys and then the id of each row that may match. Other gives keys, and then Width values.
	// Both are nil where the matches are known.
	Probes, Other *Scan
	// Operators compare the keys: " = ", or " IS " where NULL matches NULL.
	Operators []string
	Width     int
	// KeepsUnmatched gives NULLs to a row that has no match, which is otherwise dropped.
	KeepsUnmatched bool
}

// IDSlot is the slot of a row's id.
func (s *Scan) IDSlot() int { return len(s.Table.Columns) }

// JoinSlot is the slot of the join's first value.
func (s *Scan) JoinSlot() int { return s.IDSlot() + 1 + len(s.Ranks) }

// Slots is the number of slots.
func (s *Scan) Slots() int {
	if s.Join == nil {
		return s.JoinSlot()
	}
	return s.JoinSlot() + s.Join.Width
}

// IsPlain reports whether each row depends on one of the table's alone.
func (s *Scan) IsPlain() bool { return s.Ranks == nil && s.Join == nil }

// Reads reports for each slot whether some of the scan's expressions need it.
func (s *Scan) Reads(lists ...[]expr.Expr) []bool {
	read := make([]bool, s.Slots())
	expr.Walk(&expr.Logic{Args: slices.Concat(lists...)}, func(node expr.Expr) {
		if slot, ok := node.(*expr.Slot); ok {
			read[slot.Index] = true
		}
	})
	return read
}
