package sink

import (
	"context"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
)

// Sorting once is far quicker than inserting in random order, so a load that
// is large beside its table drops the indexes that constrain nothing, and builds them last.

// leastDeferred is the smallest such load, and deferredShare how many times larger its table may be.
const leastDeferred, deferredShare = 20_000, 4

// growth is how a table has changed since the last Flush.
type growth struct {
	// flushed is how many rows had been written then.
	flushed int64
	// held is one more than the table's rows when they were counted, or 0.
	held           int64
	indexesDropped bool
}

func (s *Sink) sinceFlush(coming int) int64 { return s.written - s.flushed + int64(coming) }

func (s *Sink) heldRows() (int64, error) {
	if s.held == 0 {
		count, err := s.db.Row(context.Background(), "SELECT count(*) FROM "+s.table.SQL())
		if err != nil {
			return 0, err
		}
		s.held = count[0].Int() + 1
	}
	return s.held - 1, nil
}

func isPlainIndex(c *catalog.Constraint) bool { return c.Kind == catalog.Index }

func (s *Sink) deferIndexes(coming int) error {
	if s.indexesDropped || s.sinceFlush(coming) < leastDeferred || !s.hasPlainIndex {
		return nil
	}
	if s.staging != nil || s.db.Reading() {
		return nil
	}
	if held, err := s.heldRows(); err != nil || held >= deferredShare*s.sinceFlush(coming) {
		return err
	}
	s.indexesDropped = true
	return s.db.DropIndexes(s.table, isPlainIndex)
}

func (s *Sink) restoreIndexes(ctx context.Context) error {
	dropped := s.indexesDropped
	s.growth = (growth{flushed: s.written})
	if !dropped {
		return nil
	}
	// SQLite sorts in as much memory again as the cache may take.
	if err := s.db.SetCache(sqlite.QueryCache); err != nil {
		return err
	}
	return s.db.CreateIndexes(ctx, s.table, isPlainIndex)
}
