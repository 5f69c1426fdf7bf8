package dml

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Rewrite is a change's updates and deletions as the making of a new table, which is far quicker where many of the rows
// change. Its load checks more than an update would, and words failures as an INSERT's.
type Rewrite struct {
	// Rows gives all of the table's rows as they will be.
	Rows *plan.Scan
	// Changes gives a row for each that changes, and is nil if all are updated. If Rows has a join, these are its
	// matches: an id, an action and new values. Otherwise they have no columns.
	Changes *plan.Scan
	Load    *plan.Load
}

// AsRewrite returns nil unless nothing but the table's rows depends on a change. selection gives its picked rows.
func (c *Change) AsRewrite(sc *scope.Scope, selection *plan.Scan) *Rewrite {
	t := c.Table
	changing := c.actionsWhere(func(a Action) bool { return a.Verb != Inserting })
	insertsOwnRows := len(changing) < len(c.Actions) && selection.Table.ID == t.ID
	isWatched := c.Actions[0].Output != nil || sc.Catalog.Triggers(t.ID) != nil
	if changing == nil || insertsOwnRows || isWatched || !isBare(t) {
		return nil
	}
	r := &Rewrite{}
	if c.Verb == Updating && !c.Repeats && selection.Table.ID == t.ID && selection.IsPlain() {
		r.Changes, r.Rows = c.rewriteInOnePass(selection)
	} else {
		r.Changes, r.Rows = c.rewriteFromChanges(selection, changing)
	}
	if !isForWorkers(r.Rows) || r.Changes != nil && !isForWorkers(r.Changes) {
		return nil
	}
	into := &destination{table: t, ordinals: storedOrdinals(t)}
	r.Load = into.load(sc)
	for field, ordinal := range into.ordinals {
		column := &r.Load.Columns[ordinal]
		r.Load.Fields = append(r.Load.Fields, plan.Field{Position: field + 1, Name: column.Name, Type: column.Type})
		column.Value = &expr.Slot{T: column.Type, Index: field}
	}
	return r
}

func isForWorkers(s *plan.Scan) bool {
	return !slices.ContainsFunc(s.Columns, func(e expr.Expr) bool { return !query.IsForWorkers(e) })
}

// rewriteInOnePass is for an UPDATE that needs nothing but each row alone.
func (c *Change) rewriteInOnePass(selection *plan.Scan) (changes, rows *plan.Scan) {
	rows = &plan.Scan{Table: c.Table}
	for _, ordinal := range storedOrdinals(c.Table) {
		after := c.stored(ordinal)
		if assigned := c.Actions[0].Values[ordinal]; assigned != nil {
			after = either(&expr.Logic{Args: selection.Filters}, overScan(selection, assigned), after)
		}
		rows.Columns = append(rows.Columns, after)
	}
	if len(selection.Filters) > 0 {
		changes = &plan.Scan{Table: c.Table, Filters: selection.Filters}
	}
	return changes, query.WithColumns(rows, rows.Columns)
}

func (c *Change) rewriteFromChanges(selection *plan.Scan, changing []value.Value) (changes, rows *plan.Scan) {
	picked := selection.Columns[ActionColumn]
	changes = OfActions(selection, changing...)
	changes.Columns = []expr.Expr{selection.Columns[RowIDColumn], picked}
	rows = &plan.Scan{Table: c.Table}
	action := &expr.Slot{T: types.BigInt, Index: rows.JoinSlot()}
	for _, ordinal := range storedOrdinals(c.Table) {
		after := c.stored(ordinal)
		setting := c.actionsWhere(func(a Action) bool { return a.Values != nil && a.Values[ordinal] != nil })
		if setting != nil {
			var assigned expr.Expr = &expr.Const{T: after.Type()}
			for _, i := range setting {
				assigned = either(isOneOf(picked, i), overScan(selection, c.Actions[i.Int()].Values[ordinal]), assigned)
			}
			slot := &expr.Slot{T: after.Type(), Index: rows.JoinSlot() + len(changes.Columns) - 1}
			changes.Columns = append(changes.Columns, assigned)
			after = either(isOneOf(action, setting...), slot, after)
		}
		rows.Columns = append(rows.Columns, after)
	}
	if deleting := c.actionsWhere(func(a Action) bool { return a.Verb == Deleting }); deleting != nil {
		no, yes := &expr.Const{T: expr.Condition, Value: value.OfBool(false)}, &expr.Logic{}
		rows.Filters = []expr.Expr{either(isOneOf(action, deleting...), no, yes)}
	}
	rows.Join = &plan.Join{Width: len(changes.Columns) - 1, KeepsUnmatched: true}
	return query.WithColumns(changes, changes.Columns), query.WithColumns(rows, rows.Columns)
}

// OfActions narrows the scan of a change's selection to the rows of the actions with these indexes.
func OfActions(selection *plan.Scan, actions ...value.Value) *plan.Scan {
	narrowed := *selection
	narrowed.Filters = append(slices.Clip(selection.Filters), isOneOf(selection.Columns[ActionColumn], actions...))
	return &narrowed
}

// actionsWhere gives the indexes of the actions that pass a test.
func (c *Change) actionsWhere(test func(Action) bool) (indexes []value.Value) {
	for i, action := range c.Actions {
		if test(action) {
			indexes = append(indexes, value.OfInt(int64(i)))
		}
	}
	return indexes
}

func (c *Change) stored(ordinal int) expr.Expr {
	return &expr.Slot{T: c.Table.Columns[ordinal].Type, Index: ordinal}
}

func storedOrdinals(t *catalog.Table) (ordinals []int) {
	for i, column := range t.Columns {
		if column.Computed == "" {
			ordinals = append(ordinals, i)
		}
	}
	return ordinals
}

func isOneOf(e expr.Expr, values ...value.Value) expr.Expr { return &expr.In{Arg: e, Values: values} }

func either(condition, then, otherwise expr.Expr) expr.Expr {
	return &expr.Case{T: otherwise.Type(), Whens: []expr.When{{Condition: condition, Result: then}}, Else: otherwise}
}

// overScan rewrites an expression over a scan's columns as one over its slots.
func overScan(s *plan.Scan, e expr.Expr) expr.Expr {
	return expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if slot, ok := node.(*expr.Slot); ok {
			return s.Columns[slot.Index]
		}
		return nil
	})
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
