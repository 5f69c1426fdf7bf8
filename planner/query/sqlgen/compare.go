package sqlgen

import (
	"fmt"
	"slices"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// IsWide reports whether e may be a decimal stored as text.
func IsWide(e expr.Expr) bool {
	if !e.Type().MayBeWide() {
		return false
	}
	switch e := e.(type) {
	case Leaf:
		return e.fragment().Wide
	case *expr.Const:
		return e.Value.Class() == value.TextClass
	case *expr.Case:
		return slices.ContainsFunc(expr.Operands(e), IsWide)
	case *expr.Cast:
		return !e.Caster.NoOp || IsWide(e.Arg)
	case *expr.Call:
		return e.Func.Lazy == nil || slices.ContainsFunc(e.Args, IsWide) // a conditional gives one of its arguments
	}
	return true
}

// WithoutAffinity puts a + before the whole numbers among operands that are compared with a wide fraction.
// Beside a column of integers, SQLite would round that fraction's text to a float, and might find them equal.
func WithoutAffinity(operands []expr.Expr) []expr.Expr {
	if !slices.ContainsFunc(operands, func(e expr.Expr) bool { return e.Type().Scale > 0 && IsWide(e) }) {
		return operands
	}
	operands = slices.Clone(operands)
	for i, e := range operands {
		if t := e.Type(); t.Kind.IsExact() && t.Scale == 0 && !isConstant(e) {
			itself := func(args []value.Value) (value.Value, error) { return args[0], nil }
			plus := &function.Bound{Result: t, Eval: itself, Native: "+{1}", AnyWidth: true}
			operands[i] = &expr.Call{Func: plus, Args: []expr.Expr{e}}
		}
	}
	return operands
}

// EqualityKey is an expression whose stored values are the same exactly when e's values are equal.
func EqualityKey(e expr.Expr) expr.Expr { return EqualityKeyAs(e, e.Type()) }

// EqualityKeyAs is EqualityKey under the rules of another type with the same stored form, such as another collation.
func EqualityKeyAs(e expr.Expr, t value.Type) expr.Expr {
	if !HasKey(t) {
		return e
	}
	key := function.Key(t)
	key.Name += fmt.Sprint(t.Collation)
	return expr.Fold(&expr.Call{Func: key, Args: []expr.Expr{e}})
}

// HasKey reports whether equal values of type t may be stored differently.
func HasKey(t value.Type) bool { return !t.Kind.IsExact() && function.Key(t) != nil }

// OrderKey is an expression that SQLite sorts as e's values should be.
func OrderKey(e expr.Expr) expr.Expr {
	if e.Type().Kind == value.UUID {
		return expr.Fold(&expr.Call{Func: function.UUIDOrder(e.Type()), Args: []expr.Expr{e}})
	}
	if !IsWide(e) {
		return EqualityKey(e)
	}
	key := function.Key(e.Type())
	key.Native = "" // a decimal's native key does not sort among its computed ones
	return expr.Fold(&expr.Call{Func: key, Args: []expr.Expr{e}})
}

// Same reports whether two trees are the same computation, and give the same type.
func Same(a, b expr.Expr) bool {
	if a == b {
		return true
	}
	return a.Type() == b.Type() && sameNode(a, b) && slices.EqualFunc(expr.Operands(a), expr.Operands(b), Same)
}

// Bare removes from the top of e the conversions that leave stored values as they are.
func Bare(e expr.Expr) expr.Expr {
	if cast, ok := e.(*expr.Cast); ok && cast.Caster.NoOp {
		return Bare(cast.Arg)
	}
	return e
}

func sameNode(a, b expr.Expr) bool {
	switch a := a.(type) {
	case Leaf:
		b, ok := b.(Leaf)
		return ok && a.fragment().SQL == b.fragment().SQL
	case *expr.Const:
		b, ok := b.(*expr.Const)
		return ok && a.Value == b.Value
	case *expr.Call:
		b, ok := b.(*expr.Call)
		return ok && a.Func.Name == b.Func.Name && sameBody(a.Body, b.Body)
	case *expr.Slot:
		b, ok := b.(*expr.Slot)
		return ok && a.Index == b.Index
	case *expr.Cast:
		b, ok := b.(*expr.Cast)
		return ok && a.Try == b.Try
	case *expr.Logic:
		b, ok := b.(*expr.Logic)
		return ok && a.Or == b.Or
	case *expr.IsNull:
		b, ok := b.(*expr.IsNull)
		return ok && a.Not == b.Not
	case *expr.In:
		b, ok := b.(*expr.In)
		return ok && slices.Equal(a.Values, b.Values)
	case *expr.Case:
		_, ok := b.(*expr.Case)
		return ok
	}
	return false
}

func sameBody(a, b expr.Expr) bool { return a == b || a != nil && b != nil && Same(a, b) }
