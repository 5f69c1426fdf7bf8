package dml

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value/types"
)

// Rewrite is an UPDATE as the making of a new table, which is far quicker where many of the rows change.
// Its load checks more than the UPDATE would, and words failures as an INSERT's.
type Rewrite struct {
	// Matches gives the rows that change, with no columns, and Rows all of the table's as they will be.
	Matches, Rows *plan.Scan
	Load          *plan.Load
}

// AsRewrite returns nil unless a change needs nothing but each row alone, and nothing but the rows depends on it.
func (c *Change) AsRewrite(sc *scope.Scope) *Rewrite {
	t, action := c.Table, &c.Actions[0]
	if c.Verb != Updating || action.Output != nil || !c.Selection.IsScan() {
		return nil
	}
	selection := c.Selection.Scanned.Scan
	if selection.Ranks != nil || !isBare(t) || sc.Catalog.Triggers(t.ID) != nil {
		return nil
	}
	into := &destination{table: t}
	var columns []expr.Expr
	for i, column := range t.Columns {
		if column.Computed == "" {
			into.ordinals = append(into.ordinals, i)
			columns = append(columns, afterUpdate(selection, action.Values[i], &expr.Slot{T: column.Type, Index: i}))
		}
	}
	if slices.ContainsFunc(columns, func(e expr.Expr) bool { return !query.IsForWorkers(e) }) {
		return nil
	}
	r := &Rewrite{
		Matches: &plan.Scan{Table: t, Filters: selection.Filters},
		Rows:    query.WithColumns(&plan.Scan{Table: t}, columns),
		Load:    into.load(sc),
	}
	for field, ordinal := range into.ordinals {
		column := &r.Load.Columns[ordinal]
		r.Load.Fields = append(r.Load.Fields, plan.Field{Position: field + 1, Name: column.Name, Type: column.Type})
		column.Value = &expr.Slot{T: column.Type, Index: field}
	}
	return r
}

// afterUpdate is a column's value once an update is done. assigned is over the selection's columns, and may be nil.
func afterUpdate(selection *plan.Scan, assigned, old expr.Expr) expr.Expr {
	if assigned == nil {
		return old
	}
	assigned = expr.Rewrite(assigned, func(node expr.Expr) expr.Expr {
		if slot, ok := node.(*expr.Slot); ok {
			return selection.Columns[slot.Index]
		}
		return nil
	})
	matches := &expr.Logic{Args: selection.Filters}
	return &expr.Case{T: old.Type(), Whens: []expr.When{{Condition: matches, Result: assigned}}, Else: old}
}

// isBare reports whether a table has no keys, indexes, counters or history, as a staging table mostly has not.
func isBare(t *catalog.Table) bool {
	isCounted := func(c catalog.Column) bool { return c.Identity != nil || c.Type == types.RowVersion }
	needsRows := func(c catalog.Constraint) bool {
		return c.Kind == catalog.Index || c.Enforced && c.Kind != catalog.Check
	}
	return t.Tracking == 0 && !t.IsVariable() && !slices.ContainsFunc(t.Columns, isCounted) &&
		!slices.ContainsFunc(t.Constraints, needsRows)
}
