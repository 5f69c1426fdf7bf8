package sink

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Change is one UPDATE, DELETE or MERGE of a table.
type Change struct {
	Verb string
	// Write updates and deletes rows. It may be undone and run again.
	Write func() error
	// Insert adds a MERGE's new rows, which no action of a foreign key reaches, and which may be the parents of others.
	Insert func() error
	// Judge returns the test of a child's row after a foreign key's action has changed these columns.
	Judge func(child *catalog.Table, columns []int) (func(row []value.Value) error, error)
	// Cascading hears that such an action is about to change these columns of the rows of "child" that meet a
	// condition, or with no columns to delete them. It may be nil.
	Cascading func(child *catalog.Table, columns []int, condition string, args []value.Value) error
}

// modification is a Change, with the tables that it can reach through cascading foreign keys.
type modification struct {
	Change
	db      *sqlite.DB
	reached []*target
	// references are the foreign keys that point at those tables.
	references []foreignKey
	// earlier is the last entry of each one's log that belongs to a statement around this one, as a trigger has.
	earlier []int64
	// unsure are the ids of the rows in which a key has taken a value that its index cannot judge.
	unsure []value.Value
}

// mostUnsure is how many such rows are looked up one by one. With more, the whole table is read.
const mostUnsure = 500

// Functions that triggers call.
const (
	// respelled takes the id of a row in which a key has taken a value that its index cannot judge.
	respelled = sqlite.Prefix + "respelled"
	// rowVersion gives the next value of a rowversion column.
	rowVersion = sqlite.Prefix + "rowversion"
)

// Modify makes a change to t, under t's keys and the foreign keys to and from it. Constraints are judged by the
// outcome, not row by row. After an error the caller must roll its savepoint back.
func Modify(ctx context.Context, db *sqlite.DB, t *catalog.Table, change Change) error {
	m := &modification{Change: change, db: db}
	if err := m.reach(t); err != nil {
		return err
	}
	if err := m.watch(ctx); err != nil {
		return err
	}
	if err := m.write(ctx, m.reached[0], change.Write); err != nil {
		return err
	}
	if err := m.cascade(ctx); err != nil {
		return err
	}
	if err := change.Insert(); err != nil {
		return err
	}
	return m.checkReferences(ctx)
}

// write runs a step that changes rows of one table, and judges that table's keys by its outcome.
func (m *modification) write(ctx context.Context, d *target, step func() error) error {
	err := m.db.Atomic(func() error {
		m.unsure = nil
		if err := step(); err != nil || m.unsure == nil {
			return err
		}
		if len(m.unsure) > mostUnsure || d.table.Adopted {
			return verifyKeys(ctx, m.db, d.table, d.keys)
		}
		return verifyKeysOf(ctx, m.db, d.table, d.keys, m.unsure)
	})
	refused := refusalOf(err)
	if refused != nil && refused.Cause == sqlite.ByKey && !d.table.Adopted {
		err = m.db.Atomic(func() error { return m.writeWithoutKeys(ctx, d, step) })
		refused = refusalOf(err)
	}
	if refused == nil {
		return err
	}
	if key := d.byMessage[refused.Message]; key != nil {
		return EndingStatement(errRefused.New(d.table.Name.Object, "it would repeat a key of "+key.Name))
	}
	return foreignViolation(d.table, refused).Err
}

func (m *modification) reach(t *catalog.Table) error {
	if slices.ContainsFunc(m.reached, func(d *target) bool { return d.table.ID == t.ID }) {
		return nil
	}
	d, err := describe(m.db, t)
	if err != nil {
		return err
	}
	m.reached = append(m.reached, d)
	for _, key := range d.referrers(m.db.Catalog) {
		m.references = append(m.references, key)
		if key.OnDelete != "" || key.OnUpdate != "" {
			if err := m.reach(key.child); err != nil {
				return err
			}
		}
	}
	return nil
}

// referrers are the enforced foreign keys that point at the table.
func (d *target) referrers(known *catalog.Catalog) (keys []foreignKey) {
	if len(d.keys) == 0 && !d.table.Adopted {
		return nil
	}
	for _, r := range known.References(d.table.ID) {
		if r.Constraint.Enforced {
			sameName := func(c catalog.Constraint) bool { return c.Name == r.Constraint.Name }
			index := slices.IndexFunc(r.Child.Constraints, sameName)
			keys = append(keys, foreignKey{Constraint: r.Constraint, index: index, child: r.Child, parent: d.table})
		}
	}
	return keys
}

// watch makes the logs, and the triggers that fill them.
func (m *modification) watch(ctx context.Context) error {
	err := m.db.SetFunction(respelled, false, func(args []value.Value) (value.Value, error) {
		if len(m.unsure) <= mostUnsure {
			m.unsure = append(m.unsure, args[0])
		}
		return value.Null, nil
	})
	if err != nil {
		return err
	}
	next := func([]value.Value) (value.Value, error) { return nextRowVersion(m.db) }
	if err := m.db.SetFunction(rowVersion, false, next); err != nil {
		return err
	}
	for _, d := range m.reached {
		if err := d.provide(m.db); err != nil {
			return err
		}
	}
	for _, key := range m.references {
		if err := key.provide(m.db); err != nil {
			return err
		}
		last, err := key.lastLogged(ctx, m.db)
		if err != nil {
			return err
		}
		m.earlier = append(m.earlier, last)
	}
	return m.installTriggers()
}

func (m *modification) installTriggers() error {
	for _, d := range m.reached {
		t, triggers := d.table, sqlite.Triggers{}
		for _, key := range d.foreignKeys {
			key.childTriggers(triggers)
		}
		for _, key := range m.references {
			if key.parent.ID == t.ID {
				key.parentTriggers(triggers)
			}
		}
		id := "NEW." + catalog.RowID
		if t.WithoutRowID {
			id = "NULL"
		}
		for i, key := range d.keys {
			olds, news := operands(t, "OLD.", key.Columns), operands(t, "NEW.", key.Columns)
			if unsure := mayHaveSpellings(t, key.Columns, news); unsure != "" {
				name := sqlite.OwnName("respelled", t) + "_" + strconv.Itoa(i)
				triggers[name] = "AFTER UPDATE OF " + list(operands(t, "", key.Columns)) + " ON " + t.SQL() +
					" WHEN " + unsure + " AND (" + list(olds) + ") IS NOT (" + list(news) + ")" +
					" BEGIN SELECT " + respelled + "(" + id + "); END"
			}
		}
		isVersion := func(c catalog.Column) bool { return c.Type == types.RowVersion }
		if i := slices.IndexFunc(t.Columns, isVersion); i >= 0 {
			update := "UPDATE " + catalog.Quote(t.Storage) +
				" SET " + catalog.Quote(t.Columns[i].Storage) + " = " + rowVersion + "()" +
				" WHERE " + catalog.RowID + " = NEW." + catalog.RowID
			triggers[sqlite.OwnName("version", t)] = "AFTER UPDATE ON " + t.SQL() + " BEGIN " + update + "; END"
		}
		if err := m.db.SetTriggers(sqlite.OwnName("modify", t), triggers); err != nil {
			return err
		}
	}
	return nil
}

// checkReferences fails if a row is left without its parent, and empties the logs.
func (m *modification) checkReferences(ctx context.Context) error {
	for _, d := range m.reached {
		for _, key := range d.foreignKeys {
			if err := key.checkChildren(ctx, m.db, m.Verb); err != nil {
				return err
			}
		}
	}
	for i, key := range m.references {
		if err := key.checkParents(ctx, m.db, m.Verb, m.earlier[i]); err != nil {
			return err
		}
	}
	return nil
}

// writeWithoutKeys is for a step that SQLite refused. It judges each row as it is written, so SET id = id + 1
// fails though its outcome is sound, and it does not say which key was repeated.
func (m *modification) writeWithoutKeys(ctx context.Context, d *target, step func() error) error {
	if err := m.constrain(ctx, d.table, nil); err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	if err := verifyKeys(ctx, m.db, d.table, d.keys); err != nil {
		return err
	}
	return m.constrain(ctx, d.table, d.table.Constraints)
}

// constrain builds a table again with these constraints, and puts back the triggers that this takes away.
func (m *modification) constrain(ctx context.Context, t *catalog.Table, constraints []catalog.Constraint) error {
	changed := m.db.Catalog.Tables[t.ID].Clone()
	changed.Constraints = constraints
	if err := Restructure(ctx, m.db, changed); err != nil {
		return err
	}
	return m.installTriggers()
}
