package stage

import (
	"context"

	"copyinto/executor/history"
	"copyinto/executor/ledger"
	"copyinto/executor/loader"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/rows"
	"copyinto/planner/stage"
)

var (
	warnNotPurged = &diag.Kind{Text: "PURGE left {1} in place: {2}"}
	warnRestaged  = &diag.Kind{Text: "{1} loaded before and staged again unchanged (first {2}): {3}, since an internal stage's encryption gives each upload a new checksum"}
)

func copyInto(ctx context.Context, s *session.Session, stmt *grammar.CopyInto) (*session.Result, error) {
	c, err := planner(s).Copy(stmt)
	if err != nil {
		return nil, err
	}
	if c.Validation.Rows > 0 {
		return firstRows(ctx, s, c.Load)
	}
	result, err := load(ctx, s, c)
	switch {
	case err != nil:
		return nil, err
	case c.Validation.Errors:
		return validation(s, result)
	}
	return copyResult(s, c.Load, result), nil
}

// heldRows is the largest n for which RETURN_n_ROWS shows nothing until it knows that no row fails.
const heldRows = 10_000

func firstRows(ctx context.Context, s *session.Session, p *plan.Load) (*session.Result, error) {
	source := loader.Stream(s, p)
	cursor, err := source.Open(ctx)
	if err != nil {
		return nil, err
	}
	if p.Limit > heldRows {
		return &session.Result{Columns: source.Columns, Rows: cursor}, nil
	}
	data, err := rows.Collect(cursor)
	if err != nil {
		return nil, err
	}
	return session.Table(source.Columns, data...), nil
}

// load runs a COPY, and does what follows its commit.
func load(ctx context.Context, s *session.Session, c *stage.Copy) (*loader.Result, error) {
	result, err := loader.Run(ctx, s, c.Load)
	if err != nil {
		return nil, err
	}
	if len(result.Selection.Files) == 0 {
		explainNoFiles(s, c, result)
	}
	if again := result.Selection.Restaged; len(again) > 0 {
		outcome := "skipped here, but expect Snowflake to repeat the rows"
		if s.Scope.Settings.Exact {
			outcome = "read again"
		}
		s.Out.Warn(warnRestaged.New(session.Count(int64(len(again)), "file"), again[0].Name, outcome).
			WithHint("stage each file once, or give the stage ENCRYPTION = (TYPE = 'SNOWFLAKE_SSE')"), true)
	}
	switch {
	case !c.Load.Stage.Purge || c.Load.DryRun:
	case s.DB.Uncommitted():
		// After a ROLLBACK the files are all that is left of the rows.
		s.DB.OnCommit(func() error {
			purge(context.WithoutCancel(ctx), s, result.Files)
			return nil
		})
	default:
		purge(ctx, s, result.Files)
	}
	return result, nil
}

func validation(s *session.Session, result *loader.Result) (*session.Result, error) {
	var entry *ledger.Load
	var err error
	if result.Rejected > 0 {
		if entry, err = s.Ledger.Find(ledger.Filter{ID: result.ID}); err != nil {
			return nil, err
		}
	}
	cursor, err := history.Errors(s, entry, result.Listing.Missing)
	return &session.Result{Columns: history.ErrorColumns(), Rows: cursor}, err
}

// purge deletes the files that loaded. A file that stays is no failure: its rows are in.
func purge(ctx context.Context, s *session.Session, outcomes []loader.Outcome) {
	var left int64
	var cause *diag.Error
	for _, o := range outcomes {
		if o.Status != ledger.Loaded && o.Status != ledger.PartiallyLoaded {
			continue
		}
		if err := s.Files.Purge(ctx, o.File); err != nil {
			if left++; cause == nil {
				cause = diag.From(err)
			}
		}
	}
	if cause != nil {
		s.Out.Warn(warnNotPurged.New(session.Count(left, "file"), cause.Error()).WithHint(cause.Hint), false)
	}
}
