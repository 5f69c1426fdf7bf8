package query

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value/types"
)

// A scan has the pipeline's workers do all that concerns one row of a table. A query that does no more becomes a scan
// whole, through any subqueries, CTEs and views. Any other reads the scan's rows as an input, in which each expression
// over that table alone is a column.

// scanned is what an item's scan has been given to do.
type scanned struct {
	// Scan has no columns yet, and lacks the item's filters.
	plan.Scan
	// computed are the expressions over the item that have become its columns.
	computed []computedColumn
	// keys are the columns that joins compare.
	keys []int
	// joined counts the columns that there were once the item had been joined. Only those are sure to be needed for
	// each row, if mayLoseRows is set.
	joined      int
	mayLoseRows bool
	// grouped is set once no more should be, since SQLite computes them for each group and not each row.
	grouped bool
}

type computedColumn struct {
	value expr.Expr
	// index is its place among the input's columns.
	index  int
	column *sqlgen.Fragment
}

const (
	// largestScanned bounds the nodes of an expression, with the definitions of its columns written out.
	largestScanned = 2000
	// mostComputed keeps the widest input within SQLite's 2,000 columns.
	mostComputed = 90
)

// wholeTable reads a table as it stands.
func (b tableBinder) wholeTable(t *catalog.Table) (*item, error) {
	it, err := b.tableItem(t)
	if err != nil || t.Adopted || b.scope.InMemory(t) != nil || b.scope.IsInCompiledFunction() {
		return it, err
	}
	for i := range t.Constraints {
		if c := &t.Constraints[i]; len(c.Columns) > 0 && (c.Kind == catalog.Index || c.Kind.IsKey() && c.Enforced) {
			it.columns[t.Column(t.Dialect, c.Columns[0])].indexes = t
		}
	}
	if !slices.Contains(b.whole, t) {
		b.whole = append(b.whole, t)
	}
	if b.scans != nil && slices.Contains(b.scans.chosen, t) && b.defineSlots(it) {
		it.computed = nil
		b.readByScan(it, &plan.Scan{Table: t})
	}
	return it, nil
}

// defineSlots gives each column of a table's item its value in a scan, and reports whether all have one.
func (b tableBinder) defineSlots(it *item) bool {
	t := it.table
	for i, c := range it.columns {
		c.slot = &expr.Slot{T: c.value.Type(), Index: i} // the row's id is the last, in both
		if i == len(t.Columns) || t.Columns[i].Computed == "" {
			continue
		}
		e, err := computed(within(b.scope, t.Dialect, t.Name), t, &t.Columns[i], 0)
		if err != nil || !IsForWorkers(e) {
			return false
		}
		c.slot = e
	}
	return true
}

// readByScan makes an input of an item whose columns have their slots.
func (b tableBinder) readByScan(it *item, s *plan.Scan) {
	it.input, it.scan = &Input{Name: ScratchName()}, &scanned{Scan: *s}
	it.relation = func() string { return it.input.Name }
	b.scanItems = append(b.scanItems, it)
	for _, c := range it.columns {
		passFromScan(c)
	}
}

func passFromScan(c *column) {
	ref := c.value.(*reference)
	c.stored, c.open = true, func() expr.Expr {
		ref.SQL = c.item.pass(c.slot)
		c.item.scan.computed = append(c.item.scan.computed, computedColumn{ref, len(c.item.input.Columns) - 1, nil})
		return ref
	}
}

// IsForWorkers reports whether any goroutine may evaluate e, in any order of rows.
func IsForWorkers(e expr.Expr) bool {
	nodes := 0
	return !expr.Any(e, func(node expr.Expr) bool {
		nodes++
		call, ok := node.(*expr.Call)
		return nodes > largestScanned || ok && (call.Func.Volatile || call.Func.AsksSession || call.Func.Reads != nil ||
			call.Body != nil && !IsForWorkers(call.Body))
	})
}

// inScan rewrites an expression over the item as one over its scan's slots, or returns nil if it cannot.
func (it *item) inScan(e expr.Expr) expr.Expr {
	if it == nil || it.scan == nil || it.enclosure != nil {
		return nil
	}
	if e = overInput(e, it); e == nil || !IsForWorkers(e) {
		return nil
	}
	return e
}

// allInScan is inScan for a list.
func (it *item) allInScan(list []expr.Expr) (rewritten []expr.Expr, ok bool) {
	for _, e := range list {
		if e = it.inScan(e); e == nil {
			return nil, false
		}
		rewritten = append(rewritten, e)
	}
	return rewritten, true
}

// precompute is a Program's Precompute.
func precompute(e expr.Expr) expr.Expr {
	tested := sqlgen.Bare(e)
	if test, ok := e.(*expr.IsNull); ok {
		tested = sqlgen.Bare(test.Arg)
	}
	if !expr.IsOperation(tested) {
		return nil // SQLite does it at no cost
	}
	return soleItem(e).precomputed(e)
}

// precomputed gives the column in which the item's scan computes e, or nil if it cannot. The item may be nil.
func (it *item) precomputed(e expr.Expr) expr.Expr {
	if c := it.columnFor(e); c != nil && c.column != nil {
		return c.column
	}
	return nil
}

// columnFor finds or adds the column of the item's scan that holds e, or returns nil.
func (it *item) columnFor(e expr.Expr) *computedColumn {
	if it == nil || it.scan == nil || it.enclosure != nil || !it.canHold(e) {
		return nil
	}
	s := it.scan
	for i, c := range s.computed {
		if c.column == e || sqlgen.Same(c.value, e) {
			return &s.computed[i]
		}
	}
	definition := it.inScan(e)
	if definition == nil || s.grouped || it.input.conversions == mostComputed {
		return nil
	}
	it.input.conversions++
	column := &sqlgen.Fragment{T: e.Type(), SQL: it.pass(definition), Wide: sqlgen.IsWide(e)}
	s.computed = append(s.computed, computedColumn{e, len(it.input.Columns) - 1, column})
	return &s.computed[len(s.computed)-1]
}

// isLeftToScan reports whether a condition holds for every row that its item's scan gives.
func isLeftToScan(condition expr.Expr) bool {
	it := soleItem(condition)
	return it.inScan(condition) != nil && slices.Contains(it.filters, condition)
}

// filteredScan is the item's scan, with the filters that are left to it.
func (it *item) filteredScan() *plan.Scan {
	s := it.scan.Scan
	s.Filters = slices.Clone(s.Filters)
	for _, condition := range it.filters {
		if filter := it.inScan(condition); filter != nil {
			s.Filters = append(s.Filters, filter)
		}
	}
	return &s
}

// soleScan is the block's item, if it has only one and a scan computes that.
func (b *Block) soleScan() *item {
	if len(b.items) != 1 || b.items[0].scan == nil {
		return nil
	}
	return b.items[0]
}

// overScan gives the scan of the block's rows and some values over it, or nil if SQLite is needed for either.
func (b *Block) overScan(list []expr.Expr) (*plan.Scan, []expr.Expr) {
	over := b.joinedScan
	if b.soleScan() != nil {
		over = b.singleScan
	}
	s, columns := over(list)
	if s == nil || dependOnOrder(s.Filters) {
		return nil, nil
	}
	return s, columns
}

// singleScan is overScan for a block of one item.
func (b *Block) singleScan(list []expr.Expr) (*plan.Scan, []expr.Expr) {
	it := b.soleScan()
	filters, filtered := it.allInScan(b.where)
	columns, computed := it.allInScan(list)
	if !filtered || !computed {
		return nil, nil
	}
	s := it.scan.Scan
	s.Filters = slices.Concat(s.Filters, filters)
	return &s, columns
}

// asScan gives the scan that does all of the block's work, or nil. It gives the outputs their slots.
func (w *writer) asScan() *plan.Scan {
	if w.sets != nil || w.distinct || w.windows != nil || w.qualify != nil || w.order != nil || w.limit != (limit{}) {
		return nil
	}
	s, columns := w.overScan(values(w.outputs))
	for i, e := range columns {
		w.outputs[i].slot = e
	}
	return s
}

func slotsOf(columns []*column) []expr.Expr {
	list := make([]expr.Expr, len(columns))
	for i, c := range columns {
		list[i] = c.slot
	}
	return list
}

// noteKey tells the item's scan, if it has one, of a column that a join compares.
func (it *item) noteKey(key expr.Expr) {
	if it.scan == nil {
		return
	}
	if c := it.columnFor(sqlgen.Bare(key)); c != nil && !slices.Contains(it.scan.keys, c.index) {
		it.scan.keys = append(it.scan.keys, c.index)
	}
}

// noteJoined follows each of the block's joins.
func (b *Block) noteJoined() {
	for _, it := range b.items {
		if it.scan != nil {
			it.scan.joined = len(it.input.Columns)
		}
	}
}

// shapeScan tells an item's scan what the finished FROM and WHERE clauses do with its rows.
func (b *Block) shapeScan(it *item) {
	if b.looksUpOften(it) {
		it.input.Index = it.scan.keys
	}
	isSelecting := func(other *item) bool { return b.isSmall(other) && !other.nullable }
	isLeftToSQLite := func(condition expr.Expr) bool { return soleItem(condition) == it && !isLeftToScan(condition) }
	it.scan.mayLoseRows = slices.ContainsFunc(b.items, isSelecting) || slices.ContainsFunc(b.where, isLeftToSQLite)
}

func (b *Block) isSmall(it *item) bool {
	return slices.Contains(b.items, it) && it.table != nil && !slices.Contains(b.scans.large, it.table)
}

// looksUpOften reports whether a scan's rows are worth an index, which SQLite makes far sooner by sorting than as it
// joins. Beside a small table it is better to read them once, unless the join must look them up.
func (b *Block) looksUpOften(it *item) bool {
	return slices.ContainsFunc(it.lookups, func(l lookup) bool { return it.nullable || !b.isSmall(soleItem(l.probe)) })
}

// idOf reads a row's id in a scan.
func idOf(s *plan.Scan) expr.Expr { return &expr.Slot{T: types.BigInt, Index: s.IDSlot()} }
