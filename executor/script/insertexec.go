package script

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/value/rows"
)

// insertExec is INSERT ... EXEC, which inserts every result set of a procedure or a string.
func (in *Interpreter) insertExec(ctx context.Context, stmt *grammar.Insert) (*session.Result, error) {
	var sets []*resultSet
	outer := in.collect
	in.collect = func(result *session.Result) (int64, error) {
		set, err := collect(result)
		sets = append(sets, set)
		return int64(len(set.data)), err
	}
	result, err := in.execute(ctx, stmt.Exec)
	if err == nil && result != nil {
		err = in.deliver(result)
	}
	in.collect, in.frame.statement = outer, stmt
	if err != nil {
		return nil, err
	}
	in.beginStatement(stmt)
	total := &session.Result{Counted: true}
	err = in.s.DB.Atomic(func() error {
		for _, set := range sets {
			inserted, err := in.insertRows(ctx, *stmt, set)
			if err != nil {
				return err
			}
			total.Affected += inserted
		}
		return nil
	})
	in.rowCount = total.Affected
	return total, err
}

func (in *Interpreter) insertRows(ctx context.Context, insert grammar.Insert, set *resultSet) (int64, error) {
	const name = "@(result)"
	columns := slices.Clone(set.columns)
	for i := range columns {
		columns[i].Name = "c" + strconv.Itoa(i+1)
	}
	if _, err := in.tables.spool(ctx, name, rows.Of(columns, set.data)); err != nil {
		return 0, err
	}
	from := &grammar.From{Table: &grammar.TableRef{Source: &grammar.Name{Parts: []grammar.Ident{{Text: name}}}}}
	insert.Exec = nil
	insert.Query = &grammar.Query{
		Body: &grammar.Select{Items: []*grammar.SelectItem{{X: &grammar.Star{}}}, From: []*grammar.From{from}},
	}
	result, err := in.runner.Run(ctx, &insert)
	if err != nil {
		return 0, err
	}
	if err := discard(result); err != nil {
		return 0, err
	}
	return result.Affected, in.tables.dropNamed(name)
}
