package query

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query/sqlgen"
)

// Sizes is a Relations that knows which tables are worth a scan.
type Sizes interface {
	IsLarge(*catalog.Table) bool
	// ScansAlways is set in tests, which scan wherever that is possible.
	ScansAlways() bool
}

// tableUse is what a plan shows of the way in which its tables are best read.
type tableUse struct {
	// whole are the tables that a scan could read, and searched those whose indexes SQLite may use.
	whole, searched []*catalog.Table
	// needsSQLite is set when the query may end early, or takes a sample.
	needsSQLite bool
	// scanItems are the items that scans compute.
	scanItems []*item
}

// scanChoice takes the place of Relations while a statement is planned again.
type scanChoice struct {
	Relations
	large, chosen []*catalog.Table
	// joins lets a scan have a join.
	joins bool
}

// WithScans plans a statement, and where it reads large tables plans it again, for Scanned. build may give no plan.
func WithScans(relations Relations, build func(Relations) (*Plan, error)) (*Plan, error) {
	p, err := build(relations)
	sizes, sized := relations.(Sizes)
	if err != nil || p == nil || !sized || p.needsSQLite || p.Inputs != nil || p.Streams != nil {
		return p, err
	}
	isSearched := func(t *catalog.Table) bool { return slices.Contains(p.searched, t) }
	if !slices.ContainsFunc(p.whole, func(t *catalog.Table) bool { return !isSearched(t) }) {
		return p, nil
	}
	large := slices.DeleteFunc(slices.Clone(p.whole), func(t *catalog.Table) bool { return !sizes.IsLarge(t) })
	p.ReadsMany = len(large) > 0 && p.searched == nil
	choice := &scanChoice{relations, large, slices.DeleteFunc(slices.Clone(large), isSearched), false}
	if p.Rescans && len(choice.chosen) > 0 {
		// Under a query that needs SQLite anyway, a join is better left where its planner sees it.
		joined, err := build(&scanChoice{relations, large, slices.DeleteFunc(slices.Clone(p.whole), isSearched), true})
		if err == nil && joined.Scan != nil && joined.Scan.Join != nil {
			p.Scanned, joined.Scan = joined, narrowJoin(joined.Scan)
			return p, nil
		}
	}
	for len(choice.chosen) > 0 {
		scanned, err := build(choice)
		if err != nil {
			return p, nil //nolint:nilerr // it has met a limit that the first plan has not
		}
		gaining, chosen := scanned.settleScans(), len(choice.chosen)
		choice.chosen = slices.DeleteFunc(choice.chosen, func(t *catalog.Table) bool {
			return !slices.Contains(gaining, t) && !sizes.ScansAlways()
		})
		if len(choice.chosen) == chosen {
			p.Scanned, scanned.ReadsMany = scanned, p.ReadsMany
			return p, nil
		}
	}
	return p, nil
}

// noteFilter looks for a reason to expect that few rows will meet a condition, and that SQLite will find them soon.
func (p *planner) noteFilter(condition expr.Expr) {
	p.noteLookups(condition)
	if constant, ok := condition.(*expr.Const); ok && !constant.Value.IsTrue() {
		p.needsSQLite = true
	}
	sides, _ := equality(condition)
	isListed := func(side expr.Expr) bool { return soleItem(side) != nil && soleItem(side).isListed }
	if slices.ContainsFunc(sides, isListed) {
		p.needsSQLite = true
	}
	if _, isList := condition.(*expr.In); sides == nil && !isList {
		return
	}
	if read := references(condition); len(read) == 1 && read[0].column.sorts != nil {
		p.searched = append(p.searched, read[0].column.sorts)
	}
}

// mostListed is about how many rows SQLite would rather match by reading a table for each than by indexing it.
const mostListed = 8

// noteKeys marks the outputs that are keys of the block's groups or partitions. SQLite applies an outer query's
// condition on one before it sorts, which a scan cannot.
func (sel *selection) noteKeys() {
	keys := sel.groups
	if sel.windows != nil {
		keys = sel.windows[0].call.Partition
	}
	for _, o := range sel.outputs {
		if read := references(o.value); read != nil && indexOf(keys, o.value) >= 0 {
			o.sorts = read[0].column.item.table
		}
	}
}

// noteLookups finds the tables that SQLite might search by an index to meet a condition.
func (p *planner) noteLookups(condition expr.Expr) {
	switch condition := condition.(type) {
	case *expr.Logic:
		for _, term := range condition.Args {
			p.noteLookups(term)
		}
	case *subquery:
		p.noteSearched(condition.reads)
	case *expr.IsNull:
		if !condition.Not {
			p.noteSearched(expr.Operands(condition))
		}
	default:
		p.noteSearched(append([]expr.Expr{condition}, expr.Operands(condition)...))
	}
}

func (p *planner) noteSearched(operands []expr.Expr) {
	for _, e := range operands {
		for {
			cast, ok := e.(*expr.Cast)
			if !ok {
				break
			}
			e = cast.Arg
		}
		if call, ok := e.(*expr.Call); ok && strings.HasPrefix(call.Func.Name, "KEY") {
			p.noteSearched(call.Args)
		}
		if ref, ok := e.(*reference); ok && ref.column.indexes != nil {
			p.searched = append(p.searched, ref.column.indexes)
		}
	}
}

// noteEarlyEnd leaves to SQLite a limit that it can meet without reading every row.
func (sel *selection) noteEarlyEnd() {
	if sel.limit.count == "" || sel.sets != nil {
		return
	}
	sel.noteSearched(sortKeys(sel.order))
	sel.needsSQLite = sel.needsSQLite || sel.order == nil
}

// settleScans completes a plan's scans, now that its SQL is written. It gives the tables whose scans repay their cost.
func (p *Plan) settleScans() (gaining []*catalog.Table) {
	if p.Scan != nil {
		return []*catalog.Table{p.Scan.Table}
	}
	named := map[string]bool{}
	for _, name := range scanNames.FindAllString(p.SQL, -1) {
		named[name] = true
	}
	for _, it := range p.scanItems {
		if !named[it.input.Name] {
			continue // a query around it has taken the scan over
		}
		in := it.input
		for i := range in.Columns {
			if !named[it.alias+".c"+strconv.Itoa(i+1)] && !slices.Contains(it.scan.Repeated, i) {
				in.Columns[i] = null
			}
		}
		in.Scan = WithColumns(it.filteredScan(), in.Columns)
		p.Inputs = append(p.Inputs, in)
		needed := in.Scan.Columns
		if it.scan.mayLoseRows {
			needed = needed[:it.scan.joined]
		}
		if in.Index != nil || repays(in.Scan, needed) {
			gaining = append(gaining, in.Scan.Table)
		}
	}
	return gaining
}

// scanNames finds the names of inputs and of their columns. Those in a literal only cost time.
var scanNames = regexp.MustCompile(`_copyinto_rows_\d+|_t\d+\.c\d+`)

// repays reports whether a scan spares SQLite more than it costs to store its rows, which is about two functions' work.
// needed are the columns that SQLite would otherwise compute for every row.
func repays(s *plan.Scan, needed []expr.Expr) bool {
	functions := 0
	isEnough := expr.Any(&expr.Logic{Args: slices.Concat(s.Filters, needed)}, func(node expr.Expr) bool {
		native := "+"
		switch node := node.(type) {
		case *expr.Call:
			native = node.Func.Native
		case *expr.Cast:
			if !node.Caster.NoOp {
				native = node.Caster.Native + node.Caster.Unchanged
			}
		}
		functions += len(sqliteCalls.FindAllString(native, -1))
		return native == "" || functions >= 2
	})
	return isEnough || s.Repeated != nil || s.Ranks != nil
}

var sqliteCalls = regexp.MustCompile(`[a-z]\(`)

// WithColumns copies a scan, to compute these columns.
func WithColumns(s *plan.Scan, columns []expr.Expr) *plan.Scan {
	whole, sharer := *s, sqlgen.NewSharer()
	whole.Filters, whole.Columns = sharer.Share(s.Filters), sharer.Share(columns)
	return &whole
}
