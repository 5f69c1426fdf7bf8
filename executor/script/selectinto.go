package script

import (
	"context"
	"strconv"

	"copyinto/grammar"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// selectInto is T-SQL's SELECT @v = x, and Snowflake's SELECT x INTO :v.
func (in *Interpreter) selectInto(ctx context.Context, q *grammar.Query, names []*grammar.Variable) (err error) {
	targets := make([]*variable, len(names))
	for i, name := range names {
		if targets[i], err = in.variables.named(name.Name, name); err != nil {
			return err
		}
	}
	if in.language().assignsEachRow && query.ReadsOwnTargets(q) {
		return in.accumulate(ctx, q, targets)
	}
	result, err := in.runner.Run(ctx, q)
	if err != nil {
		return err
	}
	set, last := &resultSet{columns: result.Columns}, []value.Value(nil)
	if !in.language().assignsEachRow {
		if set, err = collect(result); err != nil {
			return err
		}
		return in.variables.setFromRow(targets, set)
	}
	count := int64(0)
	err = rows.Each(result.Rows, func(row []value.Value) error {
		count, last = count+1, rows.Clone(row)
		return nil
	})
	in.rowCount = count
	if err != nil || count == 0 {
		return err
	}
	if err := in.variables.setEach(targets, set, last); err != nil {
		return err
	}
	for _, v := range targets {
		v.lostLoad = v.Value.IsNull() && v.Type.Kind == value.Text && in.setbacks.newLoadFinder().buildsLoad(q)
	}
	return nil
}

// accumulate asks the query for what the assignments take from each row, and makes the assignments itself.
func (in *Interpreter) accumulate(ctx context.Context, q *grammar.Query, targets []*variable) error {
	inputs, assignments, err := query.SplitAssignments(in.dialect(), q)
	if err != nil {
		return err
	}
	result, err := in.runner.Run(ctx, inputs)
	if err != nil {
		return err
	}
	set, err := collect(result)
	if err != nil {
		return err
	}
	current := variables{}
	defer in.frame.pushScope(current)()
	err = rows.Each(set.read(), func(row []value.Value) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, column := range set.columns {
			current[strconv.Itoa(i)] = &variable{Datum: scope.Datum{Type: column.Type, Value: row[i]}}
		}
		for i, x := range assignments {
			if err := in.assignValue(ctx, targets[i], x); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		in.rowCount = int64(set.count())
	}
	return err
}
