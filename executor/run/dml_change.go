package run

import (
	"errors"
	"slices"
	"strings"

	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/executor/sqlite/sink"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/expr"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// change is a Change whose rows have been picked.
type change struct {
	*writer
	*dml.Change
	picked picks
	// repeated counts the table's rows that were picked more than once.
	repeated int64
	done     map[dml.Verb]int64
	// updated are the tables whose rows it updates, itself or through a foreign key.
	updated []*catalog.Table
	firings
}

// pickedRows are the rows of a Change's selection.
type pickedRows interface {
	// rowsOf reads those of one action. With before, each is followed by the table's row as it stands.
	rowsOf(action int, before bool) (rows.Cursor, error)
}

// picks are those of a table, with no row of it among them twice.
type picks interface {
	pickedRows
	// delete is the step that removes the rows of every action that deletes.
	delete() (int64, error)
	// assignment reads a source of ids and new values to its end, and returns what stores them in these columns.
	assignment(source *rows.Source, ordinals []int) (step, error)
	release() error
}

// step writes to the table, and counts the rows. It may be undone and run again.
type step func() (int64, error)

func (w *writer) change(p *dml.Change) (*session.Result, error) {
	consume(w.Session, p.Selection)
	if p.Table.IsVariable() {
		w.VariableRewrites++
	}
	c := &change{writer: w, Change: p, done: map[dml.Verb]int64{}}
	defer c.file.Close()
	if err := c.apply(); err != nil {
		return nil, err
	}
	return c.reply()
}

func (c *change) apply() (err error) {
	if c.ViewRow != nil {
		picked, err := c.pickFromView()
		if err != nil {
			return err
		}
		return c.divert(picked)
	}
	if c.picked, err = c.pick(); err != nil || c.picked == nil {
		return err
	}
	defer func() { err = errors.Join(err, c.picked.release()) }()
	if c.InsteadOf {
		return c.divert(c.picked)
	}
	c.DB.Touch(c.Table)
	if err := c.notePicked(); err != nil {
		return err
	}
	if err := c.modify(); err != nil {
		return err
	}
	if c.done[dml.Updating] > 0 {
		c.noteUpdated(c.Table)
	}
	for _, t := range c.updated {
		if err := load.CheckComputedKeys(c.ctx, c.Session, t); err != nil {
			return err
		}
	}
	return c.fireAfter()
}

func (c *change) noteUpdated(t *catalog.Table) {
	if !slices.Contains(c.updated, t) {
		c.updated = append(c.updated, t)
	}
}

var countNames = map[dml.Verb]string{
	dml.Inserting: "number of rows inserted", dml.Updating: "number of rows updated",
	dml.Deleting: "number of rows deleted",
}

func (c *change) reply() (*session.Result, error) {
	var counts []session.RowCount
	var total int64
	for _, verb := range []dml.Verb{dml.Inserting, dml.Updating, dml.Deleting} {
		if c.does(verb) {
			counts = append(counts, session.RowCount{Name: countNames[verb], Rows: c.done[verb]})
			total += c.done[verb]
		}
	}
	if c.Verb == dml.Updating {
		counts = append(counts, session.RowCount{Name: "number of multi-joined rows updated", Rows: c.repeated})
	}
	return c.writer.reply(total, c.Actions[0].Output, counts...)
}

func (c *change) does(verb dml.Verb) bool {
	return slices.ContainsFunc(c.Actions, func(a dml.Action) bool { return a.Verb == verb })
}

// modify deletes, updates and inserts, as one change to the table, so that its keys are judged by the outcome.
func (c *change) modify() error {
	var updates []step
	for i, action := range c.Actions {
		switch {
		case action.Verb == dml.Updating:
			update, err := c.prepareUpdate(i)
			if err != nil {
				return err
			}
			updates = append(updates, update)
		case action.Verb == dml.Deleting && action.Output != nil:
			if err := c.reportDeleted(i); err != nil {
				return err
			}
		}
	}
	insert := func() error { return c.insertAll(c.picked) }
	if updates == nil && !c.does(dml.Deleting) {
		return insert()
	}
	write := func() (err error) {
		clear(c.done)
		if c.does(dml.Deleting) {
			c.done[dml.Deleting], err = c.picked.delete()
		}
		for i := 0; i < len(updates) && err == nil; i++ {
			var n int64
			n, err = updates[i]()
			c.done[dml.Updating] += n
		}
		return err
	}
	return sink.Modify(c.ctx, c.DB, c.Table, sink.Change{
		Verb: string(c.Verb), Write: write, Insert: insert, Judge: c.judgeOfChild, Cascading: c.noteCascade,
	})
}

func (c *change) insertAll(picked pickedRows) error {
	for i := range c.Actions {
		if err := c.insertRows(picked, i); err != nil {
			return err
		}
	}
	return nil
}

// storedColumns lists a table's columns, under an alias, for a SELECT.
func storedColumns(t *catalog.Table, alias string) string {
	columns := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = "NULL"
		if column.Storage != "" {
			columns[i] = column.SQL(alias)
		}
	}
	return strings.Join(columns, ", ")
}

func (c *change) reportDeleted(action int) error {
	report := c.reporter(c.Actions[action].Output)
	return c.eachPicked(c.picked, action, func(selected, before []value.Value) error {
		return report(before, before, selected)
	})
}

func (c *change) insertRows(picked pickedRows, action int) error {
	a := &c.Actions[action]
	if a.Verb != dml.Inserting {
		return nil
	}
	cursor, err := picked.rowsOf(action, false)
	if err != nil {
		return err
	}
	var inserted func([]value.Value) error
	if a.Output != nil {
		selected, err := rows.Collect(cursor)
		if err != nil {
			return err
		}
		report := c.reporter(a.Output)
		cursor, inserted = rows.Slice(selected), func(after []value.Value) error {
			row := selected[0]
			selected = selected[1:]
			return report(after, after, row)
		}
	}
	if c.ViewRow == nil {
		a.Load.Target = c.Scope.Catalog.Tables[c.Table.ID] // an update may have changed its description
	}
	a.Load.ChangedBefore = c.done[dml.Updating] + c.done[dml.Deleting]
	n, err := c.load(a.Load, cursor, inserted)
	c.done[dml.Inserting] += n
	return err
}

// reporter returns the function that adds a changed row to the statement's output.
func (w *writer) reporter(output *dml.Output) func(before, after, selected []value.Value) error {
	funcs := make([]expr.Func, len(output.Values))
	for i, e := range output.Values {
		funcs[i] = expr.Compile(e)
	}
	return func(before, after, selected []value.Value) (err error) {
		slots, row := slices.Concat(before, after, selected), make([]value.Value, len(funcs))
		for i, f := range funcs {
			if row[i], err = f(slots); err != nil {
				return err
			}
		}
		return w.output.Add(row)
	}
}
