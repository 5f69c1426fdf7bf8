package query

import (
	"copyinto/planner/expr"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// RowKey gives a text that is the same for two rows only if a key would find them equal.
type RowKey func(row []value.Value) (string, error)

// KeyOf makes the RowKey of some of a row's columns.
func KeyOf(sc *scope.Scope, row []expr.Expr, columns []int) (_ RowKey, err error) {
	keys := make([]expr.Expr, len(columns))
	for i, column := range columns {
		if keys[i], err = Key(sc, row[column]); err != nil {
			return nil, err
		}
	}
	compute := expr.CompileRow(keys)
	return func(row []value.Value) (string, error) {
		parts, err := compute(row)
		for i, part := range parts {
			parts[i] = expr.Identity(part)
		}
		return value.Alias(rows.Pack(nil, parts)), err
	}, nil
}
