package script

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/session"
	"copyinto/grammar"
)

// collector takes the result sets of an INSERT ... EXEC in place of the user.
type collector struct{ sets []*resultSet }

type collectorKey struct{}

// collectorOf returns nil outside an INSERT ... EXEC.
func collectorOf(ctx context.Context) *collector {
	c, _ := ctx.Value(collectorKey{}).(*collector)
	return c
}

func (c *collector) take(result *session.Result) (count int64, err error) {
	set, err := collect(result)
	c.sets = append(c.sets, set)
	return int64(set.count()), err
}

// insertExec is INSERT ... EXEC, which inserts every result set of a procedure or a string.
func (in *Interpreter) insertExec(ctx context.Context, stmt *grammar.Insert) (*session.Result, error) {
	var results collector
	collecting := context.WithValue(ctx, collectorKey{}, &results)
	result, err := in.execute(collecting, stmt.Exec)
	if err == nil && result != nil {
		err = in.deliver(collecting, result)
	}
	in.frame.statement = stmt
	if err != nil {
		return nil, err
	}
	in.beginStatement(stmt)
	total := &session.Result{Counted: true}
	err = in.s.DB.Atomic(func() error {
		for _, set := range results.sets {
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
	if _, err := in.tables.spool(ctx, name, set.kept.Source(columns)); err != nil {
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
