package run

import (
	"context"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
)

func createPipe(ctx context.Context, s *session.Session, stmt *grammar.CreatePipe) (*session.Result, error) {
	object, err := snowflakePlanner(s).CreatePipe(stmt)
	if err != nil {
		return nil, err
	}
	return CreateObject(ctx, s, &stmt.Creation, object)
}

// refresh runs a pipe's COPY at once. As in Snowflake, the reply names the files and the history has their fate.
func refresh(
	ctx context.Context, s *session.Session, pipe *catalog.Object, options []*grammar.Option,
) (*session.Result, error) {
	columns := snowflake.Columns("File Status")
	c, err := snowflakePlanner(s).Refresh(pipe, options)
	if err != nil {
		return nil, err
	}
	if c == nil {
		s.Out.Note("pipe " + pipe.Name.Object +
			" is paused, so it loads nothing; SET PIPE_EXECUTION_PAUSED = FALSE resumes it")
		return session.Table(columns), nil
	}
	result, err := runCopy(ctx, s, c)
	if err != nil {
		return nil, err
	}
	var data [][]value.Value
	for _, o := range result.Files {
		data = append(data, []value.Value{value.OfText(o.File.Path), value.OfText("SENT")})
	}
	return session.Table(columns, data...), nil
}
