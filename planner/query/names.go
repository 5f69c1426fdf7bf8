package query

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
)

// itemsNamed lists the items that a qualifier may mean.
func (b *Block) itemsNamed(qualifier []string) []*item {
	var found []*item
	for _, it := range b.items {
		name := it.qualifier.Translate(it.maker, b.dialect())
		own := []string{name.Database, name.Schema, name.Object}
		if len(qualifier) > len(own) || name.Object == "" {
			continue
		}
		anyCase := it.table != nil && it.table.Adopted
		matches := func(a, part string) bool {
			return part == "" || catalog.Same(b.dialect(), it.maker, a, part) || anyCase && strings.EqualFold(a, part)
		}
		if slices.EqualFunc(own[len(own)-len(qualifier):], qualifier, matches) {
			found = append(found, it)
		}
	}
	return found
}

// reach lists the items and columns that a name with this qualifier can mean.
func (b *Block) reach(qualifier []string) ([]*item, []*column) {
	if len(qualifier) == 0 {
		return b.items, b.visible
	}
	items := b.itemsNamed(qualifier)
	var columns []*column
	for _, it := range items {
		columns = append(columns, it.columns...)
	}
	return items, columns
}

// ownColumn finds a column among b's own items, or returns nil.
func (b *Block) ownColumn(qualifier []string, name string) (*column, error) {
	items, columns := b.reach(qualifier)
	found, err := b.pick(columns, name)
	for _, it := range items {
		if found == nil && err == nil {
			found = it.extra(strings.ToUpper(name))
		}
	}
	if found == nil && err == nil && b.imitations != nil {
		// The server would stop here, and not go on to a column of an outer query.
		if gap := b.lackingColumn(imitated(items), name); gap != nil && b.lateralAlias(qualifier, name) == nil {
			return nil, gap
		}
	}
	return found, err
}

// lookup finds a column in b or the blocks around it, or an alias of theirs, or returns nil.
func (b *Block) lookup(qualifier []string, name string) (expr.Expr, error) {
	for owner := b; owner != nil; owner = owner.outer {
		found, err := owner.ownColumn(qualifier, name)
		alias := owner.lateralAlias(qualifier, name)
		var e expr.Expr
		switch {
		case alias != nil && (found == nil && err == nil || owner.grouped && has[*aggregate](alias)):
			e, err = alias, b.reuse(alias)
		case found != nil:
			e = found.read()
		case err == nil && (len(qualifier) == 0 || owner.itemsNamed(qualifier) == nil):
			continue
		default:
			return nil, err
		}
		for user := b; user != owner; user = user.outer {
			user.outerRefs = append(user.outerRefs, references(e)...)
		}
		return e, err
	}
	return nil, nil
}

func (b *Block) lateralAlias(qualifier []string, name string) expr.Expr {
	if len(qualifier) > 0 || !b.vendor().lateralAliases {
		return nil
	}
	for _, o := range b.outputs {
		if o.named && b.isNamed(o, name) {
			return o.value
		}
	}
	return nil
}

func (b *Block) noColumn(parts []string, written grammar.Ident) *diag.Error {
	last := len(parts) - 1
	kind, known := errNoColumn, []string(nil)
	if last > 0 {
		kind = errNoQualifier
	}
	for owner := b; owner != nil; owner = owner.outer {
		items, columns := owner.reach(parts[:last])
		if items != nil {
			kind = errNoColumn
		}
		if gap := b.columnGap(items, parts[last]); gap != nil {
			return gap
		}
		for _, c := range columns {
			known = append(known, b.scope.Identifier(c.name))
		}
	}
	shown := slices.Clone(parts)
	if written.Quoted {
		shown[last] = b.scope.Unknown(shown[last])
	}
	return kind.New(strings.Join(shown, "."), parts[last]).WithHint(diag.DidYouMean(parts[last], known))
}
