package sink

import (
	"context"
	"fmt"
	"slices"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// lostParents are the entries of a foreign key's log after from, up to to, that were deleted or that were given another
// key.
type lostParents struct {
	foreignKey
	from, to int64
	deleted  bool
}

// entries is the condition that finds them in the log.
func (l lostParents) entries() string {
	return fmt.Sprintf("rowid > ?1 AND rowid <= ?2 AND deleted = %t", l.deleted)
}

// cascade applies the foreign keys' actions until they lose no more parents.
func (m *modification) cascade(ctx context.Context) error {
	done := slices.Clone(m.earlier)
	for progress := true; progress; {
		progress = false
		for i, key := range m.references {
			if key.OnDelete == "" && key.OnUpdate == "" {
				continue
			}
			last, err := key.lastLogged(ctx, m.db)
			if err != nil {
				return err
			}
			if last == done[i] {
				continue
			}
			// Deletions go first: the key of a deleted parent may be the new key of another, whose children are to
			// stay.
			if err := m.act(ctx, key.OnDelete, lostParents{key, done[i], last, true}); err != nil {
				return err
			}
			if err := m.act(ctx, key.OnUpdate, lostParents{key, done[i], last, false}); err != nil {
				return err
			}
			done[i], progress = last, true
		}
	}
	return nil
}

// act does to the children of some lost parents what their foreign key says.
func (m *modification) act(ctx context.Context, action catalog.Action, lost lostParents) error {
	columns := list(operands(lost.child, "", lost.Columns))
	update := "UPDATE " + lost.child.SQL() + " AS child SET (" + columns + ") = "
	if action == "" {
		return nil
	}
	if err := m.announce(action, lost); err != nil {
		return err
	}
	switch {
	case action == catalog.SetDefault:
		return diag.NotSupported.New("SET DEFAULT, the action of foreign key " + lost.Name + ",")
	case action == catalog.SetNull:
		nulls := list(slices.Repeat([]string{"NULL"}, len(lost.Columns)))
		return m.updateChildren(ctx, lost, update+"("+nulls+") WHERE "+lost.refersToLost(lost.entries()))
	case lost.deleted:
		sql := "DELETE FROM " + lost.child.SQL() + " AS child WHERE " + lost.refersToLost(lost.entries())
		return m.write(ctx, m.targetOf(lost.child), func() error {
			return m.db.Do(ctx, sql, value.OfInt(lost.from), value.OfInt(lost.to))
		})
	}
	if err := m.inheritWidth(lost.foreignKey); err != nil {
		return err
	}
	log := "(SELECT * FROM temp." + lost.parentLog() + " WHERE " + lost.entries() + ") log"
	old := list(lost.folds(operands(lost.child, "child.", lost.Columns)))
	joined := " FROM " + log + " WHERE " + lost.seekChildren(lost.entries()) +
		"(" + old + ") = (" + list(lost.logColumns("log.old")) + ")"
	return m.updateChildren(ctx, lost, update+"("+list(lost.logColumns("log.new"))+")"+joined)
}

func (m *modification) announce(action catalog.Action, lost lostParents) error {
	if m.Cascading == nil {
		return nil
	}
	var columns []int
	if action != catalog.Cascade || !lost.deleted {
		columns = lost.child.Positions(lost.Columns)
	}
	bounds := []value.Value{value.OfInt(lost.from), value.OfInt(lost.to)}
	return m.Cascading(lost.child, columns, lost.refersToLost(lost.entries()), bounds)
}

func (m *modification) targetOf(t *catalog.Table) *target {
	return m.reached[slices.IndexFunc(m.reached, func(d *target) bool { return d.table.ID == t.ID })]
}

// inheritWidth prepares a child's columns for the wide decimals that its parent's may give them.
func (m *modification) inheritWidth(key foreignKey) error {
	parent := m.db.Catalog.Tables[key.parent.ID]
	own := key.child.Positions(key.Columns)
	for i, position := range parent.Positions(key.ReferencedColumns) {
		if !parent.Columns[position].Wide {
			continue
		}
		if err := m.db.MarkWide(key.child.ID, own[i]); err != nil {
			return err
		}
	}
	return nil
}

// updateChildren runs an UPDATE of a foreign key's columns, and judges each row that it changes.
func (m *modification) updateChildren(ctx context.Context, lost lostParents, sql string) error {
	child := lost.child
	judge, err := m.Judge(child, child.Positions(lost.Columns))
	if err != nil {
		return err
	}
	changed := make([]string, len(child.Columns))
	for i, column := range child.Columns {
		changed[i] = "NULL"
		if column.Storage != "" {
			changed[i] = catalog.Quote(column.Storage)
		}
	}
	return m.write(ctx, m.targetOf(child), func() error {
		cursor, err := m.db.Query(ctx, sql+" RETURNING "+list(changed), value.OfInt(lost.from), value.OfInt(lost.to))
		if err != nil {
			return err
		}
		return rows.Each(cursor, judge)
	})
}
