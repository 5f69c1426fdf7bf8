package sqlgen

import (
	"slices"
	"strings"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Window is a call with an OVER clause.
type Window struct {
	Aggregation
	Partition []expr.Expr
	Order     []Ordering
	// Frame is in SQLite's words, such as "ROWS BETWEEN 1 PRECEDING AND CURRENT ROW"; "" is the default.
	Frame string
}

// NeedsPosition reports whether Go computes the call. The driver's aggregates
// cannot be window functions, so Go keeps the rows, and SQLite says which are in each frame.
func (w *Window) NeedsPosition() bool {
	return !w.IsNative() && (w.Func.Split == nil || w.Distinct || IsCostly(w.Args[0]) || w.split().Fits != "")
}

// InParts writes a sum that needs no position as a call over SQLite's own window functions, for each of which leaf
// gives a node. It returns nil for any other call.
func (w *Window) InParts(leaf func(Window) expr.Expr) expr.Expr {
	if w.IsNative() || w.NeedsPosition() {
		return nil
	}
	s := w.split()
	finish, count := &expr.Call{Func: s.Finish}, ""
	if s.Counted {
		count = "count({1})"
	}
	for _, native := range []string{s.Low, s.High, "", count} {
		var part expr.Expr = &expr.Const{}
		if native != "" {
			own := *w
			own.Func = &function.Aggregate{Result: types.BigInt, Native: native, AnyWidth: true}
			part = leaf(own)
		}
		finish.Args = append(finish.Args, part)
	}
	return finish
}

// Position writes the numbering of rows that such a call needs, from a query inside its own.
// In it every frame is one run of consecutive numbers.
func (p *Program) Position(w *Window) string {
	var order []Ordering
	for _, e := range w.Partition {
		order = append(order, Ordering{Value: &Fragment{SQL: p.Keys([]expr.Expr{e})}, NullsFirst: true})
	}
	return "row_number() OVER (" + p.OrderBy(slices.Concat(order, w.Order, w.Aggregation.Order)) + ")"
}

// Window writes the call. position is the column that holds Position's number, where that is needed.
func (p *Program) Window(w *Window, position string) *Fragment {
	result := &Fragment{T: w.Func.Result, Wide: w.isWide(), Costly: true}
	lifted := *w
	lifted.Args, p.ShowsTies = p.precomputed(w.Args), true
	w = &lifted
	switch {
	case w.IsNative():
		result.SQL, result.Costly = fill(w.Func.Native, p.writeAll(w.Args, 0), nil)+p.over(w, w.Order), false
	case !w.NeedsPosition():
		result.SQL = p.inParts(w.Aggregation, p.over(w, w.Order), nil)
	case w.Func.Split != nil && !w.Distinct:
		over := p.positioned(w, position)
		result.SQL = p.inParts(w.Aggregation, over, func(rest Aggregation, when string) string {
			return p.fold(rest, position, when, over)
		})
	default:
		result.SQL = p.fold(w.Aggregation, position, "", p.positioned(w, position))
	}
	return result
}

// positioned writes an OVER clause whose frames of ROWS break ties as the positions do.
func (p *Program) positioned(w *Window, position string) string {
	if strings.HasPrefix(w.Frame, "ROWS") {
		return p.over(w, []Ordering{{Value: &Fragment{SQL: position}, NullsFirst: true}})
	}
	return p.over(w, w.Order)
}

// fold has Go aggregate the rows of each frame that pass when, which may be "".
func (p *Program) fold(a Aggregation, position, when, over string) string {
	evaluate, args := liftAll(a.Args)
	f := &frames{start: a.accumulator(), evaluate: evaluate}
	first, last := p.callback(false, f.keep, append([]string{position}, args...)...), position
	if when != "" {
		first, last = "CASE WHEN "+when+" THEN "+first+" END", "CASE WHEN "+when+" THEN "+last+" END"
	}
	return p.callback(a.Func.Result.Kind == value.Binary, f.fold, "min("+first+")"+over, "max("+last+")"+over)
}

func (p *Program) over(w *Window, order []Ordering) string {
	partition := ""
	if w.Partition != nil {
		partition = "PARTITION BY " + p.Keys(w.Partition)
	}
	return " OVER (" + partition + p.OrderBy(order) + " " + w.Frame + ")"
}

// frames folds an aggregate over runs of numbered rows. A frame that extends the last one costs only its new rows.
type frames struct {
	start    func() function.Accumulator
	evaluate expr.RowFunc
	rows     [][]value.Value
	// folded has seen the rows from first to last, and gave result.
	folded      function.Accumulator
	first, last int64
	result      value.Value
}

// keep takes a row's number and the leaves of its arguments, and returns the number.
func (f *frames) keep(row []value.Value) (value.Value, error) {
	args, err := f.evaluate(row[1:])
	if err != nil {
		return value.Null, err
	}
	position := row[0].Int()
	if missing := int(position) + 1 - len(f.rows); missing > 0 {
		f.rows = append(f.rows, make([][]value.Value, missing)...)
	}
	if !slices.Equal(f.rows[position], args) && position <= f.last {
		f.folded = nil // a correlated subquery is running again
	}
	f.rows[position] = append([]value.Value{}, args...)
	return row[0], nil
}

// fold takes the numbers of a frame's first and last rows, which are NULL when it is empty.
func (f *frames) fold(bounds []value.Value) (_ value.Value, err error) {
	if bounds[0].IsNull() {
		return f.start().Result()
	}
	first, last := bounds[0].Int(), bounds[1].Int()
	if f.folded == nil || first != f.first || last < f.last {
		f.folded, f.first, f.last = f.start(), first, first-1
	}
	if last == f.last {
		return f.result, nil
	}
	for _, args := range f.rows[f.last+1 : last+1] {
		if args == nil {
			continue // it was not kept
		}
		if err := f.folded.Step(args); err != nil {
			return value.Null, err
		}
	}
	f.last = last
	f.result, err = f.folded.Result()
	return f.result, err
}
