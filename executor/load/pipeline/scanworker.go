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
	// early decodes what the filters read, and late the rest, for the rows that pass.
	early, late pages.Layout
	// slots are those of the row that is being computed, which is at index in leaf.
	slots []value.Value
	leaf  *pages.Leaf
	index int
	// isDecoding tells a panic that is the page's fault.
	isDecoding bool
	// frame holds the finished rows that have not been handed on.
	frame   value.Grid
	annexes []annexReader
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
	isFiltered := p.Reads(p.Filters)
	w.early = config.Table.Layout.Only(func(slot int) bool { return isFiltered[slot] })
	w.late = config.Table.Layout.Only(func(slot int) bool { return !isFiltered[slot] })
	unfilled := w.slots[p.IDSlot()+1:]
	for i := range config.Annexes {
		annex := &config.Annexes[i]
		w.annexes = append(w.annexes, newAnnexReader(annex, unfilled[:len(annex.Absent)]))
		unfilled = unfilled[len(annex.Absent):]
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
	defer w.handOn(b)
	for _, p := range b.pieces {
		if err := w.readPiece(p, b); err != nil {
			return err
		}
	}
	return nil
}

func (w *scanWorker) readPiece(p piece, b *pageBatch) (err error) {
	w.leaf, w.isDecoding = p.leaf, true
	defer func() {
		if w.isDecoding && recover() != nil {
			err = pages.ErrDamaged
		}
	}()
	for i := range w.annexes {
		w.annexes[i].seek(p.annexes[i], p.from)
	}
	first, end := p.rows()
	for w.index = first; w.index < end && err == nil; w.index++ {
		switch {
		case w.annexes != nil:
			err = w.computeMatches(w.decode(&w.early), b)
		case w.filters != nil:
			w.decode(&w.early)
			fallthrough
		default:
			err = w.compute(b)
		}
	}
	return err
}

// decode fills some slots, and returns the row's id.
func (w *scanWorker) decode(layout *pages.Layout) int64 {
	w.isDecoding = true
	id := layout.Fill(w.slots, w.leaf, w.index)
	w.isDecoding = false
	return id
}

// computeMatches computes a row with each set of slots that the annexes have for it.
func (w *scanWorker) computeMatches(id int64, b *pageBatch) error {
	for i := range w.annexes {
		annex := &w.annexes[i]
		if annex.take(id) {
			continue
		}
		if annex.DropsAbsent {
			return nil
		}
		copy(annex.slots, annex.Absent)
	}
	for {
		if err := w.compute(b); err != nil || !w.annexes[len(w.annexes)-1].take(id) {
			return err
		}
	}
}

// compute adds a row to the frame, if the slots pass the filters.
func (w *scanWorker) compute(b *pageBatch) (err error) {
	w.evaluator.NextRow()
	for _, filter := range w.filters {
		if holds, err := filter(w.slots); !holds {
			return err
		}
	}
	if w.late.Places != nil || w.filters == nil {
		w.decode(&w.late)
	}
	row := w.frame.Row(w.frame.Rows)
	for i, column := range w.columns {
		if row[i], err = column(w.slots); err != nil {
			return err
		}
	}
	if w.Keeps == nil || w.Keeps(row) {
		w.frame.Rows++
	}
	if (w.frame.Rows+1)*w.frame.Width > len(w.frame.Values) {
		w.handOn(b)
	}
	return nil
}

func (w *scanWorker) handOn(b *pageBatch) {
	finished := w.frame.Slice(0, w.frame.Rows)
	w.frame.Rows = 0
	b.rows.AddRows(finished)
}
