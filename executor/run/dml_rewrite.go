package run

import (
	"errors"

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
// It reports false, with nothing changed, after a failure too: the usual way then finds the right error, if any.
func (c *change) rewrite(selection *load.Scan) (bool, error) {
	r := c.AsRewrite(c.Scope, selection.Plan())
	if r == nil {
		return false, nil
	}
	w := &rewriter{change: c, Rewrite: r, selection: selection, counts: map[dml.Verb]int64{}}
	done, err := w.run()
	if released := w.releases.Run(); released != nil || c.ctx.Err() != nil || c.DB.HasFailed() {
		return false, errors.Join(err, released, c.ctx.Err())
	}
	if !done {
		return false, nil
	}
	c.done = w.counts
	return true, c.insertAll(w)
}

// rewriter is one attempt at a Rewrite.
type rewriter struct {
	*change
	*dml.Rewrite
	selection *load.Scan
	// least is the number of changes from which it pays.
	least  int64
	counts map[dml.Verb]int64
	// matches holds the changes in the order of their ids, if the new rows need them.
	matches  []*sqlite.Spool
	releases sqlite.Releases
}

func (w *rewriter) run() (done bool, err error) {
	if alone, err := w.DB.StandsAlone(w.Table); !alone || !isLarge(w.Session, w.Table) {
		return false, err
	}
	most, _ := w.DB.MostRows(w.Table) // a failure will come again
	w.least = max(most/rewrittenShare, 1)
	if sources, err := w.DB.MostRows(w.Changes.Table); sources < w.least {
		return false, err
	}
	find := w.storeChanges
	if w.Rows.Join == nil {
		find = w.countUpdates
	}
	if pays, err := find(); !pays || err != nil {
		return false, err
	}
	err = w.DB.Rebuild(w.ctx, w.Table.Clone(), func(old, fresh *catalog.Table) error {
		w.Rows.Table, w.Load.Target = old, fresh
		after, err := load.OpenScan(w.ctx, w.Session, w.Rows, w.matches...)
		if err == nil {
			_, err = w.load(w.Load, after, nil)
		}
		return err
	})
	return err == nil, err
}

func (w *rewriter) countUpdates() (pays bool, err error) {
	changes, err := w.selection.Again(w.Changes)
	if err != nil {
		return false, err
	}
	w.counts[dml.Updating], err = changes.Count()
	return w.counts[dml.Updating] >= w.least, err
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
	if count, err := w.DB.MostRows(stored.Table()); count < w.least {
		return false, err
	}
	rises, err := w.tally(stored)
	if err == nil && !rises {
		if stored, err = w.releases.KeepSpool(w.sortByID(stored)); err == nil {
			rises, err = w.tally(stored)
		}
	}
	w.matches = []*sqlite.Spool{stored}
	return rises, err
}

var errOutOfOrder = errors.New("the ids do not rise")

// tally counts the changes of each kind, unless it finds that their ids do not rise.
func (w *rewriter) tally(changes *sqlite.Spool) (rises bool, err error) {
	idAndAction := []expr.Expr{&expr.Slot{Index: 0}, &expr.Slot{Index: 1}}
	cursor, err := load.OpenScan(w.ctx, w.Session, &plan.Scan{Table: changes.Table(), Columns: idAndAction})
	if err != nil {
		return false, err
	}
	byAction, last := make([]int64, len(w.Actions)), value.Null
	err = rows.Each(cursor, func(row []value.Value) error {
		if !last.IsNull() && row[0].Int() <= last.Int() {
			return errOutOfOrder
		}
		last = row[0]
		byAction[row[1].Int()]++
		return nil
	})
	if errors.Is(err, errOutOfOrder) {
		return false, nil
	}
	for i, count := range byAction {
		w.counts[w.Actions[i].Verb] += count
	}
	return true, err
}

// rowsOf gives the rows to insert.
func (w *rewriter) rowsOf(action int, _ bool) (rows.Cursor, error) {
	return w.selection.Again(dml.OfActions(w.selection.Plan(), value.OfInt(int64(action))))
}
