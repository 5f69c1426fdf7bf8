package query

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/builtin"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/value/types"
)

// aggregate is a call over the rows of a group.
type aggregate struct {
	sqlgen.Fragment
	call     sqlgen.Aggregation
	operands []expr.Expr
}

// grouping is GROUPING(...), which has one value in each grouping set.
type grouping struct {
	sqlgen.Fragment
	args []expr.Expr
}

func (b exprBinder) call(e *grammar.Call) (expr.Expr, error) {
	if overloads := b.overloads(e, false); len(overloads) > 0 {
		return b.userCall(e, overloads)
	}
	if len(e.Qualifier) > 0 || e.Name == "FILENAME" || e.Name == "FILEPATH" {
		return b.method(e)
	}
	missing := b.missingFunction(e.Name)
	switch {
	case e.Name == "RATIO_TO_REPORT" && e.Over != nil && len(e.Args) == 1 && !b.dialect().IsTSQL():
		return b.ratioToReport(e)
	case function.IsAggregate(b.dialect(), e.Name):
		return b.aggregateCall(e)
	case missing != nil:
		return nil, missing
	case e.Over != nil, e.Distinct, e.WithinGroup != nil:
		return nil, errMisplaced.New("the scalar function " + e.Name)
	case rowCounters[e.Name] && b.vendor().generatesRows:
		return b.rowCounter()
	}
	if lambda := lambdaOf(e); lambda != nil {
		return b.lambdaCall(e, lambda)
	}
	args, err := b.arguments(e)
	if err != nil {
		return nil, err
	}
	if e.Name == "GROUPING" || e.Name == "GROUPING_ID" {
		return &grouping{sqlgen.Fragment{T: types.Of(b.dialect()).Count, SQL: b.name("g")}, args}, nil
	}
	return b.apply(e.Name, args...)
}

// method binds a fact about a data file, such as r.filepath(1), or a method of a column.
func (b exprBinder) method(e *grammar.Call) (expr.Expr, error) {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if literal, ok := arg.(*grammar.Literal); ok {
			args[i] = literal.Text
		}
	}
	qualifier := b.parts(&grammar.Name{Parts: e.Qualifier})
	if bound, err := b.lookup(qualifier, e.Name+"("+strings.Join(args, ",")+")"); bound != nil || err != nil {
		return bound, err
	}
	name := strings.Join(append(qualifier, e.Name), ".")
	if e.Name == "FILENAME" || e.Name == "FILEPATH" {
		return nil, errUsage.New(name, "OPENROWSET, and the number of one of its path's wildcards or no argument")
	}
	m := e.AsMethod()
	if bound, err := b.columnMethod(m); bound != nil || err != nil {
		return bound, err
	}
	if builtin.Has(b.dialect(), builtin.Method, e.Name) && !b.isSchema(qualifier) {
		return b.bindNode(m.X) // it says that there is no such column
	}
	return nil, b.qualifiedCall(b.callName(e))
}

func (b exprBinder) arguments(e *grammar.Call) ([]expr.Expr, error) {
	var args []expr.Expr
	datePart := function.DatePartArgument(b.dialect(), e.Name)
	given, err := inPlace(e, function.Parameters(b.dialect(), e.Name))
	if err != nil {
		return nil, err
	}
	for i, arg := range given {
		if word, ok := arg.(*grammar.ColumnRef); ok && i == datePart && !b.holdsText(&word.Name) {
			args = append(args, b.text(word.Name.String()))
			continue
		}
		star, ok := arg.(*grammar.Star)
		if !ok {
			bound, err := b.bind(arg)
			if err != nil {
				return nil, err
			}
			args = append(args, bound)
			continue
		}
		if strings.HasPrefix(e.Name, "COUNT") && star.Table == nil && !e.Distinct {
			continue
		}
		if star.Replace != nil || star.Rename != nil {
			return nil, errMisplaced.New("REPLACE or RENAME")
		}
		columns, err := b.expand(star)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			if strings.HasPrefix(e.Name, "OBJECT_CONSTRUCT") {
				args = append(args, b.text(c.name))
			}
			args = append(args, c.read())
		}
	}
	return args, nil
}

func (b exprBinder) aggregateCall(e *grammar.Call) (expr.Expr, error) {
	if b.relations == nil {
		return nil, errAggregateHere.New()
	}
	grouped := b.grouped
	b.grouped = grouped && e.Over != nil
	call, err := b.aggregation(e)
	b.grouped = grouped
	switch {
	case err != nil:
		return nil, err
	case e.Over != nil:
		return b.windowCall(e, call)
	case call.Func.New == nil:
		return nil, errNeedsOver.New(e.Name)
	}
	operands := slices.Concat(call.Args, sortKeys(call.Order))
	for _, operand := range operands {
		if err := perRow(operand); err != nil {
			return nil, err
		}
	}
	// SQLite would take it for an aggregate of the caller's rows.
	read := references(&expr.Logic{Args: operands})
	if b.locals != nil && read != nil && !slices.ContainsFunc(read, b.owns) {
		return nil, diag.NotSupported.New("an aggregate of nothing but a function's arguments")
	}
	for _, known := range b.aggregates {
		if sameAggregation(known.call, call) {
			return known, nil
		}
	}
	a := &aggregate{*b.Program.Aggregate(b.aggregatePerParent(call)), call, operands}
	b.aggregates = append(b.aggregates, a)
	return a, nil
}

func (b exprBinder) aggregation(e *grammar.Call) (call sqlgen.Aggregation, err error) {
	call.Distinct = e.Distinct
	if call.Args, err = b.arguments(e); err != nil {
		return call, err
	}
	if call.Order, err = b.orderings(e.WithinGroup, b.bind); err != nil {
		return call, err
	}
	if strings.HasPrefix(e.Name, "PERCENTILE_") {
		if len(call.Order) != 1 {
			return call, errUsage.New(e.Name, "WITHIN GROUP (ORDER BY ...) with one expression")
		}
		call.Args = append([]expr.Expr{call.Order[0].Value}, call.Args...)
	}
	if call.Func, err = function.BindAggregate(&b.scope.Env, e.Name, describe(call.Args)); err != nil {
		return call, err
	}
	call.Args, err = b.coerce(call.Args, call.Func.Params)
	return call, err
}

func sameAggregation(a, b sqlgen.Aggregation) bool {
	return a.Func.Name == b.Func.Name && a.Distinct == b.Distinct &&
		slices.EqualFunc(a.Args, b.Args, sqlgen.Same) && sameOrder(a.Order, b.Order)
}

func sameOrder(a, b []sqlgen.Ordering) bool {
	return slices.EqualFunc(a, b, func(x, y sqlgen.Ordering) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && sqlgen.Same(x.Value, y.Value)
	})
}

func sortKeys(order []sqlgen.Ordering) []expr.Expr {
	keys := make([]expr.Expr, len(order))
	for i, o := range order {
		keys[i] = o.Value
	}
	return keys
}

func (b exprBinder) orderings(
	items []*grammar.OrderItem, bind func(grammar.Expr) (expr.Expr, error),
) ([]sqlgen.Ordering, error) {
	return each(items, func(item *grammar.OrderItem) (sqlgen.Ordering, error) {
		key, err := bind(item.X)
		nullsFirst := item.Nulls == "FIRST" || item.Nulls == "" && item.Descending == b.vendor().nullsHigh
		return sqlgen.Ordering{Value: key, Descending: item.Descending, NullsFirst: nullsFirst}, err
	})
}
