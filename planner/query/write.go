package query

import (
	"slices"
	"strings"

	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// unflattened ends a subquery that SQLite must not merge into the query around it.
const unflattened = " LIMIT -1 OFFSET 0"

// layer is an inner query, which computes values for the query around it.
type layer struct {
	planner *planner
	values  []expr.Expr
	columns []*sqlgen.Fragment
}

// column has the layer compute e, and returns what reads it.
func (l *layer) column(e expr.Expr) expr.Expr {
	if _, ok := e.(*expr.Const); ok {
		return e
	}
	if i := indexOf(l.values, e); i >= 0 && (l.values[i] == e || !expr.IsVolatile(e)) {
		return l.columns[i]
	}
	c := &sqlgen.Fragment{T: e.Type(), SQL: l.planner.name("_c"), Wide: sqlgen.IsWide(e)}
	l.values, l.columns = append(l.values, e), append(l.columns, c)
	return c
}

// below has the layer compute all that it can of e, short of the nodes for which stays holds.
func (l *layer) below(e expr.Expr, stays func(expr.Expr) bool) expr.Expr {
	return expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if !stays(node) {
			return l.column(node)
		}
		if w, ok := node.(*window); ok {
			return w.mapOperands(l.column)
		}
		return nil
	})
}

// sql writes the layer's select list, with each value as rewrite has it.
func (l *layer) sql(rewrite func(expr.Expr) expr.Expr) string {
	terms := make([]string, len(l.values))
	for i, e := range l.values {
		if rewrite != nil {
			e = rewrite(e)
		}
		terms[i] = l.planner.Program.SQL(e) + " AS " + l.columns[i].SQL
	}
	if len(terms) == 0 {
		return "SELECT NULL"
	}
	return "SELECT " + strings.Join(terms, ", ")
}

// writer turns a bound block into SQL from the inside out.
type writer struct {
	*selection
	trace trace
	// rest is what follows the select list.
	rest string
}

func (w *writer) write() *relation {
	w.rankInScan()
	w.leaveToFiles()
	r := &relation{outputs: w.outputs, oneRow: w.givesOneRow(), isListed: w.from == nil, projection: w.projection()}
	for _, o := range w.outputs {
		if w.sets != nil || w.distinct {
			o.target, o.identity, o.notNull = nil, nil, o.notNull && len(w.sets) <= 1
		}
	}
	if w.sets == nil && !w.distinct {
		w.passRows(r)
	}
	w.passTrace(r)
	r.scan = w.asScan()
	w.usePerParent()
	if w.isOutermost {
		w.leaveToGo()
	}
	w.rest = w.fromWhere(w.isOutermost)
	w.writeGrouping()
	w.writeWindows()
	if w.qualify != nil {
		w.wrap(func(expr.Expr) bool { return false })
		w.rest += " WHERE " + w.Program.SQL(w.qualify)
		w.qualify = nil
	}
	w.writeDistinct()
	w.writeRankedLimit()
	r.sql = w.finish()
	return r
}

// givesOneRow reports whether the result cannot have more.
func (w *writer) givesOneRow() bool {
	limitedToOne := w.limit.count == "(1)" && !w.limit.percent && !w.limit.withTies
	readsNoTable := w.from == nil && len(w.sets) <= 1
	isOneGroup := len(w.sets) == 1 && len(w.groups) == 0
	return limitedToOne || readsNoTable || isOneGroup
}

// passRows adds the ids of the rows that a write could reach through the block's outputs.
func (w *writer) passRows(r *relation) {
	for _, it := range w.items {
		for _, target := range it.rows {
			passed := &Target{Table: target.Table}
			for _, o := range r.outputs {
				if o.target == target {
					o.target = passed
				}
			}
			passed.id = w.output(target.id.read())
			r.rows = append(r.rows, passed)
		}
	}
}

// wrap moves all that the block computes into an inner query, but for the nodes for which stays holds.
func (w *writer) wrap(stays func(expr.Expr) bool) {
	l := w.lower(stays)
	w.rest = " FROM (" + l.sql(nil) + w.rest + barrier(l.values) + ")"
}

func (w *writer) lower(stays func(expr.Expr) bool) *layer {
	l := &layer{planner: w.planner}
	for _, e := range w.computes() {
		*e = l.below(*e, stays)
	}
	return l
}

// barrier keeps SQLite from computing a volatile value again wherever its column is named.
func barrier(list []expr.Expr) string {
	if slices.ContainsFunc(list, expr.IsVolatile) {
		return unflattened
	}
	return ""
}

func (w *writer) writeGrouping() {
	if w.sets == nil {
		return
	}
	w.groupScans()
	having := w.having
	w.having = nil
	clauses := func(members []bool) string {
		var keys []expr.Expr
		for i, key := range w.groups {
			if members[i] {
				keys = append(keys, key)
			}
		}
		sql := w.rest
		if keys != nil {
			sql += " GROUP BY " + w.Program.Keys(keys)
		}
		if having != nil {
			sql += " HAVING " + w.Program.SQL(w.inSet(having, members))
		}
		return sql
	}
	computes := func(test func(expr.Expr) bool) bool {
		return slices.ContainsFunc(w.computes(), func(e *expr.Expr) bool { return test(*e) })
	}
	// SQLite groups only where there is a key or an aggregate.
	isGrouping := len(w.groups) > 0 || slices.ContainsFunc(values(w.outputs), has[*aggregate])
	if len(w.sets) == 1 && w.windows == nil && !computes(has[*grouping]) && isGrouping {
		w.rest = clauses(w.sets[0])
		return
	}
	l := w.lower(has[*window])
	selects := make([]string, len(w.sets))
	for i, members := range w.sets {
		list := l.sql(func(e expr.Expr) expr.Expr { return w.inSet(e, members) })
		// The count makes it a grouping even when nothing else would.
		selects[i] = list + ", count(*)" + clauses(members)
	}
	w.Rescans = w.Rescans || len(selects) > 1
	w.rest = " FROM (" + strings.Join(selects, " UNION ALL ") + ")"
}

// inSet gives e its meaning in one grouping set, where the expressions that are not members are NULL.
func (w *writer) inSet(e expr.Expr, members []bool) expr.Expr {
	return expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if g, ok := node.(*grouping); ok {
			var bits int64
			for _, arg := range g.args {
				bits <<= 1
				if !members[indexOf(w.groups, arg)] {
					bits++
				}
			}
			return w.integer(bits)
		}
		switch i := indexOf(w.groups, node); {
		case i < 0:
			return nil
		case members[i]:
			return node
		}
		return &expr.Const{T: node.Type()}
	})
}

func (w *writer) writeWindows() {
	if w.windows == nil {
		return
	}
	if slices.ContainsFunc(w.windows, func(x *window) bool { return x.call.NeedsPosition() }) {
		w.wrap(has[*window])
	}
	written, positions := map[string]expr.Expr{}, ""
	for _, e := range w.computes() {
		*e = expr.Rewrite(*e, func(node expr.Expr) expr.Expr {
			x, ok := node.(*window)
			if ok && written[x.SQL] == nil {
				position := w.name("_c")
				if x.call.NeedsPosition() {
					positions += ", " + w.Program.Position(&x.call) + " AS " + position
				}
				written[x.SQL] = w.Program.Window(&x.call, position)
			}
			if ok {
				return written[x.SQL]
			}
			return nil
		})
	}
	if positions != "" {
		w.rest = " FROM (SELECT *" + positions + w.rest + ")"
	}
}

// writeDistinct groups by keys where SQLite's DISTINCT would tell equal values apart.
func (w *writer) writeDistinct() {
	keyed := slices.ContainsFunc(w.outputs, func(o *column) bool { return sqlgen.HasKey(o.value.Type()) })
	if !w.distinct || !keyed && !w.limit.percent && !w.limit.withTies {
		return
	}
	w.distinct = false
	w.wrap(func(expr.Expr) bool { return false })
	w.rest += " GROUP BY " + w.Program.Keys(values(w.outputs))
}

// writeRankedLimit does TOP with PERCENT or WITH TIES.
func (w *writer) writeRankedLimit() {
	l := w.limit
	if !l.percent && !l.withTies {
		return
	}
	w.wrap(func(expr.Expr) bool { return false })
	rank, test := "row_number()", "_rank <= "+l.count
	if l.withTies {
		rank = "rank()"
	}
	if l.percent {
		test = "(_rank - 1) * 100 < _total * " + l.count
	}
	ranks := rank + " OVER (" + w.Program.OrderBy(w.order) + ") AS _rank, count(*) OVER () AS _total"
	w.rest = " FROM (SELECT *, " + ranks + w.rest + ") WHERE " + test
	w.limit = limit{}
}

func (w *writer) finish() string {
	terms := make([]string, len(w.outputs))
	for i, o := range w.outputs {
		terms[i] = w.Program.SQL(o.value) + " AS " + o.alias
	}
	outputs := values(w.outputs)
	for i, o := range w.order {
		if j := indexOf(outputs, o.Value); j >= 0 {
			w.order[i].Value = w.outputs[j].result()
		}
	}
	sql := "SELECT "
	if w.distinct {
		sql += "DISTINCT "
	}
	sql += strings.Join(terms, ", ") + w.rest + w.Program.OrderBy(w.order)
	switch l := w.limit; {
	case l.offset != "" && l.count == "":
		return sql + " LIMIT -1 OFFSET " + l.offset
	case l.offset != "":
		return sql + " LIMIT " + l.count + " OFFSET " + l.offset
	case l.count != "":
		return sql + " LIMIT " + l.count
	}
	return sql + barrier(outputs)
}
