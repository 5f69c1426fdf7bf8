package query

import (
	"math"

	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// A history grows with every load, and a query mostly wants one load of it. These spare it reading the others.

// numbering returns nil unless e is the column by which its item's source can be narrowed.
func numbering(e expr.Expr) (*Input, *rows.Numbering) {
	ref, ok := sqlgen.Bare(e).(*reference)
	if !ok || ref.column.item.sampled || ref.column.item.keepsRows {
		return nil, nil
	}
	input := ref.column.item.input
	slot, ok := ref.column.slot.(*expr.Slot)
	if !ok || input == nil || input.Source == nil {
		return nil, nil
	}
	if n := input.Source.Numbering; n != nil && n.Column == slot.Index {
		return input, n
	}
	return nil, nil
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// narrow leaves out of a source the rows that a filter of its item rules out by their number. The filter still applies.
func narrow(filter expr.Expr) {
	call, ok := filter.(*expr.Call)
	if !ok || mirrored[call.Func.Name] == "" {
		return
	}
	operator, column, bound := call.Func.Name, call.Args[0], call.Args[1]
	if _, isFirst := column.(*expr.Const); isFirst {
		operator, column, bound = mirrored[operator], bound, column
	}
	input, n := numbering(column)
	constant, ok := bound.(*expr.Const)
	if n == nil || !ok || constant.Value.Class() != value.IntClass {
		return
	}
	low, high := constant.Value.Int(), constant.Value.Int()
	switch operator[0] {
	case '<':
		low = math.MinInt64
	case '>':
		high = math.MaxInt64
	}
	input.Source = n.Within(low, high)
}

// narrowToLatest narrows the source of a query that asks only for the greatest number, or for one row that has it.
// It returns that number if it is all that the query gives.
func (sel *selection) narrowToLatest() expr.Expr {
	if len(sel.items) != 1 || sel.where != nil || sel.groups != nil || sel.windows != nil {
		return nil
	}
	var asked expr.Expr
	switch l := sel.limit; {
	case len(sel.aggregates) == 1 && sel.aggregates[0].call.Func.Name == "MAX":
		asked = sel.aggregates[0].call.Args[0]
	case sel.sets == nil && sel.order != nil && sel.order[0].Descending && l == limit{count: "(1)"}:
		asked = sel.order[0].Value
	}
	input, n := numbering(asked)
	if n == nil || n.Greatest.IsNull() || input != sel.items[0].input {
		return nil
	}
	input.Source = n.Within(n.Greatest.Int(), n.Greatest.Int())
	_, isAggregate := sel.outputs[0].value.(*aggregate)
	if !isAggregate || sel.having != nil || sel.limit != (limit{}) || len(sel.sets) != 1 {
		return nil
	}
	return &expr.Const{T: sel.outputs[0].value.Type(), Value: n.Greatest}
}
