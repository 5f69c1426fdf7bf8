package run

import (
	"cmp"

	"copyinto/executor/load"
	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// rewrittenShare is one in how many of a table's rows must change for a new table to be the quicker way.
const rewrittenShare = 4

// rewrite makes the change by loading a new table in the place of the old, if it can and that pays.
// It reports false, with nothing changed, if the updates fail too: the usual way then finds the right error, if any.
func (c *change) rewrite(selection *load.Scan) (bool, error) {
	r := c.AsRewrite(c.Scope, selection.Plan())
	if r == nil {
		return false, nil
	}
	w := &rewriter{change: c, Rewrite: r, selection: selection}
	pays, err := w.findChanges()
	if pays && err == nil {
		err = c.DB.Rebuild(c.ctx, c.Table.Clone(), w.fill)
	}
	released := w.releases.Run()
	if w.isFilled || err != nil && (c.ctx.Err() != nil || c.DB.HasFailed()) {
		return true, cmp.Or(err, released)
	}
	clear(c.done)
	return false, released
}

// rewriter is one attempt at a Rewrite.
type rewriter struct {
	*change
	*dml.Rewrite
	selection *load.Scan
	// least is the number of changes from which it pays.
	least int64
	// matches holds the changes in the order of their ids, if the new rows need them.
	matches  []*sqlite.Spool
	releases sqlite.Releases
	// isFilled is set once the new table has what remains of the old one's rows.
	isFilled bool
}

func (w *rewriter) findChanges() (pays bool, err error) {
	if alone, err := w.DB.StandsAlone(w.Table); !alone || !isLarge(w.Session, w.Table) {
		return false, err
	}
	most, _ := w.DB.MostRows(w.Table) // a failure will come again
	w.least = max(most/rewrittenShare, 1)
	if sources, err := w.DB.MostRows(w.selection.Plan().Table); sources < w.least {
		return false, err
	}
	switch {
	case w.Rows.Join != nil:
		return w.storeChanges()
	case w.Changes != nil:
		return w.countUpdates()
	}
	return true, nil
}

// fill inserts too. Later rows would take the old table's pages, each of which SQLite must first save in its journal.
func (w *rewriter) fill(old, fresh *catalog.Table) error {
	w.Rows.Table, w.Load.Target = old, fresh
	after, err := load.OpenScan(w.ctx, w.Session, w.Rows, w.matches...)
	if err != nil {
		return err
	}
	loaded, err := w.load(w.Load, after, nil)
	if err != nil {
		return err
	}
	if w.Changes == nil {
		w.done[dml.Updating] = loaded
	}
	w.isFilled = true
	return w.insertAll(w)
}

func (w *rewriter) countUpdates() (pays bool, err error) {
	changes, err := w.selection.Again(w.Changes)
	if err != nil {
		return false, err
	}
	w.done[dml.Updating], err = changes.Count()
	return w.done[dml.Updating] >= w.least, err
}

// storeChanges leaves it to the usual way if a row is changed twice.
func (w *rewriter) storeChanges() (pays bool, err error) {
	changes, err := w.selection.Again(w.Changes)
	if err != nil {
		return false, err
	}
	stored, err := w.releases.KeepSpool(changes.Spool(query.ScratchName()))
	if err != nil {
		return false, err
	}
	if int64(stored.Len()) < w.least {
		return false, nil
	}
	rises, err := w.tally(stored)
	if err == nil && !rises {
		stored, err = w.releases.KeepSpool(stored.Sorted(w.ctx, query.ScratchName(), 0))
		if err != nil {
			return false, err
		}
		rises, err = w.tally(stored)
	}
	w.matches = []*sqlite.Spool{stored}
	return rises, err
}

// tally counts the changes of each kind, and reports whether their ids rise.
func (w *rewriter) tally(changes *sqlite.Spool) (rises bool, err error) {
	idAndAction := []expr.Expr{&expr.Slot{Index: 0}, &expr.Slot{Index: 1}}
	cursor, err := load.OpenScan(w.ctx, w.Session, &plan.Scan{Table: changes.Table(), Columns: idAndAction})
	if err != nil {
		return false, err
	}
	byAction, last := make([]int64, len(w.Actions)), value.Null
	rises = true
	err = rows.Each(cursor, func(row []value.Value) error {
		rises = rises && (last.IsNull() || row[0].Int() > last.Int())
		last = row[0]
		byAction[row[1].Int()]++
		return nil
	})
	clear(w.done)
	for i, count := range byAction {
		w.done[w.Actions[i].Verb] += count
	}
	return rises, err
}

// rowsOf gives the rows to insert.
func (w *rewriter) rowsOf(action int, _ bool) (rows.Cursor, error) {
	return w.selection.Again(dml.OfActions(w.selection.Plan(), value.OfInt(int64(action))))
}
