package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// IndexName is the SQLite name of the index that serves constraint c.
func IndexName(t *catalog.Table, c *catalog.Constraint) string {
	return fmt.Sprintf("%s_%08x", OwnName("index", t), uint32(xxh3.HashString(c.Name)))
}

// EveryIndex chooses all constraints.
func EveryIndex(*catalog.Constraint) bool { return true }

// CreateIndexes makes the missing SQLite indexes of the chosen constraints. Duplicates give a *ConstraintError.
func (db *DB) CreateIndexes(ctx context.Context, t *catalog.Table, chosen func(*catalog.Constraint) bool) error {
	for i := range t.Constraints {
		c := &t.Constraints[i]
		if !t.HasIndex(c) || !chosen(c) {
			continue
		}
		if err := db.Do(ctx, indexSQL(t, c)); err != nil {
			return err
		}
	}
	return nil
}

func indexSQL(t *catalog.Table, c *catalog.Constraint) string {
	unique := ""
	if c.Kind.IsKey() {
		unique = "UNIQUE "
	}
	sql := fmt.Sprintf("CREATE %sINDEX IF NOT EXISTS %s.%s ON %s (%s)",
		unique, t.SQLiteSchema(), IndexName(t, c), catalog.Quote(t.Storage), keyList(t, c))
	if len(c.Filter) > 0 {
		sql += " WHERE " + FilterSQL(t, c, "")
	}
	return sql
}

// Reindex stores t, which has the stored columns and the row key of the table with its ID, and brings the indexes into
// line.
func (db *DB) Reindex(ctx context.Context, t *catalog.Table) error {
	return db.Atomic(func() error {
		kept := map[string]bool{}
		for i := range t.Constraints {
			if c := &t.Constraints[i]; t.HasIndex(c) {
				kept[indexSQL(t, c)] = true
			}
		}
		old := db.Catalog.Tables[t.ID]
		if err := db.DropIndexes(old, func(c *catalog.Constraint) bool { return !kept[indexSQL(old, c)] }); err != nil {
			return err
		}
		if err := db.DropTriggers(); err != nil {
			return err
		}
		if err := db.CreateIndexes(ctx, t, EveryIndex); err != nil {
			return err
		}
		return db.putTable(t)
	})
}

// DropIndexes removes the SQLite indexes of the chosen constraints.
func (db *DB) DropIndexes(t *catalog.Table, chosen func(*catalog.Constraint) bool) error {
	for i := range t.Constraints {
		if c := &t.Constraints[i]; t.HasIndex(c) && chosen(c) {
			if err := db.Script("DROP INDEX IF EXISTS " + t.SQLiteSchema() + "." + IndexName(t, c)); err != nil {
				return err
			}
		}
	}
	return nil
}

// keyList is the SQL of the terms of a key or an index.
func keyList(t *catalog.Table, c *catalog.Constraint) string {
	var terms, tails []string
	for _, position := range t.Positions(c.Columns) {
		column := &t.Columns[position]
		operand := catalog.Quote(column.Storage)
		terms = append(terms, t.KeyTerm(c, column, operand))
		if c.Kind.IsKey() && column.Type.Collation.IgnoreCase {
			tails = append(tails, TailTerm(column, operand))
		}
	}
	return strings.Join(append(terms, tails...), ", ")
}

// TailTerm tells apart the texts that KeyTerm cannot, because SQLite's NOCASE reads no further than a NUL character.
func TailTerm(column *catalog.Column, operand string) string {
	text := operand
	if column.Type.Collation.IgnoreTrailingSpaces {
		text = "rtrim(" + operand + ")"
	}
	return "CASE WHEN instr(" + operand + ", char(0)) THEN lower(" + text + ") ELSE 0 END"
}

// MigrateIndexes builds again those of a table's keys that release 0.1.0 made without their TailTerms.
func (db *DB) MigrateIndexes(ctx context.Context, t *catalog.Table) error {
	for i := range t.Constraints {
		c := &t.Constraints[i]
		ignoresCase := func(column int) bool { return t.Columns[column].Type.Collation.IgnoreCase }
		if !t.HasIndex(c) || !c.Kind.IsKey() || !slices.ContainsFunc(t.Positions(c.Columns), ignoresCase) {
			continue
		}
		const outdated = "SELECT count(*) FROM main.sqlite_schema WHERE name = ? AND NOT instr(sql, ', char(0)) THEN ')"
		found, err := db.integer(outdated, value.OfText(IndexName(t, c)))
		if err != nil {
			return err
		}
		if found == 0 {
			continue
		}
		db.OnRollback(func() { clear(db.derived) }) // so that the next write looks again
		if err := db.Script("DROP INDEX main." + IndexName(t, c)); err != nil {
			return err
		}
		if err := db.Do(ctx, indexSQL(t, c)); err != nil {
			return err
		}
	}
	return nil
}

// FilterSQL is the condition under which a row is in a filtered index; it is true for any other index.
func FilterSQL(t *catalog.Table, c *catalog.Constraint, qualifier string) string {
	if len(c.Filter) == 0 {
		return "1"
	}
	tests := make([]string, len(c.Filter))
	for i, test := range c.Filter {
		column := &t.Columns[t.Column(t.Dialect, test.Column)]
		tests[i] = t.KeyTerm(&catalog.Constraint{}, column, qualifier+catalog.Quote(column.Storage)) + " " + test.SQL
	}
	return strings.Join(tests, " AND ")
}
