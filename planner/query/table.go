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
	"copyinto/planner/value/types"
)

// tableBinder makes an item of each table, view, query, function or set of files that a block's FROM clause names.
type tableBinder struct{ *Block }

func (b *Block) tables() tableBinder { return tableBinder{b} }

var errNestedChange = diag.ServerKind(10729, 1, diag.ReachScope, "A nested INSERT, UPDATE, DELETE, or MERGE statement is not allowed in a SELECT statement that is not the immediate source of rows for an INSERT statement.")

func (b tableBinder) tableSource(ref *grammar.TableRef, side *Block, lateral bool) (*item, error) {
	switch source := ref.Source.(type) {
	case *grammar.Name:
		return b.named(source)
	case *grammar.ChangedRows:
		return nil, errNestedChange.New().At(source.Span())
	case *grammar.TableFunction:
		return b.tableFunction(source)
	case *grammar.Method:
		return b.nodesItem(source, ref)
	case *grammar.Pivot:
		return b.reshaped(side, source.Input, func(input *Block) (*grammar.Select, error) {
			return reshaper{input}.pivot(source)
		})
	case *grammar.Unpivot:
		return b.reshaped(side, source.Input, func(input *Block) (*grammar.Select, error) {
			return reshaper{input}.unpivot(source)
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

func (b tableBinder) newItem(relation string) *item {
	return &item{alias: b.name("_t"), maker: b.dialect(), relation: func() string { return relation }}
}

func (b tableBinder) named(name *grammar.Name) (*item, error) {
	parts := b.parts(name)
	if c := b.findCTE(parts[0]); c != nil && len(parts) == 1 {
		it, err := b.cteItem(c)
		it.qualifier.Object = c.name
		return it, err
	}
	table, view, err := b.scope.Readable(parts...)
	switch {
	case err != nil:
		return nil, err
	case table != nil && b.version != nil:
		return b.versionItem(table)
	case table != nil:
		return b.wholeTable(table)
	case view != nil && view.Kind != catalog.View && b.version != nil:
		return nil, errUntrackable.New(strings.ToLower(string(view.Kind)) + "s")
	case view != nil && view.Kind == catalog.Stream:
		return b.streamItem(view)
	case view != nil && view.Kind == catalog.ExternalTable:
		return b.externalItem(view)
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
		_, _, missing := b.scope.Relation(parts...)
		return nil, missing
	}
	it := b.sourceItem(source, true)
	it.qualifier, _ = b.scope.Qualify(catalog.TableKind, parts...)
	return it, nil
}

// nullRow is a table of one row, which holds one NULL.
func (b tableBinder) nullRow() (*item, error) {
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

func (b tableBinder) tableItem(t *catalog.Table) (*item, error) {
	if b.Tables == nil {
		b.Tables = map[int64]bool{}
	}
	b.Tables[t.ID] = true
	it := b.newItem(t.SQL())
	if own := b.scope.InMemory(t); own != nil {
		it = b.newItem(b.memoryRows(own))
		it.inMemory = true
	}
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
			computed: c.IsDerived(),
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
func (b tableBinder) computeColumn(it *item, index int) error {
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
	if it.files != nil && (it.files.load.Input.Registered == nil || !strings.HasPrefix(name, "$")) {
		return it.files.extra(name)
	}
	digits, ok := strings.CutPrefix(name, "$")
	if n, err := strconv.Atoi(digits); ok && err == nil && n >= 1 && n <= len(it.columns) && !it.columns[n-1].hidden {
		return it.columns[n-1]
	}
	return nil
}
