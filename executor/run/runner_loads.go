package run

import (
	"context"
	"errors"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
)

// lastLoad is the latest statement that read data files.
type lastLoad struct {
	// isMended is set where the doctor's SQL has run in its place.
	isMended bool
	site     session.Site
	dialect  dialect.Dialect
	// refresh is set where the statement is the COPY of a pipe.
	refresh *refreshOfPipe
	// external is set where it is the CREATE of an external table's file format.
	external *externalRead
}

func (r *Runner) readsFiles(stmt grammar.Statement) bool {
	switch stmt := stmt.(type) {
	case *grammar.CopyInto, *grammar.BulkInsert, *grammar.FabricCopy:
		return true
	case *grammar.Explain, *grammar.CreateView:
		return false
	case *grammar.Insert:
		if stmt.Query == nil {
			return false
		}
	}
	span := stmt.Span()
	return grammar.Mentions(r.s.Scope.Source.Text[span.Start:span.End], "OPENROWSET") && remedy.RowsetOf(stmt) != nil
}

// PlanLoad plans a statement that reads files, without running it.
func (r *Runner) PlanLoad(ctx context.Context, stmt grammar.Statement) (*plan.Load, error) {
	return planLoad(ctx, r.s, stmt)
}

func planLoad(ctx context.Context, s *session.Session, stmt grammar.Statement) (*plan.Load, error) {
	if copyInto, ok := stmt.(*grammar.CopyInto); ok {
		planned, err := snowflakePlanner(s).Copy(copyInto)
		if err != nil {
			return nil, err
		}
		return planned.Load, nil
	}
	if rowset := remedy.RowsetOf(stmt); rowset != nil {
		relation, err := tsqlPlanner(ctx, s, s.Scope).OpenRowset(rowset)
		if err != nil {
			return nil, err
		}
		return relation.Load, nil
	}
	if tables := externalTablesIn(s.Scope, stmt); len(tables) > 0 {
		return planExternal(ctx, s, tables[0], nil)
	}
	return PlanBulkLoad(ctx, s, stmt)
}

// planForFiles is planLoad for a caller that will look at the files, and so can know how they change the table.
func planForFiles(ctx context.Context, s *session.Session, stmt grammar.Statement) (*plan.Load, error) {
	copyInto, ok := stmt.(*grammar.CopyInto)
	if !ok {
		return planLoad(ctx, s, stmt)
	}
	planned, err := snowflakePlanner(s).Copy(copyInto)
	if err != nil {
		return nil, err
	}
	return asEvolved(ctx, s, planned)
}

func (r *Runner) explain(ctx context.Context, stmt *grammar.Explain) (*session.Result, error) {
	if !r.readsFiles(stmt.Statement) && len(externalTablesIn(r.s.Scope, stmt.Statement)) == 0 {
		return nil, diag.NotSupported.New("EXPLAIN of anything but a load")
	}
	p, err := planForFiles(ctx, r.s, stmt.Statement)
	if err != nil {
		return nil, err
	}
	return load.Explain(ctx, r.s, p)
}

// runLoad runs a statement that reads files. If it fails for its rows, the error gets the doctor's hint.
func (r *Runner) runLoad(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	site := session.Site{Source: r.s.Scope.Source, Span: stmt.Span()}
	r.last = &lastLoad{site: site, dialect: r.s.Dialect()}
	if r.Diagnosed != nil {
		return r.rehearseLoad(ctx, stmt)
	}
	rejected, failed := r.s.Tally.Rejected, r.s.Tally.FailedLoads
	execute := func(ctx context.Context, s *session.Session) (*session.Result, error) { return executeIn(ctx, s, stmt) }
	result, err := r.journal.Run(ctx, stmt, trustSample(stmt, execute))
	if sqlite.ErrLocked.Is(err) || sqlite.ErrHeld.Is(err) {
		r.s.Tally.FailedLoads = failed + 1 // it may not have reached the loader, which counts the others
	}
	if failure, ok := errors.AsType[*diag.Error](err); ok && r.s.Tally.Rejected > rejected && ctx.Err() == nil {
		if hint := r.doctorIn(r.s).Hint(ctx, site.Text()); hint != "" {
			failure.Hint = hint
		}
	}
	return result, err
}
