package run

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// columnView gives the sys views with a row for each column or type, and nil for any other.
func columnView(in *inventory, view string) *listing {
	only := func(keep func(column) bool) []column {
		return slices.DeleteFunc(columnsOf(in.tables()), func(c column) bool { return !keep(c) })
	}
	switch view {
	case "COLUMNS", "ALL_COLUMNS":
		return in.allColumns(view, sysColumn)
	case "IDENTITY_COLUMNS":
		return list(in, only(func(c column) bool { return c.Identity != nil }), column{}, sysIdentityColumn)
	case "COMPUTED_COLUMNS":
		return list(in, only(func(c column) bool { return c.Computed != "" }), column{}, func(r *row, c column) {
			sysColumn(r, c)
			r.text("definition", c.Computed)
			r.flag("is_persisted", c.Persisted)
		})
	case "SYSCOLUMNS":
		return in.allColumns(view, func(r *row, c column) {
			r.text("name", c.Name)
			r.number("id", c.of.id)
			r.number("colid", c.ordinal)
			r.numberIf("xtype", systemTypes[dataType(c.Type)], !c.of.isShipped())
			r.numberIf("length", storageSize(c.Type), !c.of.isShipped())
			r.flag("isnullable", !c.NotNull)
		})
	case "INDEX_COLUMNS":
		return list(in, keyColumns(in.indexes()), column{}, func(r *row, c column) {
			r.number("object_id", c.of.parent)
			r.number("index_id", indexID(c.of))
			r.number("index_column_id", c.ordinal)
			r.number("column_id", in.columnID(c.of.parent, c.Name))
			r.number("key_ordinal", c.ordinal)
			r.flag("is_included_column", false)
		})
	case "FOREIGN_KEY_COLUMNS":
		blank := column{of: entry{constraint: &catalog.Constraint{}}, ordinal: 1}
		return list(in, keyColumns(ofKind(parts(in.tables()), catalog.Kind(catalog.ForeignKey))), blank,
			sysForeignKeyColumn)
	case "TYPES", "TABLE_TYPES", "SYSTYPES":
		return listTypes(in, view)
	}
	return nil
}

// columnID is a column's place in its table, from 1; 0 when there is none.
func (in *inventory) columnID(table int64, name string) int64 {
	if t := in.Scope.Catalog.Tables[table]; t != nil {
		return int64(slices.Index(t.ColumnNames(), name) + 1)
	}
	return 0
}

func sysForeignKeyColumn(r *row, c column) {
	key, referenced := c.of.constraint, ""
	if int(c.ordinal) <= len(key.ReferencedColumns) {
		referenced = key.ReferencedColumns[c.ordinal-1]
	}
	r.number("constraint_object_id", c.of.id)
	r.number("constraint_column_id", c.ordinal)
	r.number("parent_object_id", c.of.parent)
	r.number("parent_column_id", r.in.columnID(c.of.parent, c.Name))
	r.number("referenced_object_id", key.References)
	r.number("referenced_column_id", r.in.columnID(key.References, referenced))
}

func sysIdentityColumn(r *row, c column) {
	sysColumn(r, c)
	identity, last := catalog.Identity{}, value.Null
	if c.Identity != nil {
		identity = *c.Identity
		if current, used := r.in.DB.Counter(c.Identity).Current(); used {
			last = value.OfInt(current)
		}
	}
	r.add("seed_value", types.BigInt, value.OfInt(identity.Start))
	r.add("increment_value", types.BigInt, value.OfInt(identity.Step))
	r.add("last_value", types.BigInt, last)
}

func sysColumn(r *row, c column) {
	t, typed := c.Type, !c.of.isShipped()
	r.number("object_id", c.of.id)
	r.text("name", c.Name)
	r.number("column_id", c.ordinal)
	system, user := typeIDs(c.Column)
	r.numberIf("system_type_id", system, typed)
	r.numberIf("user_type_id", user, typed)
	r.numberIf("max_length", storageSize(t), typed)
	if t.Kind.IsExact() {
		t.Precision = types.Digits(t)
	}
	r.numberIf("precision", int64(t.Precision), typed)
	r.numberIf("scale", int64(t.Scale), typed)
	r.optionalText("collation_name", types.CollationName(t))
	r.flag("is_nullable", !c.NotNull)
	r.flag("is_identity", c.Identity != nil)
	r.flag("is_computed", c.Computed != "")
	defaultID := int64(0)
	if c.DefaultName != "" {
		defaultID = partID(c.of.id, firstDefault+c.ordinal-1)
	}
	r.number("default_object_id", defaultID)
}
