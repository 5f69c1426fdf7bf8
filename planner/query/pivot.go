package query

import (
	"slices"
	"strconv"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr/function"
	"copyinto/planner/value/types"
)

var errUnpivotType = &diag.Kind{
	Text: "the type of column {1} differs from that of the other columns in UNPIVOT",
	TSQL: diag.Binding(8167, 16, `The type of column "{1}" conflicts with the type of other columns specified in the UNPIVOT list.`),
}

// reshaped reads as a table the SELECT that shape writes over the tables of from.
func (b tableBinder) reshaped(
	side *Block, from *grammar.From, shape func(*Block) (*grammar.Select, error),
) (*item, error) {
	input := side.inner()
	if err := input.joins().fromEntry(from, nil); err != nil {
		return nil, err
	}
	s, err := shape(input)
	if err != nil {
		return nil, err
	}
	for _, it := range input.items {
		it.rows = nil // no write can reach a table through it
	}
	r, err := input.selectBlock(s, &grammar.Query{}, nil)
	if err != nil {
		return nil, err
	}
	return b.derived(r), nil
}

// reshaper writes a PIVOT or an UNPIVOT as a SELECT over the block of its input.
type reshaper struct{ *Block }

// pivot groups by every column that p does not name, and aggregates once for each of its values.
func (b reshaper) pivot(p *grammar.Pivot) (*grammar.Select, error) {
	call, ok := p.Aggregate.(*grammar.Call)
	isAggregate := ok && function.IsAggregate(b.dialect(), call.Name) && call.Over == nil
	if !isAggregate || len(call.Args) != 1 || !isColumnRef(call.Args[0]) {
		return nil, errUsage.New("PIVOT", "an aggregate function of one column").At(p.Aggregate.Span())
	}
	key := &grammar.ColumnRef{Name: p.For}
	s, _, err := b.selectOthers([]grammar.Expr{call.Args[0], key})
	if err != nil {
		return nil, err
	}
	for _, item := range s.Items {
		s.GroupBy = append(s.GroupBy, item.X)
	}
	for _, listed := range p.Values {
		match, name := b.pivotValue(listed)
		cell := *call
		when := &grammar.When{Condition: equals(key, match), Result: call.Args[0]}
		cell.Args = []grammar.Expr{&grammar.Case{Whens: []*grammar.When{when}}}
		item := &grammar.SelectItem{X: &cell, Alias: name}
		if p.Default != nil {
			item.X = &grammar.Call{Name: "COALESCE", Args: []grammar.Expr{&cell, p.Default}}
		}
		s.Items = append(s.Items, item)
	}
	return s, nil
}

// pivotValue gives a listed value, which T-SQL writes as a name, and the name of its column.
func (b reshaper) pivotValue(listed *grammar.SelectItem) (grammar.Expr, *grammar.Alias) {
	if ref, ok := listed.X.(*grammar.ColumnRef); ok && b.dialect().IsTSQL() {
		return textLiteral(ref.Name.Last().Text), &grammar.Alias{Ident: ref.Name.Last()}
	}
	if listed.Alias != nil {
		return listed.X, listed.Alias
	}
	return listed.X, &grammar.Alias{Ident: quoted(grammar.Text(b.scope.Source, listed.X))}
}

// unpivot joins each row to the numbers of the listed columns, so that its input is read once.
func (b reshaper) unpivot(u *grammar.Unpivot) (*grammar.Select, error) {
	listed := make([]grammar.Expr, len(u.Columns))
	for i, item := range u.Columns {
		listed[i] = item.X
		if !isColumnRef(item.X) {
			return nil, errUsage.New("UNPIVOT", "a list of columns").At(item.Span())
		}
	}
	s, columns, err := b.selectOthers(listed)
	if err != nil {
		return nil, err
	}
	number, label := quoted(b.name("_number")), quoted(b.name("_label"))
	labels, cell := &grammar.Values{}, &grammar.Case{}
	for i, c := range columns {
		if b.vendor().strictTypes && types.Spell(c.value.Type()) != types.Spell(columns[0].value.Type()) {
			return nil, errUnpivotType.New(c.name).At(listed[i].Span()).
				WithHint("CAST the columns to one type in a subquery")
		}
		name, n := c.name, &grammar.Literal{Kind: grammar.NumberLiteral, Text: strconv.Itoa(i)}
		if alias := u.Columns[i].Alias; alias != nil {
			name = b.fold(alias.Ident)
		}
		labels.Rows = append(labels.Rows, []grammar.Expr{n, textLiteral(name)})
		cell.Whens = append(cell.Whens, &grammar.When{Condition: equals(columnNamed(number), n), Result: listed[i]})
	}
	s.From = []*grammar.From{{Table: &grammar.TableRef{
		Source:  &grammar.Query{Body: labels},
		Alias:   &grammar.Alias{Ident: label},
		Columns: []grammar.Ident{number, label},
	}}}
	added := []*grammar.SelectItem{
		{X: columnNamed(label), Alias: &grammar.Alias{Ident: u.Label}},
		{X: cell, Alias: &grammar.Alias{Ident: u.Value}},
	}
	if b.dialect().IsTSQL() {
		slices.Reverse(added)
	}
	s.Items = append(s.Items, added...)
	if !u.IncludeNulls {
		s.Where = &grammar.Is{X: cell, Not: true, What: "NULL"}
	}
	return s, nil
}

// selectOthers selects b's columns but for those that the references name, which it also returns.
func (b reshaper) selectOthers(references []grammar.Expr) (*grammar.Select, []*column, error) {
	named, err := each(references, func(e grammar.Expr) (*column, error) {
		name := e.(*grammar.ColumnRef).Name
		parts := b.parts(&name)
		_, columns := b.reach(parts[:len(parts)-1])
		return b.oneOf(columns, name.Last())
	})
	s := &grammar.Select{}
	for _, c := range b.visible {
		if !c.hidden && !slices.Contains(named, c) {
			s.Items = append(s.Items, &grammar.SelectItem{X: columnNamed(quoted(c.name))})
		}
	}
	return s, named, err
}

func isColumnRef(e grammar.Expr) bool {
	_, ok := e.(*grammar.ColumnRef)
	return ok
}

func quoted(name string) grammar.Ident { return grammar.Ident{Text: name, Quoted: true} }

func columnNamed(name grammar.Ident) grammar.Expr {
	return &grammar.ColumnRef{Name: grammar.Name{Parts: []grammar.Ident{name}}}
}

func textLiteral(text string) grammar.Expr {
	return &grammar.Literal{Kind: grammar.StringLiteral, Text: text, National: true}
}

func equals(left, right grammar.Expr) grammar.Expr {
	return &grammar.Binary{Op: "=", Left: left, Right: right}
}
