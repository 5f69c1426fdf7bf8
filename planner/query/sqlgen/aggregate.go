package sqlgen

import (
	"slices"
	"strings"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// Ordering is one term of an ORDER BY, with the place of NULLs settled.
type Ordering struct {
	Value                  expr.Expr
	Descending, NullsFirst bool
}

// OrderBy writes the terms of an ORDER BY, or "" when none of them orders anything.
func (p *Program) OrderBy(order []Ordering) string {
	var terms []string
	for _, o := range order {
		if !isConstant(o.Value) {
			terms = append(terms, p.SQL(OrderKey(o.Value))+o.direction())
		}
	}
	if terms == nil {
		return ""
	}
	p.ShowsTies = true
	return " ORDER BY " + strings.Join(terms, ", ")
}

func (o Ordering) direction() string {
	switch {
	case o.Descending && o.NullsFirst:
		return " DESC NULLS FIRST"
	case o.Descending:
		return " DESC"
	case o.NullsFirst:
		return ""
	}
	return " NULLS LAST"
}

// Keys writes the terms of a GROUP BY or a PARTITION BY.
func (p *Program) Keys(list []expr.Expr) string {
	var terms []string
	for _, e := range list {
		if !isConstant(e) {
			terms = append(terms, p.SQL(EqualityKey(e)))
			p.ShowsTies = p.ShowsTies || HasKey(e.Type())
		}
	}
	if terms == nil {
		return "NULL"
	}
	return strings.Join(terms, ", ")
}

// isConstant finds the terms that SQLite might take for a column's position.
func isConstant(e expr.Expr) bool {
	_, ok := Bare(e).(*expr.Const)
	return ok
}

// Aggregation is a call of an aggregate function, with arguments of its parameters' types.
type Aggregation struct {
	Func     *function.Aggregate
	Args     []expr.Expr
	Distinct bool
	// Order is the order in which rows reach the function.
	Order []Ordering
}

// Aggregate writes a call over a group's rows.
func (p *Program) Aggregate(a Aggregation) *Fragment {
	result := &Fragment{T: a.Func.Result, Wide: a.isWide()}
	if a.Distinct && a.Func.Native == "count({1})" {
		result.SQL = "count(DISTINCT " + p.SQL(EqualityKey(a.Args[0])) + ")"
		return result
	}
	a.Args, p.ShowsTies = p.precomputed(a.Args), p.ShowsTies || a.dependsOnOrder()
	switch {
	case a.IsNative():
		result.SQL = fill(a.Func.Native, p.writeAll(a.Args, 0), nil)
	case a.Func.Split != nil && !a.Distinct && !IsCostly(a.Args[0]):
		result.SQL, result.Costly = p.inParts(a, "", p.aggregateInGo), true
	default:
		result.SQL = p.aggregateInGo(a, "")
	}
	return result
}

// dependsOnOrder reports whether the same rows in another order might give another result.
func (a Aggregation) dependsOnOrder() bool {
	switch t := a.Func.Result; a.Func.Name {
	case "COUNT", "COUNT_BIG", "COUNT_IF":
		return false
	case "SUM", "AVG":
		return !t.Kind.IsExact()
	case "MIN", "MAX":
		return HasKey(t)
	}
	return true
}

// IsNative reports whether one of SQLite's own functions computes the call.
func (a Aggregation) IsNative() bool {
	return a.Func.Native != "" && !a.Distinct && a.Order == nil &&
		(a.Func.AnyWidth || a.Func.New == nil || !slices.ContainsFunc(a.Args, IsWide))
}

// isWide relies on a native aggregate's giving a count or one of its arguments.
func (a Aggregation) isWide() bool {
	return a.Func.Result.MayBeWide() && (a.Func.Native == "" || slices.ContainsFunc(a.Args, IsWide))
}

func (a Aggregation) split() *function.Split { return a.Func.Split(IsWide(a.Args[0])) }

// inParts aggregates ordinary values natively, and has inGo write the aggregate of the rest. over follows each native
// one.
func (p *Program) inParts(a Aggregation, over string, inGo func(rest Aggregation, when string) string) string {
	s, write := a.split(), p.SQL
	if s.Rounds {
		write = p.roughly
	}
	args := []string{write(a.Args[0])}
	low, high, rest, count := fill(s.Low, args, nil), "NULL", "NULL", "NULL"
	if s.High != "" {
		high = fill(s.High, args, nil) + over
	}
	if s.Fits != "" {
		fits := fill(s.Fits, args, nil)
		low += " FILTER (WHERE " + fits + ")"
		rest = inGo(Aggregation{Func: s.Rest, Args: a.Args}, "NOT ("+fits+")")
	}
	if s.Counted {
		count = "count(" + args[0] + ")" + over
	}
	finish := &expr.Call{Func: s.Finish}
	for _, part := range []string{low + over, high, rest, count} {
		// SQLite computes an aggregate once however often it is named, but not so a window function.
		finish.Args = append(finish.Args, &Fragment{SQL: part, Costly: over != ""})
	}
	return p.SQL(finish)
}

// aggregateInGo evaluates the arguments in the same call that steps the accumulator. when may be "".
func (p *Program) aggregateInGo(a Aggregation, when string) string {
	evaluate, args := liftAll(a.Args)
	binary, start := a.Func.Result.Kind == value.Binary, a.accumulator()
	p.Aggregates = append(p.Aggregates, func() function.Accumulator {
		return &evaluating{Accumulator: start(), evaluate: evaluate, binary: binary}
	})
	sql := AggregateFunction + "(" + callArguments(len(p.Aggregates)-1, args) + p.OrderBy(a.Order) + ")"
	if when != "" {
		sql += " FILTER (WHERE " + when + ")"
	}
	sql = unpadBlob(binary, sql)
	// With no rows there is no call to say which accumulator is meant.
	if empty, err := start().Result(); err == nil && !empty.IsNull() {
		return "coalesce(" + sql + ", " + Literal(empty) + ")"
	}
	return sql
}

// liftAll is lift for a list.
func liftAll(list []expr.Expr) (expr.RowFunc, []string) {
	tree, args := lift(&expr.Logic{Args: list})
	return expr.CompileRow(expr.Operands(tree)), args
}

type evaluating struct {
	function.Accumulator
	evaluate expr.RowFunc
	binary   bool
}

func (e *evaluating) Step(row []value.Value) error {
	args, err := e.evaluate(row)
	if err != nil {
		return err
	}
	return e.Accumulator.Step(args)
}

func (e *evaluating) Result() (value.Value, error) {
	if e.binary {
		return padBlob(e.Accumulator.Result())
	}
	return e.Accumulator.Result()
}

func (a Aggregation) accumulator() func() function.Accumulator {
	if !a.Distinct {
		return a.Func.New
	}
	keys := make([]expr.Func, len(a.Args))
	for i, arg := range a.Args {
		keys[i] = expr.Compile(EqualityKey(&expr.Slot{T: arg.Type(), Index: i}))
	}
	return func() function.Accumulator { return &distinct{a.Func.New(), keys, map[seenPrefix]int{}} }
}

// distinct passes on each list of arguments once.
type distinct struct {
	function.Accumulator
	keys []expr.Func
	seen map[seenPrefix]int
}

// seenPrefix is the start of a list of arguments: its last key, and the number of the prefix before that.
type seenPrefix struct {
	parent int
	key    value.Value
}

func (d *distinct) Step(args []value.Value) error {
	parent, known := 0, true
	for _, keyOf := range d.keys {
		key, err := keyOf(args)
		if err != nil {
			return err
		}
		prefix := seenPrefix{parent, expr.Identity(key)}
		parent, known = d.seen[prefix]
		if !known {
			parent = len(d.seen) + 1
			d.seen[prefix] = parent
		}
	}
	if known {
		return nil
	}
	return d.Accumulator.Step(args)
}
