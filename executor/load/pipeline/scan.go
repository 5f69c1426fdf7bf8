package pipeline

import (
	"context"
	"errors"
	"io"
	"sync"

	"copyinto/executor/sqlite/pages"
	"copyinto/planner/plan"
	"copyinto/planner/value"
)

// ScanConfig describes one pass over a table.
type ScanConfig struct {
	Plan  *plan.Scan
	Table pages.Raw
	// Annexes fill the slots of the plan's ranks, and then of its join.
	Annexes []Annex
	// Keeps, unless it is nil, tests each finished row. All the workers call it.
	Keeps   func(row []value.Value) bool
	NewRows func() Rows
	// ChunkSize and Workers never change the result. Zero picks the default.
	ChunkSize, Workers int
}

// Scan is a table being read:
//
//	read pages -> decode, filter and compute (in parallel) -> hand over (in order)
//
// Only its caller's goroutine reads pages, since that one owns the connection. It must be closed.
type Scan struct {
	ScanConfig
	ctx    context.Context
	own    *scanWorker
	pieces *pieceCutter
	// ordered are the batches that have been cut and not yet handed over, and waiting those that nobody has begun.
	ordered []*pageBatch
	waiting chan *pageBatch
	current *pageBatch
	workers sync.WaitGroup
	ended   bool
}

// pageBatch is some of a table's pages, and then the rows that came of them.
type pageBatch struct {
	pieces []piece
	rows   Rows
	// err follows the rows.
	err   error
	ready chan struct{}
}

// StartScan prepares a scan. It reads nothing yet.
func StartScan(ctx context.Context, config ScanConfig) *Scan {
	s := &Scan{ScanConfig: config, ctx: ctx}
	s.ChunkSize, s.Workers = sizes(config.ChunkSize, config.Workers)
	s.own = newScanWorker(&s.ScanConfig)
	s.waiting = make(chan *pageBatch, 2*s.Workers+spareBatches)
	s.pieces = newPieceCutter(&s.ScanConfig)
	for range s.Workers - 1 {
		s.workers.Go(s.work)
	}
	return s
}

func (s *Scan) work() {
	w := newScanWorker(&s.ScanConfig)
	for b := range s.waiting {
		w.process(b)
	}
}

// Next gives the next rows, which last until the call after, or io.EOF.
func (s *Scan) Next() (Rows, error) {
	spare := s.current
	if spare != nil && spare.err != nil {
		return nil, spare.err
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	for ; !s.ended && len(s.ordered) < cap(s.waiting); spare = nil {
		s.enqueue(spare)
	}
	s.current, s.ordered = s.ordered[0], s.ordered[1:]
	s.await(s.current)
	return s.current.rows, nil
}

// enqueue cuts the next batch, in the memory of an old one unless that is nil.
func (s *Scan) enqueue(b *pageBatch) {
	if b == nil {
		b = &pageBatch{rows: s.NewRows(), ready: make(chan struct{}, 1)}
	}
	b.err = s.cut(b)
	s.ended = b.err != nil
	s.ordered = append(s.ordered, b)
	s.waiting <- b
}

func (s *Scan) cut(b *pageBatch) (err error) {
	defer recoverDamage(&err)
	b.pieces = b.pieces[:0]
	for size := 0; size < s.ChunkSize; {
		p, err := s.pieces.next()
		if err != nil {
			return err
		}
		b.pieces, size = append(b.pieces, p), size+p.size()
	}
	return nil
}

// await has the caller do a worker's job where it would otherwise wait.
func (s *Scan) await(b *pageBatch) {
	for len(b.ready) == 0 {
		select {
		case <-b.ready:
			return
		case other := <-s.waiting:
			s.own.process(other)
		}
	}
	<-b.ready
}

// Each hands over all the rows.
func (s *Scan) Each(take func(Rows) error) error {
	for {
		some, err := s.Next()
		if err == nil {
			err = take(some)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// Close stops the workers.
func (s *Scan) Close() {
	close(s.waiting)
	for range s.waiting {
	}
	s.workers.Wait()
}

// recoverDamage takes a panic among a page's offsets for what it is.
func recoverDamage(err *error) {
	if recover() != nil {
		*err = pages.ErrDamaged
	}
}
