package query

import (
	"slices"
	"strconv"

	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// Scripts look for repeated keys, and keep one row of each key, in feeds where most keys are alone.
// A scan can tell most of those by their hashes, so SQLite sorts only the rest.

// mostRanks bounds the passes over a table, of which each rank takes two.
const mostRanks = 2

// rankInScan turns the block's window functions into slots of its scan, if each is 1 for a row that is alone.
func (w *writer) rankInScan() {
	it := w.soleScan()
	if it == nil || w.sets != nil || w.windows == nil || len(w.windows) > mostRanks || !it.scan.IsPlain() {
		return
	}
	ranked, _ := w.overScan(nil)
	if ranked == nil {
		return
	}
	var ranks []plan.Rank
	for _, x := range w.windows {
		rank, ok := it.rank(ranked, &x.call)
		if !ok {
			return
		}
		ranks = append(ranks, rank)
	}
	it.scan.Ranks = ranks
	columns := map[expr.Expr]expr.Expr{}
	for i, x := range w.windows {
		c := it.add(column{hidden: true, slot: &expr.Slot{T: x.T, Index: ranked.Slots() + i}}, sqlgen.Fragment{T: x.T})
		passFromScan(c)
		columns[x] = c.read()
	}
	for _, e := range w.computes() {
		*e = expr.Rewrite(*e, func(node expr.Expr) expr.Expr { return columns[node] })
	}
	if w.qualify != nil {
		w.where = append(w.where, conjuncts(w.qualify)...)
	}
	it.filters, w.windows, w.qualify = w.where, nil, nil
}

// rank plans a window function over the rows of a scan.
func (it *item) rank(ranked *plan.Scan, call *sqlgen.Window) (_ plan.Rank, ok bool) {
	isOneAlone := slices.Contains([]string{"ROW_NUMBER", "RANK", "DENSE_RANK", "COUNT", "COUNT_BIG"}, call.Func.Name)
	if !isOneAlone || len(call.Args) > 0 || call.Frame != "" || !slices.ContainsFunc(call.Partition, has[*reference]) {
		return plan.Rank{}, false
	}
	var keys []expr.Expr
	var repeated []int
	read := func(key expr.Expr) expr.Expr {
		keys = append(keys, key)
		return &sqlgen.Fragment{SQL: "c" + strconv.Itoa(1+len(keys))}
	}
	overKeys := sqlgen.Window{Aggregation: call.Aggregation}
	for _, e := range call.Partition {
		overKeys.Partition = append(overKeys.Partition, read(sqlgen.EqualityKey(e)))
		repeated = append(repeated, len(keys))
	}
	for _, o := range call.Order {
		o.Value = read(sqlgen.OrderKey(o.Value))
		overKeys.Order = append(overKeys.Order, o)
	}
	if call.Func.Name == "ROW_NUMBER" { // ties go by the table's order, however many threads sort
		overKeys.Order = append(overKeys.Order, sqlgen.Ordering{Value: &sqlgen.Fragment{SQL: "c1"}, NullsFirst: true})
	}
	columns, ok := it.allInScan(keys)
	rivals := WithColumns(ranked, append([]expr.Expr{idOf(ranked)}, columns...))
	rivals.Repeated = repeated
	return plan.Rank{Rivals: rivals, Window: new(sqlgen.Program).Window(&overKeys, "").SQL}, ok
}

// groupScans has the block's scans compute its groups' keys, and nothing that follows the grouping.
func (w *writer) groupScans() {
	if w.scans == nil {
		return
	}
	w.Program.Keys(w.groups)
	w.Program.List(w.groups)
	if it := w.soleScan(); it != nil && w.dropsLoneRows() {
		it.scan.Repeated = it.keyColumns(w.groups)
	}
	for _, it := range w.items {
		if it.scan != nil {
			it.scan.grouped = true
		}
	}
}

// keyColumns finds those of the groups' keys that are columns of the item's scan.
func (it *item) keyColumns(groups []expr.Expr) (columns []int) {
	for _, e := range groups {
		if c := it.columnFor(sqlgen.EqualityKey(e)); c != nil {
			columns = append(columns, c.index)
		}
	}
	return columns
}

// dropsLoneRows reports whether HAVING refuses every group of one row, as COUNT(*) > 1 does.
func (w *writer) dropsLoneRows() bool {
	if w.having == nil || len(w.sets) != 1 {
		return false
	}
	return slices.ContainsFunc(conjuncts(w.having), func(condition expr.Expr) bool {
		return failsAtCount(condition, 0) && failsAtCount(condition, 1)
	})
}

// failsAtCount reports whether a condition depends on one count alone, and does not hold when that is n.
func failsAtCount(condition expr.Expr, n int64) bool {
	var count *aggregate
	isKnown := true
	condition = expr.Rewrite(condition, func(node expr.Expr) expr.Expr {
		a, ok := node.(*aggregate)
		if ok && (count == nil || count == a) && (a.call.Func.Name == "COUNT" || a.call.Func.Name == "COUNT_BIG") {
			count = a
			return &expr.Const{T: a.T, Value: value.OfInt(n)}
		}
		isKnown = isKnown && isEvaluable(node)
		return nil
	})
	if !isKnown || !IsForWorkers(condition) {
		return false
	}
	holds, err := expr.Eval(condition)
	return err == nil && !holds.IsTrue()
}
