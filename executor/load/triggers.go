package load

import (
	"context"

	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/value/rows"
)

// triggers keeps a batch's rows for the table's insert triggers to see.
type triggers struct {
	session  *session.Session
	table    *catalog.Table
	file     scratch.Spool
	inserted *scratch.Rows
}

// triggersOf returns nil when the load fires none.
func triggersOf(s *session.Session, p *plan.Load) *triggers {
	if !p.Policy.FireTriggers || s.Triggers == nil {
		return nil
	}
	for _, o := range s.DB.Catalog.Objects {
		if o.Kind == catalog.Trigger && o.Table == p.Target.ID {
			t := &triggers{session: s, table: p.Target}
			t.inserted = t.file.NewRows()
			return t
		}
	}
	return nil
}

func (t *triggers) fire(ctx context.Context) error {
	defer t.close()
	columns := make([]rows.Column, len(t.table.Columns))
	for i, c := range t.table.Columns {
		columns[i] = rows.Column{Name: c.Name, Type: c.Type}
	}
	return t.session.Inserted(ctx, t.table.ID, t.inserted.Source(columns), t.session.Out)
}

// close drops the rows so far.
func (t *triggers) close() {
	_ = t.file.Close() // nothing in it is wanted
	t.inserted = t.file.NewRows()
}
