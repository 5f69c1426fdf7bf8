package run

import (
	"slices"

	"copyinto/executor/load/wording"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/expr"
	"copyinto/planner/query"
	"copyinto/planner/value"
)

// rules are the NOT NULLs and CHECKs that bind new values in some columns of a table.
type rules struct {
	change   *change
	table    *catalog.Table
	ordinals []int
	checks   []check
	// persisted are the computed columns that the server would store again.
	persisted []computation
}

type computation struct {
	column *catalog.Column
	value  expr.Func
}

type check struct {
	name  string
	holds expr.Func
}

func (c *change) rulesOf(t *catalog.Table, ordinals []int) (*rules, error) {
	r := &rules{change: c, table: t, ordinals: ordinals}
	for _, constraint := range t.Constraints {
		if constraint.Kind != catalog.Check || !constraint.Enforced {
			continue
		}
		condition, err := query.Stored(c.Scope, t, constraint.Condition)
		if err != nil {
			return nil, err
		}
		// A row that a load left unchecked may still have its other columns changed.
		if expr.Any(condition, r.isChanged) {
			r.checks = append(r.checks, check{constraint.Name, expr.Compile(condition)})
		}
	}
	for i := range t.Columns {
		column := &t.Columns[i]
		if !column.Persisted {
			continue
		}
		computed, err := query.Stored(c.Scope, t, column.Computed)
		if err != nil {
			return nil, err
		}
		if expr.Any(computed, r.isChanged) {
			r.persisted = append(r.persisted, computation{column, expr.Compile(computed)})
		}
	}
	return r, nil
}

// readsWholeRow reports whether judge needs the columns that do not change.
func (r *rules) readsWholeRow() bool { return r.checks != nil || r.persisted != nil }

func (r *rules) isChanged(e expr.Expr) bool {
	slot, ok := e.(*expr.Slot)
	return ok && slices.Contains(r.ordinals, slot.Index)
}

// judge takes a row as it will be.
func (r *rules) judge(row []value.Value) error {
	for _, ordinal := range r.ordinals {
		column := &r.table.Columns[ordinal]
		if column.NotNull && row[ordinal].IsNull() {
			return wording.NullViolation(r.change.Scope.Settings.Dialect, r.table, column.Name, string(dml.Updating))
		}
	}
	for _, p := range r.persisted {
		v, err := p.value(row)
		if err != nil {
			return err
		}
		if p.column.NotNull && v.IsNull() {
			return wording.NullViolation(r.change.Scope.Settings.Dialect, r.table, p.column.Name, string(dml.Updating))
		}
	}
	for _, c := range r.checks {
		holds, err := c.holds(row)
		if err != nil {
			return err
		}
		if !holds.IsNull() && !holds.IsTrue() {
			return wording.CheckViolation(r.table, c.name, string(r.change.Verb))
		}
	}
	return nil
}

// judgeOfChild is for the rows that a foreign key's action changes.
func (c *change) judgeOfChild(child *catalog.Table, ordinals []int) (func(row []value.Value) error, error) {
	r, err := c.rulesOf(child, ordinals)
	if err != nil {
		return nil, err
	}
	return r.judge, nil
}
