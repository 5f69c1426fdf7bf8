package query

import (
	"slices"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// lookUpInSource tells a system view what its item's filters ask for, so that it need not list the whole catalog.
// The filters still apply.
func (b *Block) lookUpInSource(it *item) {
	if it.input == nil || it.input.Source == nil || it.input.Source.Matching == nil {
		return
	}
	wanted := map[int]value.Value{}
	for _, filter := range it.filters {
		if column, v, ok := b.wantedValue(filter); ok && !it.sampled {
			wanted[column] = v
		}
	}
	it.input.Source = it.input.Source.Matching(wanted)
}

// wantedValue returns false unless a filter equates a column of a source with a value that is known by now.
func (b *Block) wantedValue(filter expr.Expr) (column int, v value.Value, ok bool) {
	sides, operator := equality(filter)
	if operator != " = " {
		return 0, value.Null, false
	}
	if references(sides[0]) == nil {
		slices.Reverse(sides)
	}
	ref, isColumn := sqlgen.Bare(sides[0]).(*reference)
	if !isColumn || !isKnownWhenPlanned(sides[1]) || !b.comparesPlainly(sides) {
		return 0, value.Null, false
	}
	slot, isSlot := ref.column.slot.(*expr.Slot)
	v, err := expr.Compile(sides[1])(nil)
	if !isSlot || err != nil || v.Class() == value.TextClass && !function.IsPlainASCII(v.Text()) {
		return 0, value.Null, false
	}
	return slot.Index, v, true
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
