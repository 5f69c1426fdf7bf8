package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// relation is a query as SQL. Its columns are its outputs, then the ids of its rows.
type relation struct {
	sql     string
	outputs []*column
	rows    []*Target
	// trace names two last columns.
	trace trace
	// oneRow is set when it cannot have more.
	oneRow bool
	// known is its first value, if it has one row and that is known without running it.
	known expr.Expr
	// isListed is as in an item.
	isListed bool
	// measured is set once fenced has looked at it.
	measured bool
	// projection is as in a Plan.
	projection []expr.Expr
	// scan is set when each row comes of one of a scan's, over whose slots its outputs and ids then have theirs.
	scan *plan.Scan
}

// result reads a result column from the query around its own.
func (c *column) result() *sqlgen.Fragment {
	return &sqlgen.Fragment{T: c.value.Type(), SQL: c.alias, Wide: sqlgen.IsWide(c.value)}
}

// adjustment changes a block's outputs before they are written.
type adjustment func(*Block) error

// query binds a query whose expressions can read b's columns.
func (b *Block) query(q *grammar.Query, adjust adjustment) (*relation, error) {
	if err := b.readHints(q.Hints); err != nil {
		return nil, err
	}
	inner := b.inner()
	with, err := inner.define(q.With)
	if err != nil {
		return nil, err
	}
	r, err := inner.body(q, adjust)
	if err != nil {
		return nil, err
	}
	if with != "" && strings.HasPrefix(r.sql, "WITH") {
		r.sql = "SELECT * FROM (" + r.sql + ")"
	}
	r.sql = with + r.sql
	return r, nil
}

func (b *Block) body(q *grammar.Query, adjust adjustment) (r *relation, err error) {
	switch body := q.Body.(type) {
	case *grammar.Select:
		return b.selectBlock(body, q, adjust)
	case *grammar.Query:
		r, err = b.query(body, adjust)
	case *grammar.Values:
		r, err = b.values(body)
	case *grammar.SetOperation:
		r, err = b.setOperation(body)
		q = b.orderedByPlace(q, body)
	}
	if err != nil || q.OrderBy == nil && q.Limit == nil && q.Offset == nil && q.Fetch == nil {
		return r, err
	}
	b.attach(b.tables().derived(r))
	return b.selectBlock(&grammar.Select{Items: []*grammar.SelectItem{{X: &grammar.Star{}}}}, q, nil)
}

// selection binds the clauses of a SELECT, and holds what they ask beyond its block's tables, filter and outputs.
type selection struct {
	*Block
	distinct, isOutermost bool
	// groups holds every grouping expression. sets is nil without grouping, else the members of each grouping set.
	groups  []expr.Expr
	sets    [][]bool
	having  expr.Expr
	qualify expr.Expr
	order   []sqlgen.Ordering
	limit   limit
}

func (b *Block) selectBlock(s *grammar.Select, q *grammar.Query, adjust adjustment) (*relation, error) {
	sel := &selection{Block: b, distinct: s.Distinct, isOutermost: b.outermost == s}
	if err := b.From(s.From); err != nil {
		return nil, err
	}
	if err := b.exprs().defineWindows(s.Windows); err != nil {
		return nil, err
	}
	if err := sel.selectList(s.Items); err != nil {
		return nil, err
	}
	if err := b.Where(s.Where); err != nil {
		return nil, err
	}
	if err := sel.groupBy(s); err != nil {
		return nil, err
	}
	if err := sel.afterGrouping(s, q); err != nil {
		return nil, err
	}
	if err := sel.checkGrouping(s); err != nil {
		return nil, err
	}
	if adjust != nil {
		if err := adjust(b); err != nil {
			return nil, At(err, s)
		}
	}
	sel.noteEarlyEnd()
	sel.noteKeys()
	traced, err := sel.traceRows()
	if err != nil {
		return nil, err
	}
	known := sel.narrowToLatest()
	r := (&writer{selection: sel, trace: traced}).write()
	r.known = known
	return r, nil
}

func (sel *selection) afterGrouping(s *grammar.Select, q *grammar.Query) (err error) {
	sel.grouped = true
	if s.Having != nil {
		if sel.having, err = sel.exprs().condition(s.Having); err != nil {
			return err
		}
		if has[*window](sel.having) {
			return errWindowHere.New().At(s.Having.Span())
		}
	}
	if s.Qualify != nil {
		if sel.qualify, err = sel.exprs().condition(s.Qualify); err != nil {
			return err
		}
	}
	keys := sel.sortKeysOf(q)
	if sel.order, err = sel.exprs().orderings(keys, sel.sortKey); err != nil {
		return err
	}
	for i, o := range sel.order {
		if s.Distinct && sel.outside(o.Value, values(sel.outputs)) != nil {
			return errDistinctOrder.New().At(keys[i].Span())
		}
	}
	sel.limit, err = sel.limitOf(s.Top, q)
	return err
}

func values(columns []*column) []expr.Expr {
	list := make([]expr.Expr, len(columns))
	for i, c := range columns {
		list[i] = c.value
	}
	return list
}

func (sel *selection) selectList(items []*grammar.SelectItem) error {
	for _, item := range items {
		if err := sel.selectItem(item); err != nil {
			return err
		}
		if len(sel.outputs) > catalog.MaxColumns {
			return diag.OverLimit.New("this select list", "1,900 columns").At(item.Span())
		}
	}
	return nil
}

func (sel *selection) selectItem(item *grammar.SelectItem) error {
	if star, ok := item.X.(*grammar.Star); ok {
		return sel.selectStar(star)
	}
	e, err := sel.exprs().bind(item.X)
	if err != nil {
		return err
	}
	o := sel.output(e)
	ref, isRef := item.X.(*grammar.ColumnRef)
	switch {
	case item.Alias != nil:
		o.name, o.named, o.maker, o.anyCase = sel.fold(item.Alias.Ident), true, sel.dialect(), false
	case isRef:
		o.name, o.maker = sel.fold(ref.Name.Last()), sel.dialect()
	case sel.vendor().namesExpressions && sel.scope.Source != nil:
		o.name = strings.ToUpper(grammar.Text(sel.scope.Source, item.X))
		if field, ok := item.X.(*grammar.FieldRef); ok {
			o.name = "$" + strconv.Itoa(field.Number)
		}
	}
	return nil
}

// output adds a result column. One that is a table's column keeps what is known of that.
func (b *Block) output(e expr.Expr) *column {
	o := &column{value: e, alias: b.name("_c"), maker: b.dialect()}
	if ref, ok := e.(*reference); ok && b.owns(ref) {
		c := ref.column
		o.maker, o.anyCase, o.target, o.ordinal = c.maker, c.anyCase, c.target, c.ordinal
		o.notNull, o.stored, o.computed = c.notNull && !c.item.nullable, c.stored, c.computed
		o.indexes, o.sorts = c.indexes, c.sorts
		if len(b.items) == 1 && !c.identityTaken(b.outputs) {
			o.identity = c.identity
		}
	}
	b.outputs = append(b.outputs, o)
	return o
}

func (c *column) identityTaken(outputs []*column) bool {
	return c.identity != nil && slices.ContainsFunc(outputs, func(o *column) bool { return o.identity != nil })
}

// byPosition resolves a bare number to the output that it counts to, and returns nil for any other expression.
func (sel *selection) byPosition(e grammar.Expr) (expr.Expr, error) {
	literal, ok := e.(*grammar.Literal)
	if !ok || literal.Kind != grammar.NumberLiteral {
		return nil, nil
	}
	n, err := strconv.Atoi(literal.Text)
	if err != nil || n < 1 || n > len(sel.outputs) {
		return nil, errPosition.New(literal.Text).At(e.Span())
	}
	return sel.outputs[n-1].value, nil
}

// sortKey binds a term of a query's ORDER BY, where a result column hides a table's.
func (sel *selection) sortKey(e grammar.Expr) (expr.Expr, error) {
	if ref, ok := e.(*grammar.ColumnRef); ok && len(ref.Name.Parts) == 1 {
		name := sel.fold(ref.Name.Last())
		var found expr.Expr
		for _, o := range sel.outputs {
			if !sel.isNamed(o, name) {
				continue
			}
			if found != nil && !sqlgen.Same(found, o.value) {
				return nil, errAmbiguous.New(name).At(e.Span())
			}
			found = o.value
		}
		if found != nil {
			return found, nil
		}
	}
	if key, err := sel.byPosition(e); key != nil || err != nil {
		return key, err
	}
	return sel.exprs().bind(e)
}

// limit bounds a result. Its counts are SQL, and "" when there is none.
type limit struct {
	count, offset     string
	percent, withTies bool
}

func (b *Block) limitOf(top *grammar.Top, q *grammar.Query) (l limit, err error) {
	count := q.Limit
	if q.Fetch != nil {
		count = q.Fetch
	}
	if top != nil {
		if count != nil || top.WithTies && q.OrderBy == nil {
			return l, errUsage.New("TOP", "a query with no LIMIT or FETCH and, for WITH TIES, an ORDER BY").
				At(top.Span())
		}
		count, l.percent, l.withTies = top.Count, top.Percent, top.WithTies
	}
	if l.count, err = b.rowCount(count, l.percent); err != nil {
		return l, err
	}
	l.offset, err = b.rowCount(q.Offset, false)
	return l, err
}

func (b *Block) rowCount(e grammar.Expr, percent bool) (string, error) {
	if e == nil {
		return "", nil
	}
	withoutColumns := &Block{planner: b.planner, typer: b.typer, ctes: b.ctes}
	count, err := withoutColumns.Value(e)
	if err != nil {
		return "", err
	}
	c, isConstant := count.(*expr.Const)
	if isConstant && b.vendor().nullIsNoLimit && (c.Value.IsNull() || c.Value == value.OfText("")) {
		return "", nil
	}
	to := b.types().BigInt
	if percent {
		to = b.types().Float
	}
	if count, err = implicit(b.scope, count, to); err != nil {
		return "", At(err, e)
	}
	sql := b.Program.SQL(count)
	switch c, ok := count.(*expr.Const); {
	case !ok:
		return "CASE WHEN " + sql + " >= 0 THEN " + sql + " ELSE " + b.Program.Failure(errRowCount.New()) + " END", nil
	case c.Value.IsNull(), c.Value.Int() < 0:
		return "", errRowCount.New().At(e.Span())
	case c.Value.Class() == value.TextClass:
		return "", nil // more rows than can exist
	}
	return sql, nil
}
