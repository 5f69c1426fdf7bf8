package sqlgen

import (
	"slices"

	"copyinto/planner/expr"
)

// Sharer makes one node of all those that are the same computation. The zero Sharer is not ready.
type Sharer struct {
	done map[expr.Expr]expr.Expr
	// alike has the nodes so far: a slot or a constant under its own value, and an operation under its first operand.
	alike map[shareKey][]expr.Expr
}

type shareKey struct {
	slot     expr.Slot
	constant expr.Const
	operand  expr.Expr
}

// NewSharer has met no nodes.
func NewSharer() *Sharer {
	return &Sharer{map[expr.Expr]expr.Expr{}, map[shareKey][]expr.Expr{}}
}

// Share rewrites expressions that are not volatile, and whose leaves are slots and constants.
func (s *Sharer) Share(list []expr.Expr) []expr.Expr {
	shared := make([]expr.Expr, len(list))
	for i, e := range list {
		if s.done[e] == nil {
			s.done[e] = s.first(expr.WithOperands(e, s.Share(expr.Operands(e))))
		}
		shared[i] = s.done[e]
	}
	return shared
}

// first gives the first node that was the same as e, whose operands are shared already.
func (s *Sharer) first(e expr.Expr) expr.Expr {
	var key shareKey
	switch leaf := e.(type) {
	case *expr.Slot:
		key.slot = *leaf
	case *expr.Const:
		key.constant = *leaf
	}
	if operands := expr.Operands(e); len(operands) > 0 {
		key.operand = operands[0]
	}
	i := slices.IndexFunc(s.alike[key], func(other expr.Expr) bool {
		return e.Type() == other.Type() && sameNode(e, other) && slices.Equal(expr.Operands(e), expr.Operands(other))
	})
	if i >= 0 {
		return s.alike[key][i]
	}
	s.alike[key] = append(s.alike[key], e)
	return e
}
