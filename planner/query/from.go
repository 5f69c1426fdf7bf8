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
	"copyinto/planner/value/types"
)

const (
	deepestView = 32
	// mostTables is SQLite's limit on one join.
	mostTables = 64
)

func (b *Block) types() *types.Set { return types.Of(b.dialect()) }

// descend counts a level of nesting that has no parentheses around it.
func (b *Block) descend() (leave func(), err error) {
	const cost = longestChain / grammar.MaxNesting
	if b.depth+cost > longestChain {
		return nil, diag.OverLimit.New("the nesting of views and set operations", strconv.Itoa(grammar.MaxNesting))
	}
	b.depth += cost
	return func() { b.depth -= cost }, nil
}

// From adds the tables of a FROM clause.
func (b *Block) From(list []*grammar.From) error {
	for _, entry := range list {
		if err := b.fromEntry(entry, nil); err != nil {
			return err
		}
	}
	return nil
}

// fromEntry joins an entry of a FROM clause to the tables before it. first is the join, or nil for a comma.
func (b *Block) fromEntry(entry *grammar.From, first *grammar.Join) error {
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

// sibling starts a block that cannot read b's own columns.
func (b *Block) sibling() *Block {
	around := &Block{planner: b.planner, scope: b.scope, outer: b.outer}
	return &Block{planner: b.planner, scope: b.scope, outer: around, ctes: b.ctes}
}

// adopt notes what a sibling read of the blocks around them both.
func (b *Block) adopt(sibling *Block) { b.borrowed = append(b.borrowed, sibling.borrowed...) }

// operand binds one side of a join, and returns it as a block of its own.
func (b *Block) operand(ref *grammar.TableRef, lateral bool) (*Block, error) {
	if err := noeffect.TableHints.Check(ref.Hints.All()); err != nil {
		return nil, err
	}
	side := b.sibling()
	defer b.adopt(side)
	if nested, ok := ref.Source.(*grammar.From); ok {
		return side, side.fromEntry(nested, nil)
	}
	it, err := b.tableSource(ref, side, lateral || ref.Lateral)
	if err != nil && b.scope.Excuse != nil {
		b.scope.Excuse(At(err, ref.Source))
		it, err = b.nullRow()
		ref = &grammar.TableRef{Alias: ref.Alias}
	}
	if err != nil {
		return nil, At(err, ref.Source)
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

// attach makes an item the block's only table.
func (b *Block) attach(it *item) {
	b.from, b.items, b.visible = it, []*item{it}, slices.Clone(it.columns)
}

func (b *Block) tableSource(ref *grammar.TableRef, side *Block, lateral bool) (*item, error) {
	switch source := ref.Source.(type) {
	case *grammar.Name:
		return b.named(source)
	case *grammar.TableFunction:
		return b.tableFunction(source)
	case *grammar.Pivot:
		return b.reshaped(side, source.Input, func(input *Block) (*grammar.Select, error) {
			return input.pivot(source)
		})
	case *grammar.Unpivot:
		return b.reshaped(side, source.Input, func(input *Block) (*grammar.Select, error) {
			return input.unpivot(source)
		})
	case *grammar.Query:
		if lateral {
			return b.lateralQuery(source)
		}
		r, err := side.query(source, nil)
		if err != nil {
			return nil, err
		}
		return b.derived(r), nil
	}
	return b.fileItem(ref)
}

func (b *Block) newItem(relation string) *item {
	return &item{alias: b.name("_t"), maker: b.dialect(), relation: func() string { return relation }}
}

func (b *Block) named(name *grammar.Name) (*item, error) {
	parts := b.parts(name)
	if c := b.findCTE(parts[0]); c != nil && len(parts) == 1 {
		it, err := b.cteItem(c)
		it.qualifier.Object = c.name
		return it, err
	}
	table, view, missing := b.scope.Readable(parts...)
	switch {
	case table != nil:
		return b.tableItem(table)
	case view != nil:
		return b.viewItem(view)
	case len(parts) == 1 && parts[0] == "DUAL" && b.vendor().generatesRows:
		return b.nullRow()
	}
	source, err := b.relations.Named(Request{Name: upper(parts)})
	if err != nil {
		return nil, err
	}
	if source == nil {
		return nil, missing
	}
	it := b.sourceItem(source, true)
	it.qualifier, _ = b.scope.Qualify(catalog.TableKind, parts...)
	return it, nil
}

// nullRow is a table of one row, which holds one NULL.
func (b *Block) nullRow() (*item, error) {
	r, err := b.inner().values(&grammar.Values{Rows: [][]grammar.Expr{{&grammar.Literal{}}}})
	return b.derived(r), err
}

func upper(parts []string) []string {
	parts = slices.Clone(parts)
	for i, part := range parts {
		parts[i] = strings.ToUpper(part)
	}
	return parts
}

func (b *Block) tableItem(t *catalog.Table) (*item, error) {
	if b.Tables == nil {
		b.Tables = map[int64]bool{}
	}
	b.Tables[t.ID] = true
	it := b.newItem(t.SQL())
	it.qualifier, it.maker, it.table = t.Name, t.Dialect, t
	var target *Target
	if b.forChange && !t.WithoutRowID {
		target = &Target{Table: t}
		it.rows = []*Target{target}
	}
	for i, c := range t.Columns {
		f := sqlgen.Fragment{T: c.Type, SQL: c.SQL(it.alias), Wide: c.Wide}
		if c.Computed != "" {
			f.SQL, f.Wide = it.alias+"."+b.name("_c"), true
		}
		it.add(column{
			name:     c.Name,
			maker:    t.Dialect,
			anyCase:  t.Adopted,
			stored:   c.Computed == "" && c.CastAs == "",
			notNull:  c.NotNull,
			identity: c.Identity,
			target:   target,
			ordinal:  i,
		}, f)
	}
	for i := range t.Columns {
		if err := b.computeColumn(it, i); err != nil {
			return nil, err
		}
	}
	if target != nil {
		target.id = it.rowID(it.alias + "." + catalog.RowID)
	}
	return it, b.grow(len(t.Columns))
}

// rowID makes a column that no name finds.
func (it *item) rowID(sql string) *column {
	return it.add(column{hidden: true}, sqlgen.Fragment{T: types.BigInt, SQL: sql})
}

// computeColumn defines a computed column within its table, so that an outer join makes it NULL.
func (b *Block) computeColumn(it *item, index int) error {
	t, c := it.table, it.columns[index]
	if t.Columns[index].Computed == "" {
		return nil
	}
	e, err := computed(within(b.scope, t.Dialect, t.Name), t, &t.Columns[index], 0)
	if err != nil {
		return err
	}
	e = expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		if slot, ok := node.(*expr.Slot); ok {
			return it.columns[slot.Index].value
		}
		return nil
	})
	name := strings.TrimPrefix(b.Program.SQL(c.value), it.alias+".")
	it.computed = append(it.computed, b.Program.SQL(e)+" AS "+name)
	return nil
}

// extra finds a column that * leaves out, by its upper-case name, or returns nil.
func (it *item) extra(name string) *column {
	if it.files != nil {
		return it.files.extra(name)
	}
	digits, ok := strings.CutPrefix(name, "$")
	if n, err := strconv.Atoi(digits); ok && err == nil && n >= 1 && n <= len(it.columns) && !it.columns[n-1].hidden {
		return it.columns[n-1]
	}
	return nil
}
