package sqlite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// ownMark, in a table's SQL, tells it from one of the same name that another program put in its place.
const ownMark = "/* copyinto */"

// declaredTypes gives a decimal no affinity, as any would drop digits.
var declaredTypes = map[value.Kind]string{
	value.Unknown: "",
	value.Decimal: "",
	value.Boolean: " INT",
	value.Integer: " INT",
	value.Float:   " REAL",
	value.Binary:  " BLOB",
}

// CreateTable makes a table, and the database and schema that hold it if they are new. It sets the ID and
// the storage names, after which t must not be changed. The caller sees to it that the name is free.
func (db *DB) CreateTable(t *catalog.Table) error {
	return db.Atomic(func() error {
		t.ID = db.newID(t.Temporary)
		for i := range t.Constraints {
			if t.Constraints[i].References == catalog.Itself {
				t.Constraints[i].References = t.ID
			}
		}
		if err := db.place(t); err != nil {
			return err
		}
		if err := db.build(t); err != nil {
			return err
		}
		if err := db.CreateIndexes(context.Background(), t, EveryIndex); err != nil {
			return err
		}
		return db.putTable(t)
	})
}

// place settles a table in its schema, and takes a SQLite name for it.
func (db *DB) place(t *catalog.Table) error {
	holder := catalog.Object{Name: t.Name, Dialect: t.Dialect, Temporary: t.Temporary, Created: t.Created}
	if err := db.settle(&holder); err != nil {
		return err
	}
	t.Name = holder.Name
	home, wanted := catalog.Home[t.Dialect], t.Name.Object
	switch {
	case t.Temporary:
	case !strings.EqualFold(t.Name.Database, home.Database):
		wanted = t.Name.String()
	case !strings.EqualFold(t.Name.Schema, home.Schema):
		wanted = t.Name.InDatabase()
	}
	t.Storage = freeName(wanted, db.stored.names)
	db.countName(t.Storage, +1)
	return nil
}

func (db *DB) countName(name string, change int) {
	name = strings.ToLower(name)
	db.stored.names[name] += change
	db.OnRollback(func() { db.stored.names[name] -= change })
}

func isReserved(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, Prefix) || strings.HasPrefix(name, "sqlite_") || name == catalog.RowID
}

// freeName returns wanted, or the nearest name that SQLite allows and that is not taken in any letter case.
func freeName(wanted string, taken map[string]int) string {
	wanted = strings.ReplaceAll(wanted, "\x00", "_")
	if isReserved(wanted) {
		wanted = "user " + wanted
	}
	name := wanted
	for n := 2; taken[strings.ToLower(name)] > 0; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	return name
}

// nameColumns gives every stored column a SQLite name.
func nameColumns(t *catalog.Table) {
	taken := map[string]int{}
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Storage = ""
		if c.Computed == "" {
			c.Storage = freeName(c.Name, taken)
			taken[strings.ToLower(c.Storage)]++
		}
	}
}

// build makes the SQLite table, without its indexes. NOT NULL, CHECK and
// foreign keys stay out of its SQL, as some loads must be able to skip them.
func (db *DB) build(t *catalog.Table) error {
	if len(t.Columns) > catalog.MaxColumns {
		return catalog.TooManyColumns(len(t.Columns))
	}
	nameColumns(t)
	return db.Script("CREATE TABLE " + t.SQL() + " (" + ownMark + " " + TableDefinition(t) + ")")
}

// ColumnDefinitions is the SQL of a table's stored columns. The one at index rowKey, if any, is SQLite's row id.
func ColumnDefinitions(t *catalog.Table, rowKey int) string {
	var definitions []string
	for i, c := range t.Columns {
		declared, ok := declaredTypes[c.Type.Kind]
		switch {
		case c.Computed != "":
			continue
		case i == rowKey:
			declared = " INTEGER PRIMARY KEY"
		case !ok:
			declared = " TEXT"
		}
		definitions = append(definitions, catalog.Quote(c.Storage)+declared)
	}
	return strings.Join(definitions, ", ")
}

// StoredColumns lists the indexes of the columns that an INSERT gives values to.
func StoredColumns(t *catalog.Table) []int {
	stored := make([]int, 0, len(t.Columns))
	for i := range t.Columns {
		if t.Columns[i].Storage != "" && !t.Columns[i].Generated {
			stored = append(stored, i)
		}
	}
	return stored
}

// ColumnList is the SQL that names some of a table's columns, each after the qualifier, such as "NEW.".
func ColumnList(t *catalog.Table, qualifier string, columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = qualifier + catalog.Quote(t.Columns[column].Storage)
	}
	return strings.Join(names, ", ")
}

// DropTable removes a table with its rows.
func (db *DB) DropTable(t *catalog.Table) error {
	return db.Atomic(func() error {
		if err := db.demolish(t); err != nil {
			return err
		}
		err := errors.Join(db.dropCounters(t, nil), db.forgetSpellings(t), db.dropTracking(t), db.forgetAltered(t))
		if err != nil {
			return err
		}
		return db.forget(t.ID)
	})
}

// EmptyTable removes every row of a table, with no regard to foreign keys.
func (db *DB) EmptyTable(t *catalog.Table) error {
	return db.Atomic(func() error {
		if err := errors.Join(db.dropTriggersFor(t), db.forgetSpellings(t)); err != nil {
			return err
		}
		db.Touch(t)
		return db.Script("DELETE FROM " + t.SQL())
	})
}

func (db *DB) demolish(t *catalog.Table) error {
	if err := db.dropTriggersFor(t); err != nil {
		return err
	}
	db.countName(t.Storage, -1)
	return db.Script("DROP TABLE " + t.SQL())
}

// RenameTable moves a table to t.Name, and stores the rest of t as PutTable does.
func (db *DB) RenameTable(t *catalog.Table) error {
	return db.Atomic(func() error {
		if err := db.moveAside(t); err != nil {
			return err
		}
		aside := t.SQL()
		if err := db.place(t); err != nil {
			return err
		}
		if err := db.Script("ALTER TABLE " + aside + " RENAME TO " + catalog.Quote(t.Storage)); err != nil {
			return err
		}
		return db.putTable(t)
	})
}

const movedName = Prefix + "moved"

// moveAside frees a table's SQLite name, and changes t.Storage to where the table now is.
func (db *DB) moveAside(t *catalog.Table) error {
	if t.Adopted {
		return ErrAdopted.New(t.Name.Object)
	}
	if err := db.DropTriggers(); err != nil {
		return err
	}
	db.countName(t.Storage, -1)
	from := t.SQL()
	t.Storage = movedName
	return db.Script("ALTER TABLE " + from + " RENAME TO " + t.Storage)
}

// moveRowsAside is moveAside for a table that is about to be dropped. SQLite parses its whole schema again for
// a rename, so an empty table, as a script of definitions has, is instead made afresh.
func (db *DB) moveRowsAside(t *catalog.Table) error {
	if t.Adopted || t.Tracking != 0 {
		return db.moveAside(t)
	}
	hasRows, err := db.integer("SELECT EXISTS (SELECT 1 FROM " + t.SQL() + ")")
	if err != nil {
		return err
	}
	if hasRows != 0 {
		return db.moveAside(t)
	}
	if err := db.demolish(t); err != nil {
		return err
	}
	t.Storage = movedName
	return db.Script("CREATE TABLE " + t.SQL() + " (" + TableDefinition(t) + ")")
}

// Rebuild gives the table with t's ID the columns and constraints of t. It makes a new, empty SQLite table
// and calls fill for it, and for the change log of a tracked table. Indexes come last, if fill has not made them.
func (db *DB) Rebuild(ctx context.Context, t *catalog.Table, fill Fill) error {
	return db.Atomic(func() error {
		old := db.Catalog.Tables[t.ID].Clone()
		if err := db.DropIndexes(old, EveryIndex); err != nil {
			return err
		}
		t.Storage = old.Storage
		if err := db.moveRowsAside(old); err != nil {
			return err
		}
		db.countName(t.Storage, +1)
		if err := db.build(t); err != nil {
			return err
		}
		if err := db.putTable(t); err != nil {
			return err
		}
		if err := db.refill(old, t, fill); err != nil {
			return err
		}
		restore := db.UseSmallCache()
		if err := cmp.Or(db.Script("DROP TABLE "+old.SQL()), restore()); err != nil {
			return err
		}
		return db.CreateIndexes(ctx, t, EveryIndex)
	})
}

// RenameColumn stores t, in which one column has a new name.
func (db *DB) RenameColumn(t *catalog.Table, column int) error {
	return db.Atomic(func() error {
		c := &t.Columns[column]
		if c.Storage == "" {
			return db.putTable(t)
		}
		taken := map[string]int{}
		for _, other := range slices.Concat(t.Columns[:column], t.Columns[column+1:]) {
			taken[strings.ToLower(other.Storage)]++
		}
		from := c.Storage
		c.Storage = freeName(c.Name, taken)
		if err := db.DropTriggers(); err != nil {
			return err
		}
		rename := "RENAME COLUMN " + catalog.Quote(from) + " TO " + catalog.Quote(c.Storage)
		if err := db.Script("ALTER TABLE " + t.SQL() + " " + rename); err != nil {
			return err
		}
		if t.Tracking != 0 {
			if err := db.Script("ALTER TABLE " + t.ChangeLog().SQL() + " " + rename); err != nil {
				return err
			}
		}
		return db.putTable(t)
	})
}
