package sink

import (
	"context"
	"math/bits"

	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/pages"
)

// powerOfTwo rounds down, so that a table needs only a few INSERT statements.
func powerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// writeBound writes one statement's worth of rows. If one is refused, it returns how many came before.
// The stride halves at each refusal and doubles at each success, as the rows after a refused one are bound in vain.
func (s *Sink) writeBound(b *Batch, from, to int) (int, error) {
	n := powerOfTwo(min(s.stride, to-from))
	s.args = s.args[:0]
	for row := from; row < from+n; row++ {
		s.appendValues(b, row)
	}
	sql := s.statements[n]
	if sql == "" {
		sql = s.insert + sqlite.Values(s.row, n)
		s.statements[n] = sql
	}
	var err error
	switch {
	case s.triggered:
		err = s.insertTriggered(sql)
	case n == 1:
		err = s.db.InsertOne(s.table, sql, s.args)
	default:
		err = s.db.Do(context.Background(), sql, s.args...)
	}
	if err == nil {
		s.stride = min(2*s.stride, s.fullStride)
		return n, nil
	}
	s.stride = max(s.stride/2, 1)
	if n == 1 {
		return 0, err
	}
	return s.rowsBefore(err)
}

// insertTriggered writes one row under triggers, which may drop it without an error, or raise one and keep it.
// A row that is kept cannot be called rejected, so that error fails the statement.
func (s *Sink) insertTriggered(sql string) error {
	stored, err := s.db.Exec(context.Background(), sql, s.args...)
	if err == nil && stored == 0 {
		s.written-- // Write counts every row that is taken
	}
	if kept, _ := s.rowsBefore(err); kept > 0 {
		return foreignViolation(s.table, refusalOf(err)).Err
	}
	return err
}

// rowsBefore returns how many rows an INSERT OR FAIL wrote before it failed with err, and err.
func (s *Sink) rowsBefore(err error) (int, error) {
	if refusalOf(err) == nil {
		return 0, err
	}
	kept, failure := s.db.Changes()
	if failure != nil {
		return 0, failure
	}
	return int(kept), err
}

// appendValues adds a row's values to s.args.
func (s *Sink) appendValues(b *Batch, row int) {
	start := len(s.args)
	s.args = pages.Decode(s.args, b.record(row))
	for i, generated := range s.generated(b, row) {
		if !generated.IsNull() {
			s.args[start+s.identityFields[i]] = generated
		}
	}
}
