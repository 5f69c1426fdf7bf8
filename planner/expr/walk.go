package expr

import (
	"maps"
	"slices"
)

// IsOperation reports whether e is computed from operands, and so is not a leaf.
func IsOperation(e Expr) bool {
	switch e.(type) {
	case *Call, *Cast, *Case, *Logic, *IsNull, *In:
		return true
	}
	return false
}

// Operands lists e's direct operands. The list must not be changed.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Logic:
		return e.Args
	case *Cast:
		return []Expr{e.Arg}
	case *IsNull:
		return []Expr{e.Arg}
	case *In:
		return []Expr{e.Arg}
	case *Case:
		operands := make([]Expr, 0, 2*len(e.Whens)+1)
		for _, w := range e.Whens {
			operands = append(operands, w.Condition, w.Result)
		}
		return append(operands, e.Else)
	}
	return nil
}

// WithOperands copies an operation, with others in the place of its Operands.
func WithOperands(e Expr, operands []Expr) Expr {
	switch e := e.(type) {
	case *Call:
		return &Call{e.Func, operands, e.Body}
	case *Logic:
		return &Logic{e.Or, operands}
	case *Cast:
		cast := *e
		cast.Arg = operands[0]
		return &cast
	case *IsNull:
		return &IsNull{operands[0], e.Not}
	case *In:
		return &In{operands[0], e.Values}
	case *Case:
		whens := make([]When, len(e.Whens))
		for i := range whens {
			whens[i] = When{operands[2*i], operands[2*i+1]}
		}
		return &Case{e.T, whens, operands[len(operands)-1]}
	}
	return e
}

// Any reports whether test holds for e or any node below it.
func Any(e Expr, test func(Expr) bool) bool {
	return test(e) || slices.ContainsFunc(Operands(e), func(operand Expr) bool { return Any(operand, test) })
}

// Walk visits e and every node below it, parents first.
func Walk(e Expr, visit func(Expr)) {
	Any(e, func(node Expr) bool {
		visit(node)
		return false
	})
}

// Rewrite copies a tree from the top. Where replace returns a node, that takes
// the subtree's place; where it returns nil, the operands are rewritten.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	if other := replace(e); other != nil {
		return other
	}
	operands := slices.Clone(Operands(e))
	for i, operand := range operands {
		operands[i] = Rewrite(operand, replace)
	}
	return WithOperands(e, operands)
}

// Reads is nil unless a function in e runs queries, and then holds the IDs of their tables.
func Reads(e Expr) (tables map[int64]bool) {
	Walk(e, func(node Expr) {
		call, ok := node.(*Call)
		if !ok || call.Func.Reads == nil {
			return
		}
		if tables == nil {
			tables = map[int64]bool{}
		}
		maps.Copy(tables, call.Func.Reads)
	})
	return tables
}

// IsVolatile reports whether e may differ between two evaluations over one row.
func IsVolatile(e Expr) bool {
	return Any(e, func(node Expr) bool {
		call, ok := node.(*Call)
		return ok && call.Func.Volatile
	})
}
