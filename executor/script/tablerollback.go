package script

import (
	"context"
	"math"

	"copyinto/executor/scratch"
	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
)

// On the server a rollback does not touch table variables. Here they are in the transaction, so the rows that
// it may undo are set aside, and put back.

// noteCommitted marks the rows that each table variable has as a transaction begins.
func (tv *tableVariables) noteCommitted(ctx context.Context) (err error) {
	if tv.s.DB.Uncommitted() {
		return nil
	}
	tv.committed, tv.rewrites = map[int64]sqlite.Extent{}, tv.s.VariableRewrites
	for _, table := range tv.all() {
		if tv.committed[table.ID], err = tv.s.DB.Extent(ctx, table, math.MaxInt64); err != nil {
			return err
		}
	}
	return nil
}

// setAside is what a rollback may take from a table variable.
type setAside struct {
	table *catalog.Table
	// isWhole is set unless the table's rows up to the id last are safe, and left out.
	isWhole bool
	last    int64
	rows    *scratch.Rows
}

func (tv *tableVariables) setAside(ctx context.Context, table *catalog.Table) (*setAside, error) {
	aside := &setAside{table: table, isWhole: true, rows: scratch.NewRows()}
	if committed, ok := tv.committed[table.ID]; ok && tv.rewrites == tv.s.VariableRewrites {
		now, err := tv.s.DB.Extent(ctx, table, committed.LastID)
		if err != nil {
			return nil, err
		}
		// A row may have been inserted among the others, where the ids are a key's.
		aside.isWhole, aside.last = now != committed, committed.LastID
	}
	if aside.isWhole {
		return aside, tv.s.DB.EachRow(ctx, table, aside.rows.Add)
	}
	return aside, tv.s.DB.EachRowAfter(ctx, table, aside.last, aside.rows.Add)
}

// keepThrough runs a rollback, and undoes what it did to table variables.
func (tv *tableVariables) keepThrough(ctx context.Context, rollBack func() error) error {
	if tv.s.DB.BeforeFirstWrite() {
		return rollBack() // it has nothing to undo, and making the tables again would take the lock
	}
	var kept []*setAside
	staying := map[int64]bool{}
	for _, table := range tv.all() {
		aside, err := tv.setAside(ctx, table)
		if err != nil {
			return err
		}
		kept, staying[table.ID] = append(kept, aside), !aside.isWhole
	}
	if err := rollBack(); err != nil {
		return err
	}
	for _, table := range tv.all() { // some are back from frames that have ended
		if staying[table.ID] {
			continue
		}
		if err := tv.drop(table); err != nil {
			return err
		}
	}
	for _, aside := range kept {
		if err := tv.putBack(ctx, aside); err != nil {
			return err
		}
	}
	return nil
}

func (tv *tableVariables) putBack(ctx context.Context, aside *setAside) error {
	db := tv.s.DB
	if !aside.isWhole && aside.rows.Len() == 0 {
		return nil
	}
	return db.Atomic(func() (err error) {
		table := db.Catalog.Tables[aside.table.ID]
		if aside.isWhole {
			table = aside.table.Clone()
			err = db.CreateTable(table)
		} else {
			err = db.DeleteAfter(ctx, table, aside.last) // those from before a savepoint are still there
		}
		if err == nil {
			_, err = tv.fill(ctx, table, aside.rows.Source(nil))
		}
		return err
	})
}
