package run

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Scripts ask after one object at every step. Such a query lists only the part of the catalog that could answer it.

// lookupColumns are a view's columns that hold the name, or the ID, of the table or object that gives rise to a row,
// or of one of its constraints. An ID may also be that of a trigger's table.
type lookupColumns struct{ names, ids []string }

var (
	byObject   = lookupColumns{[]string{"name"}, []string{"object_id", "parent_object_id", "parent_id"}}
	byObjectID = lookupColumns{ids: []string{"object_id"}}
	byTable    = lookupColumns{names: []string{"TABLE_NAME"}}
	byKey      = lookupColumns{names: []string{"TABLE_NAME", "CONSTRAINT_NAME"}}
)

var lookups = map[string]lookupColumns{
	"sys.objects": byObject, "sys.all_objects": byObject, "sys.tables": byObject, "sys.views": byObject,
	"sys.procedures": byObject, "sys.triggers": byObject, "sys.sequences": byObject, "sys.synonyms": byObject,
	"sys.key_constraints": byObject, "sys.foreign_keys": byObject, "sys.check_constraints": byObject,
	"sys.default_constraints": byObject, "sys.external_tables": byObject, "sys.indexes": byObject,

	"sys.columns": byObjectID, "sys.all_columns": byObjectID, "sys.identity_columns": byObjectID,
	"sys.computed_columns": byObjectID, "sys.index_columns": byObjectID, "sys.sql_modules": byObjectID,
	"sys.partitions": byObjectID, "sys.dm_db_partition_stats": byObjectID,

	"sys.foreign_key_columns": {ids: []string{"constraint_object_id", "parent_object_id"}},
	"sys.sysobjects":          {[]string{"name"}, []string{"id", "parent_obj"}},
	"sys.syscolumns":          {ids: []string{"id"}},

	"INFORMATION_SCHEMA.TABLES": byTable, "INFORMATION_SCHEMA.COLUMNS": byTable, "INFORMATION_SCHEMA.VIEWS": byTable,
	"INFORMATION_SCHEMA.TABLE_CONSTRAINTS": byKey, "INFORMATION_SCHEMA.KEY_COLUMN_USAGE": byKey,
	"INFORMATION_SCHEMA.ROUTINES": {names: []string{"ROUTINE_NAME"}},
}

// part gives what of a catalog could have rows with the wanted values, or nil if all of it could.
func (l lookupColumns) part(all *catalog.Catalog, columns []rows.Column, wanted map[int]value.Value) *catalog.Catalog {
	for i, column := range columns {
		v, isWanted := wanted[i]
		isName, isID := slices.Contains(l.names, column.Name), slices.Contains(l.ids, column.Name)
		switch {
		case !isWanted || !isName && !isID:
		case v.IsNull():
			return &catalog.Catalog{}
		case isName:
			return all.Namesakes(v.Text())
		case v.Int() > 0: // 0 is no parent, and the server's own objects are below it
			return all.Family(v.Int(), tableOfPart(v.Int()))
		}
	}
	return nil
}

// tableOfPart undoes partID.
func tableOfPart(id int64) int64 { return (id - firstPartID) >> partBits }
