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
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// cte is a named query, in a list that ends with the outermost.
type cte struct {
	name     string
	previous *cte
	// alias is its name in SQLite.
	alias    string
	relation *relation
	// step is the column that counts a recursive query's steps, while that is being bound.
	step string
	uses int
	// size is what one more use adds to the statement.
	size int
}

func (b *Block) findCTE(name string) *cte {
	for c := b.ctes; c != nil; c = c.previous {
		if catalog.Same(b.dialect(), b.dialect(), c.name, name) {
			return c
		}
	}
	return nil
}

// define binds a WITH clause, which may be nil, and returns its SQL.
func (b *Block) define(with *grammar.With) (string, error) {
	if with == nil {
		return "", nil
	}
	b.declareNamespaces(with.Namespaces)
	if with.Tables == nil {
		return "", nil
	}
	definitions, err := each(with.Tables, func(written *grammar.CTE) (_ string, err error) {
		c := &cte{name: b.fold(written.Name), previous: b.ctes, alias: b.name("_q")}
		size := b.size
		if anchors, steps := b.splitRecursion(written, c.name); steps != nil {
			err = b.recursive(c, written, anchors, steps)
		} else if c.relation, err = b.query(written.Query, nil); err == nil {
			err = b.rename(c.relation.outputs, written.Columns, c.name)
		}
		if err == nil {
			err = b.checkAsTable(written.Query, c.relation.outputs, c.name)
		}
		if err != nil {
			return "", At(err, written.Name)
		}
		b.ctes, c.size = c, b.size-size+len(c.relation.outputs)
		return c.alias + " AS (" + c.relation.fenced() + ")", nil
	})
	return "WITH RECURSIVE " + strings.Join(definitions, ", ") + " ", err
}

func (b tableBinder) cteItem(c *cte) (*item, error) {
	it := b.derived(c.relation)
	if it.scan == nil {
		it.relation = func() string { return c.alias }
	}
	if c.step != "" {
		it.step = it.alias + "." + c.step
	}
	c.uses++
	if c.uses == 1 {
		return it, nil
	}
	b.Rescans = true
	return it, b.grow(c.size)
}

// splitRecursion parts a UNION ALL into the terms that start a recursive CTE and those that name it.
func (b *Block) splitRecursion(written *grammar.CTE, name string) (anchors, steps []grammar.QueryBody) {
	union, ok := written.Query.Body.(*grammar.SetOperation)
	if !ok || union.Op != "UNION" || !union.All {
		return nil, nil
	}
	for i, term := range terms(union) {
		recurs := false
		grammar.Walk(term, func(n grammar.Node) bool {
			if ref, ok := n.(*grammar.TableRef); ok {
				if table, ok := ref.Source.(*grammar.Name); ok && len(table.Parts) == 1 {
					recurs = recurs || catalog.Same(b.dialect(), b.dialect(), b.fold(table.Last()), name)
				}
			}
			return !recurs
		})
		switch {
		case !recurs:
			anchors = append(anchors, term)
		case i == 0:
			return nil, nil // it means a table of the same name
		default:
			steps = append(steps, term)
		}
	}
	return anchors, steps
}

func (b *Block) recursive(c *cte, written *grammar.CTE, anchors, steps []grammar.QueryBody) error {
	if q := written.Query; q.With != nil || q.OrderBy != nil || q.Limit != nil || q.Fetch != nil {
		return diag.NotSupported.New("WITH, ORDER BY or LIMIT inside a recursive query")
	}
	start := anchors[0]
	for _, anchor := range anchors[1:] {
		start = &grammar.SetOperation{Op: "UNION", All: true, Left: start, Right: anchor}
	}
	anchor, err := b.term(start, nil)
	if err != nil {
		return err
	}
	c.relation, c.step = &relation{measured: true}, b.name("_c")
	var first []expr.Expr
	for _, o := range anchor.outputs {
		t := b.widened(o.value.Type())
		first = append(first, o.result())
		c.relation.outputs = append(c.relation.outputs, &column{
			name:  o.name,
			alias: b.name("_c"),
			maker: o.maker,
			value: &sqlgen.Fragment{T: t, Wide: true},
		})
	}
	if err := b.rename(c.relation.outputs, written.Columns, c.name); err != nil {
		return err
	}
	selects := []string{b.selectAs(first, c.relation.outputs) + ", 0 AS " + c.step + " FROM (" + anchor.sql + ")"}
	around := b.inner()
	around.ctes, b.Rescans = c, true
	for _, term := range steps {
		uses := c.uses
		r, err := around.term(term, func(step *Block) error { return step.continueRecursion(c, c.uses-uses) })
		if err != nil {
			return err
		}
		selects = append(selects, r.sql)
	}
	c.relation.sql, c.step, c.uses = strings.Join(selects, " UNION ALL "), "", 0
	return nil
}

// widened is the type of a recursive query's column, which must hold more than its first value.
func (ty typer) widened(t value.Type) value.Type {
	switch t.Kind {
	case value.Unknown:
		if !ty.vendor().strictTypes {
			return ty.types().Text
		}
		return ty.types().Int
	case value.Text:
		return types.Varying(t, 0)
	case value.Decimal:
		return types.Decimal(ty.dialect(), types.MaxPrecision, t.Scale)
	}
	return t
}

var errAnchorType = &diag.Kind{
	TSQL: diag.Binding(240, 16, `Types don't match between the anchor and the recursive part in column "{1}" of recursive query "{2}".`),
}

// continueRecursion gives a recursive term its CTE's types, and counts its step.
func (b *Block) continueRecursion(c *cte, uses int) (err error) {
	self := slices.IndexFunc(b.items, func(it *item) bool { return it.step != "" })
	if b.windows != nil {
		return diag.NotSupported.New("a window function in the recursive part of " + c.name)
	}
	if self < 0 || uses != 1 || b.items[self].nullable || b.aggregates != nil {
		return errUsage.New("the recursive part of "+c.name,
			"to name it once, in its own FROM clause, with no aggregate")
	}
	if want := len(c.relation.outputs); len(b.outputs) != want {
		return errSetWidth.New(strconv.Itoa(want), strconv.Itoa(len(b.outputs)))
	}
	for i, o := range b.outputs {
		own, anchor := o.value.Type(), c.relation.outputs[i].value.Type()
		losesDigits := own.Kind.IsNumber() && anchor.Kind.IsExact() &&
			(own.Kind == value.Float || own.Scale > anchor.Scale)
		if b.vendor().strictTypes && losesDigits {
			return errAnchorType.New(c.relation.outputs[i].name, c.name).
				WithHint("CAST the column to one type in both parts")
		}
		if o.value, err = implicit(b.scope, o.value, anchor); err != nil {
			return err
		}
	}
	limit := b.recursions
	if limit == 0 {
		limit = b.vendor().recursions
	}
	step, most := b.items[self].step, strconv.FormatInt(limit, 10)
	failure := b.Program.Failure(errTooDeep.New(most))
	nextStep := "CASE WHEN " + step + " < " + most + " THEN " + step + " + 1 ELSE " + failure + " END"
	b.output(&sqlgen.Fragment{SQL: nextStep})
	for _, it := range b.items {
		it.rows = nil
	}
	return nil
}

// readHints takes MAXRECURSION from T-SQL's OPTION clause. The other hints change no result.
func (p *planner) readHints(hints *grammar.OptionList) error {
	options := hints.All()
	if err := noeffect.QueryHints.Check(options); err != nil {
		return err
	}
	for i, option := range options {
		if option.Name != "MAXRECURSION" {
			continue
		}
		text := ""
		if i+1 < len(options) && options[i+1].Value != nil {
			text = options[i+1].Value.Text
		}
		n, err := strconv.ParseUint(text, 10, 15)
		if err != nil {
			return errUsage.New("MAXRECURSION", "a number from 0 to 32767").At(option.Span())
		}
		p.recursions = int64(n)
		if n == 0 {
			p.recursions = 1<<63 - 1
		}
	}
	return nil
}
