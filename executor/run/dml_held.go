package run

import (
	"context"
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// mostHeld is about as many rows as can be written one by one in the time that it takes to make and
// drop a temporary table.
const mostHeld = 32

// heldPicks are a few rows in memory, which are written one by one. Each write is too short to be worth cancelling.
type heldPicks struct {
	*change
	rows [][]value.Value
}

// few reads a query's rows, or reports false when they must be spooled instead. The query
// then runs again, so it is tried only if that is harmless, and it reads one table at most.
func (w *writer) few(p *query.Plan) (_ [][]value.Value, ok bool, err error) {
	if w.Tuning.SpoolChanges || len(p.Inputs) > 0 || len(p.Tables) > 1 || p.Program.Volatile {
		return nil, false, nil
	}
	if p.ReadsMany && (!p.IsScan() || !p.Scanned.Scan.IsPlain()) { // its first row costs as much as all
		return nil, false, nil
	}
	cursor, err := startPlan(w.ctx, w.Session, p)
	if err != nil {
		return nil, false, err
	}
	first, err := rows.Collect(rows.First(cursor, mostHeld+1))
	return first, err == nil && len(first) <= mostHeld, err
}

// pick gives nil if the change has been made without picking.
func (c *change) pick() (picks, error) {
	held, ok, err := c.few(c.Selection)
	switch {
	case err != nil:
		return nil, err
	case ok && !repeatsRow(held):
		return &heldPicks{c, held}, nil
	case c.Clears:
		return everyRow{&heldPicks{change: c}}, nil
	}
	return c.spoolPicks()
}

// everyRow picks all of a table's rows without reading them. SQLite then frees whole pages.
type everyRow struct{ *heldPicks }

func (c everyRow) delete() (int64, error) { return c.DB.Exec(c.ctx, "DELETE FROM "+c.Table.SQL()) }

func repeatsRow(picked [][]value.Value) bool {
	for i, row := range picked {
		id := row[dml.RowIDColumn]
		isSameRow := func(other []value.Value) bool { return other[dml.RowIDColumn] == id }
		if !id.IsNull() && slices.ContainsFunc(picked[:i], isSameRow) {
			return true
		}
	}
	return false
}

func (*heldPicks) release() error { return nil }

// byID ends a statement about the row whose id is the first parameter.
const byID = " WHERE " + catalog.RowID + " = ?1"

func (c *heldPicks) rowsOf(action int, before bool) (rows.Cursor, error) {
	var own [][]value.Value
	for _, row := range c.rows {
		if row[dml.ActionColumn].Int() != int64(action) {
			continue
		}
		if before {
			stored, err := c.DB.Row(context.Background(),
				"SELECT "+storedColumns(c.Table, "t")+" FROM "+c.Table.SQL()+" AS t"+byID, row[dml.RowIDColumn])
			if err != nil {
				return nil, err
			}
			row = slices.Concat(row, stored)
		}
		own = append(own, row)
	}
	return rows.Slice(own), nil
}

func (c *heldPicks) delete() (int64, error) {
	var ids [][]value.Value
	for _, row := range c.rows {
		if c.Actions[row[dml.ActionColumn].Int()].Verb == dml.Deleting {
			ids = append(ids, row[dml.RowIDColumn:][:1])
		}
	}
	return c.execEach("DELETE FROM "+c.Table.SQL()+byID, ids)
}

func (c *heldPicks) assignment(source *rows.Source, ordinals []int) (step, error) {
	cursor, err := source.Open(c.ctx)
	if err != nil {
		return nil, err
	}
	assigned, err := rows.Collect(cursor)
	return func() (int64, error) { return c.execEach(c.updateSQL(ordinals, "?")+byID, assigned) }, err
}

func (c *heldPicks) execEach(sql string, arguments [][]value.Value) (total int64, err error) {
	for _, args := range arguments {
		n, err := c.DB.Exec(context.Background(), sql, args...)
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}
