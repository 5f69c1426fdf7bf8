package pipeline

import (
	"slices"

	"copyinto/executor/sqlite/pages"
	"copyinto/planner/expr"
	"copyinto/planner/value"
)

// scanWorker turns batches of pages into rows, one at a time.
type scanWorker struct {
	*ScanConfig
	evaluator *expr.Evaluator
	filters   []expr.Test
	columns   []expr.Func
	// slots are those of the row that is being computed.
	slots []value.Value
	// frame holds the finished rows that have not been handed on.
	frame value.Grid
	// ranks are what is left of the batch's.
	ranks [][]rankValue
}

func newScanWorker(config *ScanConfig) *scanWorker {
	p := config.Plan
	w := &scanWorker{ScanConfig: config, slots: make([]value.Value, p.Slots())}
	w.evaluator = expr.NewEvaluator(slices.Concat(p.Filters, p.Columns))
	for _, filter := range p.Filters {
		w.filters = append(w.filters, w.evaluator.Test(filter))
	}
	for _, column := range p.Columns {
		w.columns = append(w.columns, w.evaluator.Compile(column))
	}
	width := len(p.Columns)
	w.frame = value.Grid{Values: make([]value.Value, max(frameValues, width)), Width: width, Stride: width}
	return w
}

func (w *scanWorker) process(b *pageBatch) {
	if err := w.fill(b); err != nil {
		b.err = err
	}
	b.ready <- struct{}{}
}

// fill keeps the rows that come before an error.
func (w *scanWorker) fill(b *pageBatch) (err error) {
	defer recoverInto(&err)
	b.rows.Reset()
	w.ranks = append(w.ranks[:0], b.ranks...)
	defer w.handOn(b)
	for i := range b.leaves {
		if err := w.readLeaf(&b.leaves[i], b); err != nil {
			return err
		}
	}
	return nil
}

func (w *scanWorker) readLeaf(leaf *pages.Leaf, b *pageBatch) (err error) {
	decoding := false
	defer func() {
		if decoding && recover() != nil {
			err = pages.ErrDamaged
		}
	}()
	for i := range leaf.Len() {
		decoding = true
		id := w.Layout.Fill(w.slots, leaf, i)
		decoding = false
		w.setRanks(id)
		if err := w.compute(); err != nil {
			return err
		}
		if (w.frame.Rows+1)*w.frame.Width > len(w.frame.Values) {
			w.handOn(b)
		}
	}
	return nil
}

func (w *scanWorker) setRanks(id int64) {
	for i, left := range w.ranks {
		rank := int64(1)
		if len(left) > 0 && left[0].id == id {
			rank, w.ranks[i] = left[0].value, left[1:]
		}
		w.slots[w.Plan.IDSlot()+1+i] = value.OfInt(rank)
	}
}

// compute adds a row to the frame, if the slots pass the filters.
func (w *scanWorker) compute() (err error) {
	w.evaluator.NextRow()
	for _, filter := range w.filters {
		if holds, err := filter(w.slots); !holds {
			return err
		}
	}
	row := w.frame.Row(w.frame.Rows)
	for i, column := range w.columns {
		if row[i], err = column(w.slots); err != nil {
			return err
		}
	}
	if w.Repeats == nil || w.Repeats.mayRepeat(row, w.Plan.Repeated) {
		w.frame.Rows++
	}
	return nil
}

func (w *scanWorker) handOn(b *pageBatch) {
	finished := w.frame.Slice(0, w.frame.Rows)
	w.frame.Rows = 0
	b.rows.AddRows(finished)
}
