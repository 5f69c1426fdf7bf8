package executor

import (
	"context"
	"errors"

	"copyinto/executor/doctor"
	"copyinto/executor/load"
	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// lastLoad is the latest statement that read data files.
type lastLoad struct {
	text, place string
	dialect     dialect.Dialect
}

func (e *Executor) readsFiles(stmt grammar.Statement) bool {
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
	return grammar.Mentions(e.Scope.Source.Text[span.Start:span.End], "OPENROWSET") && doctor.RowsetOf(stmt) != nil
}

// planLoad plans a statement that reads files, without running it.
func (e *Executor) planLoad(ctx context.Context, stmt grammar.Statement) (*plan.Load, error) {
	if copyInto, ok := stmt.(*grammar.CopyInto); ok {
		planned, err := snowflake.Planner{Scope: e.Scope, Credentials: e.Credentials}.Copy(copyInto)
		if err != nil {
			return nil, err
		}
		return planned.Load, nil
	}
	if rowset := doctor.RowsetOf(stmt); rowset != nil {
		relation, err := run.OpenRowset(ctx, e.Session, rowset)
		if err != nil {
			return nil, err
		}
		return relation.Load, nil
	}
	return run.PlanBulkLoad(ctx, e.Session, stmt)
}

func (e *Executor) explain(ctx context.Context, stmt *grammar.Explain) (*session.Result, error) {
	if !e.readsFiles(stmt.Statement) {
		return nil, diag.NotSupported.New("EXPLAIN of anything but a load")
	}
	p, err := e.planLoad(ctx, stmt.Statement)
	if err != nil {
		return nil, err
	}
	return load.Explain(ctx, e.Session, p)
}

func (e *Executor) doctor() *doctor.Doctor {
	return &doctor.Doctor{Session: e.Session, Plan: e.planLoad, Run: func(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
		return e.actionOf(stmt)(ctx, e.Session)
	}}
}

// runLoad runs a statement that reads files. If it fails for its rows, the error gets the doctor's hint.
func (e *Executor) runLoad(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	span := stmt.Span()
	e.last = &lastLoad{e.Scope.Source.Text[span.Start:span.End], (&diag.Error{Source: e.Scope.Source, Span: span}).Place(), e.Dialect()}
	if e.Diagnosed != nil {
		return e.rehearseLoad(ctx, stmt)
	}
	rejected, failed := e.Tally.Rejected, e.Tally.FailedLoads
	result, err := e.journal.Run(ctx, stmt, run.TrustSample(stmt, e.actionOf(stmt)))
	if sqlite.ErrLocked.Is(err) {
		e.Tally.FailedLoads = failed + 1 // it may not have reached the loader, which counts the others
	}
	if failure, ok := errors.AsType[*diag.Error](err); ok && e.Tally.Rejected > rejected && ctx.Err() == nil {
		if hint := e.doctor().Hint(ctx, e.last.text); hint != "" {
			failure.Hint = hint
		}
	}
	return result, err
}

// rehearseLoad diagnoses the last load, then runs it as fixed, so that the rest of the script has its rows to work on.
func (e *Executor) rehearseLoad(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	report, err := e.Why(ctx)
	if err != nil {
		return nil, err
	}
	out := e.Out
	e.Out = session.Silence{}
	result, err := e.journal.Run(ctx, stmt, func(ctx context.Context, _ *session.Session) (*session.Result, error) {
		return e.doctor().Apply(ctx, report)
	})
	if err == nil && result != nil && result.Rows != nil {
		var kept [][]value.Value
		kept, err = rows.Collect(rows.First(result.Rows, rehearsedRows))
		result.Rows = rows.Slice(kept)
	}
	e.Out = out
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && report.IsMended() {
		report.AddFailure(err)
	}
	e.Diagnosed(report)
	if err != nil {
		return nil, nil // it has been reported, and the loads after it deserve their turn
	}
	return result, nil
}

// rehearsedRows is as much of a load's own result as a rehearsal keeps for the script.
const rehearsedRows = 10_000

var errNoLoad = &diag.Kind{Text: "no load has run in this session"}

// Why diagnoses the latest load, and changes nothing.
func (e *Executor) Why(ctx context.Context) (*doctor.Report, error) {
	if e.last == nil {
		return nil, errNoLoad.New()
	}
	defer e.Scope.SetDialect(e.Dialect())
	e.Scope.SetDialect(e.last.dialect)
	report, err := e.doctor().Examine(ctx, e.last.text)
	if err == nil {
		report.Place = e.last.place
	}
	return report, err
}
