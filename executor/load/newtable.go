package load

import (
	"context"
	"errors"

	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/planner/plan"
)

// CreateAndRun makes the plan's target and loads it. The table stays only if the load succeeds or commits rows.
// The caller has held the write lock since it found that the table does not exist.
func CreateAndRun(ctx context.Context, s *session.Session, p *plan.Load) (result *Result, err error) {
	if p.Policy.KeepPartial {
		return createAndRunInParts(ctx, s, p)
	}
	err = s.DB.Atomic(func() error {
		if err := s.DB.CreateTable(p.Target); err != nil {
			return err
		}
		result, err = Run(ctx, s, p)
		return err
	})
	return result, err
}

// createAndRunInParts commits the table first, since the load commits as it goes.
func createAndRunInParts(ctx context.Context, s *session.Session, p *plan.Load) (*Result, error) {
	if err := s.DB.Atomic(func() error { return s.DB.CreateTable(p.Target) }); err != nil {
		return nil, err
	}
	result, err := Run(ctx, s, p)
	if err != nil && result.Loaded == 0 {
		err = errors.Join(err, dropIfEmpty(s.DB, p.Target.ID))
	}
	return result, err
}

// dropIfEmpty spares a table that another process has written to since it was made.
func dropIfEmpty(db *sqlite.DB, tableID int64) error {
	return db.Atomic(func() error {
		t := db.Catalog.Tables[tableID]
		if t == nil {
			return nil
		}
		row, err := db.Row(context.Background(), "SELECT 1 FROM "+t.SQL())
		if row != nil || err != nil {
			return err
		}
		return db.DropTable(t)
	})
}
