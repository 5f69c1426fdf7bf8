package load

import (
	"context"
	"errors"
	"io"

	"copyinto/executor/load/pipeline"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/pages"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/value"
)

// Scan is a cursor over a plan's rows, whose text stays valid after the next is read.
// Insert and Spool take them in batches that the workers have finished. Nothing may write to the table meanwhile.
type Scan struct {
	ctx     context.Context
	session *session.Session
	config  pipeline.ScanConfig
	// run is nil until the first row is asked for.
	run    *pipeline.Scan
	values *pipeline.Values
	next   int
	// annexes hold the plan's ranks, and then its join's matches.
	annexes  []*sqlite.Spool
	releases sqlite.Releases
}

// rowTest picks among a scan's finished rows.
type rowTest = func(row []value.Value) bool

// OpenScan does all that must precede a scan's first row. matches has those of a join that does not find its own.
func OpenScan(ctx context.Context, s *session.Session, p *plan.Scan, matches ...*sqlite.Spool) (*Scan, error) {
	return newScan(ctx, s, matches...).Again(p)
}

func newScan(ctx context.Context, s *session.Session, annexes ...*sqlite.Spool) *Scan {
	return &Scan{ctx: ctx, session: s, values: &pipeline.Values{}, annexes: annexes}
}

// Again opens another scan of the same table, whose ranks and join, if it has any, are this one's and are not computed
// again. It must be closed first.
func (s *Scan) Again(p *plan.Scan) (*Scan, error) {
	scan, tuning := newScan(s.ctx, s.session, s.annexes...), &s.session.Tuning
	scan.config = pipeline.ScanConfig{Plan: p, ChunkSize: tuning.ChunkSize, Workers: tuning.Workers}
	if err := scan.open(); err != nil {
		_ = scan.Close() // the first failure is the one to report
		return nil, err
	}
	return scan, nil
}

// Plan is what the scan computes.
func (s *Scan) Plan() *plan.Scan { return s.config.Plan }

func (s *Scan) open() (err error) {
	db, p := s.session.DB, s.config.Plan
	if err := s.releases.Keep(db.HoldSnapshot()); err != nil {
		return err
	}
	s.releases.Add(db.UseSmallCache())
	if err := s.openAnnexes(); err != nil {
		return err
	}
	if p.Repeated != nil {
		if err := s.findRepeats(); err != nil {
			return err
		}
	}
	s.config.Table, err = db.OpenRaw(p.Table, p.Reads(p.Filters, p.Columns))
	return err
}

func (s *Scan) start(newRows func() pipeline.Rows) {
	s.config.NewRows = newRows
	s.run = pipeline.StartScan(s.ctx, s.config)
	s.releases.Add(func() error {
		s.run.Close()
		return nil
	})
}

// each hands over the rows in batches, and closes the scan.
func (s *Scan) each(newRows func() pipeline.Rows, take func(pipeline.Rows) error) error {
	s.start(newRows)
	if err := s.run.Each(take); err != nil {
		_ = s.Close() // the first failure is the one to report
		return s.session.DB.ExplainDamage(err)
	}
	return s.Close()
}

// Next implements rows.Cursor.
func (s *Scan) Next() ([]value.Value, error) {
	if err := s.await(); err != nil {
		return nil, err
	}
	s.next++
	return s.values.Row(s.next - 1), nil
}

// AwaitFirst gives the error that comes before the first row, if one does, as starting a query of SQLite's would.
func (s *Scan) AwaitFirst() error {
	if err := s.await(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// await waits until a row is ready.
func (s *Scan) await() error {
	if s.releases == nil {
		return io.EOF
	}
	if s.run == nil {
		s.start(func() pipeline.Rows { return &pipeline.Values{} })
	}
	for s.next == s.values.Len() {
		s.values, s.next = &pipeline.Values{}, 0
		batch, err := s.run.Next()
		if err != nil {
			return s.session.DB.ExplainDamage(err)
		}
		s.values = batch.(*pipeline.Values)
	}
	return nil
}

// Close implements rows.Cursor.
func (s *Scan) Close() error { return s.releases.Run() }

// Count counts the rows, and closes the scan.
func (s *Scan) Count() (n int64, err error) {
	err = s.each(func() pipeline.Rows { return &pipeline.Values{} }, func(batch pipeline.Rows) error {
		n += int64(batch.(*pipeline.Values).Len())
		return nil
	})
	return n, err
}

// Spool stores a plan's rows for SQLite to read, with an index on some of its columns unless there are none.
func Spool(ctx context.Context, s *session.Session, name string, p *plan.Scan, index ...int) (*sqlite.Spool, error) {
	if len(p.Columns) == 0 { // a record has a field at least
		counted := *p
		counted.Columns = []expr.Expr{&expr.Const{}}
		p = &counted
	}
	scan, err := OpenScan(ctx, s, p)
	if err != nil {
		return nil, err
	}
	return scan.Spool(name, index...)
}

// store is Again and Spool, for the rows that pass a test.
func (s *Scan) store(p *plan.Scan, keeps rowTest, index ...int) (*sqlite.Spool, error) {
	pass, err := s.Again(p)
	if err != nil {
		return nil, err
	}
	pass.config.Keeps = keeps
	return pass.Spool(query.ScratchName(), index...)
}

// Spool stores the rows, and closes the scan.
func (s *Scan) Spool(name string, index ...int) (*sqlite.Spool, error) {
	defer s.Close()
	newSpool := s.session.DB.NewSpool
	if len(index) > 0 {
		newSpool = s.session.DB.NewLookupSpool
	}
	spool, err := newSpool(name, len(s.config.Plan.Columns))
	if err != nil {
		return nil, err
	}
	write := func(batch pipeline.Rows) error { return spool.Write(&batch.(*records).Records) }
	if err = s.each(func() pipeline.Rows { return &records{} }, write); err == nil {
		err = spool.Flush()
	}
	if err == nil && len(index) > 0 {
		err = spool.Index(s.ctx, index)
	}
	if err != nil {
		_ = spool.Release() // the first failure is the one to report
		return nil, err
	}
	return spool, nil
}

// records are rows that a worker has laid out for a spool.
type records struct{ pages.Records }

func (r *records) AddRows(some value.Grid) { r.Add(some) }

// completedRows are a scan's rows that a worker has completed and laid out for the sink.
type completedRows struct {
	*tableRows
	completer *pipeline.Completer
	// rest are the scan's own rows, from about the first that has a fault. They are left to be completed in order.
	rest pipeline.Values
}

func (r *completedRows) AddRows(sources value.Grid) {
	if r.rest.Len() == 0 {
		if completed, ok := r.completer.CompleteAll(sources); ok {
			r.tableRows.AddRows(completed)
			return
		}
	}
	r.rest.AddRows(sources)
}

func (r *completedRows) Reset() {
	r.tableRows.Reset()
	r.rest.Reset()
}

func (in *insertion) addInParallel(scan *Scan) error {
	newRows := func() pipeline.Rows {
		return &completedRows{tableRows: newTableRows(in.plan.Target, false), completer: in.completer.Another()}
	}
	return scan.each(newRows, func(batch pipeline.Rows) error {
		done := batch.(*completedRows)
		in.read += int64(done.Len())
		if err := in.writeLatest(done.tableRows); err != nil {
			return err
		}
		for i := range done.rest.Len() {
			if err := in.add(done.rest.Row(i)); err != nil {
				return err
			}
		}
		return in.writeGathered()
	})
}
