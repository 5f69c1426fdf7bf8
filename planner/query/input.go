package query

import (
	"slices"
	"strconv"

	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
)

// Input is a relation that the SQL reads under Name. Its rows come from a Source, a Load or a Scan.
type Input struct {
	Name   string
	Source *rows.Source
	Load   *plan.Load
	// Scan computes the columns itself. Index lists those that SQLite will look its rows up by.
	Scan  *plan.Scan
	Index []int
	// Filters drop rows of the Source or the Load, and are tested in order.
	Filters []expr.Expr
	// IsSorted is set when SQLite would store every row that passes them, in order to sort it.
	IsSorted bool
	// Columns are c1, c2, ..., over the slots of such a row. Only a scan's can fail.
	Columns     []expr.Expr
	conversions int
}

// mostConversions keeps the widest input within SQLite's 2,000 columns.
const mostConversions = 64

func (b tableBinder) inputItem(input *Input) *item {
	if b.scope.IsInCompiledFunction() {
		it := b.newItem("")
		it.input, it.relation = input, func() string { return b.inputRows(input) }
		return it
	}
	input.Name = ScratchName()
	b.Inputs = append(b.Inputs, input)
	it := b.newItem(input.Name)
	it.input = input
	return it
}

// sourceItem reads a system view or a table function, whose columns may answer to any letter case.
func (b tableBinder) sourceItem(source *rows.Source, anyCase bool) *item {
	it := b.inputItem(&Input{Source: source})
	b.imitations = append(b.imitations, imitated([]*item{it})...)
	for i, given := range source.Columns {
		c := &column{name: given.Name, maker: b.dialect(), anyCase: anyCase, stored: true, item: it}
		c.open = func() expr.Expr { return c.fromInput(&expr.Slot{T: given.Type, Index: i}) }
		it.columns = append(it.columns, c)
	}
	return it
}

// fromInput has the item's input pass on one value of its rows as c.
func (c *column) fromInput(slot *expr.Slot) expr.Expr {
	it, converted := c.item, map[*convert.Caster]string{}
	c.slot = slot
	sql := it.pass(slot)
	convertAtSource := func(cast *expr.Cast) string {
		if converted[cast.Caster] == "" && it.input.conversions < mostConversions {
			it.input.conversions++
			converted[cast.Caster] = it.pass(&expr.Cast{To: cast.To, Arg: slot, Try: true, Caster: cast.Caster})
		}
		return converted[cast.Caster]
	}
	return &reference{column: c, Fragment: sqlgen.Fragment{T: slot.T, SQL: sql, Wide: true, Convert: convertAtSource}}
}

// pass adds a column to the item's input, and returns the SQL that reads it.
func (it *item) pass(e expr.Expr) string {
	it.input.Columns = append(it.input.Columns, e)
	return it.alias + ".c" + strconv.Itoa(len(it.input.Columns))
}

// leaveToFiles has the rows of a block's only table filtered before SQLite sees them, if they come from files.
func (w *writer) leaveToFiles() {
	if len(w.items) != 1 || w.items[0].files == nil || w.items[0].sampled || w.scope.IsInCompiledFunction() {
		return
	}
	it := w.items[0]
	var filters []expr.Expr
	for _, condition := range w.where {
		filter := overInput(condition, it)
		if filter == nil || expr.IsVolatile(filter) {
			return
		}
		filters = append(filters, filter)
	}
	if dependOnOrder(filters) || filters != nil && !w.isOutermost && slices.ContainsFunc(filters, mayFail) {
		return
	}
	it.input.Filters, w.where = filters, nil
	isOrdered := w.order != nil && w.limit == (limit{})
	isPartitioned := slices.ContainsFunc(w.windows, func(x *window) bool { return x.call.Partition != nil })
	it.input.IsSorted = len(w.groups) > 0 || isOrdered || isPartitioned
	w.ReadsMany = w.ReadsMany || it.input.IsSorted && w.isOutermost && w.Tables == nil
}

// projection writes the outputs over the rows of the block's input, if they are all that it computes.
func (w *writer) projection() []expr.Expr {
	if len(w.items) != 1 || w.items[0].input == nil || w.items[0].scan != nil || w.where != nil ||
		w.sets != nil || w.distinct || w.items[0].sampled || w.qualify != nil || w.order != nil ||
		w.limit != (limit{}) {
		return nil
	}
	list := values(w.outputs)
	for i, e := range list {
		list[i] = overInput(e, w.items[0])
		if list[i] == nil {
			return nil
		}
	}
	return list
}

// overInput rewrites e over the rows of an item's input. It returns nil if e needs more than one of those rows.
func overInput(e expr.Expr, it *item) expr.Expr {
	scalar := true
	e = expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if ref, ok := node.(*reference); ok && ref.column.item == it && ref.column.slot != nil {
			return ref.column.slot
		}
		scalar = scalar && isEvaluable(node)
		return nil
	})
	if !scalar {
		return nil
	}
	return e
}

// isEvaluable reports whether a node needs no SQL.
func isEvaluable(node expr.Expr) bool {
	if call, ok := node.(*expr.Call); ok && call.Func.Reads != nil {
		return false
	}
	_, constant := node.(*expr.Const)
	return constant || expr.IsOperation(node)
}

// perRecord rewrites a projection of a load's columns over the load's fields.
func perRecord(projection []expr.Expr, load *plan.Load) (list []expr.Expr) {
	for _, e := range projection {
		list = append(list, expr.Rewrite(e, func(node expr.Expr) expr.Expr {
			if slot, ok := node.(*expr.Slot); ok {
				return load.Columns[slot.Index].Value
			}
			return nil
		}))
	}
	return list
}
