package run

import (
	"context"
	"slices"

	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/expr"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// firings gathers, for the triggers that await them, the rows that a statement updates and deletes.
type firings struct {
	file scratch.Spool
	// pending are those of the statement's own table, and then those that foreign keys reach.
	pending []*pendingFiring
}

type pendingFiring struct {
	*session.Firing
	table *catalog.Table
	// image adds the computed columns to a row.
	image             expr.RowFunc
	deleted, inserted *scratch.Rows
	// updated holds the ids of the rows that are to be read again once they have changed.
	updated *scratch.Rows
}

// firingFor finds or starts the firing of an event. columns are those that an update sets.
func (c *change) firingFor(t *catalog.Table, verb dml.Verb, columns []int) (*pendingFiring, error) {
	for _, known := range c.pending {
		if known.Subject == t.ID && known.Event == string(verb) {
			known.Updated = append(known.Updated, columns...)
			return known, nil
		}
	}
	image, err := dml.Image(c.Scope, t)
	if err != nil {
		return nil, err
	}
	f := &pendingFiring{
		Firing: c.NewFiring(t, string(verb)), table: t, image: expr.CompileRow(image),
		deleted: c.file.NewRows(), inserted: c.file.NewRows(), updated: c.file.NewRows(),
	}
	f.InsteadOf, f.Updated = c.InsteadOf, columns
	c.pending = append(c.pending, f)
	return f, nil
}

func (f *pendingFiring) add(to *scratch.Rows, stored []value.Value) error {
	whole, err := f.image(stored)
	if err != nil {
		return err
	}
	return to.Add(whole)
}

// noteBefore takes a row that is about to be updated or deleted.
func (f *pendingFiring) noteBefore(id value.Value, before []value.Value) error {
	f.Count++
	if f.Event == string(dml.Updating) {
		if err := f.updated.Add([]value.Value{id}); err != nil {
			return err
		}
	}
	return f.add(f.deleted, before)
}

// notePicked keeps the picked rows as they are, for each action that an AFTER trigger awaits.
func (c *change) notePicked() error {
	for i, action := range c.Actions {
		awaiting, err := c.Scope.Awaiting(c.Table.ID, string(action.Verb))
		if err != nil {
			return err
		}
		if !awaiting.After || action.Verb == dml.Inserting { // a load fires its own
			continue
		}
		f, err := c.firingFor(c.Table, action.Verb, action.Ordinals())
		if err != nil {
			return err
		}
		err = c.eachPicked(c.picked, i, func(selected, before []value.Value) error {
			return f.noteBefore(selected[dml.RowIDColumn], before)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *change) eachPicked(picked pickedRows, action int, visit func(selected, before []value.Value) error) error {
	cursor, err := picked.rowsOf(action, true)
	if err != nil {
		return err
	}
	width := len(c.Selection.Columns)
	return rows.Each(cursor, func(row []value.Value) error { return visit(row[:width], row[width:]) })
}

// noteCascade keeps the rows that a foreign key's action is about to change, if a trigger awaits that.
func (c *change) noteCascade(child *catalog.Table, columns []int, condition string, args []value.Value) error {
	verb := dml.Updating
	if columns == nil {
		verb = dml.Deleting
	} else {
		c.noteUpdated(child)
	}
	awaiting, err := c.Scope.Awaiting(child.ID, string(verb))
	if err != nil || !awaiting.After {
		return err
	}
	f, err := c.firingFor(child, verb, columns)
	if err != nil {
		return err
	}
	sql := "SELECT child." + catalog.RowID + ", " + storedColumns(child, "child") +
		" FROM " + child.SQL() + " AS child WHERE " + condition
	return c.DB.Each(c.ctx, sql, func(row []value.Value) error { return f.noteBefore(row[0], row[1:]) }, args...)
}

// fireAfter fires the triggers of the tables that cascades reached, the furthest first, and then the table's own.
// Only those fire when no row has changed.
func (c *change) fireAfter() error {
	for _, f := range c.pending {
		if err := c.readUpdated(f); err != nil {
			return err
		}
	}
	for _, f := range slices.Backward(c.pending) {
		if f.Count == 0 && f.Subject != c.Table.ID {
			continue
		}
		if err := c.fire(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) readUpdated(f *pendingFiring) error {
	sql := "SELECT " + storedColumns(f.table, "t") + " FROM " + f.table.SQL() + " AS t" + byID
	return rows.Each(f.updated.Read(), func(id []value.Value) error {
		after, err := c.DB.Row(context.Background(), sql, id...)
		if err != nil || after == nil {
			return err
		}
		return f.add(f.inserted, after)
	})
}

func (c *change) fire(f *pendingFiring) error {
	f.Deleted, f.Inserted = f.deleted.Source(f.Columns), f.inserted.Source(f.Columns)
	if f.Subject == c.Table.ID {
		f.Count = c.done[dml.Inserting] + c.done[dml.Updating] + c.done[dml.Deleting]
	}
	return c.Fire(c.ctx, f.Firing)
}

// divert shows the rows to INSTEAD OF triggers, and changes none itself.
func (c *change) divert(picked pickedRows) error {
	for i, action := range c.Actions {
		if action.Verb == dml.Inserting {
			continue
		}
		if err := c.divertAction(picked, i); err != nil {
			return err
		}
	}
	for i := range c.Actions {
		if err := c.insertRows(picked, i); err != nil {
			return err
		}
	}
	for _, f := range c.pending {
		if err := c.fire(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) divertAction(picked pickedRows, number int) error {
	action := &c.Actions[number]
	f, err := c.firingFor(c.Table, action.Verb, action.Ordinals())
	if err != nil {
		return err
	}
	u, err := c.newUpdater(action)
	if err != nil {
		return err
	}
	return c.eachPicked(picked, number, func(selected, before []value.Value) error {
		c.done[action.Verb]++
		if err := u.assign(selected, before); err != nil {
			return err
		}
		if u.report != nil {
			if err := u.report(before, u.after, selected); err != nil {
				return err
			}
		}
		if err := f.add(f.deleted, before); err != nil || action.Verb == dml.Deleting {
			return err
		}
		return f.add(f.inserted, u.after)
	})
}

// viewPicks are the picked rows of a view that stands in for a table, by action. Each ends with the view's row.
type viewPicks []*scratch.Rows

func (c *change) pickFromView() (viewPicks, error) {
	picked := make(viewPicks, len(c.Actions))
	for i := range picked {
		picked[i] = c.file.NewRows()
	}
	viewRow := expr.CompileRow(c.ViewRow)
	err := eachRow(c.ctx, c.Session, c.Selection, func(selected []value.Value) error {
		before, err := viewRow(selected)
		if err != nil {
			return err
		}
		return picked[selected[dml.ActionColumn].Int()].Add(slices.Concat(selected, before))
	})
	return picked, err
}

func (p viewPicks) rowsOf(action int, _ bool) (rows.Cursor, error) { return p[action].Read(), nil }
