package expr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// Func evaluates an expression over the row that its slots read. It is safe
// for concurrent use. The result may alias the row's text.
type Func func(row []value.Value) (value.Value, error)

// Compile builds e's evaluator. It panics on a leaf from another package.
func Compile(e Expr) Func { return (*Evaluator)(nil).build(e) }

// build serves a nil Evaluator too, whose functions any goroutine may call.
func (ev *Evaluator) build(e Expr) Func {
	switch e := e.(type) {
	case *Const:
		return func([]value.Value) (value.Value, error) { return e.Value, nil }
	case *Slot:
		return func(row []value.Value) (value.Value, error) { return row[e.Index], nil }
	case *Call:
		return ev.compileCall(e)
	case *Cast:
		return ev.compileCast(e)
	case *Case:
		return ev.compileCase(e)
	case *Logic:
		return ev.compileLogic(e)
	case *IsNull:
		arg := ev.Compile(e.Arg)
		return func(row []value.Value) (value.Value, error) {
			v, err := arg(row)
			return value.OfBool(v.IsNull() != e.Not), err
		}
	case *In:
		return ev.compileIn(e)
	}
	panic(fmt.Sprintf("expr: cannot evaluate a %T", e))
}

// Eval evaluates an expression that has no slots.
func Eval(e Expr) (value.Value, error) {
	if c, ok := e.(*Const); ok {
		return c.Value, nil
	}
	return Compile(e)(nil)
}

func (ev *Evaluator) compileAll(list []Expr) []Func {
	funcs := make([]Func, len(list))
	for i, e := range list {
		funcs[i] = ev.Compile(e)
	}
	return funcs
}

// stacks hold calls' arguments, which would otherwise cost an allocation a call.
var stacks = sync.Pool{New: func() any { return new([]value.Value) }}

func (ev *Evaluator) compileCall(e *Call) Func {
	f := e.Func
	if f.Lazy != nil && (f.Name == "IFF" || f.Name == "IIF") {
		return ev.compileCase(&Case{Whens: []When{{e.Args[0], e.Args[1]}}, Else: e.Args[2]})
	}
	args := ev.compileAll(e.Args)
	if f.Lazy != nil {
		return ev.compileLazy(f, args)
	}
	call := func(row, values []value.Value) (value.Value, error) {
		for i, arg := range args {
			v, err := arg(row)
			if err != nil || v.IsNull() && !f.TakesNulls {
				return value.Null, err
			}
			values[i] = v
		}
		return f.Eval(values)
	}
	if ev != nil {
		own := make([]value.Value, len(args))
		return func(row []value.Value) (value.Value, error) { return call(row, own) }
	}
	return func(row []value.Value) (value.Value, error) {
		stack := stacks.Get().(*[]value.Value)
		defer stacks.Put(stack)
		*stack = slices.Grow((*stack)[:0], len(args))[:len(args)]
		return call(row, *stack)
	}
}

func (ev *Evaluator) compileLazy(f *function.Bound, args []Func) Func {
	if ev == nil {
		return func(row []value.Value) (value.Value, error) {
			return f.Lazy(func(i int) (value.Value, error) { return args[i](row) })
		}
	}
	var current []value.Value
	arg := func(i int) (value.Value, error) { return args[i](current) }
	return func(row []value.Value) (value.Value, error) {
		current = row
		return f.Lazy(arg)
	}
}

func (ev *Evaluator) compileCast(e *Cast) Func {
	arg := ev.Compile(e.Arg)
	if e.Caster.NoOp {
		return arg
	}
	return func(row []value.Value) (value.Value, error) {
		v, err := arg(row)
		if err != nil {
			return value.Null, err
		}
		if v, err = e.Caster.Apply(v); err != nil && e.Try {
			return value.Null, nil //nolint:nilerr // a tolerant cast gives NULL
		}
		return v, err
	}
}

func (ev *Evaluator) compileCase(e *Case) Func {
	tests, results := make([]Test, len(e.Whens)), make([]Func, len(e.Whens))
	for i, when := range e.Whens {
		tests[i], results[i] = ev.Test(when.Condition), ev.Compile(when.Result)
	}
	otherwise := ev.Compile(e.Else)
	return func(row []value.Value) (value.Value, error) {
		for i, test := range tests {
			switch holds, err := test(row); {
			case err != nil:
				return value.Null, err
			case holds:
				return results[i](row)
			}
		}
		return otherwise(row)
	}
}

func (ev *Evaluator) compileLogic(e *Logic) Func {
	if isDecided(e) {
		return ev.build(&Const{Value: value.OfBool(e.Or)})
	}
	args := ev.compileAll(e.Args)
	return func(row []value.Value) (value.Value, error) {
		undecided := value.OfBool(!e.Or)
		for _, arg := range args {
			switch v, err := arg(row); {
			case err != nil:
				return value.Null, err
			case v.IsNull():
				undecided = value.Null
			case v.IsTrue() == e.Or:
				return value.OfBool(e.Or), nil
			}
		}
		return undecided, nil
	}
}

// mostCompared is about how many values can be compared in the time that it takes to hash one.
const mostCompared = 4

func (ev *Evaluator) compileIn(e *In) Func {
	arg := ev.Compile(e.Arg)
	members := make(map[value.Value]bool, len(e.Values))
	for _, v := range e.Values {
		members[Identity(v)] = true
	}
	absent := value.OfBool(false)
	if members[value.Null] {
		absent = value.Null
	}
	isMember := func(key value.Value) bool { return members[key] }
	if len(members) <= mostCompared {
		few := slices.Collect(maps.Keys(members))
		isMember = func(key value.Value) bool { return slices.Contains(few, key) }
	}
	return func(row []value.Value) (value.Value, error) {
		switch v, err := arg(row); {
		case err != nil || v.IsNull():
			return value.Null, err
		case isMember(Identity(v)):
			return value.OfBool(true), nil
		}
		return absent, nil
	}
}

// Identity makes a comparison key fit to be a Go map's, where 5 and 5.0, or 0 and -0, would differ.
func Identity(key value.Value) value.Value {
	if f := key.Real(); key.Class() == value.RealClass && f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return value.OfInt(int64(f))
	}
	return key
}
