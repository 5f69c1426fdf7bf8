package run

import (
	"context"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
)

var errNoSender = &diag.Kind{Text: "INSERT BULK takes its rows from a driver's bulk copy, and there is none", Gap: true}

// insertBulk takes the write lock only when the rows start to arrive, and plans again under it.
func insertBulk(ctx context.Context, s *session.Session, stmt *grammar.InsertBulk) (*session.Result, error) {
	planner := tsqlPlanner(ctx, s, s.Scope)
	if _, err := planner.InsertBulk(stmt); err != nil {
		return nil, err
	}
	sender := session.BulkSenderOf(ctx)
	if sender == nil {
		return nil, errNoSender.New().
			WithHint("to load a file, write BULK INSERT " + stmt.Table.String() + " FROM '...'")
	}
	stream, err := sender.AskForRows(ctx)
	if err != nil {
		return nil, err
	}
	var result *load.Result
	err = s.DB.Locked(func() error {
		p, err := planner.InsertBulk(stmt)
		if err == nil {
			result, err = load.RunSent(session.WithBulkSender(ctx, nil), s, p, stream)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &session.Result{Affected: result.Loaded, Counted: true}, nil
}
