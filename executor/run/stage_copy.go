package run

import (
	"context"

	"copyinto/executor/files"
	"copyinto/executor/history"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
	"copyinto/planner/value/rows"
)

var (
	warnNotPurged = &diag.Kind{Text: "{1} left {2} in place: {3}"}
	warnRestaged  = &diag.Kind{Text: "{1} loaded before and staged again unchanged (first {2}): {3}, since an internal stage's encryption gives each upload a new checksum"}
)

func copyInto(ctx context.Context, s *session.Session, stmt *grammar.CopyInto) (*session.Result, error) {
	c, err := snowflakePlanner(s).Copy(stmt)
	if err != nil {
		return nil, err
	}
	if c.Validation.Rows > 0 {
		return firstRows(ctx, s, c.Load)
	}
	result, err := runCopy(ctx, s, c)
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
	source := load.Stream(s, p)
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

// runCopy runs a COPY, and does what follows its commit.
func runCopy(ctx context.Context, s *session.Session, c *snowflake.Copy) (*load.Result, error) {
	if err := c.Load.Target.CheckWritable(); err != nil {
		return nil, err
	}
	result, err := loadEvolving(ctx, s, c)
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
	if c.Load.Stage.Purge && !c.Load.DryRun {
		purgeAtCommit(ctx, s, "PURGE", filesThatLoaded(result))
	}
	return result, warnOfPipedFiles(ctx, s, c, result)
}

func validation(s *session.Session, result *load.Result) (*session.Result, error) {
	var entry *ledger.Load
	var err error
	if result.Rejected > 0 {
		if entry, err = s.Ledger.Find(ledger.Filter{ID: result.ID}); err != nil {
			return nil, err
		}
	}
	cursor, err := history.Errors(s, entry, result.Listing.Missing)
	return &session.Result{Columns: history.ErrorColumns(), Rows: cursor, Reply: session.LoadReply}, err
}

func filesThatLoaded(result *load.Result) []*files.File {
	var files []*files.File
	for _, o := range result.Files {
		if o.Status == ledger.Loaded || o.Status == ledger.PartiallyLoaded {
			files = append(files, o.File)
		}
	}
	return files
}

// purgeAtCommit waits for any open transaction, since after a ROLLBACK the files are all that is left of the rows.
func purgeAtCommit(ctx context.Context, s *session.Session, verb string, files []*files.File) {
	if !s.DB.Uncommitted() {
		purge(ctx, s, verb, files)
		return
	}
	s.DB.OnCommit(func() error {
		purge(context.WithoutCancel(ctx), s, verb, files)
		return nil
	})
}

// purge deletes files that loaded. A file that stays is no failure: its rows are in.
func purge(ctx context.Context, s *session.Session, verb string, files []*files.File) {
	var left int64
	var cause *diag.Error
	for _, file := range files {
		err := s.Files.Purge(ctx, file)
		if err == nil {
			continue
		}
		left++
		if cause == nil {
			cause = diag.From(err)
		}
	}
	if cause != nil {
		s.Out.Warn(warnNotPurged.New(verb, session.Count(left, "file"), cause.Error()).WithHint(cause.Hint), false)
	}
}
