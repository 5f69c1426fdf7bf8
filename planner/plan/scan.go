package plan

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
)

// Scan computes rows from those of a table, in the pipeline's workers. It gives them in the table's order.
// Its expressions' slots are the table's columns, then the row's id, and then its ranks.
type Scan struct {
	Table *catalog.Table
	// Filters are tested in order, up to the first that does not hold.
	Filters []expr.Expr
	Columns []expr.Expr
	// Repeated lists some of the columns, as comparison keys. A row may be left out if no other has the same.
	Repeated []int
	Ranks    []Rank
}

// Rank is a window function that is 1 for a row that is alone in its partition, so SQLite need only see the others.
type Rank struct {
	// Rivals gives those others' ids and keys.
	Rivals *Scan
	// Window is the function's SQL, over those as c1, c2, ...
	Window string
}

// IDSlot is the slot of a row's id.
func (s *Scan) IDSlot() int { return len(s.Table.Columns) }

// Slots is the number of slots.
func (s *Scan) Slots() int { return s.IDSlot() + 1 + len(s.Ranks) }

// Reads reports for each slot whether the scan needs it.
func (s *Scan) Reads() []bool {
	read := make([]bool, s.Slots())
	expr.Walk(&expr.Logic{Args: slices.Concat(s.Filters, s.Columns)}, func(node expr.Expr) {
		if slot, ok := node.(*expr.Slot); ok {
			read[slot.Index] = true
		}
	})
	return read
}
