package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/noeffect"
	"copyinto/planner/query/sqlgen"
)

// source is an item or a join of them.
type source interface {
	sql(p *sqlgen.Program) string
}

func (it *item) sql(p *sqlgen.Program) string {
	sql := it.relation() + " AS " + it.alias
	if it.sought != nil {
		sql = it.extended([]string{"NULL"}, sql+" WHERE "+strings.Join(it.sought, " AND "))
	}
	if it.computed != nil {
		sql = it.extended(it.computed, sql)
	}
	if it.keys != nil {
		sql = it.extended(it.keys, sql+clause(" WHERE ", p, it.filters)+unflattened)
	}
	return sql
}

func (it *item) extended(columns []string, from string) string {
	if it.table != nil && (len(it.rows) > 0 || it.passesRowID) && !strings.HasPrefix(from, "(") {
		columns = append([]string{catalog.RowID + " AS " + catalog.RowID}, columns...)
	}
	return "(SELECT *, " + strings.Join(columns, ", ") + " FROM " + from + ") AS " + it.alias
}

func clause(keyword string, p *sqlgen.Program, conditions []expr.Expr) string {
	if p.Precompute != nil {
		conditions = slices.DeleteFunc(slices.Clone(conditions), isLeftToScan)
	}
	if len(conditions) == 0 {
		return ""
	}
	return keyword + p.SQL(&expr.Logic{Args: conditions})
}

// join has the operator "JOIN", "LEFT JOIN" or "FULL JOIN".
type join struct {
	operator    string
	left, right source
	on          []expr.Expr
}

func (j *join) sql(p *sqlgen.Program) string {
	right := j.right.sql(p)
	if _, nested := j.right.(*join); nested {
		right = "(" + right + ")"
	}
	left := j.left.sql(p)
	if it, ok := j.right.(*item); ok {
		for _, parent := range it.parents.used() {
			left += " JOIN " + parent.sql(p)
		}
	}
	return left + " " + j.operator + " " + right + clause(" ON ", p, j.on)
}

// SQLite indexes a table for repeated lookups only in the inner loop of a join. This one row looks like 625,
// which is enough even after a GROUP BY, where SQLite expects a subquery to run once.
const oneRowOfMany = "json_each('[0]') CROSS JOIN json_each('[0]')"

// fromWhere writes the block's last clauses. isWhole is set for the outermost block of a statement.
func (b *Block) fromWhere(isWhole bool) string {
	b.lookUpInSources()
	b.turnAround(isWhole)
	for _, it := range b.items {
		b.useIndex(it)
		if it.scan != nil {
			b.shapeScan(it)
		}
	}
	b.seekAlternatives()
	sql := clause(" WHERE ", b.Program, b.where)
	if b.from == nil {
		return sql
	}
	if b.probed {
		return " FROM " + oneRowOfMany + " CROSS JOIN " + b.from.sql(b.Program) + sql
	}
	return " FROM " + b.from.sql(b.Program) + sql
}

// Where adds a condition, which may be nil, on the block's rows.
func (b *Block) Where(e grammar.Expr) error {
	if e == nil {
		return nil
	}
	condition, err := b.Test(e)
	if err != nil {
		return err
	}
	b.where, _ = b.indexed(conjuncts(condition), b.items)
	return nil
}

// mostTables is SQLite's limit on one join.
const mostTables = 64

// joiner builds a block's FROM clause, by joining each table to those before it.
type joiner struct{ *Block }

func (b *Block) joins() joiner { return joiner{b} }

// From adds the tables of a FROM clause.
func (b *Block) From(list []*grammar.From) error {
	for _, entry := range list {
		if err := b.joins().fromEntry(entry, nil); err != nil {
			return err
		}
	}
	return nil
}

// fromEntry joins an entry of a FROM clause to the tables before it. first is the join, or nil for a comma.
func (b joiner) fromEntry(entry *grammar.From, first *grammar.Join) error {
	if first == nil {
		first = &grammar.Join{Kind: "CROSS"}
	}
	// After a comma, a join that keeps its right side's rows is with this entry's tables alone.
	if b.from != nil && slices.ContainsFunc(entry.Joins, keepsRight) {
		return b.joinTable(&grammar.TableRef{Source: entry}, first)
	}
	if err := b.joinTable(entry.Table, first); err != nil {
		return err
	}
	for _, j := range entry.Joins {
		if err := b.joinTable(j.Table, j); err != nil {
			return At(err, j)
		}
	}
	return nil
}

// operand binds one side of a join, and returns it as a block of its own.
func (b joiner) operand(ref *grammar.TableRef, lateral bool) (*Block, error) {
	if err := noeffect.TableHints.Check(ref.Hints.All()); err != nil {
		return nil, err
	}
	for _, hint := range ref.Hints.All() {
		b.HoldsLocks = b.HoldsLocks || noeffect.TableHints.ActsOn(hint.Name)
	}
	side := b.sibling()
	defer b.adopt(side)
	if nested, ok := ref.Source.(*grammar.From); ok {
		if ref.Sample != nil {
			return nil, diag.NotSupported.New("a sample of a join in parentheses").At(ref.Sample.Span()).
				WithHint("sample (SELECT * FROM ...) in its place")
		}
		return side, side.joins().fromEntry(nested, nil)
	}
	it, err := b.tables().tableSource(ref, side, lateral || ref.Lateral)
	if err != nil && b.scope.Excuse != nil {
		b.scope.Excuse(At(err, ref.Source))
		it, err = b.tables().nullRow()
		ref = &grammar.TableRef{Alias: ref.Alias}
	}
	if err != nil {
		return nil, At(err, ref.Source)
	}
	if ref.Sample != nil {
		if err := b.sample(it, ref.Sample); err != nil {
			return nil, At(err, ref.Sample)
		}
	}
	if ref.Alias != nil {
		it.qualifier, it.maker = catalog.Name{Object: b.fold(ref.Alias.Ident)}, b.dialect()
		if err := b.rename(it.columns, ref.Columns, it.qualifier.Object); err != nil {
			return nil, At(err, ref.Alias)
		}
		if q, ok := ref.Source.(*grammar.Query); ok {
			if err := b.checkAsTable(q, it.columns, it.qualifier.Object); err != nil {
				return nil, At(err, ref.Alias)
			}
		}
	}
	side.attach(it)
	return side, nil
}

func (b joiner) joinTable(ref *grammar.TableRef, j *grammar.Join) error {
	right, err := b.operand(ref, strings.HasSuffix(j.Kind, "APPLY"))
	if err != nil {
		return err
	}
	if b.from == nil {
		b.fromClause = right.fromClause
		return nil
	}
	return b.join(right.fromClause, j)
}

// keepsRight reports whether a join keeps the rows of its right side that match nothing.
func keepsRight(j *grammar.Join) bool { return j.Kind == "RIGHT" || j.Kind == "FULL" }

func (b joiner) join(right fromClause, j *grammar.Join) error {
	if len(b.items)+len(right.items) > mostTables {
		return diag.OverLimit.New("this join", strconv.Itoa(mostTables)+" tables")
	}
	for _, it := range right.items {
		for _, other := range b.itemsNamed([]string{it.qualifier.Object}) {
			indistinct := other.qualifier == it.qualifier || other.qualifier.Schema == "" || it.qualifier.Schema == ""
			if it.qualifier.Object != "" && indistinct {
				return errRepeatedAlias.New(it.qualifier.Object).WithHint("give each an alias of its own")
			}
		}
	}
	lateral := right.items[0].lateral
	if lateral && keepsRight(j) {
		return diag.NotSupported.New("a " + j.Kind + " JOIN with a table function or a lateral query")
	}
	b.Rescans = b.Rescans || !lateral
	left := b.fromClause
	b.items, b.visible = slices.Concat(left.items, right.items), slices.Concat(left.visible, right.visible)
	on, pairs, err := b.joinCondition(j, left, right)
	if err != nil {
		return err
	}
	switch j.Kind {
	case "FULL":
		err = b.fullJoin(left, right, on)
	case "RIGHT":
		b.from = b.outerJoin(right, left, on) // SQLite makes no index for the right side of a RIGHT JOIN
	case "LEFT", "OUTER APPLY":
		b.from = b.outerJoin(left, right, on)
	default:
		on, _ = b.indexed(on, b.items)
		b.from = &join{"JOIN", left.from, right.from, on}
	}
	if err != nil {
		return err
	}
	b.noteJoined()
	return b.mergeColumns(pairs, j.Kind)
}

// pair is a column of each side of a join, which have one name.
type pair struct{ left, right *column }

func (b joiner) joinCondition(j *grammar.Join, left, right fromClause) (on []expr.Expr, pairs []pair, err error) {
	if j.On != nil {
		condition, err := b.Test(j.On)
		if err != nil {
			return nil, nil, err
		}
		return conjuncts(condition), nil, nil
	}
	var names []string
	for _, name := range j.Using {
		names = append(names, b.fold(name))
	}
	for _, c := range left.visible {
		hasSameName := func(other *column) bool { return b.isNamed(other, c.name) }
		if j.Natural && !c.hidden && slices.ContainsFunc(right.visible, hasSameName) {
			names = append(names, c.name)
		}
	}
	for _, name := range names {
		sides, err := each([]fromClause{left, right}, func(side fromClause) (*column, error) {
			c, err := b.pick(side.visible, name)
			if c == nil && err == nil {
				err = errNoColumn.New(b.scope.Unknown(name), name).WithHint("USING needs a column that both sides have")
			}
			return c, err
		})
		if err != nil {
			return nil, nil, err
		}
		equal, err := b.apply("=", sides[0].read(), sides[1].read())
		if err != nil {
			return nil, nil, err
		}
		on, pairs = append(on, equal), append(pairs, pair{sides[0], sides[1]})
	}
	return on, pairs, nil
}

// mergeColumns puts one column in the place of each pair, ahead of the others.
func (b joiner) mergeColumns(pairs []pair, kind string) (err error) {
	merged := make([]*column, len(pairs))
	for i, p := range pairs {
		merged[i] = p.left
		switch kind {
		case "RIGHT":
			merged[i] = p.right
		case "FULL":
			merged[i] = &column{name: p.left.name, maker: p.left.maker, item: p.left.item, merged: true}
			if merged[i].value, err = b.apply("COALESCE", p.left.read(), p.right.read()); err != nil {
				return err
			}
		}
		b.visible = slices.DeleteFunc(b.visible, func(c *column) bool { return c == p.left || c == p.right })
	}
	b.visible = append(merged, b.visible...)
	return nil
}

func (b joiner) outerJoin(kept, optional fromClause, on []expr.Expr) *join {
	on, _ = b.indexed(on, optional.items)
	for _, it := range optional.items {
		it.nullable, it.host().nullable = true, true
		if it.parents != nil && len(optional.items) > 1 {
			it.parents.areOptional = true
		}
	}
	return &join{"LEFT JOIN", kept.from, optional.from, on}
}
