package check

import (
	"context"
	"slices"

	"copyinto/executor/query"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	planner "copyinto/planner/query"
	precheck "copyinto/planner/script"
)

func ignore(*diag.Error) {}

// dispatch stands in for the executor's. It runs what defines or describes objects, and plans what reads or writes rows.
func (c *Checker) dispatch(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	if defined := definedBy(stmt); defined != nil {
		return nil, c.define(ctx, stmt, defined)
	}
	if precheck.ReadsUndeclaredColumns(stmt) {
		return nil, script.ErrUnknowable.New()
	}
	switch stmt := stmt.(type) {
	case *grammar.Query:
		return c.planQuery(ctx, stmt)
	case *grammar.Insert:
		return nil, c.planInsert(ctx, stmt)
	case *grammar.Update, *grammar.Delete, *grammar.Merge:
		return nil, c.planChange(ctx, stmt)
	case *grammar.CopyInto, *grammar.BulkInsert, *grammar.FabricCopy:
		return nil, c.planLoad(ctx, stmt)
	case *grammar.Unload:
		if stmt.Query == nil {
			return nil, script.ErrUnknowable.New()
		}
		if _, err := c.planQuery(ctx, stmt.Query); err != nil {
			return nil, err
		}
		return nil, script.ErrUnknowable.New()
	case *grammar.Put, *grammar.Get, *grammar.List, *grammar.Remove:
		return nil, script.ErrUnknowable.New()
	case *grammar.AlterObject:
		if stmt.Action == "REFRESH" && catalog.Kind(stmt.Kind) == catalog.Pipe {
			return nil, script.ErrUnknowable.New()
		}
	case *grammar.Explain:
		if precheck.IsLoad(stmt.Statement) {
			return c.dispatch(ctx, stmt.Statement)
		}
	}
	return c.runner.Run(ctx, stmt)
}

// planQuery gives the query's columns, and no rows.
func (c *Checker) planQuery(ctx context.Context, q *grammar.Query) (*session.Result, error) {
	p, err := query.Compile(ctx, c.s, q)
	if err != nil {
		return nil, err
	}
	return session.Table(p.Describe()), c.prepare(ctx, p)
}

func (c *Checker) planInsert(ctx context.Context, stmt *grammar.Insert) error {
	insert, err := c.inserts.Plan(c.s.Scope, query.Relations(ctx, c.s), stmt)
	if err != nil || insert.Query == nil {
		return err
	}
	return c.prepare(ctx, insert.Query)
}

func (c *Checker) planChange(ctx context.Context, stmt grammar.Statement) (err error) {
	var change *dml.Change
	relations := query.Relations(ctx, c.s)
	switch stmt := stmt.(type) {
	case *grammar.Update:
		change, err = dml.PlanUpdate(c.s.Scope, relations, stmt)
	case *grammar.Delete:
		change, err = dml.PlanDelete(c.s.Scope, relations, stmt)
	case *grammar.Merge:
		change, err = dml.PlanMerge(c.s.Scope, relations, stmt)
	}
	if err != nil {
		return err
	}
	return c.prepare(ctx, change.Selection)
}

// planLoad never gives a load's result, which depends on its files.
func (c *Checker) planLoad(ctx context.Context, stmt grammar.Statement) error {
	if fabric, ok := stmt.(*grammar.FabricCopy); ok {
		sc := c.s.Scope
		if _, _, err := sc.Relation(sc.Parts(fabric.Table)...); err != nil {
			return err // planning might read the files, to make the table
		}
	}
	if _, err := c.runner.PlanLoad(ctx, stmt); err != nil {
		return err
	}
	return script.ErrUnknowable.New()
}

// prepare has SQLite compile a plan's SQL, which it may refuse, and reads no row.
func (c *Checker) prepare(ctx context.Context, p *planner.Plan) error {
	if slices.ContainsFunc(p.Inputs, func(input *planner.Input) bool { return input.Load != nil }) {
		return nil
	}
	cursor, err := query.Run(ctx, c.s, p)
	if err != nil {
		return err
	}
	return cursor.Close()
}
