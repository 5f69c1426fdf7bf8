// Package sink writes converted rows to a table, and enforces its keys and foreign keys.
//
// Rows take one of two ways, with the same result. A few are bound to an INSERT.
// Many are laid out as the pages of a scratch file, from which SQLite copies them.
// Many with keys in random order are also staged, and sorted at the end.
package sink

import (
	"context"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// Options say how a statement treats a table's constraints.
type Options struct {
	// Verb names the statement in an error, such as "MERGE"; "" is INSERT.
	Verb string
	// SkipForeignKeys leaves them unchecked.
	SkipForeignKeys bool
	// RowByRow is for a statement that survives violations. A table's foreign key
	// to itself is then checked as each row is written, and not by Flush.
	RowByRow bool
	// Supplies, if set, reports whether the statement gives a column its values. A NULL in such an identity column
	// stays NULL.
	Supplies func(column int) bool
}

// Sink writes one statement's rows to one table. It must be used inside a savepoint, by one goroutine at a time.
type Sink struct {
	*target
	db      *sqlite.DB
	options Options

	written int64
	pace
	// stride is how many rows the next INSERT binds.
	stride int
	args   []value.Value
	// added holds the rows that came through Add.
	added *Batch

	// offered counts the bytes of rows so far. Past bulkSize they go by scratch file.
	offered, bulkSize int
	paged             pagedRows
	growth
	// staging is nil until a load of leastStaged rows turns out to need it.
	staging     *staging
	leastStaged int64

	// spliced are the buffers of a record whose fields are being replaced.
	spliced [2][]byte
}

// Open starts writing to t.
func Open(db *sqlite.DB, t *catalog.Table, options Options) (*Sink, error) {
	s := new(Sink)
	return s, s.Reopen(db, t, options)
}

// Reopen is Open in the memory of a sink that is new or closed.
func (s *Sink) Reopen(db *sqlite.DB, t *catalog.Table, options Options) (err error) {
	if options.Verb == "" {
		options.Verb = "INSERT"
	}
	*s = Sink{db: db, options: options, args: s.args[:0], bulkSize: sqlite.BulkSize, leastStaged: leastStaged}
	db.Touch(t)
	if s.target, err = describe(db, t); err == nil {
		s.stride = s.fullStride
	}
	return err
}

// Write takes the rows from index from up to index to, and returns how many it took. It stops at a row
// that breaks a constraint, row from+n, and may be called again for the rest. The batch can be reused once it returns.
func (s *Sink) Write(ctx context.Context, b *Batch, from, to int) (n int, v *Violation, err error) {
	if from == to {
		return 0, nil, nil
	}
	if err := s.prepare(ctx, b, from, to); err != nil {
		return 0, nil, err
	}
	write := (*Sink).writeSome
	if s.staging != nil {
		write = (*Sink).writeStaged
	}
	for next := from; next < to; {
		if err := ctx.Err(); err != nil {
			return next - from, nil, err
		}
		n, err := write(s, b, next, to)
		next, s.written, s.clean = next+n, s.written+int64(n), s.clean+n
		if err == nil {
			continue
		}
		if v, err = s.refusal(err, b, next); v != nil || err != nil {
			return next - from, v, err
		}
		next++
	}
	return to - from, nil, nil
}

// Add takes one row, for a caller that has no batches of its own. A violation fails it, a later Add, or Flush.
func (s *Sink) Add(ctx context.Context, row []value.Value) error {
	if s.added == nil {
		s.added = NewBatch(s.table)
	}
	s.added.Append(row)
	if s.added.Size() < sqlite.BulkSize {
		return nil
	}
	return s.writeAdded(ctx)
}

func (s *Sink) writeAdded(ctx context.Context) error {
	if s.added == nil {
		return nil
	}
	defer s.added.Reset()
	_, v, err := s.Write(ctx, s.added, 0, s.added.Len())
	if v != nil {
		return v.Err
	}
	return err
}

func (s *Sink) prepare(ctx context.Context, b *Batch, from, to int) error {
	for _, field := range b.wide {
		if err := s.db.MarkWide(s.table.ID, b.stored[field]); err != nil {
			return err
		}
	}
	s.offered += b.records.Size(from, to)
	if err := s.number(b, from, to); err != nil {
		return err
	}
	if err := s.chooseStaging(ctx, b, from, to); err != nil {
		return err
	}
	if err := s.deferIndexes(to - from); err != nil {
		return err
	}
	return s.guard(b.unicode)
}

// writeSome writes some rows from the start of a range, by the fastest way that is open to them.
func (s *Sink) writeSome(b *Batch, from, to int) (int, error) {
	if err := s.choosePace(b); err != nil {
		return 0, err
	}
	if s.careful {
		return s.writeCarefully(b, from)
	}
	// Near a violation, most of a scratch file would be laid out for nothing.
	const cleanRun = 2048
	if s.offered >= s.bulkSize && s.pageable && (s.refusals == 0 || s.clean >= cleanRun) {
		if n, err := s.writePaged(b, from, to); n > 0 || err != nil {
			return n, err
		}
	}
	if err := s.copyPages(); err != nil {
		return 0, err
	}
	return s.writeBound(b, from, to)
}

// Flush puts every row that was taken into the table. It must precede the savepoint's release.
func (s *Sink) Flush(ctx context.Context) error {
	if err := s.writeAdded(ctx); err != nil {
		return err
	}
	if err := s.copyPages(); err != nil {
		return err
	}
	if err := s.unstage(ctx); err != nil {
		return err
	}
	if err := s.restoreIndexes(ctx); err != nil {
		return err
	}
	if s.options.SkipForeignKeys || s.options.RowByRow {
		return nil
	}
	for _, key := range s.foreignKeys {
		if key.isRecursive() && s.written > 0 {
			if err := key.checkChildren(ctx, s.db, s.options.Verb); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close drops the rows that were not flushed. Unless all were, the savepoint must then be rolled back.
// The sink may be used again afterwards.
func (s *Sink) Close() {
	s.dropStaging()
	s.paged.release()
	_ = s.db.SetCache(sqlite.QueryCache) // any size works
	s.added, s.growth = nil, growth{flushed: s.written}
}

// Written is how many rows the table has gained, or will at Flush. Write may take more:
// it leaves out the duplicates of a key that says to ignore them, and the rows that a trigger drops.
func (s *Sink) Written() int64 { return s.written }
