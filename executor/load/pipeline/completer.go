package pipeline

import (
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// Completer turns rows that come from a query, and not from a file, into rows of the plan's table, by the same steps.
type Completer struct {
	frame  frame
	faults []fault.Fault
	// Ignored counts the faults that the plan let pass in sound rows.
	Ignored int64
}

// NewCompleter compiles a plan whose fields are the columns of a query.
func NewCompleter(p *plan.Load, table Table) *Completer {
	return &Completer{frame: frame{program: compile(p, table)}}
}

// Another makes a Completer of the same plan, for another goroutine.
func (c *Completer) Another() *Completer { return &Completer{frame: frame{program: c.frame.program}} }

// NeedsOrder reports whether rows have to be completed one after another.
func (c *Completer) NeedsOrder() bool { return c.frame.needsOrder() }

// CompleteAll is Complete for many rows that need no order. It reports false if any has a fault.
func (c *Completer) CompleteAll(sources value.Grid) (value.Grid, bool) {
	f := &c.frame
	f.reset(sources.Rows)
	for row := range sources.Rows {
		c.take(row, sources.Row(row))
	}
	f.run(f.parallel)
	return value.Grid{Values: f.values, Rows: sources.Rows, Width: len(f.plan.Columns), Stride: f.stride}, !f.troubled
}

func (c *Completer) take(row int, source []value.Value) {
	f := &c.frame
	values := f.row(row)
	for i := range f.fields {
		field := &f.fields[i]
		values[field.slot] = source[i]
		if source[i].IsNull() {
			f.setNull(row, field)
		}
	}
}

// Complete gives the finished row, or its faults. Both last until the next call.
func (c *Completer) Complete(source []value.Value) ([]value.Value, []fault.Fault) {
	f := &c.frame
	f.reset(1)
	c.take(0, source)
	f.run(f.parallel)
	f.run(f.ordered)
	if f.rows[0].first != 0 {
		c.faults = f.appendFaults(c.faults[:0], 0, placeInPlan)
		return nil, c.faults
	}
	c.faults = f.ignoredIn(c.faults, 0, placeInPlan)
	c.Ignored += int64(len(c.faults))
	return f.values[:len(f.plan.Columns)], nil
}

// LastIgnored lists the faults that the plan let pass in the row that Complete has just finished.
func (c *Completer) LastIgnored() []fault.Fault { return c.faults }
