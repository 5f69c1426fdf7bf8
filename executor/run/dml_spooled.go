package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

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

// spool stores a plan's rows.
func (w *writer) spool(p *query.Plan) (*sqlite.Spool, error) {
	r, err := beginRun(w.ctx, w.Session, p)
	if err != nil {
		return nil, err
	}
	if r.plan.Finish == nil {
		return r.store(w.ctx, query.ScratchName())
	}
	open := func(ctx context.Context) (rows.Cursor, error) { return r.open(ctx) }
	source := &rows.Source{Columns: p.Describe(), Open: open}
	spool, err := w.DB.Spool(w.ctx, query.ScratchName(), source)
	if err != nil {
		return nil, r.fail(err)
	}
	return spool, nil
}

// The names of the first columns of a spooled selection.
const (
	actionColumn = "c1"
	rowIDColumn  = "c2"
)

// spooledPicks are any number of rows, in a temporary table from which SQLite applies them.
type spooledPicks struct {
	*change
	selected *sqlite.Spool
	table    string
	releases sqlite.Releases
}

// spoolPicks gives nil if the change has been made by a rewrite.
func (c *change) spoolPicks() (_ picks, err error) {
	r, err := beginRun(c.ctx, c.Session, c.Selection)
	if err != nil {
		return nil, err
	}
	// A DELETE's picks are narrow, and their number tells whether a rewrite is worth a try.
	triesFirst := r.scan != nil && c.Verb != dml.Deleting
	if triesFirst {
		if rewritten, err := c.rewrite(r.scan); rewritten || err != nil {
			return nil, cmp.Or(err, r.scan.Close())
		}
	}
	selected, err := r.store(c.ctx, query.ScratchName())
	if err != nil {
		return nil, err
	}
	picked := &spooledPicks{c, selected, selected.SQL(), sqlite.Releases{selected.Release}}
	if !triesFirst && isLarge(c.Session, selected.Table()) {
		if rewritten, err := picked.rewriteFromSpool(); rewritten || err != nil {
			return nil, cmp.Or(err, picked.release())
		}
	}
	if c.repeated, err = picked.dropRepeats(); err != nil {
		return nil, errors.Join(err, picked.release())
	}
	return picked, nil
}

func (c *spooledPicks) rewriteFromSpool() (bool, error) {
	whole := &plan.Scan{Table: c.selected.Table()}
	for i, column := range c.Selection.Columns {
		whole.Columns = append(whole.Columns, &expr.Slot{T: column.Type, Index: i})
	}
	selection, err := load.OpenScan(c.ctx, c.Session, whole)
	if err != nil {
		return false, err
	}
	rewritten, err := c.rewrite(selection)
	return rewritten, cmp.Or(err, selection.Close())
}

func (c *spooledPicks) release() error { return c.releases.Run() }

// isAction is the SQL that finds the picked rows whose action has this verb; "" when no action has.
func (c *spooledPicks) isAction(verb dml.Verb) string {
	var numbers []string
	for i, action := range c.Actions {
		if action.Verb == verb {
			numbers = append(numbers, strconv.Itoa(i))
		}
	}
	if numbers == nil {
		return ""
	}
	return actionColumn + " IN (" + strings.Join(numbers, ", ") + ")"
}

// dropRepeats leaves one change for each row of the table, and returns how many rows had more.
func (c *spooledPicks) dropRepeats() (int64, error) {
	if !c.Repeats {
		return 0, nil
	}
	suspects, err := c.mayRepeat()
	if err != nil {
		return 0, err
	}
	updates := c.isAction(dml.Updating)
	if updates == "" {
		updates = "0"
	}
	const byRow = " WHERE " + rowIDColumn + " IS NOT NULL GROUP BY " + rowIDColumn
	repeated := "SELECT max(" + updates + ") AS updated FROM " + suspects + byRow + " HAVING count(*) > 1"
	row, err := c.DB.Row(c.ctx, "SELECT count(*), max(updated) FROM ("+repeated+")")
	switch {
	case err != nil || row[0].Int() == 0:
		return 0, err
	case c.Strict && row[1].IsTrue():
		return 0, dml.ErrMatchedTwice.New().WithHint("keep one source row for each key, as with ROW_NUMBER() OVER (PARTITION BY the key ...) = 1")
	}
	// Beside min, SQLite takes the other column from the same row.
	kept := "SELECT id FROM (SELECT rowid AS id, min(" + updates + ") FROM " + c.table + byRow + ")"
	dropRepeats := "DELETE FROM " + c.table + " WHERE " + rowIDColumn + " IS NOT NULL AND rowid NOT IN (" + kept + ")"
	return row[0].Int(), c.DB.Do(c.ctx, dropRepeats)
}

// mayRepeat names a table that has the first columns of at least the picked rows whose ids repeat.
func (c *spooledPicks) mayRepeat() (string, error) {
	t := c.selected.Table()
	if !isLarge(c.Session, t) {
		return c.table, nil
	}
	id := &expr.Slot{Index: dml.RowIDColumn}
	suspects, err := c.releases.KeepSpool(load.Spool(c.ctx, c.Session, query.ScratchName(), &plan.Scan{
		Table:    t,
		Filters:  []expr.Expr{&expr.IsNull{Arg: id, Not: true}},
		Columns:  []expr.Expr{&expr.Slot{Index: dml.ActionColumn}, id},
		Repeated: []int{dml.RowIDColumn},
	}))
	if err != nil {
		return "", err
	}
	return suspects.SQL(), nil
}

func (c *spooledPicks) rowsOf(action int, before bool) (rows.Cursor, error) {
	if !before {
		return readSpool(c.ctx, c.Session, c.selected, nil, &action)
	}
	columns := c.selected.Columns("p.") + ", " + storedColumns(c.Table, "t")
	from := c.table + " AS p CROSS JOIN " + c.Table.SQL() + " AS t ON t." + catalog.RowID + " = p." + rowIDColumn
	where := " WHERE p." + actionColumn + " = " + strconv.Itoa(action)
	return c.DB.Query(c.ctx, "SELECT "+columns+" FROM "+from+where+" ORDER BY p.rowid")
}

func (c *spooledPicks) delete() (int64, error) {
	ids := "SELECT " + rowIDColumn + " FROM " + c.table + " WHERE " + c.isAction(dml.Deleting)
	return c.inOrderOfIDs("DELETE FROM " + c.Table.SQL() + " WHERE " + catalog.RowID + " IN (" + ids + ")")
}

func (c *spooledPicks) assignment(source *rows.Source, ordinals []int) (step, error) {
	var order idOrder
	assigned, err := c.releases.KeepSpool(c.DB.Spool(c.ctx, query.ScratchName(), order.watch(source)))
	if err == nil && order.falls > mostHeld {
		// SQLite then reads each of the table's pages once, where rows in random order would cost a page each.
		assigned, err = c.releases.KeepSpool(assigned.Sorted(c.ctx, query.ScratchName(), 0))
	}
	if err != nil {
		return nil, err
	}
	sql := c.updateSQL(ordinals, "p.c") + " FROM " + assigned.SQL() + " AS p WHERE t." + catalog.RowID + " = p.c1"
	return func() (int64, error) { return c.inOrderOfIDs(sql) }, nil
}

// inOrderOfIDs runs a statement that goes through the table once. Only indexes would gain from a large cache.
func (c *spooledPicks) inOrderOfIDs(sql string) (int64, error) {
	mayIndex := func(k catalog.Constraint) bool { return k.Enforced || k.Kind == catalog.Index }
	if slices.ContainsFunc(c.Table.Constraints, mayIndex) {
		return c.DB.Exec(c.ctx, sql)
	}
	restore := c.DB.UseSmallCache()
	n, err := c.DB.Exec(c.ctx, sql)
	return n, cmp.Or(err, restore())
}

// idOrder counts how often the first value of a cursor's rows is below the one before.
type idOrder struct {
	rows.Cursor
	last, falls int64
}

func (o *idOrder) watch(source *rows.Source) *rows.Source {
	return &rows.Source{Columns: source.Columns, Open: func(ctx context.Context) (_ rows.Cursor, err error) {
		o.Cursor, err = source.Open(ctx)
		return o, err
	}}
}

func (o *idOrder) Next() ([]value.Value, error) {
	row, err := o.Cursor.Next()
	if err != nil {
		return nil, err
	}
	if row[0].Int() < o.last {
		o.falls++
	}
	o.last = row[0].Int()
	return row, nil
}
