package query

import "copyinto/grammar"

// sortKeysOf opens Snowflake's ORDER BY (a, b), which dbt writes for a clustered table.
func (sel *selection) sortKeysOf(q *grammar.Query) []*grammar.OrderItem {
	if len(q.OrderBy) != 1 || !sel.vendor().sortsByList {
		return q.OrderBy
	}
	whole := q.OrderBy[0]
	list, isList := whole.X.(*grammar.Tuple)
	if !isList || whole.Descending || whole.Nulls != "" {
		return q.OrderBy
	}
	keys := make([]*grammar.OrderItem, len(list.Items))
	for i, x := range list.Items {
		keys[i] = new(*whole)
		keys[i].X = x
	}
	return keys
}
