package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
)

// longestUnion stays below SQLite's limit of 500 terms in a compound query.
const longestUnion = 400

func (b *Block) term(body grammar.QueryBody, adjust adjustment) (*relation, error) {
	return b.inner().body(&grammar.Query{Body: body}, adjust)
}

// terms lists the operands of a whole run of one set operation.
func terms(e *grammar.SetOperation) []grammar.QueryBody {
	list := []grammar.QueryBody{e.Right}
	for {
		left, ok := e.Left.(*grammar.SetOperation)
		if !ok || left.Op != "UNION" || left.Op != e.Op || left.All != e.All {
			break
		}
		e, list = left, append(list, left.Right)
	}
	list = append(list, e.Left)
	slices.Reverse(list)
	return list
}

func (b *Block) setOperation(e *grammar.SetOperation) (*relation, error) {
	if e.All && e.Op != "UNION" {
		return nil, errMisplaced.New(e.Op + " ALL").At(e.Span())
	}
	leave, err := b.descend()
	if err != nil {
		return nil, At(err, e)
	}
	defer leave()
	operands, err := each(terms(e), func(body grammar.QueryBody) (*relation, error) { return b.term(body, nil) })
	if err != nil {
		return nil, err
	}
	table := make([][]expr.Expr, len(operands))
	for i, operand := range operands {
		if want, got := len(operands[0].outputs), len(operand.outputs); got != want {
			return nil, errSetWidth.New(strconv.Itoa(want), strconv.Itoa(got)).At(e.Span())
		}
		for _, o := range operand.outputs {
			table[i] = append(table[i], o.result())
		}
	}
	r, err := b.unifyColumns(table, func(i int) string { return operands[0].outputs[i].name })
	if err != nil {
		return nil, At(err, e)
	}
	var traces []string
	if r.trace, traces, err = b.unitedTrace(operands); err != nil {
		return nil, err
	}
	selects := make([]string, len(operands))
	for i, operand := range operands {
		selects[i] = b.selectAs(table[i], r.outputs) + traces[i] + " FROM (" + operand.sql + ")"
	}
	r.sql = b.combine(e, selects, r.outputs)
	return r, nil
}

// unifyColumns converts each column of a table of expressions to one type, and describes the result.
func (b *Block) unifyColumns(table [][]expr.Expr, name func(int) string) (*relation, error) {
	r := &relation{}
	cells := make([]expr.Expr, len(table))
	for j := range table[0] {
		for i, row := range table {
			cells[i] = row[j]
		}
		unified, err := b.unify(cells)
		if err != nil {
			return nil, err
		}
		for i, row := range table {
			row[j] = unified[i]
		}
		o := &column{name: name(j), alias: b.name("_c"), maker: b.dialect()}
		wide := slices.ContainsFunc(unified, sqlgen.IsWide)
		o.value = &sqlgen.Fragment{T: unified[0].Type(), SQL: o.alias, Wide: wide}
		r.outputs = append(r.outputs, o)
	}
	return r, nil
}

func (p *planner) selectAs(list []expr.Expr, outputs []*column) string {
	terms := make([]string, len(list))
	for i, e := range list {
		terms[i] = p.Program.SQL(e) + " AS " + outputs[i].alias
	}
	return "SELECT " + strings.Join(terms, ", ")
}

// combine groups by keys where SQLite's own operators would tell equal values apart.
func (p *planner) combine(e *grammar.SetOperation, selects []string, outputs []*column) string {
	keyed := slices.ContainsFunc(outputs, func(o *column) bool { return sqlgen.HasKey(o.value.Type()) })
	all := p.selectAs(values(outputs), outputs)
	switch {
	case e.All:
		return unionAll(selects)
	case e.Op == "UNION":
		return all + " FROM (" + unionAll(selects) + ") GROUP BY " + p.Program.Keys(values(outputs))
	case !keyed:
		return selects[0] + " " + e.Op + " " + selects[1]
	}
	// Beside one min or max, SQLite takes the other columns from that row: here, from the left side.
	test := "sum(_side) = 0"
	if e.Op == "INTERSECT" {
		test = "sum(_side) > 0"
	}
	both := "SELECT *, 0 AS _side FROM (" + selects[0] + ") UNION ALL SELECT *, 1 FROM (" + selects[1] + ")"
	keys := p.Program.Keys(values(outputs))
	return all + " FROM (" + both + ") GROUP BY " + keys + " HAVING min(_side) = 0 AND " + test
}

func unionAll(selects []string) string {
	for len(selects) > longestUnion {
		var runs []string
		for run := range slices.Chunk(selects, longestUnion) {
			runs = append(runs, "SELECT * FROM ("+unionAll(run)+")")
		}
		selects = runs
	}
	return strings.Join(selects, " UNION ALL ")
}

func (b *Block) values(v *grammar.Values) (*relation, error) {
	table, err := each(v.Rows, func(row []grammar.Expr) ([]expr.Expr, error) {
		if len(row) != len(v.Rows[0]) {
			return nil, ErrRowWidth.New(strconv.Itoa(len(v.Rows[0])), strconv.Itoa(len(row))).At(row[0].Span())
		}
		return each(row, b.Value)
	})
	if err != nil {
		return nil, err
	}
	r, err := b.unifyColumns(table, func(i int) string { return "COLUMN" + strconv.Itoa(i+1) })
	if err != nil {
		return nil, At(err, v)
	}
	r.isListed = len(table) <= mostListed
	rows := make([]string, len(table))
	// SQLite names the columns of VALUES only when they read no others.
	if slices.ContainsFunc(slices.Concat(table...), func(e expr.Expr) bool { _, ok := e.(*expr.Const); return !ok }) {
		for i, row := range table {
			rows[i] = b.selectAs(row, r.outputs)
		}
		r.sql = unionAll(rows)
		return r, nil
	}
	for i, row := range table {
		rows[i] = "(" + b.Program.List(row) + ")"
	}
	columns := make([]expr.Expr, len(r.outputs))
	for i := range columns {
		columns[i] = &sqlgen.Fragment{SQL: "column" + strconv.Itoa(i+1)}
	}
	r.sql = b.selectAs(columns, r.outputs) + " FROM (VALUES " + strings.Join(rows, ", ") + ")"
	return r, nil
}
