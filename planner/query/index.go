package query

import (
	"slices"
	"strings"

	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// indexed prepares conditions for SQLite, which can index a column but not an expression. Where one compares
// an expression over a candidate item with other items, that becomes a key column of the candidate.
// matched is then one such key: it is NULL only where an outer join found no row.
func (b *Block) indexed(conditions []expr.Expr, candidates []*item) (prepared []expr.Expr, matched expr.Expr) {
	prepared = slices.Clone(conditions)
	// place is -1 for an item that can have no keys.
	place := func(it *item) int {
		return slices.IndexFunc(candidates, func(other *item) bool {
			return other.host() == it && !it.lateral && it.step == ""
		})
	}
	for i, condition := range conditions {
		b.noteFilter(condition)
		if it := soleItem(condition); it != nil {
			if test, ok := condition.(*subquery); ok && test.membership != nil && place(it) >= 0 {
				prepared[i] = b.seekMembers(it, test)
			}
			if place(it) >= 0 && !it.nullable && !has[*subquery](condition) && !expr.IsVolatile(condition) {
				it.filters = append(it.filters, condition)
				it.prune(condition)
				narrow(condition)
			}
			continue
		}
		sides, operator := equality(condition)
		if sides == nil {
			continue
		}
		if place(soleItem(sides[0])) > place(soleItem(sides[1])) {
			sides[0], sides[1] = sides[1], sides[0]
		}
		if place(soleItem(sides[1])) < 0 {
			continue
		}
		test := &subquery{reads: sides}
		test.T = expr.Condition
		key := b.lookUp(lookup{condition, test, sides[0], sides[1]})
		if key == nil {
			continue // the condition stands as it is
		}
		prepared[i] = test
		if operator == " = " {
			matched = key
		}
		b.probed = b.probed || b.readsOuter(sides[0])
	}
	return prepared, matched
}

// lookup is an equality by which an item's rows can be found.
type lookup struct {
	condition expr.Expr
	// test stands for the condition in the block. Its SQL is final once the block's FROM clause is written.
	test *subquery
	// key is over the item, and probe over others.
	probe, key expr.Expr
}

// lookUp writes a lookup's test, and returns the column that it compares. That is nil if there can be none.
func (b *Block) lookUp(l lookup) expr.Expr {
	probe, key, err := b.equalityKeys(l.probe, l.key)
	if err != nil {
		return nil
	}
	key = b.keyColumn(key)
	if key == nil {
		return nil
	}
	_, operator := equality(l.condition)
	l.test.SQL = b.lookupSQL(probe, operator, key)
	it := soleItem(l.key)
	it.lookups = append(it.lookups, l)
	it.noteKey(key)
	return key
}

func (b *Block) readsOuter(e expr.Expr) bool {
	return slices.ContainsFunc(references(e), func(ref *reference) bool { return !b.owns(ref) })
}

// turnAround has the first table of an inner join of two looked up from the second, where the search must start
// at the second, or only the first has an index. isWhole is set if no other query can decide where it starts.
func (b *Block) turnAround(isWhole bool) {
	isFixed := func(it *item) bool { return it.nullable || it.lateral || it.step != "" || it.enclosure != nil }
	if len(b.items) != 2 || slices.ContainsFunc(b.items, isFixed) || b.items[0].lookups != nil {
		return
	}
	first, second := b.items[0], b.items[1]
	var turned, kept []lookup
	for _, l := range second.lookups {
		if soleItem(l.probe) == first {
			turned = append(turned, lookup{l.condition, l.test, l.key, l.probe})
		} else {
			kept = append(kept, l)
		}
	}
	startsAtSecond := slices.ContainsFunc(kept, func(l lookup) bool { return b.readsOuter(l.probe) })
	gainsIndex := isWhole && kept == nil && second.keys != nil &&
		b.chooseIndex(second, second.lookups) == nil && b.chooseIndex(first, turned) != nil
	if !startsAtSecond && !gainsIndex {
		return
	}
	second.lookups = kept
	if gainsIndex {
		second.keys = nil
	}
	for _, l := range turned {
		if b.lookUp(l) == nil {
			l.test.SQL = b.Program.SQL(l.condition)
		}
	}
}

// lookupSQL compares so that SQLite can index either side. It does not when their affinities differ, and a + removes
// one.
func (p *planner) lookupSQL(probe expr.Expr, operator string, key expr.Expr) string {
	left, right := p.Program.SQL(probe), p.Program.SQL(key)
	stored := func(e expr.Expr) *reference {
		ref, ok := sqlgen.Bare(e).(*reference)
		if !ok || !ref.column.stored {
			return nil
		}
		if table := ref.column.item.table; table == nil || table.Adopted || ref.column.item.scan != nil {
			return nil
		}
		return ref
	}
	ref, isColumn := sqlgen.Bare(probe).(*reference)
	switch probeColumn, keyColumn := stored(probe), stored(key); {
	case probeColumn != nil && keyColumn != nil && probeColumn.T.Kind == keyColumn.T.Kind:
		return "(" + left + operator + right + ")"
	case isColumn && ref.column.stored:
		return "(+" + left + operator + right + " AND " + left + operator + "+" + right + ")"
	}
	return "(+" + left + operator + right + ")"
}

// equality returns the two sides of a = b or of a IS NOT DISTINCT FROM b, and SQLite's operator.
func equality(condition expr.Expr) ([]expr.Expr, string) {
	if sides := equalOrBothNull(condition); sides != nil {
		return sides, " IS "
	}
	call, ok := condition.(*expr.Call)
	if !ok {
		return nil, ""
	}
	if call.Func.Name == "NOT" {
		if distinct, ok := sqlgen.Bare(call.Args[0]).(*expr.Call); ok && strings.HasSuffix(distinct.Func.Name, "FROM") {
			return slices.Clone(distinct.Args), " IS "
		}
	}
	switch call.Func.Name {
	case "=":
		return slices.Clone(call.Args), " = "
	case "EQUAL_NULL":
		return slices.Clone(call.Args), " IS "
	}
	return nil, ""
}

// equalOrBothNull returns the two sides of a = b OR a IS NULL AND b IS NULL, or nil for any other condition.
func equalOrBothNull(condition expr.Expr) []expr.Expr {
	or, ok := condition.(*expr.Logic)
	if !ok || !or.Or || len(or.Args) != 2 {
		return nil
	}
	for i, alternative := range or.Args {
		sides, _ := equality(alternative)
		tests := conjuncts(or.Args[1-i])
		if sides == nil || len(tests) != 2 {
			continue
		}
		testsNull := func(test, side expr.Expr) bool {
			isNull, ok := test.(*expr.IsNull)
			return ok && !isNull.Not && sqlgen.Same(sqlgen.Bare(isNull.Arg), sqlgen.Bare(side))
		}
		if testsNull(tests[0], sides[0]) && testsNull(tests[1], sides[1]) ||
			testsNull(tests[0], sides[1]) && testsNull(tests[1], sides[0]) {
			return sides
		}
	}
	return nil
}

// soleItem returns the item that e reads, or nil if it reads none or several.
func soleItem(e expr.Expr) *item {
	var sole *item
	for _, ref := range references(e) {
		if sole != nil && sole != ref.column.item.host() {
			return nil
		}
		sole = ref.column.item.host()
	}
	return sole
}

// keyColumn returns a column that holds e, an expression over one item, or nil if there can be none.
func (p *planner) keyColumn(e expr.Expr) expr.Expr {
	it := soleItem(e)
	if ref, ok := sqlgen.Bare(e).(*reference); ok && ref.column.stored {
		return e
	}
	if !it.canHold(e) {
		return nil
	}
	if held := it.precomputed(e); held != nil {
		return held
	}
	name := p.name("_c")
	it.keys = append(it.keys, p.Program.SQL(e)+" AS "+name)
	return &sqlgen.Fragment{T: e.Type(), SQL: it.alias + "." + name}
}

// canHold reports whether an expression over the item may be computed as one more of its columns.
func (it *item) canHold(e expr.Expr) bool {
	// Within an item that a join fills with NULLs, e would be NULL there whatever it should give.
	givesValues := expr.Any(e, func(node expr.Expr) bool {
		switch node := node.(type) {
		case *expr.Call:
			return node.Func.TakesNulls || node.Func.Lazy != nil
		case *expr.Case, *expr.IsNull, *expr.Logic:
			return true
		}
		return false
	})
	return (!it.nullable || !givesValues) && !has[*subquery](e) && !expr.IsVolatile(e)
}
