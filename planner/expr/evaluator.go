package expr

import (
	"slices"

	"copyinto/planner/value"
)

// Evaluator compiles expressions for one goroutine, which is quicker than Compile.
// A node that several of them share is computed once for each row, when the first needs it.
// The zero Evaluator shares none.
type Evaluator struct {
	uses   map[Expr]int
	shared map[Expr]Func
	row    uint64
}

// NewEvaluator is for these expressions.
func NewEvaluator(list []Expr) *Evaluator {
	ev := &Evaluator{uses: map[Expr]int{}, shared: map[Expr]Func{}, row: 1}
	ev.count(list)
	return ev
}

func (ev *Evaluator) count(list []Expr) {
	for _, e := range list {
		ev.uses[e]++
		if ev.uses[e] == 1 {
			ev.count(Operands(e))
		}
	}
}

// NextRow forgets the shared values.
func (ev *Evaluator) NextRow() { ev.row++ }

// Compile builds the evaluator of one of the expressions.
func (ev *Evaluator) Compile(e Expr) Func {
	if ev == nil || ev.uses[e] < 2 || !IsOperation(e) {
		return ev.build(e)
	}
	if ev.shared[e] == nil {
		ev.shared[e] = ev.once(ev.build(e))
	}
	return ev.shared[e]
}

func (ev *Evaluator) once(compute Func) Func {
	var known value.Value
	var knownFor uint64
	return func(row []value.Value) (_ value.Value, err error) {
		if knownFor == ev.row {
			return known, nil
		}
		if known, err = compute(row); err == nil {
			knownFor = ev.row
		}
		return known, err
	}
}

// Test reports whether a condition is true. It is false on an error.
type Test func(row []value.Value) (bool, error)

// Test is Compile for a condition that is false or unknown alike. As in SQLite, an AND then ends at an unknown term.
func (ev *Evaluator) Test(e Expr) Test {
	logic, ok := e.(*Logic)
	if !ok {
		compute := ev.Compile(e)
		return func(row []value.Value) (bool, error) {
			v, err := compute(row)
			return err == nil && v.IsTrue(), err
		}
	}
	if isDecided(logic) {
		return func([]value.Value) (bool, error) { return logic.Or, nil }
	}
	terms := make([]Test, len(logic.Args))
	for i, term := range logic.Args {
		terms[i] = ev.Test(term)
	}
	return func(row []value.Value) (bool, error) {
		for _, term := range terms {
			if holds, err := term(row); err != nil || holds == logic.Or {
				return holds, err
			}
		}
		return !logic.Or, nil
	}
}

// isDecided reports whether a constant settles an AND or an OR, of which SQLite then computes no other term.
func isDecided(e *Logic) bool {
	return slices.ContainsFunc(e.Args, func(term Expr) bool {
		constant, ok := term.(*Const)
		return ok && !constant.Value.IsNull() && constant.Value.IsTrue() == e.Or
	})
}
