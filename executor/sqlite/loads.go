package sqlite

import (
	"context"

	"copyinto/planner/value"
)

// RecordLoad notes, in the current transaction, how many rows a load has committed.
func (db *DB) RecordLoad(id, rows int64) error {
	return db.Atomic(func() error {
		if err := db.initialize(); err != nil {
			return err
		}
		const replace = "REPLACE INTO main._copyinto_loads VALUES (?, ?)"
		return db.Do(context.Background(), replace, value.OfInt(id), value.OfInt(rows))
	})
}

// LastLoad is the highest recorded load id, or 0.
func (db *DB) LastLoad() (int64, error) {
	if !db.stored.initialized {
		return 0, nil
	}
	return db.integer("SELECT max(id) FROM main._copyinto_loads")
}

// CommittedLoads gives the number of rows that each load has recorded, by id, from firstID on.
func (db *DB) CommittedLoads(firstID int64) (map[int64]int64, error) {
	loads := map[int64]int64{}
	if !db.stored.initialized {
		return loads, nil
	}
	const query = "SELECT id, rows FROM main._copyinto_loads WHERE id >= ?"
	return loads, db.Each(context.Background(), query, func(row []value.Value) error {
		loads[row[0].Int()] = row[1].Int()
		return nil
	}, value.OfInt(firstID))
}
