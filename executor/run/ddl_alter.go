package run

import (
	"context"
	"strings"

	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
)

var (
	noTableToAlter    = cannotFind(4902, 1, "{2}")
	noTableToIndex    = cannotFind(1088, 12, "{2}")
	errIndexWithoutOn = &diag.Kind{
		TSQL: diag.TSQL{
			Number: 159, Level: 15, State: 1,
			Text: "Must specify the table name and index name for the DROP INDEX statement.",
		},
	}
)

func cannotFind(number, state int, name string) diag.TSQL {
	return diag.TSQL{
		Number: number, Level: 16, State: state,
		Text: `Cannot find the object "` + name + `" because it does not exist or you do not have permissions.`,
	}
}

func alterTable(ctx context.Context, s *session.Session, stmt *grammar.AlterTable) (*session.Result, error) {
	return define(s, func() (string, error) {
		if external := externalTableNamed(s, stmt.Table); external != nil {
			return session.Executed, alterExternalTable(s, external, stmt)
		}
		t, err := ddl.FindTable(s.Scope, stmt.Table)
		switch {
		case err != nil && stmt.IfExists, err == nil && stmt.Hint != nil:
			return session.Executed, nil
		case err != nil:
			return "", ddl.Missing(s.Scope, catalog.TableKind, stmt.Table, noTableToAlter)
		case t.Adopted:
			return "", sqlite.ErrAdopted.New(t.Name.Object).At(stmt.Table.Span())
		case stmt.RenameTo != nil:
			return session.Executed, renameTable(s, t, stmt.RenameTo)
		case stmt.SwapWith != nil:
			return session.Executed, swapTables(s, t, stmt.SwapWith)
		case stmt.Switch != nil:
			return session.Executed, switchTable(ctx, s, t, stmt.Switch)
		case t.Dynamic != nil:
			return "", t.CheckWritable()
		}
		change, err := ddl.Alter(s.Scope, t, stmt)
		if err != nil {
			return "", err
		}
		if err := apply(ctx, s, change); err != nil || stmt.Drop == nil {
			return session.Executed, err
		}
		return session.Executed, newInventory(ctx, s).dropLostLabels(t.ID)
	})
}

func createIndex(ctx context.Context, s *session.Session, stmt *grammar.CreateIndex) (*session.Result, error) {
	return define(s, func() (string, error) {
		t, view, err := s.Scope.Relation(s.Scope.Parts(stmt.Table)...)
		switch {
		case err != nil:
			return "", ddl.Missing(s.Scope, catalog.TableKind, stmt.Table, noTableToIndex)
		case view != nil:
			return session.Executed, createViewIndex(ctx, s, view, stmt)
		}
		change, err := ddl.CreateIndex(s.Scope, t, stmt)
		if err != nil {
			return "", err
		}
		return session.Executed, apply(ctx, s, change)
	})
}

func alterIndex(ctx context.Context, s *session.Session, stmt *grammar.AlterIndex) (*session.Result, error) {
	return nil, Define(s, func() error {
		if altersViewIndex(s, stmt) {
			return nil
		}
		t, err := ddl.FindTable(s.Scope, stmt.Table)
		if err != nil {
			return ddl.Missing(s.Scope, catalog.TableKind, stmt.Table, noTableToIndex)
		}
		return changeIndexes(ctx, s, t, stmt)
	})
}

func changeIndexes(ctx context.Context, s *session.Session, t *catalog.Table, stmt *grammar.AlterIndex) error {
	change, err := ddl.AlterIndex(s.Scope, t, stmt)
	if change == nil || err != nil {
		return err
	}
	return apply(ctx, s, change)
}

// dropIndex takes both "index ON table" and the older "table.index".
func dropIndex(ctx context.Context, s *session.Session, index, on *grammar.Name) (found bool, err error) {
	table := s.Scope.Parts(index)[:len(index.Parts)-1]
	if on != nil {
		table = s.Scope.Parts(on)
	}
	if len(table) == 0 {
		return false, errIndexWithoutOn.New()
	}
	t, view := s.Scope.FindRelation(table...) // a missing table is reported as a missing index
	if view != nil {
		return dropViewIndex(s, view, s.Scope.Ident(index.Last()))
	}
	if t == nil {
		return false, nil
	}
	change, err := ddl.DropIndex(s.Scope, t, s.Scope.Ident(index.Last()))
	if change == nil || err != nil {
		return false, err
	}
	return true, apply(ctx, s, change)
}

func alterObject(_ context.Context, s *session.Session, stmt *grammar.AlterObject) (*session.Result, error) {
	return define(s, func() (string, error) {
		if stmt.Transfer != nil {
			return session.Executed, transfer(s, stmt)
		}
		kind := catalog.Kind(strings.TrimPrefix(string(stmt.Kind), "MATERIALIZED "))
		o, err := ddl.FindObject(s.Scope, kind, stmt.Name)
		switch {
		case err != nil && stmt.IfExists:
			return session.Executed, nil
		case err != nil:
			return "", err
		case stmt.RenameTo != nil:
			to, err := ddl.Name(s.Scope, kind, stmt.RenameTo)
			if err != nil {
				return "", err
			}
			return session.Executed, renameObject(s, o, to)
		case stmt.SwapWith != nil:
			return session.Executed, swapObjects(s, o, stmt.SwapWith)
		case kind == catalog.Sequence:
			current, used := s.DB.Counter(o.Sequence).Current()
			if o, err = ddl.AlterSequence(o, stmt, current, used); err == nil {
				err = s.DB.PutObject(o)
			}
		}
		return session.Executed, err
	})
}
