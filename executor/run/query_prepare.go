package run

import (
	"context"
	"slices"

	"copyinto/executor/session"
	"copyinto/planner/query"
)

// Prepare has SQLite compile a plan's SQL, which it may refuse, and does not run it.
// It passes over a plan that reads files.
func Prepare(ctx context.Context, s *session.Session, p *query.Plan) error {
	if slices.ContainsFunc(p.Inputs, func(input *query.Input) bool { return input.Load != nil }) {
		return nil
	}
	cursor, err := startPlan(ctx, s, &query.Plan{SQL: "EXPLAIN " + p.SQL, Program: p.Program, Inputs: p.Inputs})
	if err != nil {
		return err
	}
	return cursor.Close()
}
