// Package bulk runs T-SQL's loads, and the statements that declare their data sources and credentials.
package bulk

import (
	"context"

	"copyinto/executor/loader"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/bulk"
	"copyinto/planner/plan"
)

// Route returns the action for a statement of this package, and nil for any other.
func Route(stmt grammar.Statement) session.Action {
	switch stmt := stmt.(type) {
	case *grammar.BulkInsert, *grammar.FabricCopy:
		return session.Bind(load, stmt)
	case *grammar.CreateObject:
		if bulk.IsExternal(stmt.Kind) {
			return session.Bind(createExternal, stmt)
		}
	case *grammar.AlterObject:
		if bulk.IsExternal(stmt.Kind) {
			return session.Bind(alterExternal, stmt)
		}
	}
	return nil
}

func planner(ctx context.Context, s *session.Session) *bulk.Planner {
	p := &bulk.Planner{Scope: s.Scope, Files: &files{ctx, s}, Secrets: s.Credentials, Notice: s.Out.Error}
	if s.WithoutData {
		p.Files = unseenFiles{p.Files}
	}
	return p
}

// Plan plans a BULK INSERT or Fabric's COPY INTO without running it. For any other statement it returns nil.
func Plan(ctx context.Context, s *session.Session, stmt grammar.Statement) (*plan.Load, error) {
	switch stmt := stmt.(type) {
	case *grammar.BulkInsert:
		return planner(ctx, s).BulkInsert(stmt)
	case *grammar.FabricCopy:
		return planner(ctx, s).CopyInto(stmt)
	}
	return nil, nil
}

// OpenRowset plans the OPENROWSET that is ref's source. It may read the files, to find their columns.
func OpenRowset(ctx context.Context, s *session.Session, ref *grammar.TableRef) (*plan.Relation, error) {
	return planner(ctx, s).OpenRowset(ref)
}

func load(ctx context.Context, s *session.Session, stmt grammar.Statement) (*session.Result, error) {
	p, err := Plan(ctx, s, stmt)
	if err != nil {
		// The loader counts its own failures. A handler that swallows this one hides a failed load all the same.
		s.Tally.FailedLoads++
		return nil, err
	}
	result, err := run(ctx, s, p)
	if err != nil {
		return nil, err
	}
	if err := (&files{ctx, s}).explainUnread(p, result); err != nil {
		s.Tally.FailedLoads++
		return nil, err
	}
	return &session.Result{Affected: result.Loaded, Counted: true}, nil
}

// run first makes a target that does not exist yet, and keeps it only if the load succeeds.
func run(ctx context.Context, s *session.Session, p *plan.Load) (result *loader.Result, err error) {
	if p.Target.ID != 0 {
		return loader.Run(ctx, s, p)
	}
	err = s.DB.Atomic(func() error {
		p.Target.Created = s.Scope.Now
		if err := s.DB.CreateTable(p.Target); err != nil {
			return err
		}
		result, err = loader.Run(ctx, s, p)
		return err
	})
	return result, err
}
