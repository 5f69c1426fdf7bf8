package run

import (
	"context"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/scope"
	"copyinto/planner/tsql"
)

// tsqlPlanner plans in sc, which is the session's scope or that of a view's text.
func tsqlPlanner(ctx context.Context, s *session.Session, sc *scope.Scope) *tsql.Planner {
	p := &tsql.Planner{Scope: sc, Files: &bulkFiles{ctx, s}, Secrets: s.Credentials, Notice: s.Out.Error}
	if s.WithoutData {
		p.Files = unseenFiles{p.Files}
	}
	return p
}

// PlanBulkLoad plans a BULK INSERT or Fabric's COPY INTO without running it. For any other statement it returns nil.
func PlanBulkLoad(ctx context.Context, s *session.Session, stmt grammar.Statement) (*plan.Load, error) {
	switch stmt := stmt.(type) {
	case *grammar.BulkInsert:
		return tsqlPlanner(ctx, s, s.Scope).BulkInsert(stmt)
	case *grammar.FabricCopy:
		return tsqlPlanner(ctx, s, s.Scope).CopyInto(stmt)
	}
	return nil, nil
}

func bulkLoad(ctx context.Context, s *session.Session, stmt grammar.Statement) (*session.Result, error) {
	p, err := PlanBulkLoad(ctx, s, stmt)
	if err != nil {
		// The loader counts its own failures. A handler that swallows this one hides a failed load all the same.
		s.Tally.FailedLoads++
		return nil, err
	}
	result, err := loadIntoNewOrOld(ctx, s, p)
	if err != nil {
		return nil, err
	}
	if err := (&bulkFiles{ctx, s}).explainUnread(p, result); err != nil {
		s.Tally.FailedLoads++
		return nil, err
	}
	return &session.Result{Affected: result.Loaded, Counted: true}, nil
}

// loadIntoNewOrOld first makes a target that does not exist yet, and keeps it only if the load succeeds.
func loadIntoNewOrOld(ctx context.Context, s *session.Session, p *plan.Load) (*load.Result, error) {
	if p.Target.ID != 0 {
		return load.Run(ctx, s, p)
	}
	p.Target.Created = s.Scope.Now
	return load.CreateAndRun(ctx, s, p)
}
