package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// subquery is an expression that holds a query, already as SQL.
type subquery struct {
	sqlgen.Fragment
	// reads holds what it takes from the blocks around it.
	reads []expr.Expr
	// membership is set for x IN (query), where the query reads no other block.
	membership *membership
}

var errNoSubqueries = &diag.Kind{
	Text: "a subquery cannot be used here",
	TSQL: diag.Binding(1046, 15, "Subqueries are not allowed in this context. Only scalar expressions are allowed."),
}

// nested binds a query in an expression. width is the number of columns that it must have, or 0 for any.
func (b exprBinder) nested(q *grammar.Query, width int) (*relation, *subquery, error) {
	if b.relations == nil {
		return nil, nil, errNoSubqueries.New()
	}
	inputs, border := len(b.Inputs), b.inner()
	r, err := border.query(q, nil)
	if err != nil {
		return nil, nil, err
	}
	if width > 0 && len(r.outputs) != width {
		return nil, nil, errSubqueryWidth.New(strconv.Itoa(len(r.outputs)), strconv.Itoa(width)).At(q.Span())
	}
	b.Rescans = b.Rescans || len(b.Inputs) > inputs || b.ctes != nil
	s := &subquery{Fragment: sqlgen.Fragment{T: expr.Condition, Costly: true}}
	for _, ref := range border.outerRefs {
		s.reads = append(s.reads, ref)
	}
	return r, s, nil
}

func (b exprBinder) exists(e *grammar.Exists) (expr.Expr, error) {
	r, s, err := b.nested(e.Query, 0)
	if err != nil {
		return nil, err
	}
	s.SQL = "(EXISTS (" + r.sql + "))"
	b.needsSQLite = b.needsSQLite || s.reads == nil // it may end at the first row
	return s, nil
}

func (b exprBinder) scalarSubquery(e *grammar.Subquery) (expr.Expr, error) {
	r, s, err := b.nested(e.Query, 1)
	if err != nil {
		return nil, err
	}
	if r.known != nil {
		return r.known, nil
	}
	only := r.outputs[0].result()
	s.T, s.Wide, s.SQL = only.T, only.Wide, "("+r.sql+")"
	if !r.oneRow || len(r.rows) > 0 {
		failure := b.Program.Failure(errSeveralRows.New())
		s.SQL = "(SELECT CASE WHEN count(*) > 1 THEN " + failure + " ELSE max(" + only.SQL + ") END" +
			" FROM (SELECT * FROM (" + r.sql + ") LIMIT 2))"
	}
	return s, nil
}

// tested binds what is compared with a query's rows.
func (b exprBinder) tested(list []grammar.Expr, s *subquery) ([]expr.Expr, error) {
	operands, err := b.bindAll(list)
	if slices.ContainsFunc(operands, has[*window]) {
		return nil, diag.NotSupported.New("comparing a window function with a query's rows").
			WithHint("compute it in a subquery, and use its column")
	}
	s.reads = append(s.reads, operands...)
	return operands, err
}

func (b exprBinder) inQuery(row []grammar.Expr, q *grammar.Query) (expr.Expr, error) {
	r, s, err := b.nested(q, max(len(row), 1))
	if err != nil {
		return nil, err
	}
	left, err := b.tested(row, s)
	if err != nil {
		return nil, err
	}
	if len(left) == 1 && len(s.reads) == 1 {
		s.membership = &membership{left[0], r}
	}
	right := make([]expr.Expr, len(left))
	for i := range left {
		if left[i], right[i], err = b.equalityKeys(left[i], r.outputs[i].result()); err != nil {
			return nil, err
		}
	}
	s.SQL = "((" + b.Program.List(left) + ") IN (SELECT " + b.Program.List(right) + " FROM (" + r.sql + ")))"
	return s, nil
}

func (b exprBinder) quantified(e *grammar.Quantified) (expr.Expr, error) {
	if e.Op == "=" && !e.All || e.Op == "<>" && e.All {
		in, err := b.inQuery([]grammar.Expr{e.X}, e.Query)
		return b.negated(e.All, in, err)
	}
	r, s, err := b.nested(e.Query, 1)
	if err != nil {
		return nil, err
	}
	isCorrelated := s.reads != nil
	left, err := b.tested([]grammar.Expr{e.X}, s)
	if err != nil {
		return nil, err
	}
	test, err := b.apply(e.Op, left[0], r.outputs[0].result())
	if err != nil {
		return nil, err
	}
	compared := r.sql
	if !isCorrelated {
		compared = b.extremes(r, left[0])
	}
	// One false test decides ALL, and one true test ANY. Failing that, an unknown one leaves it unknown.
	decisive := sqlgen.Literal(value.OfBool(!e.All))
	s.SQL = strings.ReplaceAll("(SELECT CASE WHEN max(test = $) THEN $ WHEN count(test) = count(*) THEN NOT $ END", "$", decisive) +
		" FROM (SELECT " + b.Program.SQL(test) + " AS test FROM (" + compared + ")))"
	return s, nil
}

// extremes writes a query that is run once, and keeps of r's rows only the least, the greatest and a NULL. These
// decide any comparison of x with ANY or ALL of them. Where x brings its own collation, it keeps all.
func (b exprBinder) extremes(r *relation, x expr.Expr) string {
	v := r.outputs[0].result()
	sides := describe([]expr.Expr{x, v})
	params, order, err := function.Comparable(&b.scope.Env, sides[0], sides[1])
	if err != nil {
		return r.sql
	}
	key, err := implicit(b.scope, v, params[1])
	if err != nil || key.Type().Collation != order.Collation {
		return r.sql
	}
	all, kept := b.name("_t"), b.name("_t")
	first := func(test string, order ...sqlgen.Ordering) string {
		return "SELECT * FROM (SELECT * FROM " + all + " WHERE " + v.SQL + test + b.Program.OrderBy(order) + " LIMIT 1)"
	}
	parts := []string{
		first(" IS NULL"),
		first(" IS NOT NULL", sqlgen.Ordering{Value: key}),
		first(" IS NOT NULL", sqlgen.Ordering{Value: key, Descending: true}),
	}
	return "WITH " + all + " AS MATERIALIZED (" + r.sql + "), " +
		kept + " AS MATERIALIZED (" + strings.Join(parts, " UNION ALL ") + ") SELECT * FROM " + kept
}
