package query

import (
	"slices"
	"strings"

	"copyinto/grammar"
)

func (b *Block) expand(star *grammar.Star) ([]*column, error) {
	qualifier := b.parts(star.Table)
	items, columns := b.reach(qualifier)
	if items == nil && qualifier != nil {
		return nil, errNoQualifier.New(strings.Join(qualifier, ".") + ".*").At(star.Span())
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.hidden })
	for _, excluded := range star.Exclude {
		name, before := b.fold(excluded), len(columns)
		columns = slices.DeleteFunc(columns, func(c *column) bool { return b.isNamed(c, name) })
		if len(columns) == before {
			return nil, b.noColumn([]string{name}, excluded).At(excluded.Span())
		}
	}
	if len(columns) == 0 {
		err := errNoColumns.New().At(star.Span())
		if len(items) > 0 && items[0].files != nil {
			err.Hint = "name a file's fields by position, as in SELECT $1, $2"
		}
		return nil, err
	}
	return columns, nil
}

// selectStar adds the outputs of a *, with its replacements and new names.
func (sel *selection) selectStar(star *grammar.Star) error {
	columns, err := sel.expand(star)
	if err != nil {
		return err
	}
	start := len(sel.outputs)
	for _, c := range columns {
		sel.output(c.read()).name = c.name
	}
	outputs := sel.outputs[start:]
	for _, item := range star.Replace {
		if item.Alias == nil {
			return errUsage.New("REPLACE", "an expression, AS and a column").At(item.Span())
		}
		replaced, err := sel.oneOf(outputs, item.Alias.Ident)
		if err != nil {
			return err
		}
		e, err := sel.exprs().bind(item.X)
		if err != nil {
			return err
		}
		*replaced = column{
			name:    replaced.name,
			maker:   replaced.maker,
			anyCase: replaced.anyCase,
			alias:   replaced.alias,
			value:   e,
		}
	}
	renamed, err := each(star.Rename, func(item *grammar.SelectItem) (*column, error) {
		ref, ok := item.X.(*grammar.ColumnRef)
		if !ok || item.Alias == nil {
			return nil, errUsage.New("RENAME", "a column, AS and a name").At(item.Span())
		}
		return sel.oneOf(outputs, ref.Name.Last())
	})
	for i, o := range renamed {
		o.name, o.named, o.maker, o.anyCase = sel.fold(star.Rename[i].Alias.Ident), true, sel.dialect(), false
	}
	return err
}

// oneOf finds the one column of a name.
func (b *Block) oneOf(columns []*column, name grammar.Ident) (*column, error) {
	found, err := b.pick(columns, b.fold(name))
	if found == nil && err == nil {
		err = b.noColumn([]string{b.fold(name)}, name)
	}
	return found, At(err, name)
}
