package query

import (
	"slices"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// SQLite makes no index for a join on a.x = b.x OR a.y = b.y, and would compare every pair of rows. So one table's rows
// are first found for each alternative, and then fetched by their ids. The condition itself still applies.

// seekAlternatives does that for the conditions of a block's joins and of its WHERE.
func (b *Block) seekAlternatives() {
	first := b.from
	for j, ok := first.(*join); ok; j, ok = first.(*join) {
		first = j.left
		right, isItem := j.right.(*item)
		switch left, _ := j.left.(*item); {
		case !isItem:
		case j.operator == "JOIN" && left != nil:
			j.on = b.withAlternatives(j.on, b.findable([]*item{left, right}))
		case j.operator != "FULL JOIN":
			j.on = b.withAlternatives(j.on, b.findable([]*item{right}))
		}
	}
	required := slices.DeleteFunc(b.findable(b.items), func(it *item) bool { return it.nullable })
	b.where = b.withAlternatives(b.where, required)
}

// findable gives those of some items that are tables and that nothing else finds, the last first.
func (b *Block) findable(items []*item) (found []*item) {
	for _, it := range slices.Backward(items) {
		isProbe := func(other *item) bool {
			return slices.ContainsFunc(other.lookups, func(l lookup) bool { return soleItem(l.probe) == it })
		}
		isPlain := it.computed == nil && it.keys == nil && it.sought == nil && it.lookups == nil
		if it.isIndexable() && isPlain && (it == items[len(items)-1] || !slices.ContainsFunc(items, isProbe)) {
			found = append(found, it)
		}
	}
	return found
}

// withAlternatives adds to some conditions the one by which a candidate's rows are fetched, if there can be one.
func (b *Block) withAlternatives(conditions []expr.Expr, candidates []*item) []expr.Expr {
	for _, condition := range conditions {
		or, ok := condition.(*expr.Logic)
		if !ok || !or.Or || soleItem(or) != nil {
			continue
		}
		for _, it := range candidates {
			if ids := b.idsOfAlternatives(it, or); ids != "" {
				b.searched = append(b.searched, it.table) // a scan would take its ids away
				fetched := "(" + it.alias + "." + catalog.RowID + " IN (" + ids + "))"
				return append(slices.Clip(conditions), &sqlgen.Fragment{T: expr.Condition, SQL: fetched})
			}
		}
	}
	return conditions
}

// idsOfAlternatives writes a query of the item's rows that may meet a condition, or "" if some part has no equality.
func (b *Block) idsOfAlternatives(it *item, or *expr.Logic) string {
	if it.scan != nil || len(or.Args) > mostAlternatives {
		return ""
	}
	var queries []string
	for _, alternative := range or.Args {
		var ids string
		if nested, ok := alternative.(*expr.Logic); ok && nested.Or {
			ids = b.idsOfAlternatives(it, nested)
		} else {
			ids = b.idsOfEqual(it, conjuncts(alternative))
		}
		if ids == "" {
			return ""
		}
		queries = append(queries, ids)
	}
	return "SELECT * FROM (" + strings.Join(queries, " UNION ALL ") + ")"
}

// mostAlternatives bounds the indexes that one condition has SQLite make.
const mostAlternatives = 16

// idsOfEqual writes a query of the item's rows that meet the equalities among some conditions, or "" if there is none.
// Within it, the item's alias stands for another reading of the table.
func (b *Block) idsOfEqual(it *item, conditions []expr.Expr) string {
	id, table := it.alias+"."+catalog.RowID, it.table.SQL()+" AS "+it.alias
	keys, seeks := []string{id + " AS id"}, map[int]seek{}
	var tests []string
	for _, condition := range conditions {
		l, operator := lookupOf(it, condition)
		if operator == "" {
			continue
		}
		probe, key, err := b.equalityKeys(l.probe, l.key)
		if err != nil {
			continue
		}
		name := b.name("_c")
		keys = append(keys, "+"+b.Program.SQL(key)+" AS "+name)
		tests = append(tests, "_k."+name+operator+"+"+b.Program.SQL(probe))
		if found, ok := b.seekOf(it, l.probe, l.key); ok && operator == " = " {
			seeks[found.column] = found
		}
	}
	if tests == nil {
		return ""
	}
	index, columns := bestIndex(it.table, seeks)
	if index != nil && (len(columns) == len(tests) || index.Kind.IsKey() && len(columns) == len(index.Columns)) {
		tests = nil
		for _, column := range columns {
			tests = append(tests, b.seekSQL(it.table, it.alias, index, seeks[column]))
		}
		return "SELECT " + id + " FROM " + table + " WHERE " + strings.Join(tests, " AND ")
	}
	return "SELECT _k.id FROM " + oneRowOfMany + " CROSS JOIN (SELECT " + strings.Join(keys, ", ") + " FROM " + table +
		unflattened + ") AS _k WHERE " + strings.Join(tests, " AND ")
}

// lookupOf takes apart an equality of an expression over the item and one that does not read it. The operator is ""
// for any other condition, and for one that could fail on a row which the query would never compare.
func lookupOf(it *item, condition expr.Expr) (l lookup, operator string) {
	sides, operator := equality(condition)
	if sides == nil || has[*subquery](condition) || expr.IsVolatile(condition) || slices.ContainsFunc(sides, mayFail) {
		return lookup{}, ""
	}
	if soleItem(sides[0]) == it {
		slices.Reverse(sides)
	}
	readsItem := func(ref *reference) bool { return ref.column.item.host() == it }
	if soleItem(sides[1]) != it || slices.ContainsFunc(references(sides[0]), readsItem) {
		return lookup{}, ""
	}
	return lookup{condition: condition, probe: sides[0], key: sides[1]}, operator
}
