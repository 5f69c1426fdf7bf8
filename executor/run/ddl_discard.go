package run

import (
	"context"

	"copyinto/executor/session"
	"copyinto/planner/catalog"
)

// Discard drops tables and views whatever refers to them, and the foreign keys that do.
func Discard(ctx context.Context, s *session.Session, tables []*catalog.Table, views []*catalog.Object) error {
	return s.DB.AutoCommit(func() error {
		for _, view := range views {
			if err := dropObject(ctx, s, view); err != nil {
				return err
			}
		}
		for _, t := range tables {
			if err := dropReferences(s, t); err != nil {
				return err
			}
		}
		for _, t := range tables {
			if err := dropTables(ctx, s, s.DB.Catalog.Tables[t.ID]); err != nil {
				return err
			}
		}
		return nil
	})
}
