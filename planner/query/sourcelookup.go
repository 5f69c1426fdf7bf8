package query

import (
	"slices"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// lookUpInSources tells the block's system views what its conditions ask of them, so that they need not list the whole
// catalog. What one then lists may narrow another that is joined to it. The conditions still apply.
func (b *Block) lookUpInSources() {
	isUnread := func(it *item) bool {
		return it.input != nil && it.input.Source != nil && it.input.Source.Matching != nil
	}
	var narrowed []*item
	for before := -1; before < len(narrowed); {
		before = len(narrowed)
		for _, it := range b.items {
			if !isUnread(it) || it.sampled {
				continue
			}
			if part := it.input.Source.Matching(b.wantedOf(it, narrowed)); part != nil {
				it.input.Source, narrowed = part, append(narrowed, it)
			}
		}
	}
	for _, it := range b.items {
		if isUnread(it) {
			it.input.Source = it.input.Source.Matching(nil)
		}
	}
}

// wantedOf gives the values that an item's columns must have, by its filters and its joins with narrowed items.
func (b *Block) wantedOf(it *item, narrowed []*item) map[int]value.Value {
	wanted := map[int]value.Value{}
	conditions := slices.Clone(it.filters)
	for _, other := range b.items {
		// The condition of an outer join drops no row of the side that is kept.
		if !it.keepsRows && (other == it || !other.nullable) {
			for _, l := range other.lookups {
				conditions = append(conditions, l.condition)
			}
		}
	}
	for _, condition := range conditions {
		sides, operator := equality(condition)
		if operator != " = " || !b.comparesPlainly(sides) {
			continue
		}
		if soleItem(sides[1]) == it {
			slices.Reverse(sides)
		}
		owner, column := sourceColumn(sides[0])
		if owner != it {
			continue
		}
		v, known := b.onlyValue(sides[1], narrowed)
		if known && (v.Class() != value.TextClass || function.IsPlainASCII(v.Text())) {
			wanted[column] = v
		}
	}
	return wanted
}

// sourceColumn gives no item unless e is a column of an input, as it is.
func sourceColumn(e expr.Expr) (*item, int) {
	if ref, ok := sqlgen.Bare(e).(*reference); ok {
		if slot, ok := ref.column.slot.(*expr.Slot); ok {
			return ref.column.item, slot.Index
		}
	}
	return nil, 0
}

// onlyValue gives the one value that e can have besides NULL, or NULL if it has none. It returns false if that is not
// known by now.
func (b *Block) onlyValue(e expr.Expr, narrowed []*item) (only value.Value, known bool) {
	if isKnownWhenPlanned(e) {
		v, err := expr.Compile(e)(nil)
		return v, err == nil
	}
	it, column := sourceColumn(e)
	if !slices.Contains(narrowed, it) {
		return value.Null, false
	}
	cursor, err := it.input.Source.Open(b.scope.StatementContext())
	if err != nil {
		return value.Null, false
	}
	only, known = value.Null, true
	err = rows.Each(cursor, func(row []value.Value) error {
		if v := row[column]; !v.IsNull() {
			known = known && (only.IsNull() || isSame(only, v))
			only = v
		}
		return nil
	})
	return only, known && err == nil
}

// isSame compares two integers or two texts.
func isSame(a, b value.Value) bool {
	if a.Class() == value.IntClass {
		return a.Int() == b.Int()
	}
	return a.Text() == b.Text()
}

func isKnownWhenPlanned(e expr.Expr) bool {
	return !expr.IsVolatile(e) && !expr.Any(e, func(node expr.Expr) bool {
		call, ok := node.(*expr.Call)
		return !isEvaluable(node) || ok && call.Body != nil
	})
}

// comparesPlainly reports whether both sides are integers, or texts whose accents count.
func (b *Block) comparesPlainly(sides []expr.Expr) bool {
	kind := sides[0].Type().Kind
	if kind != sides[1].Type().Kind || kind != value.Integer && kind != value.Text {
		return false
	}
	described := describe(sides)
	_, order, err := function.Comparable(&b.scope.Env, described[0], described[1])
	return err == nil && !order.Collation.IgnoreAccents
}
