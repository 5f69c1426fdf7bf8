package sink

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// target is what writing to a table needs, worked out once for all its statements.
// A field is a column's place among those that are stored.
type target struct {
	table  *catalog.Table
	stored []int
	// identityFields are filled in by counters; rowKeyField, unless -1, is SQLite's row id.
	identityFields []int
	rowKeyField    int

	// keys has the primary key first.
	keys          []*catalog.Constraint
	foreignKeys   []foreignKey
	hasPlainIndex bool
	// byMessage finds the constraint behind a refusal by SQLite or by a trigger.
	byMessage map[string]*catalog.Constraint
	// keyQueries give a row when their parameters are taken in a key.
	keyQueries map[*catalog.Constraint]string
	// guardGroup names the table's insert triggers, of which guards has each set that was needed.
	guardGroup string
	guards     map[guardChoice]sqlite.Triggers
	// spelled is set once a row has had a key beyond ASCII.
	spelled bool

	// insert starts an INSERT that keeps the rows before one that is refused; row is the SQL of one row's values.
	insert, row string
	// statements are the INSERTs by their number of rows, of which fullStride is the most.
	statements map[int]string
	fullStride int
	// pageable is set when rows may come from a scratch file.
	pageable bool
	// triggered is set for a table, but not a view, that has another program's triggers.
	triggered bool
}

func describe(db *sqlite.DB, t *catalog.Table) (*target, error) {
	return sqlite.Derived(db, t, func() (*target, error) {
		d := &target{
			table:      t,
			stored:     sqlite.StoredColumns(t),
			byMessage:  map[string]*catalog.Constraint{},
			keyQueries: map[*catalog.Constraint]string{},
			guardGroup: sqlite.OwnName("insert", t),
			guards:     map[guardChoice]sqlite.Triggers{},
			statements: map[int]string{},
		}
		d.rowKeyField = slices.Index(d.stored, t.RowKey())
		for field, column := range d.stored {
			if t.Columns[column].Identity != nil || t.Columns[column].Type == types.RowVersion {
				d.identityFields = append(d.identityFields, field)
			}
		}
		d.listConstraints(db.Catalog)
		if err := db.MigrateIndexes(context.Background(), t); err != nil {
			return nil, err
		}
		return d, d.planInserts(db)
	})
}

func (d *target) listConstraints(known *catalog.Catalog) {
	t := d.table
	for i := range t.Constraints {
		c := &t.Constraints[i]
		d.byMessage[raised(i)] = c
		switch parent := known.Tables[c.References]; {
		case isPlainIndex(c):
			d.hasPlainIndex = d.hasPlainIndex || t.HasIndex(c)
		case c.Enforced && c.Kind.IsKey():
			if c.Kind == catalog.PrimaryKey {
				d.keys = slices.Insert(d.keys, 0, c)
			} else {
				d.keys = append(d.keys, c)
			}
			for _, message := range duplicateMessages(t, c) {
				d.byMessage[message] = c
			}
		case c.Enforced && parent != nil:
			d.foreignKeys = append(d.foreignKeys, foreignKey{Constraint: c, index: i, child: t, parent: parent})
		}
	}
}

// duplicateMessages are SQLite's two wordings: it names an index that has expressions, and otherwise the columns.
func duplicateMessages(t *catalog.Table, c *catalog.Constraint) []string {
	const opening = "UNIQUE constraint failed: "
	index, columns := c.Name, make([]string, len(c.Columns))
	if !t.Adopted {
		index = sqlite.IndexName(t, c)
	}
	for i, position := range t.Positions(c.Columns) {
		columns[i] = t.Storage + "." + t.Columns[position].Storage
	}
	return []string{opening + "index '" + index + "'", opening + strings.Join(columns, ", ")}
}

func (d *target) planInserts(db *sqlite.DB) error {
	t := d.table
	terms := make([]string, len(d.stored))
	for field, column := range d.stored {
		terms[field] = "?"
		if t.Columns[column].SQLiteDefault != "" {
			terms[field] = "coalesce(?, (" + t.Columns[column].SQLiteDefault + "))"
		}
	}
	into := " INTO " + t.SQL() + " (" + sqlite.ColumnList(t, "", d.stored) + ")"
	d.insert, d.row = "INSERT OR FAIL"+into, "("+strings.Join(terms, ",")+")"
	d.fullStride = powerOfTwo(sqlite.RowsPerStatement(len(d.stored)))
	const foreignParts = `SELECT (SELECT count(*) FROM pragma_table_xinfo(?1, ?2)
			WHERE name <> '` + catalog.TrackedID + `'),
		(SELECT count(*) FROM main.sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE
			AND name NOT GLOB '` + catalog.TrackingPrefix + `*'),
		(SELECT count(*) FROM main.sqlite_schema WHERE type = 'view' AND name = ?1),
		(SELECT count(*) FROM pragma_index_list(?1, ?2) WHERE "unique" AND name NOT GLOB '` + sqlite.Prefix + `*')`
	counts, err := db.Row(context.Background(), foreignParts, value.OfText(t.Storage), value.OfText(t.SQLiteSchema()))
	if err != nil {
		return err
	}
	// OR FAIL would override what another program's triggers do about conflicts, and keep half of their work.
	triggered := counts[1].Int() > 0
	if triggered {
		d.insert, d.fullStride, d.triggered = "INSERT"+into, 1, counts[2].Int() == 0
	}
	d.pageable = !t.Adopted && !triggered && counts[0].Int() == int64(len(d.stored)) && counts[3].Int() == 0
	return nil
}

// field returns the field of a column that a constraint names, or -1.
func (d *target) field(name string) int {
	return slices.Index(d.stored, d.table.Column(d.table.Dialect, name))
}

func (d *target) fieldSQL(field int) string {
	return sqlite.ColumnList(d.table, "", d.stored[field:field+1])
}
