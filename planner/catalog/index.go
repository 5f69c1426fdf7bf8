package catalog

import (
	"slices"
	"strings"

	"copyinto/planner/value"
)

// RowKey returns the index of the column that is SQLite's row id, or -1. A primary key of one integer
// is: it needs no index, and rows come back in its order, as from a clustered index. A tracked table has
// ids of its own.
func (t *Table) RowKey() int {
	for i := range t.Constraints {
		if c := &t.Constraints[i]; t.IsRowKey(c) {
			return t.Column(t.Dialect, c.Columns[0])
		}
	}
	return -1
}

func (t *Table) IsRowKey(c *Constraint) bool {
	return c.Kind == PrimaryKey && c.Enforced && !t.Adopted && t.Tracking == 0 && len(c.Columns) == 1 &&
		t.Columns[t.Column(t.Dialect, c.Columns[0])].Type.Kind == value.Integer
}

// HasIndex reports whether a SQLite index of copyinto's making serves constraint c.
func (t *Table) HasIndex(c *Constraint) bool {
	if c.Kind == Index {
		computed := func(column int) bool { return t.Columns[column].Computed != "" }
		return len(c.Columns) > 0 && !slices.ContainsFunc(t.Positions(c.Columns), computed)
	}
	return c.Kind.IsKey() && c.Enforced && !t.Adopted && !t.IsRowKey(c)
}

// KeyTerm is the SQL that stands for a value of a column in constraint c's index: two values
// are the same key when their terms are equal. It uses only what a stock SQLite has, which folds only ASCII letters.
func (t *Table) KeyTerm(c *Constraint, column *Column, operand string) string {
	collation := column.Type.Collation
	switch {
	case column.Type.Kind == value.TimestampTZ:
		operand = strings.ReplaceAll("strftime('%s', substr($, 1, 19) || substr($, -6)) || substr($, 20, length($) - 25)", "$", operand)
	case collation.IgnoreTrailingSpaces:
		operand = "rtrim(" + operand + ")"
	}
	// A key takes one NULL only, so NULL stands as a value of a class that the column never holds.
	if c.Kind.IsKey() && !column.NotNull && !t.Adopted {
		if column.Type.Kind == value.Binary {
			operand = "ifnull(" + operand + ", 0)"
		} else {
			operand = "ifnull(" + operand + ", x'')"
		}
	}
	if collation.IgnoreCase {
		operand += " COLLATE NOCASE"
	}
	return operand
}
