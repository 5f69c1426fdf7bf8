package query

import (
	"context"
	"slices"

	"copyinto/executor/session"
	planner "copyinto/planner/query"
)

// Prepare has SQLite compile a plan's SQL, which it may refuse, and does not run it. It passes over a plan that reads files.
func Prepare(ctx context.Context, s *session.Session, p *planner.Plan) error {
	if slices.ContainsFunc(p.Inputs, func(input *planner.Input) bool { return input.Load != nil }) {
		return nil
	}
	cursor, err := Run(ctx, s, &planner.Plan{SQL: "EXPLAIN " + p.SQL, Program: p.Program, Inputs: p.Inputs})
	if err != nil {
		return err
	}
	return cursor.Close()
}
