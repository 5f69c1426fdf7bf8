package run

import (
	"cmp"
	"context"

	"copyinto/executor/files"
	"copyinto/executor/history"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
)

var (
	warnChangedSince = diag.HazardKind("pipe {1} passes over {2} changed since it took them (first {3}): " +
		"a pipe loads each name once, as in Snowflake")
	warnPipedBefore = diag.HazardKind("{1} that pipe {2} had loaded into {3} (first {4}) loaded again: " +
		"as in Snowflake, a COPY does not look at a pipe's history")
)

func createPipe(ctx context.Context, s *session.Session, stmt *grammar.CreatePipe) (*session.Result, error) {
	object, err := snowflakePlanner(s).CreatePipe(stmt)
	if err != nil {
		return nil, err
	}
	return CreateObject(ctx, s, &stmt.Creation, object)
}

func alterPipe(
	ctx context.Context, s *session.Session, pipe *catalog.Object, stmt *grammar.AlterObject,
) (*session.Result, error) {
	var err error
	switch stmt.Action {
	case "REFRESH":
		return refresh(ctx, s, pipe, stmt.Options)
	case "SET":
		pipe, err = snowflakePlanner(s).AlterPipe(*pipe, stmt.Options)
	case "UNSET":
		pipe, err = snowflakePlanner(s).UnsetPipe(*pipe, stmt.Options)
	default:
		err = grammar.Syntax.New(stmt.Action).WithHint("write SET PIPE_EXECUTION_PAUSED = TRUE, or FALSE")
	}
	if err != nil {
		return nil, err
	}
	return replace(s, snowflake.Object{Object: pipe})
}

// refresh runs a pipe's COPY at once. As in Snowflake, the reply names the files and the history has their fate.
func refresh(
	ctx context.Context, s *session.Session, pipe *catalog.Object, options []*grammar.Option,
) (*session.Result, error) {
	columns := snowflake.Columns("File Status")
	settings, err := snowflakePlanner(s).DescribePipe(pipe)
	if err != nil {
		return nil, err
	}
	c, err := snowflakePlanner(s).Refresh(pipe, options)
	if err != nil {
		return nil, err
	}
	if settings.Paused {
		s.Out.Note("pipe " + pipe.Name.Object +
			" is paused, so it loads nothing; SET PIPE_EXECUTION_PAUSED = FALSE resumes it")
		return session.Table(columns), nil
	}
	result, err := runPipe(ctx, s, c)
	if err != nil {
		return nil, err
	}
	WarnOfChangedFiles(s, pipe, result.Selection.Changed)
	var data [][]value.Value
	for _, o := range result.Files {
		data = append(data, []value.Value{value.OfText(o.File.Path), value.OfText("SENT")})
	}
	reply := session.Table(columns, data...)
	reply.Affected = result.Loaded
	return reply, nil
}

// runPipe keeps a pipe's load out of the user's transaction, which ALTER commits and no ROLLBACK reaches.
func runPipe(ctx context.Context, s *session.Session, c *snowflake.Copy) (*load.Result, error) {
	if err := s.DB.CommitAndRelock(); err != nil {
		return nil, err
	}
	result, err := runCopy(ctx, s, c)
	return result, cmp.Or(err, s.DB.Commit()) // with AUTOCOMMIT off, the load has begun a transaction
}

// WarnOfChangedFiles tells of the files whose new content a pipe will never load.
func WarnOfChangedFiles(s *session.Session, pipe *catalog.Object, changed []*files.File) {
	if len(changed) == 0 {
		return
	}
	warning := warnChangedSince.New(pipe.Name.Object, session.Count(int64(len(changed)), "file"), changed[0].Name)
	s.Out.Warn(warning.WithHint("stage the new content under a new name, or load it with COPY INTO"), true)
}

// warnOfPipedFiles tells of the files that a COPY has loaded although a pipe had put their rows in the table.
func warnOfPipedFiles(ctx context.Context, s *session.Session, c *snowflake.Copy, result *load.Result) error {
	p := c.Load
	if p.Stage.Force || p.Stage.PipeID != 0 || p.DryRun || !s.Scope.Catalog.Has(catalog.Pipe) {
		return nil
	}
	piped, err := history.PipedInto(ctx, s, p.Target)
	var repeated []*files.File
	for _, file := range filesThatLoaded(result) {
		if piped[file.URL] != "" {
			repeated = append(repeated, file)
		}
	}
	if len(repeated) > 0 {
		count, first := session.Count(int64(len(repeated)), "file"), repeated[0]
		s.Out.Warn(warnPipedBefore.New(count, piped[first.URL], p.Target.Name.Object, first.Name), true)
	}
	return err
}
