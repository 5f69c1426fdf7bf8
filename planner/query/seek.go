package query

import (
	"slices"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// A table's index holds catalog.KeyTerm of each column, and SQLite uses it only for a condition that spells the same
// term. Without one it would scan the table, or build an index of its own, in every statement.

// seek is a column of a table, and the values of which it must equal one.
type seek struct {
	column int
	probes []expr.Expr
	// test is that of the lookup, or nil for a filter.
	test *subquery
}

// seekOf returns false unless key is a column of the item's table, and is compared as an index of it would be.
func (b *Block) seekOf(it *item, probe, key expr.Expr) (seek, bool) {
	ref, ok := sqlgen.Bare(key).(*reference)
	if !ok || !it.isIndexable() || ref.column.item != it || !ref.column.stored || expr.IsVolatile(probe) {
		return seek{}, false
	}
	own := it.table.Columns[ref.column.ordinal].Type
	sides := describe([]expr.Expr{probe, key})
	_, order, err := function.Comparable(&b.scope.Env, sides[0], sides[1])
	if err != nil || order.Collation != own.Collation || own.Collation.IgnoreAccents {
		return seek{}, false
	}
	probeKey, columnKey, err := b.equalityKeys(probe, key)
	if err != nil || !isKeyOf(columnKey, ref) {
		return seek{}, false
	}
	return seek{column: ref.column.ordinal, probes: []expr.Expr{probeKey}}, true
}

// isKeyOf reports whether e is a column as it is stored, or the equality key of a column of plain text.
func isKeyOf(e expr.Expr, ref *reference) bool {
	if call, ok := e.(*expr.Call); ok && strings.HasPrefix(call.Func.Name, "KEY") && call.Func.Native != "" {
		e = call.Args[0]
	}
	return sqlgen.Bare(e) == expr.Expr(ref)
}

func (it *item) isIndexable() bool {
	return it.table != nil && !it.table.Adopted && !it.inMemory && !it.sampled && !it.keepsRows && it.enclosure == nil
}

// filterSeek is seekOf for a condition on the item alone: an equality with a value, or several joined by OR or IN.
func (b *Block) filterSeek(it *item, condition expr.Expr) (seek, bool) {
	switch e := condition.(type) {
	case *expr.Logic:
		var all seek
		for i, alternative := range e.Args {
			one, ok := b.filterSeek(it, alternative)
			if !ok || !e.Or || i > 0 && one.column != all.column {
				return seek{}, false
			}
			all.column, all.probes = one.column, append(all.probes, one.probes...)
		}
		return all, true
	case *expr.In:
		return b.listSeek(it, e)
	}
	sides, operator := equality(condition)
	if operator != " = " || has[*subquery](condition) {
		return seek{}, false
	}
	if len(references(sides[0])) > 0 {
		slices.Reverse(sides)
	}
	if len(references(sides[0])) > 0 {
		return seek{}, false
	}
	return b.seekOf(it, sides[0], sides[1])
}

// listSeek takes a list's members as they are, since they are equality keys already.
func (b *Block) listSeek(it *item, list *expr.In) (seek, bool) {
	refs := references(list.Arg)
	if len(refs) != 1 {
		return seek{}, false
	}
	found, ok := b.seekOf(it, refs[0], refs[0])
	if !ok || !sqlgen.Same(sqlgen.Bare(found.probes[0]), sqlgen.Bare(list.Arg)) {
		return seek{}, false
	}
	found.probes = nil
	for _, member := range list.Values {
		if member.Class() == value.RealClass { // SQLite is slow to prepare a long list of them
			return seek{}, false
		}
		found.probes = append(found.probes, &expr.Const{T: list.Arg.Type(), Value: member})
	}
	return found, true
}

// indexUse is an index, and what is sought in its leading columns.
type indexUse struct {
	index *catalog.Constraint
	seeks []seek
}

// chooseIndex returns the index by which an item's filters and these lookups find its rows, or nil.
func (b *Block) chooseIndex(it *item, lookups []lookup) *indexUse {
	if !it.isIndexable() || it.scan != nil || len(it.table.Constraints) == 0 {
		return nil
	}
	seeks := map[int]seek{}
	for _, filter := range it.filters {
		if found, ok := b.filterSeek(it, filter); ok {
			seeks[found.column] = found
		}
	}
	for _, l := range lookups {
		_, operator := equality(l.condition)
		if found, ok := b.seekOf(it, l.probe, l.key); ok && operator == " = " {
			found.test = l.test
			seeks[found.column] = found
		}
	}
	index, columns := bestIndex(it.table, seeks)
	if index == nil {
		return nil
	}
	use, served := &indexUse{index: index}, 0
	for _, column := range columns {
		use.seeks = append(use.seeks, seeks[column])
		if seeks[column].test != nil {
			served++
		}
	}
	// An index that leaves out one of a join's columns may give most of the table for each row.
	isUnique := index.Kind.IsKey() && len(columns) == len(index.Columns)
	if !isUnique && served < len(lookups) {
		return nil
	}
	return use
}

// useIndex has an item's rows found through one of its table's own indexes, where one serves.
func (b *Block) useIndex(it *item) {
	use := b.chooseIndex(it, it.lookups)
	if use == nil {
		return
	}
	hasTerm := func(s seek) bool { return it.table.KeyTerm(use.index, &it.table.Columns[s.column], "") != "" }
	if it.keys == nil && !slices.ContainsFunc(use.seeks, hasTerm) {
		return // SQLite finds the index by itself
	}
	it.keys, it.sought = nil, nil
	for _, l := range it.lookups {
		l.test.SQL = b.Program.SQL(l.condition)
	}
	for _, s := range use.seeks {
		sql := b.seekSQL(it.table, it.alias, use.index, s)
		if s.test == nil {
			it.sought = append(it.sought, sql)
		} else {
			s.test.SQL = "(" + sql + " AND " + s.test.SQL + ")"
		}
	}
}

// membership is a test of whether x is among a query's values.
type membership struct {
	x     expr.Expr
	query *relation
}

// seekMembers rewrites such a condition on an item so that an index serves it. It is then false where it was unknown.
func (b *Block) seekMembers(it *item, test *subquery) expr.Expr {
	member := test.membership.query.outputs[0].result()
	found, ok := b.seekOf(it, member, test.membership.x)
	if !ok {
		return test
	}
	t, column := it.table, &it.table.Columns[found.column]
	index, _ := bestIndex(t, map[int]seek{found.column: found})
	if index == nil || t.KeyTerm(index, column, "") == "" {
		return test
	}
	alias := b.name("_t")
	key := sqlgen.EqualityKeyAs(&sqlgen.Fragment{T: column.Type, SQL: column.SQL(alias)}, column.Type)
	ids := "SELECT " + alias + "." + catalog.RowID +
		" FROM (SELECT DISTINCT " + member.SQL + " FROM (" + test.membership.query.sql + "))" +
		" CROSS JOIN " + t.SQL() + " AS " + alias + " WHERE " + b.seekSQL(t, alias, index, found) +
		" AND +" + b.Program.SQL(key) + " = +" + b.Program.SQL(found.probes[0])
	sought := &subquery{Fragment: test.Fragment, reads: test.reads}
	sought.SQL, it.passesRowID = "("+it.alias+"."+catalog.RowID+" IN ("+ids+"))", true
	return sought
}

// bestIndex returns the index with the most leading columns that are sought, and those columns. A whole key is best.
func bestIndex(t *catalog.Table, seeks map[int]seek) (best *catalog.Constraint, served []int) {
	for i := range t.Constraints {
		c := &t.Constraints[i]
		if !t.HasIndex(c) && !t.IsRowKey(c) || c.Filter != nil {
			continue
		}
		columns := t.Positions(c.Columns)
		unsought := slices.IndexFunc(columns, func(column int) bool { return seeks[column].probes == nil })
		if unsought < 0 && c.Kind.IsKey() {
			return c, columns
		}
		if unsought >= 0 {
			columns = columns[:unsought]
		}
		if len(columns) > len(served) {
			best, served = c, columns
		}
	}
	return best, served
}

// seekSQL writes a condition that the index serves, and that holds for every row that equals a probe.
func (b *Block) seekSQL(t *catalog.Table, alias string, index *catalog.Constraint, s seek) string {
	column := &t.Columns[s.column]
	term := t.KeyTerm(index, column, column.SQL(alias))
	probes := make([]string, len(s.probes))
	for i, probe := range s.probes {
		probes[i] = "+" + b.Program.SQL(probe) // the plus sheds an affinity that would rule out the index
	}
	if !column.Type.Collation.IgnoreCase || !slices.ContainsFunc(s.probes, mayExceedASCII) {
		return term + " IN (" + strings.Join(probes, ", ") + ")"
	}
	// An index ignores the case of ASCII letters only. The other spellings are gathered when a probe first needs them.
	stored := &sqlgen.Fragment{T: column.Type, SQL: column.SQL("_s")}
	spellings := "(SELECT " + t.KeyTerm(index, column, stored.SQL) + " AS term, " +
		b.Program.SQL(sqlgen.EqualityKeyAs(stored, stored.T)) + " AS folded FROM " + t.SQL() + " AS _s" +
		" WHERE " + function.NotASCII(stored.SQL) + unflattened + ")"
	list := "(VALUES (" + strings.Join(probes, "), (") + ")) AS _p"
	return term + " IN (SELECT column1 FROM " + list + " UNION ALL SELECT _s.term FROM " + list +
		" CROSS JOIN json_each(CASE WHEN " + function.NotASCII("_p.column1") + " THEN '[0]' END)" +
		" CROSS JOIN " + spellings + " AS _s WHERE _s.folded = +_p.column1)"
}

func mayExceedASCII(probe expr.Expr) bool {
	constant, ok := probe.(*expr.Const)
	return !ok || !function.IsPlainASCII(constant.Value.Text())
}
