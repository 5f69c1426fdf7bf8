package script

import (
	"context"
	"strconv"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/scope"
)

func (in *Interpreter) setVariables(ctx context.Context, stmt *grammar.SetVariables) (*session.Result, error) {
	values, err := in.valuesOf(ctx, stmt.Value, len(stmt.Names))
	if err != nil {
		return nil, err
	}
	if len(values) != len(stmt.Names) {
		return nil, errValueCount.New(strconv.Itoa(len(values)), strconv.Itoa(len(stmt.Names)))
	}
	for i, name := range stmt.Names {
		in.variables.session()["$"+key(name.Text)] = &variable{Datum: values[i]}
	}
	return in.s.Status(session.Executed), nil
}

// valuesOf evaluates the right side of Snowflake's SET.
func (in *Interpreter) valuesOf(ctx context.Context, x grammar.Expr, wanted int) ([]scope.Datum, error) {
	switch x := x.(type) {
	case *grammar.Tuple:
		return in.evalAll(ctx, x.Items)
	case *grammar.Subquery:
		if wanted == 1 {
			break
		}
		set, err := in.resultSetOf(ctx, x.Query)
		if err != nil {
			return nil, err
		}
		row, err := set.only()
		if err != nil {
			return nil, err
		}
		values := make([]scope.Datum, len(set.columns))
		for i, column := range set.columns {
			values[i] = scope.Datum{Type: column.Type, Value: row[i]}
		}
		return values, nil
	}
	return in.evalAll(ctx, []grammar.Expr{x})
}
