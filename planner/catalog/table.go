package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
)

// Table is a table and the rules of the dialect that made it.
type Table struct {
	// ID is never reused, so a replaced table is a new table. A rename keeps it.
	ID      int64
	Name    Name
	Dialect dialect.Dialect
	// Storage is the unquoted name of the SQLite table.
	Storage     string
	Temporary   bool      `json:",omitempty"`
	Created     time.Time `json:",omitzero"`
	Comment     string    `json:",omitempty"`
	Columns     []Column
	Constraints []Constraint `json:",omitempty"`
	// Stage holds the options of Snowflake's table stage, which belong to the package that plans stages.
	Stage json.RawMessage `json:",omitempty"`
	// Tracking, unless 0, identifies the history of changes that is kept for the table's streams.
	Tracking int64 `json:",omitempty"`
	// Dynamic is set for a dynamic table, and Events for an event table.
	Dynamic *Dynamic `json:",omitempty"`
	Events  bool     `json:",omitempty"`
	// Transient changes only how a table is listed.
	Transient bool `json:",omitempty"`
	// Evolves lets a load that matches by name add columns, and drop NOT NULL from those that its files lack.
	Evolves bool `json:",omitempty"`
	// Frame is how many procedures and EXEC strings deep a #temp table or table variable was made.
	Frame int `json:"-"`
	// OfType is the ID of the table type that a variable was declared with, or 0.
	OfType int64 `json:"-"`
	// Adopted tables were made by another program, and their schema is left alone.
	Adopted bool `json:",omitempty"`
	// Inspected is set for an adopted table once each column's CastAs allows for the values that it holds.
	Inspected bool `json:"-"`
	// WithoutRowID is set for an adopted table that has no RowID.
	WithoutRowID bool `json:",omitempty"`
}

// RowID is the SQLite column that tells a table's rows apart. It may be a key's other name.
const RowID = "_rowid_"

// Column is a table's column. Expressions are kept as SQL text in the table's dialect.
type Column struct {
	Name string
	// Storage is the unquoted name of the SQLite column; "" for a computed column.
	Storage string `json:",omitempty"`
	Type    value.Type
	NotNull bool   `json:",omitempty"`
	Default string `json:",omitempty"`
	// Alias is the ID of the alias type that the column was declared with, or 0.
	Alias int64 `json:",omitempty"`
	// DefaultCalls are the functions in SQL that the default calls. Replacing or dropping one leaves it as it was.
	DefaultCalls []FrozenFunction `json:",omitempty"`
	// DefaultName names the default, which in T-SQL is a constraint.
	DefaultName string `json:",omitempty"`
	// Computed columns are not stored: whoever reads one evaluates this over the row.
	Computed string `json:",omitempty"`
	// Persisted is set where the server stores a computed column, so that a write fails if it cannot be computed.
	Persisted bool      `json:",omitempty"`
	Identity  *Identity `json:",omitempty"`
	Comment   string    `json:",omitempty"`
	// Evolution is Snowflake's record, in JSON, of the load that added the column or let it be NULL.
	Evolution string `json:",omitempty"`
	// Generated and SQLiteDefault describe an adopted column that SQLite fills in: always, or in place of NULL.
	Generated     bool   `json:"-"`
	SQLiteDefault string `json:"-"`
	// CastAs is the SQL, around %[1]s, that casts the values of an adopted column to their type's stored form; "" if
	// they have it.
	CastAs string `json:"-"`
	// Wide is set once a decimal in the column is stored as text, which SQLite cannot compare.
	Wide bool `json:",omitempty"`
}

// IsDerived reports whether the column's values follow from the rest of its row, so that no statement may give it one.
func (c *Column) IsDerived() bool { return c.Computed != "" || c.Generated }

// Identity generates a column's or a sequence's values.
type Identity struct {
	Start, Step int64
	// Shift is how far from Start a reseeded identity or an altered sequence begins. TRUNCATE and RESTART go back to
	// Start.
	Shift int64 `json:",omitempty"`
	// Min and Max bound a sequence, unless both are 0. Past one, it fails or, with Cycle, goes on from the other.
	Min, Max int64 `json:",omitempty"`
	Cycle    bool  `json:",omitempty"`
	// Counter identifies the stored counter. The store starts a new one where this is 0.
	Counter int64
}

// Afresh returns an identity that numbers as this one did at first.
func (i *Identity) Afresh() *Identity { return &Identity{Start: i.Start, Step: i.Step} }

// ConstraintKind is a kind of table constraint.
type ConstraintKind string

const (
	PrimaryKey  ConstraintKind = "PRIMARY KEY"
	Unique      ConstraintKind = "UNIQUE"
	UniqueIndex ConstraintKind = "UNIQUE INDEX"
	ForeignKey  ConstraintKind = "FOREIGN KEY"
	Check       ConstraintKind = "CHECK"
	// Index constrains nothing, but is named, made and dropped as a unique index is.
	Index ConstraintKind = "INDEX"
)

// IsKey reports whether constraints of this kind forbid duplicates.
func (k ConstraintKind) IsKey() bool { return k == PrimaryKey || k == Unique || k == UniqueIndex }

// Action is what becomes of the rows that refer to a deleted or changed key. "" refuses the change.
type Action string

const (
	Cascade    Action = "CASCADE"
	SetNull    Action = "SET NULL"
	SetDefault Action = "SET DEFAULT"
)

// Constraint is a table constraint.
type Constraint struct {
	Kind ConstraintKind
	Name string
	// Columns are those of a key or an index, or those that a CHECK reads.
	Columns  []string `json:",omitempty"`
	Enforced bool
	// Condition is a CHECK's expression.
	Condition string `json:",omitempty"`
	// Filter limits an index to the rows that pass all its tests.
	Filter []Test `json:",omitempty"`
	// Clustering is "CLUSTERED" or "NONCLUSTERED" where the definition of a key or an index says so.
	Clustering string `json:",omitempty"`
	// Disabled marks a key or an index that is not enforced until it is rebuilt.
	Disabled bool `json:",omitempty"`
	// Computed marks a key with a computed column. It is not Enforced by SQLite, but checked after each write.
	Computed bool `json:",omitempty"`
	// Untrusted marks a CHECK or a foreign key that some rows may have got past.
	Untrusted bool `json:",omitempty"`
	// IgnoreDuplicates makes an insert leave out the rows that would break this key.
	IgnoreDuplicates bool `json:",omitempty"`
	// References and ReferencedColumns are a foreign key's parent.
	References        int64    `json:",omitempty"`
	ReferencedColumns []string `json:",omitempty"`
	OnDelete          Action   `json:",omitempty"`
	OnUpdate          Action   `json:",omitempty"`
}

// Itself stands for the ID of a table in its own foreign keys, until it has one.
const Itself = -1

// Test is one condition of a filtered index.
type Test struct {
	Column string
	// SQL follows the column in SQLite's syntax, as in "IS NOT NULL".
	SQL string
}

// NameIn is the table's name as dialect d spells it.
func (t *Table) NameIn(d dialect.Dialect) Name { return t.Name.Translate(t.Dialect, d) }

// SQL is the table's quoted and qualified name in SQLite.
func (t *Table) SQL() string { return t.SQLiteSchema() + "." + Quote(t.Storage) }

// SQL reads a stored column of the table that has this alias.
func (c *Column) SQL(alias string) string {
	stored := alias + "." + Quote(c.Storage)
	if c.CastAs == "" {
		return stored
	}
	return fmt.Sprintf(c.CastAs, stored)
}

// SQLiteSchema is the SQLite database that holds the table.
func (t *Table) SQLiteSchema() string {
	if t.Temporary {
		return "temp"
	}
	return "main"
}

// IsVariable reports whether t is a T-SQL table variable.
func (t *Table) IsVariable() bool {
	return t.Temporary && t.Dialect.IsTSQL() && strings.HasPrefix(t.Name.Object, "@")
}

// Column returns the index of the column that dialect d means by name, or -1.
func (t *Table) Column(d dialect.Dialect, name string) int {
	found := -1
	for i := range t.Columns {
		switch own := t.Columns[i].Name; {
		case own == name:
			return i
		case found < 0 && (Same(d, t.Dialect, own, name) || t.Adopted && strings.EqualFold(own, name)):
			found = i
		}
	}
	return found
}

// ColumnNames lists the columns' names in order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i := range t.Columns {
		names[i] = t.Columns[i].Name
	}
	return names
}

// Positions returns the indexes of the columns that a constraint of t names.
func (t *Table) Positions(names []string) []int {
	positions := make([]int, len(names))
	for i, name := range names {
		positions[i] = t.Column(t.Dialect, name)
	}
	return positions
}

// IdentityColumn returns the index of the first identity column, or -1.
func (t *Table) IdentityColumn() int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Identity != nil })
}

// PrimaryKey returns the primary key, or nil.
func (t *Table) PrimaryKey() *Constraint {
	if i := slices.IndexFunc(t.Constraints, func(c Constraint) bool { return c.Kind == PrimaryKey }); i >= 0 {
		return &t.Constraints[i]
	}
	return nil
}

// ClusteredIndex returns the index that holds the rows on the server, or nil for a heap.
// That is the primary key, unless a definition says otherwise.
func (t *Table) ClusteredIndex() *Constraint {
	if i := slices.IndexFunc(t.Constraints, func(c Constraint) bool { return c.Clustering == "CLUSTERED" }); i >= 0 {
		return &t.Constraints[i]
	}
	if key := t.PrimaryKey(); key != nil && key.Clustering == "" {
		return key
	}
	return nil
}

// Clone returns a copy whose columns and constraints may be changed.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns = slices.Clone(t.Columns)
	clone.Constraints = slices.Clone(t.Constraints)
	for i := range clone.Constraints {
		c := &clone.Constraints[i]
		c.Columns = slices.Clone(c.Columns)
		c.ReferencedColumns = slices.Clone(c.ReferencedColumns)
		c.Filter = slices.Clone(c.Filter)
	}
	return &clone
}

// Copy gives t, which is not yet stored, the definition of another table. Its identities start afresh.
func (t *Table) Copy(original *Table) {
	copied := original.Clone()
	t.Dialect, t.Name = original.Dialect, t.Name.Translate(t.Dialect, original.Dialect)
	t.Columns, t.Constraints, t.Stage, t.Comment = copied.Columns, copied.Constraints, copied.Stage, copied.Comment
	t.Evolves = original.Evolves
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Wide, c.Generated, c.SQLiteDefault, c.CastAs = false, false, "", ""
		if c.Identity != nil {
			c.Identity = c.Identity.Afresh()
		}
	}
	for i := range t.Constraints {
		c := &t.Constraints[i]
		if c.Kind == ForeignKey && c.References == original.ID {
			c.References = Itself
		}
		// Another program's keys take many NULLs, and an expression in one is lost.
		c.Enforced = c.Enforced && !original.Adopted
	}
}

// KeyOn returns an enforced key of exactly these columns, in any order, or nil.
func (t *Table) KeyOn(columns []string) *Constraint {
	wanted := slices.Sorted(slices.Values(t.Positions(columns)))
	for i := range t.Constraints {
		c := &t.Constraints[i]
		coversEveryRow := c.Kind.IsKey() && c.Enforced && c.Filter == nil
		if coversEveryRow && slices.Equal(slices.Sorted(slices.Values(t.Positions(c.Columns))), wanted) {
			return c
		}
	}
	return nil
}

// HasConstraint reports whether a constraint or a default, but not an index, has the name that dialect d means.
func (t *Table) HasConstraint(d dialect.Dialect, name string) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return Same(d, t.Dialect, c.DefaultName, name) }) ||
		slices.ContainsFunc(t.Constraints, func(c Constraint) bool {
			return c.Kind != Index && c.Kind != UniqueIndex && Same(d, t.Dialect, c.Name, name)
		})
}

// Uses reports whether the constraint needs a column of its table.
func (c *Constraint) Uses(column string) bool {
	testsColumn := func(t Test) bool { return t.Column == column }
	return slices.Contains(c.Columns, column) || slices.ContainsFunc(c.Filter, testsColumn)
}

// MaxColumns is the most columns that a table or a query can have.
// It leaves room, below SQLite's 2,000, for the columns that a plan adds.
const MaxColumns = 1900

// TooManyColumns refuses a table of n columns.
func TooManyColumns(n int) *diag.Error {
	return diag.OverLimit.New("a table of "+strconv.Itoa(n)+" columns", strconv.Itoa(MaxColumns))
}
