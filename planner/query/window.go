package query

import (
	"slices"
	"strconv"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value"
)

// window is a call with OVER. Its SQL is written when the block is, and until then is only a name.
type window struct {
	sqlgen.Fragment
	call sqlgen.Window
}

func (w *window) operands() []expr.Expr {
	return slices.Concat(w.call.Args, w.call.Partition, sortKeys(w.call.Order), sortKeys(w.call.Aggregation.Order))
}

// mapOperands copies the window with each operand replaced.
func (w *window) mapOperands(replace func(expr.Expr) expr.Expr) *window {
	other := *w
	call := &other.call
	for _, list := range []*[]expr.Expr{&call.Args, &call.Partition} {
		*list = slices.Clone(*list)
		for i, e := range *list {
			(*list)[i] = replace(e)
		}
	}
	for _, order := range []*[]sqlgen.Ordering{&call.Order, &call.Aggregation.Order} {
		*order = slices.Clone(*order)
		for i, o := range *order {
			(*order)[i].Value = replace(o.Value)
		}
	}
	return &other
}

const wholePartition = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"

var valueFunctions = map[string]bool{"FIRST_VALUE": true, "LAST_VALUE": true, "NTH_VALUE": true}

func (b exprBinder) windowCall(e *grammar.Call, call sqlgen.Aggregation) (expr.Expr, error) {
	over, err := b.wholeWindow(e.Over)
	if err != nil {
		return nil, err
	}
	w := sqlgen.Window{Aggregation: call}
	if w.Partition, err = each(over.PartitionBy, b.windowKey); err != nil {
		return nil, err
	}
	order := over.OrderBy
	if e.Name == "ROW_NUMBER" {
		order = slices.DeleteFunc(slices.Clone(order), b.ordersNothing)
	}
	if w.Order, err = b.orderings(order, b.windowKey); err != nil {
		return nil, err
	}
	if over.Frame != nil {
		err = b.frame(over.Frame, &w)
	} else if valueFunctions[e.Name] && b.vendor().wholeValueFrames {
		w.Frame = wholePartition
	}
	if err == nil && e.IgnoreNulls {
		err = ignoreNulls(e.Name, &w)
	}
	if err != nil {
		return nil, err
	}
	return b.addWindow(w)
}

// ordersNothing recognises a key such as (SELECT NULL), with which T-SQL numbers the rows of a vast cross join.
// SQLite would sort them all before it gave the first. Snowflake's SEQ4() is the order that the rows have already.
func (b exprBinder) ordersNothing(key *grammar.OrderItem) bool {
	if call, ok := key.X.(*grammar.Call); ok {
		return rowCounters[call.Name] && b.vendor().generatesRows && len(b.items) > 1 && !key.Descending
	}
	subquery, ok := key.X.(*grammar.Subquery)
	if !ok {
		return false
	}
	body, ok := subquery.Query.Body.(*grammar.Select)
	if !ok || len(body.Items) != 1 || body.From != nil || body.Where != nil || body.Having != nil {
		return false
	}
	_, isLiteral := body.Items[0].X.(*grammar.Literal)
	return isLiteral
}

func (p *planner) newWindow(call sqlgen.Window) *window {
	return &window{sqlgen.Fragment{T: call.Func.Result, SQL: p.name("w"), Wide: true}, call}
}

func (b exprBinder) addWindow(call sqlgen.Window) (expr.Expr, error) {
	for _, known := range b.windows {
		if k := &known.call; sameAggregation(k.Aggregation, call.Aggregation) && k.Frame == call.Frame &&
			sameOrder(k.Order, call.Order) && slices.EqualFunc(k.Partition, call.Partition, sqlgen.Same) {
			return known, nil
		}
	}
	w := b.newWindow(call)
	if slices.ContainsFunc(w.operands(), has[*window]) {
		return nil, errWindowHere.New()
	}
	b.windows = append(b.windows, w)
	return w, nil
}

func (b exprBinder) ratioToReport(e *grammar.Call) (expr.Expr, error) {
	over, err := b.wholeWindow(e.Over)
	if err != nil {
		return nil, err
	}
	sum := &grammar.Call{Name: "SUM", Args: e.Args, Over: &grammar.Window{PartitionBy: over.PartitionBy}}
	return b.binary(&grammar.Binary{Op: "/", Left: e.Args[0], Right: sum})
}

// rowCounters number rows from 0.
var rowCounters = map[string]bool{"SEQ1": true, "SEQ2": true, "SEQ4": true, "SEQ8": true}

// rowCounter is a row's place in a generated series or, over any other table, among the block's rows.
func (b exprBinder) rowCounter() (expr.Expr, error) {
	if c, _ := b.ownColumn(nil, generatedPosition); c != nil && len(b.items) == 1 {
		return c.read(), nil
	}
	f, err := function.BindAggregate(&b.scope.Env, "ROW_NUMBER", nil)
	if err != nil {
		return nil, err
	}
	number, err := b.addWindow(sqlgen.Window{Aggregation: sqlgen.Aggregation{Func: f}})
	if err != nil {
		return nil, err
	}
	return b.apply("-", number, b.integer(1))
}

func (b exprBinder) frame(f *grammar.Frame, w *sqlgen.Window) error {
	bounds := []*grammar.FrameBound{f.Start, f.End}
	if f.End == nil {
		bounds[1] = &grammar.FrameBound{Direction: "CURRENT"}
	}
	places := []string{"PRECEDING", "CURRENT", "FOLLOWING"}
	start, end := slices.Index(places, bounds[0].Direction), slices.Index(places, bounds[1].Direction)
	if start > end || start == 2 && bounds[0].Offset == nil || end == 0 && bounds[1].Offset == nil {
		return errUsage.New("a window frame", "a start that is not after its end").At(f.Span())
	}
	words, err := each(bounds, func(bound *grammar.FrameBound) (string, error) {
		switch {
		case bound.Direction == "CURRENT":
			return "CURRENT ROW", nil
		case bound.Offset == nil:
			return "UNBOUNDED " + bound.Direction, nil
		case f.Unit == "RANGE" && (len(w.Order) != 1 || !isWhole(w.Order[0].Value.Type())):
			return "", diag.NotSupported.New("a RANGE offset over anything but one whole number").At(bound.Span())
		}
		n, err := b.wholeNumber(bound.Offset, "a window frame")
		return strconv.FormatInt(n, 10) + " " + bound.Direction, err
	})
	if err != nil {
		return err
	}
	if f.Unit == "RANGE" && (bounds[0].Offset != nil || bounds[1].Offset != nil) {
		// SQLite adds the offset to the sort key, which must then be the number itself.
		w.Order[0].Value = &expr.Call{Func: asInteger, Args: []expr.Expr{w.Order[0].Value}}
	}
	w.Frame = f.Unit + " BETWEEN " + words[0] + " AND " + words[1]
	return nil
}

func isWhole(t value.Type) bool { return t.Kind.IsExact() && t.Scale == 0 }

var asInteger = &function.Bound{
	Name: "AS INTEGER", Result: value.Type{Kind: value.Integer, Precision: 64}, Native: "{1}",
	Eval: func(args []value.Value) (value.Value, error) {
		if args[0].Class() != value.IntClass {
			return value.Null, diag.NotSupported.New("a RANGE offset over a number beyond 64 bits")
		}
		return args[0], nil
	},
}

// ignoreNulls turns an offset or value function into an aggregate over a frame, as SQLite has no IGNORE NULLS.
func ignoreNulls(name string, w *sqlgen.Window) error {
	pick := nthValue{n: 1, fromEnd: name != "FIRST_VALUE" && name != "NTH_VALUE"}
	switch name {
	case "LEAD":
		for i, o := range w.Order {
			w.Order[i].Descending, w.Order[i].NullsFirst = !o.Descending, !o.NullsFirst
		}
		fallthrough
	case "LAG":
		w.Frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"
	case "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE":
	default:
		return errMisplaced.New("IGNORE NULLS")
	}
	for i, arg := range w.Args[1:] {
		constant, ok := arg.(*expr.Const)
		if !ok || i == 0 && constant.Value.Int() < 1 {
			return diag.NotSupported.New("IGNORE NULLS with an offset that is not a positive constant, or a default that is not a constant,")
		}
		if i == 0 {
			pick.n = int(constant.Value.Int())
		} else {
			pick.otherwise = constant.Value
		}
	}
	w.Func = &function.Aggregate{
		Name:   name + " IGNORE NULLS",
		Params: w.Func.Params,
		Result: w.Func.Result,
		New: func() function.Accumulator {
			fresh := pick
			return &fresh
		},
	}
	return nil
}

// nthValue picks among the values that are not NULL.
type nthValue struct {
	n         int
	fromEnd   bool
	otherwise value.Value
	seen      []value.Value
}

func (a *nthValue) Step(args []value.Value) error {
	if !args[0].IsNull() {
		a.seen = append(a.seen, args[0].Clone())
	}
	return nil
}

func (a *nthValue) Result() (value.Value, error) {
	switch {
	case len(a.seen) < a.n:
		return a.otherwise, nil
	case a.fromEnd:
		return a.seen[len(a.seen)-a.n], nil
	}
	return a.seen[a.n-1], nil
}
