package query

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/scope"
	"copyinto/planner/value/rows"
)

// Target is the rows of a table as an item reaches them, directly or through a view, a CTE or a subquery.
type Target struct {
	Table *catalog.Table
	// IsView is set where Table only stands in for a view, whose INSTEAD OF trigger takes the write.
	IsView bool
	id     *column
}

// RowID tells the table's rows apart. It is NULL where an outer join found none.
func (t *Target) RowID() expr.Expr { return t.id.read() }

// Subject is the table, view or CTE that a write names.
type Subject struct {
	block *Block
	item  *item
	name  *grammar.Name
}

var (
	errNotUpdatable = &diag.Kind{
		Text: "{1} cannot be changed, as its rows are not those of one table",
		TSQL: diag.Binding(4405, 16, "View or function '{1}' is not updatable because the modification affects multiple base tables."),
	}
	errDerivedColumn = &diag.Kind{
		Text: "column {2} of {1} cannot be changed, as it is not a table's",
		TSQL: diag.Binding(4406, 16, "Update or insert of view or function '{1}' failed because it contains a derived or constant field."),
	}
)

// ForChange starts the block that picks the rows of a write. with and hints may be nil.
func ForChange(
	sc *scope.Scope, relations Relations, with *grammar.With, hints *grammar.OptionList,
) (b *Block, err error) {
	b = newBlock(sc, relations)
	b.forChange = true
	if err = b.readHints(hints); err == nil {
		b.with, err = b.define(with)
	}
	return b, err
}

// Subject adds the table that a write names, and the others that it reads. In T-SQL it may be among those.
func (b *Block) Subject(name *grammar.Name, alias *grammar.Alias, from []*grammar.From) (*Subject, error) {
	if b.vendor().subjectInFrom && alias == nil && from != nil {
		if err := b.From(from); err != nil {
			return nil, err
		}
		if it, err := b.among(name); it != nil || err != nil {
			return &Subject{b, it, name}, err
		}
		from = nil
	}
	subject := &grammar.TableRef{Source: name, Alias: alias}
	if err := b.joins().joinTable(subject, &grammar.Join{Kind: "CROSS"}); err != nil {
		return nil, err
	}
	return &Subject{b, b.items[len(b.items)-1], name}, b.From(from)
}

// among finds the item that a name means: by its alias, or else as the only use of that table.
func (b *Block) among(name *grammar.Name) (*item, error) {
	parts := b.parts(name)
	items := b.itemsNamed(parts)
	if table, _ := b.scope.FindRelation(parts...); items == nil && table != nil {
		items = slices.DeleteFunc(slices.Clone(b.items), func(it *item) bool { return it.table != table })
	}
	switch len(items) {
	case 0:
		return nil, nil
	case 1:
		return items[0], nil
	}
	return nil, errRepeatedAlias.New(name.String()).At(name.Span()).WithHint("name the one to change by its alias")
}

// Merging joins a MERGE's source to its subject, keeping the unmatched rows of either as asked.
// When it keeps the subject's, hasSource is NULL on those.
func (b *Block) Merging(m *grammar.Merge, keepSource, keepSubject bool) (s *Subject, hasSource expr.Expr, err error) {
	if err := b.joins().fromEntry(m.Using, nil); err != nil {
		return nil, nil, err
	}
	kind := "INNER"
	var markers []*column
	switch {
	case keepSubject:
		kind = "RIGHT"
		if keepSource {
			kind = "FULL"
		}
		for _, it := range b.items {
			name := b.name("_c")
			it.computed = append(it.computed, "1 AS "+name)
			markers = append(markers, it.rowID(it.alias+"."+name))
		}
	case keepSource:
		kind = "LEFT"
	}
	subject := &grammar.TableRef{Source: m.Table, Alias: m.Alias}
	if err := b.joins().joinTable(subject, &grammar.Join{Kind: kind, On: m.On}); err != nil {
		return nil, nil, err
	}
	for _, marker := range markers {
		if hasSource == nil {
			hasSource = marker.read()
		} else if hasSource, err = b.apply("COALESCE", hasSource, marker.read()); err != nil {
			return nil, nil, err
		}
	}
	return &Subject{b, b.items[len(b.items)-1], m.Table}, hasSource, nil
}

// IsAlone reports whether the subject is a table, and the block's only one.
func (s *Subject) IsAlone() bool { return len(s.block.items) == 1 && s.item.table != nil }

// Rows returns the one table that the subject's rows are from.
func (s *Subject) Rows() (*Target, error) {
	if t := s.item.table; t != nil && t.WithoutRowID {
		return nil, diag.NotSupported.New("changing the rows of a WITHOUT ROWID table").At(s.name.Span())
	}
	if len(s.item.rows) != 1 || s.item.table == nil && !s.block.vendor().writableQueries {
		return nil, errNotUpdatable.New(s.name.String()).At(s.name.Span())
	}
	return s.item.rows[0], At(s.item.rows[0].Table.CheckWritable(), s.name)
}

// Columns finds the table's columns that are behind some of the subject's.
func (s *Subject) Columns(names []grammar.Ident) (target *Target, ordinals []int, err error) {
	if len(s.item.rows) <= 1 || !s.block.vendor().writableQueries {
		if _, err := s.Rows(); err != nil {
			return nil, nil, err
		}
	}
	for _, name := range names {
		c, err := s.block.pick(s.item.columns, s.block.fold(name))
		switch {
		case err != nil:
			return nil, nil, At(err, name)
		case c == nil:
			own := s.block.block(s.block.scope)
			own.visible = s.item.columns
			return nil, nil, own.noColumn([]string{s.block.fold(name)}, name).At(name.Span())
		case c.target == nil:
			return nil, nil, errDerivedColumn.New(s.name.String(), c.name).At(name.Span())
		case target != nil && target != c.target:
			return nil, nil, errNotUpdatable.New(s.name.String()).At(name.Span())
		}
		target, ordinals = c.target, append(ordinals, c.ordinal)
	}
	return target, ordinals, nil
}

// NoColumn is the error for a name that is none of the known columns'.
func NoColumn(sc *scope.Scope, name grammar.Ident, known []string) error {
	b := new(planner).block(sc)
	for _, other := range known {
		b.visible = append(b.visible, &column{name: other})
	}
	return b.noColumn([]string{sc.Ident(name)}, name).At(name.Span())
}

// ColumnNames lists the subject's columns.
func (s *Subject) ColumnNames() []grammar.Ident {
	var names []grammar.Ident
	for _, c := range s.item.columns {
		if !c.hidden {
			names = append(names, grammar.Ident{Text: c.name, Quoted: true})
		}
	}
	return names
}

// Only returns the block as a clause of MERGE sees it: with the subject alone, or else with all but the subject.
func (s *Subject) Only(subject bool) *Block {
	b := *s.block
	isLeftOut := func(it *item) bool { return (it == s.item) != subject }
	b.items = slices.DeleteFunc(slices.Clone(b.items), isLeftOut)
	b.visible = slices.DeleteFunc(slices.Clone(b.visible), func(c *column) bool { return isLeftOut(c.item) })
	return &b
}

// Resolving returns the block with names that come before those of its tables.
func (b *Block) Resolving(names Names) *Block {
	other := *b
	other.resolve = names
	return &other
}

// Filter drops the block's rows that fail a condition.
func (b *Block) Filter(condition expr.Expr) { b.where = append(b.where, condition) }

// Limit keeps the block to the rows that TOP, which may be nil, allows.
func (b *Block) Limit(top *grammar.Top) (err error) {
	if top != nil && top.Percent {
		return diag.NotSupported.New("TOP PERCENT in a write").At(top.Span())
	}
	b.top, err = b.limitOf(top, &grammar.Query{})
	return err
}

// Select plans the query of these values over the block's rows.
func (b *Block) Select(list []expr.Expr) *Plan {
	for _, e := range list {
		b.Columns = append(b.Columns, Column{Column: rows.Column{Type: e.Type()}})
	}
	if scan, columns := b.overScan(list); scan != nil && b.top.count == "" {
		b.Scan = WithColumns(scan, columns)
	}
	b.needsSQLite = b.needsSQLite || b.top.count != ""
	sql := []string{b.with, "SELECT ", b.Program.List(list), b.fromWhere(true)}
	if b.top.count != "" {
		sql = append(sql, " LIMIT ", b.top.count)
	}
	b.SQL = strings.Join(sql, "")
	return &b.Plan
}

// Leaves gathers what expressions read of a block's rows, so that Go can evaluate them over a query's.
type Leaves struct{ List []expr.Expr }

// Lift rewrites e over slots that index the list. A subquery in it runs only for the rows that pass when, which may be
// nil.
func (l *Leaves) Lift(e, when expr.Expr) expr.Expr { return l.LiftFrom(0, e, when) }

// LiftFrom is Lift for a row in which the list starts at slot first.
func (l *Leaves) LiftFrom(first int, e, when expr.Expr) expr.Expr {
	return expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if _, ok := node.(sqlgen.Leaf); !ok {
			return nil
		}
		if _, ok := node.(*subquery); ok && when != nil {
			node = &expr.Case{T: node.Type(), Whens: []expr.When{{Condition: when, Result: node}}, Else: null}
		}
		i := indexOf(l.List, node)
		if i < 0 {
			i, l.List = len(l.List), append(l.List, node)
		}
		return &expr.Slot{T: node.Type(), Index: first + i}
	})
}

// IsNoColumn reports whether an error is one of NoColumn's.
func IsNoColumn(err error) bool { return errNoColumn.Is(err) }
