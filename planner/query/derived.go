package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// derived reads a query as a table.
func (b tableBinder) derived(r *relation) *item {
	it := b.newItem("(" + r.fenced() + ")")
	it.trace, it.isListed = r.trace.in(it.alias), r.isListed
	for _, o := range r.outputs {
		f := *o.result()
		f.SQL = it.alias + "." + f.SQL
		it.add(*o, f)
	}
	for _, inner := range r.rows {
		target := &Target{Table: inner.Table, IsView: inner.IsView, id: it.rowID(it.alias + "." + inner.id.alias)}
		for _, c := range it.columns {
			if c.target == inner {
				c.target = target
			}
		}
		it.rows, target.id.slot = append(it.rows, target), inner.id.slot
	}
	if r.scan != nil {
		b.readByScan(it, r.scan)
	}
	return it
}

// lateralQuery reads a query that can name the tables before it.
func (b tableBinder) lateralQuery(q *grammar.Query) (*item, error) {
	border := b.inner()
	r, err := border.query(q, nil)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(border.outerRefs, b.owns) {
		return b.derived(r), nil
	}
	return b.correlated(r, ""), nil
}

// correlated reads a query that is run for each row of the tables before it. It may also read the one row of from.
func (b tableBinder) correlated(r *relation, from string) *item {
	names, kinds := make([]string, len(r.outputs)), make([]value.Type, len(r.outputs))
	for i, o := range r.outputs {
		names[i], kinds[i] = o.alias, o.value.Type()
	}
	it := b.newItem(sqlgen.Lateral(r.sql, from, names, kinds))
	it.lateral, b.Rescans = true, true
	for i, o := range r.outputs {
		f := *o.result()
		f.SQL = sqlgen.LateralColumn(it.alias, i, f.T)
		it.add(column{name: o.name, maker: o.maker, anyCase: o.anyCase}, f)
	}
	return it
}

// longestInlined is the most SQL that is worth merging into an outer query.
const longestInlined = 1500

// fenced is the relation's SQL as a table. SQLite merges a subquery by copying its expressions to every
// place that names them, so a chain of CTEs would grow exponentially. A term with no FROM stops
// that where it would start to tell, and still lets the outer query's conditions in.
func (r *relation) fenced() string {
	if r.measured {
		return r.sql
	}
	r.measured = true
	for _, o := range r.outputs {
		o.inlinedSize = inlinedSize(o.value)
	}
	if !slices.ContainsFunc(r.outputs, func(o *column) bool { return o.inlinedSize > longestInlined }) {
		return r.sql
	}
	var names []string
	for _, o := range r.outputs {
		names, o.inlinedSize = append(names, o.alias), 0
	}
	for _, target := range r.rows {
		names = append(names, target.id.alias)
	}
	names = append(names, r.trace.names()...)
	noRows := "SELECT NULL" + strings.Repeat(", NULL", len(names)-1) + " WHERE 0"
	r.sql = "SELECT " + strings.Join(names, ", ") + " FROM (" + r.sql + ") UNION ALL " + noRows
	return r.sql
}

// inlinedSize estimates the length of e in SQL, once SQLite has merged the subqueries that it reads.
func inlinedSize(e expr.Expr) int {
	if ref, ok := e.(*reference); ok {
		return ref.column.inlinedSize
	}
	sql, counted := new(sqlgen.Program).SQL(e), map[*column]bool{}
	total := len(sql)
	for _, ref := range references(e) {
		if ref.column.inlinedSize > 0 && !counted[ref.column] {
			total += strings.Count(sql, ref.SQL) * ref.column.inlinedSize
			counted[ref.column] = true
		}
	}
	return total
}

func (b tableBinder) viewItem(view *catalog.Object) (*item, error) {
	r, err := b.viewQuery(view)
	if err != nil {
		e := diag.From(elsewhere(err))
		if len(e.Notes) == 0 {
			e.Notes = []string{"in the view " + b.scope.Spell(view.Name)}
		}
		return nil, e
	}
	it := b.derived(r)
	it.qualifier, it.maker = view.Name, view.Dialect
	return it, b.standIn(it, view)
}

var errViewChanged = &diag.Kind{
	Text:      "view {1} was made with {2} columns, and its query now gives {3}",
	Snowflake: diag.Compilation(2057, "42601", "View definition for '{1}' declared {2} column(s), but view query produces {3} column(s)."),
}

func (b tableBinder) viewQuery(view *catalog.Object) (*relation, error) {
	leave, err := b.descend()
	if err != nil {
		return nil, err
	}
	defer leave()
	q, err := grammar.ParseQuery(view.Dialect, view.SQL)
	if err != nil {
		return nil, err
	}
	sc := *within(b.scope, view.Dialect, view.Name)
	sc.Source = &diag.Source{Text: view.SQL}
	if view.Dialect.IsTSQL() {
		sc.ModuleSchema, sc.Schema = sc.Schema, catalog.Home[view.Dialect].Schema
	}
	root := b.block(&sc)
	root.version = b.version
	if b.version != nil {
		if err := checkTrackable(q); err != nil {
			return nil, err
		}
	}
	r, err := root.query(q, nil)
	if err != nil {
		return nil, err
	}
	// SQL Server's view keeps the columns that it had when its table gains others.
	if want, got := len(view.Columns), len(r.outputs); got < want || got > want && !view.Dialect.IsTSQL() {
		return nil, errViewChanged.New(view.Name.String(), strconv.Itoa(want), strconv.Itoa(got)).
			WithHint("create the view again")
	}
	r.outputs = r.outputs[:len(view.Columns)]
	for i, o := range r.outputs {
		o.name, o.maker = view.Columns[i].Name, view.Dialect
	}
	return r, b.grow(len(view.SQL) / 4)
}
