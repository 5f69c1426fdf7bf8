package sqlite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

var (
	// ErrAdopted is a change to the schema of a table that another program made. It takes the table's name.
	ErrAdopted = &diag.Kind{
		Text: "table {1} was made by another program, and copyinto leaves its schema alone",
		Gap:  true,
	}
	errTooWide = &diag.Kind{
		Text: "column {1} of table {2}, which another program made, cannot keep a number of more than 15 digits",
		Gap:  true,
	}
)

// adopter is the dialect whose names and types describe other programs' tables.
const adopter = dialect.Snowflake

// firstAdoptedID is above any ID that is given out. An adopted table's comes
// from its SQL, so that it is the same in every run without a write to the file.
const firstAdoptedID = 1 << 30

// adopt describes the tables and views that other programs made.
func (db *DB) adopt(c *catalog.Catalog, schema map[string]relation) error {
	adopted := map[string]*catalog.Table{}
	for _, name := range slices.Sorted(maps.Keys(schema)) {
		t := &catalog.Table{Name: catalog.Home[adopter], Dialect: adopter, Storage: name, Adopted: true}
		t.Name.Object = name
		t.ID = firstAdoptedID + int64(xxh3.HashString(schema[name].sql)%(firstAdoptedID/2))
		for c.Tables[t.ID] != nil {
			t.ID++
		}
		if db.adoptColumns(t) != nil {
			continue // a broken view, or a virtual table whose module is not here
		}
		if err := db.adoptKeys(t, schema[name].view); err != nil {
			return err
		}
		adopted[strings.ToLower(name)] = t
		c.PutTable(t)
	}
	for _, t := range adopted {
		if err := errors.Join(db.adoptForeignKeys(t, adopted), db.guardAgainstAffinity(t)); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) adoptColumns(t *catalog.Table) error {
	key := catalog.Constraint{Kind: catalog.PrimaryKey, Name: "PK_" + t.Storage, Enforced: true}
	keyColumns := map[int64]string{}
	const columns = `SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?, 'main') WHERE hidden <> 1`
	err := db.Each(context.Background(), columns, func(row []value.Value) error {
		name, declared := row[0].Text(), row[1].Text()
		column := catalog.Column{Name: name, Storage: name, NotNull: row[2].IsTrue(), Generated: row[5].IsTrue()}
		column.Type, column.CastAs = adoptedType(declared)
		column.Default, column.SQLiteDefault = adoptedDefault(row[3].Text())
		if row[4].Int() > 0 {
			keyColumns[row[4].Int()] = name
		}
		// SQLite fills these in, and then checks them itself.
		if column.Generated || column.SQLiteDefault != "" || row[4].IsTrue() && strings.EqualFold(declared, "INTEGER") {
			column.NotNull = false
		}
		t.Columns = append(t.Columns, column)
		if column.Type.Kind.IsTemporal() {
			return db.provideParser(column.Type)
		}
		return nil
	}, value.OfText(t.Storage))
	for _, position := range slices.Sorted(maps.Keys(keyColumns)) {
		key.Columns = append(key.Columns, keyColumns[position])
	}
	if len(key.Columns) > 0 {
		t.Constraints = append(t.Constraints, key)
	}
	return err
}

// adoptedDefault keeps a plain literal as a default like any other, and leaves anything else for SQLite to evaluate.
func adoptedDefault(sql string) (literal, native string) {
	inner, quoted := strings.CutPrefix(sql, "'")
	inner, closed := strings.CutSuffix(inner, "'")
	switch {
	case strings.EqualFold(sql, "NULL"):
		return "", ""
	case quoted && closed && !strings.ContainsAny(inner, `'\`): // a plain string
		return sql, ""
	case strings.Trim(strings.TrimPrefix(sql, "-"), "0123456789.") == "": // a number
		return sql, ""
	}
	return "", sql
}

// adoptedType follows SQLite's rules of affinity, and is stricter where the declared type is a well-known one.
func adoptedType(declared string) (t value.Type, castAs string) {
	declared = strings.ToUpper(declared)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	own := types.Of(adopter)
	known, unknown := types.Parse(adopter, declared)
	switch {
	case has("INT"):
		return types.BigInt, ""
	case has("CHAR", "CLOB", "TEXT"):
		return own.Text, ""
	case has("BLOB"):
		return own.Binary, ""
	case has("REAL", "FLOA", "DOUB"): //nolint:misspell // as SQLite has it
		return own.Float, ""
	case declared == "NUMERIC", declared == "DECIMAL", declared == "NUMBER":
		return own.Float, asReal
	case unknown != nil:
		return own.Text, asText
	case known.Kind == value.Decimal, known.Kind == value.Boolean, known.Kind == value.Binary:
		return known, ""
	case !known.Kind.IsTemporal():
		return own.Text, asText
	}
	return known, parserName(known) + "(" + asText + ")"
}

const (
	asText = "CAST(%[1]s AS TEXT)"
	asReal = "CAST(%[1]s AS REAL)"
)

func parserName(t value.Type) string { return fmt.Sprintf("%sparse_%d_%d", Prefix, t.Kind, t.Scale) }

// provideParser makes the function that reads a date, a time or a boolean, however another program spelled it.
func (db *DB) provideParser(t value.Type) error {
	settings := value.Settings{Dialect: adopter, Zone: time.UTC}
	caster, err := convert.Cast(types.Of(adopter).Text, t, convert.Explicit, settings)
	if err != nil {
		return err
	}
	return db.SetFunction(parserName(t), true, func(args []value.Value) (value.Value, error) {
		if args[0].IsNull() {
			return value.Null, nil
		}
		return caster.Apply(args[0])
	})
}

func (db *DB) adoptKeys(t *catalog.Table, view bool) error {
	name := value.OfText(t.Storage)
	withoutRowID, err := db.integer("SELECT wr FROM pragma_table_list(?) WHERE schema = 'main'", name)
	if err != nil {
		return err
	}
	t.WithoutRowID = view || withoutRowID != 0
	const keys = `SELECT l.name, l.origin, i.name
		FROM pragma_index_list(?, 'main') l, pragma_index_info(l.name, 'main') i
		WHERE l."unique" AND l.origin <> 'pk' ORDER BY l.name, i.seqno`
	current := ""
	return db.Each(context.Background(), keys, func(row []value.Value) error {
		if index := row[0].Text(); index != current {
			key := catalog.Constraint{Kind: catalog.UniqueIndex, Name: index, Enforced: true}
			if row[1].Text() == "u" {
				key.Kind, key.Name = catalog.Unique, "UQ_"+strings.TrimPrefix(index, "sqlite_autoindex_")
			}
			t.Constraints, current = append(t.Constraints, key), index
		}
		if !row[2].IsNull() {
			key := &t.Constraints[len(t.Constraints)-1]
			key.Columns = append(key.Columns, row[2].Text())
		}
		return nil
	}, name)
}

var adoptedActions = map[string]catalog.Action{
	"CASCADE":     catalog.Cascade,
	"SET NULL":    catalog.SetNull,
	"SET DEFAULT": catalog.SetDefault,
}

// adoptForeignKeys leaves out a key whose parent table or columns are missing, as there is nothing to check it against.
func (db *DB) adoptForeignKeys(t *catalog.Table, adopted map[string]*catalog.Table) error {
	const query = `SELECT id, seq, "table", "from", "to", on_update, on_delete FROM pragma_foreign_key_list(?, 'main') ORDER BY id, seq`
	var keys []catalog.Constraint
	var parents []*catalog.Table
	err := db.Each(context.Background(), query, func(row []value.Value) error {
		if row[1].Int() == 0 {
			keys = append(keys, catalog.Constraint{
				Kind:     catalog.ForeignKey,
				Name:     "FK_" + t.Storage + "_" + strconv.FormatInt(row[0].Int()+1, 10),
				Enforced: true,
				OnUpdate: adoptedActions[row[5].Text()], OnDelete: adoptedActions[row[6].Text()],
			})
			parents = append(parents, adopted[strings.ToLower(row[2].Text())])
		}
		key := &keys[len(keys)-1]
		key.Columns = append(key.Columns, row[3].Text())
		if !row[4].IsNull() {
			key.ReferencedColumns = append(key.ReferencedColumns, row[4].Text())
		}
		return nil
	}, value.OfText(t.Storage))
	for i, key := range keys {
		parent := parents[i]
		if parent == nil {
			continue
		}
		if primary := parent.PrimaryKey(); key.ReferencedColumns == nil && primary != nil {
			key.ReferencedColumns = primary.Columns
		}
		complete := len(key.ReferencedColumns) == len(key.Columns)
		if complete && !slices.Contains(parent.Positions(key.ReferencedColumns), -1) {
			key.References = parent.ID
			t.Constraints = append(t.Constraints, key)
			inheritTypes(t, parent, &key)
		}
	}
	return err
}

// inheritTypes gives the columns of a foreign key that declare no type of their own their parent's.
func inheritTypes(t, parent *catalog.Table, key *catalog.Constraint) {
	referenced := parent.Positions(key.ReferencedColumns)
	for i, position := range t.Positions(key.Columns) {
		if column := &t.Columns[position]; column.CastAs != "" && column.Type.Kind == value.Text {
			column.Type, column.CastAs = parent.Columns[referenced[i]].Type, parent.Columns[referenced[i]].CastAs
		}
	}
}
