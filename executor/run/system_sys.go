package run

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/planner/builtin"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// objectTypes gives the type and type_desc of each kind that sys.objects lists.
var objectTypes = map[catalog.Kind][2]string{
	catalog.TableKind:     {"U", "USER_TABLE"},
	catalog.ExternalTable: {"U", "USER_TABLE"},
	catalog.View:          {"V", "VIEW"},
	catalog.Procedure:     {"P", "SQL_STORED_PROCEDURE"},
	catalog.Trigger:       {"TR", "SQL_TRIGGER"},
	catalog.Sequence:      {"SO", "SEQUENCE_OBJECT"},
	catalog.Synonym:       {"SN", "SYNONYM"},
	"PRIMARY KEY":         {"PK", "PRIMARY_KEY_CONSTRAINT"},
	"UNIQUE":              {"UQ", "UNIQUE_CONSTRAINT"},
	"FOREIGN KEY":         {"F", "FOREIGN_KEY_CONSTRAINT"},
	"CHECK":               {"C", "CHECK_CONSTRAINT"},
	defaultKind:           {"D", "DEFAULT_CONSTRAINT"},
	systemTable:           {"S", "SYSTEM_TABLE"},
	internalTable:         {"IT", "INTERNAL_TABLE"},
	scalarFunction:        {"FN", "SQL_SCALAR_FUNCTION"},
	tableFunction:         {"IF", "SQL_INLINE_TABLE_VALUED_FUNCTION"},
	statementFunction:     {"TF", "SQL_TABLE_VALUED_FUNCTION"},
	catalog.DDLTrigger:    {"TR", "SQL_TRIGGER"},
}

// oldTypeCodes are the low bits of sysobjects.sysstat, by which old scripts tell the types apart.
var oldTypeCodes = map[string]int64{"S": 1, "V": 2, "U": 3, "P": 4, "D": 6, "TR": 8, "PK": 9, "UQ": 9, "C": 10, "F": 11}

// objectViews are the views that list some kinds of sys.objects.
var objectViews = map[string][]catalog.Kind{
	"TABLES":              {catalog.TableKind, catalog.ExternalTable},
	"VIEWS":               {catalog.View},
	"PROCEDURES":          {catalog.Procedure},
	"SEQUENCES":           {catalog.Sequence},
	"SYNONYMS":            {catalog.Synonym},
	"KEY_CONSTRAINTS":     {"PRIMARY KEY", "UNIQUE"},
	"FOREIGN_KEYS":        {"FOREIGN KEY"},
	"CHECK_CONSTRAINTS":   {"CHECK"},
	"DEFAULT_CONSTRAINTS": {defaultKind},
	"EXTERNAL_TABLES":     {catalog.ExternalTable},
}

// declaredViews are the views that list the names of what housekeeping declared.
var declaredViews = map[string][]catalog.Kind{
	"SYMMETRIC_KEYS": {masterKey, "SYMMETRIC KEY"}, "CERTIFICATES": {"CERTIFICATE"}, "CREDENTIALS": {"CREDENTIAL"},
	"DATABASE_PRINCIPALS": {"USER", "ROLE", "APPLICATION ROLE"}, "SERVER_PRINCIPALS": {"LOGIN", "SERVER ROLE"},
	"SQL_LOGINS": {"LOGIN"}, "STATS": {"STATISTICS"},
	"PARTITION_FUNCTIONS": {"PARTITION FUNCTION"}, "PARTITION_SCHEMES": {"PARTITION SCHEME"}, "FILEGROUPS": {filegroup},
	"XML_SCHEMA_COLLECTIONS": {schemaCollection}, "FULLTEXT_CATALOGS": {"FULLTEXT CATALOG"},
}

// allObjects lists what scripts have put in sys.objects.
func (in *inventory) allObjects() []entry {
	tables := in.tables()
	all := slices.Concat(tables, in.objects(catalog.View, catalog.Procedure, catalog.Trigger, catalog.Sequence,
		catalog.Synonym, catalog.ExternalTable, catalog.Function), parts(tables))
	return slices.DeleteFunc(all, func(e entry) bool { return objectTypes[e.kind][0] == "" })
}

// sysView returns nil for a view that it does not have.
func sysView(in *inventory, view string) *listing {
	if kinds, found := objectViews[view]; found {
		return listObjects(in, ofKind(in.allObjects(), kinds...), view)
	}
	if kinds, found := declaredViews[view]; found {
		return list(in, append(in.undeclaredIn(view), in.objects(kinds...)...), entry{}, func(r *row, e entry) {
			r.text("name", e.name.Object)
			if view == "SYMMETRIC_KEYS" {
				r.number("symmetric_key_id", keyID(e))
			}
			if builtin.HasColumn(in.dialect, "sys."+view, "create_date") {
				r.moment("create_date", e.created)
			}
		})
	}
	switch view {
	case "OBJECTS", "ALL_OBJECTS":
		return listObjects(in, slices.Concat(in.allObjects(), in.shippedIn(view)), view)
	case "TRIGGERS":
		return listObjects(in, in.objects(catalog.Trigger, catalog.DDLTrigger), view)
	case "EXTENDED_PROPERTIES":
		return listLabels(in)
	case "SYSTEM_OBJECTS":
		return listObjects(in, shippedObjects().objects, view)
	case "SYSTEM_VIEWS":
		return listObjects(in, ofKind(slices.Clone(shippedObjects().objects), catalog.View), view)
	case "DM_EXEC_SESSIONS":
		return listOwnSession(in)
	case "SYSOBJECTS":
		return list(in, slices.Concat(in.allObjects(), in.shippedIn(view)), entry{}, func(r *row, e entry) {
			r.text("name", e.name.Object)
			r.number("id", e.id)
			r.text("xtype", objectTypes[e.kind][0])
			r.text("type", objectTypes[e.kind][0])
			r.number("parent_obj", e.parent)
			r.number("sysstat", oldTypeCodes[objectTypes[e.kind][0]])
			r.moment("crdate", e.created)
			r.moment("refdate", e.created)
		})
	case "DATABASES":
		return list(in, in.databases(), entry{}, sysDatabase)
	case "SYSDATABASES":
		return list(in, in.databases(), entry{}, func(r *row, e entry) {
			r.text("name", e.name.Database)
			r.number("dbid", e.id)
			r.moment("crdate", e.created)
		})
	case "TIME_ZONE_INFO":
		return listTimeZones(in)
	case "SCHEMAS":
		return list(in, in.schemas(), entry{}, func(r *row, e entry) {
			r.text("name", e.name.Schema)
			r.number("schema_id", e.id)
		})
	case "INDEXES":
		return listIndexes(in)
	case "PARTITIONS":
		return listPartitions(in, "rows")
	case "DM_DB_PARTITION_STATS":
		return listPartitions(in, "row_count")
	case "SQL_MODULES":
		modules := in.objects(catalog.View, catalog.Procedure, catalog.Trigger, catalog.Function)
		return list(in, modules, entry{}, func(r *row, e entry) {
			r.number("object_id", e.id)
			r.text("definition", in.sourceText(e))
		})
	}
	return cmp.Or(columnView(in, view), externalView(in, view))
}

// sourceText is what sys.sql_modules and OBJECT_DEFINITION give.
func (in *inventory) sourceText(e entry) string {
	if e.kind == catalog.View {
		return in.viewText(e)
	}
	return e.definition
}

func keyID(e entry) int64 {
	const masterKeyID, firstUserKeyID = 101, 256
	if e.kind == masterKey {
		return masterKeyID
	}
	return firstUserKeyID + e.id
}

func listObjects(in *inventory, objects []entry, view string) *listing {
	schemas := in.schemas()
	return list(in, objects, entry{}, func(r *row, e entry) {
		schema, _ := named(schemas, e.name.Schema)
		r.text("name", e.name.Object)
		r.number("object_id", e.id)
		if view != "TRIGGERS" {
			r.number("schema_id", schema.id)
			r.number("parent_object_id", e.parent)
		}
		r.text("type", objectTypes[e.kind][0])
		r.text("type_desc", objectTypes[e.kind][1])
		r.moment("create_date", e.created)
		r.flag("is_ms_shipped", e.isShipped())
		constraint := e.constraint
		if constraint == nil {
			constraint = &catalog.Constraint{}
		}
		switch view {
		case "TABLES":
			r.flag("is_external", e.kind == catalog.ExternalTable)
			// No table of these sorts can be made.
			r.number("temporal_type", 0)
			r.text("temporal_type_desc", "NON_TEMPORAL_TABLE")
			for _, sort := range []string{"is_node", "is_edge", "is_tracked_by_cdc"} {
				r.flag(sort, false)
			}
		case "EXTERNAL_TABLES":
			sysExternalTable(r, e)
		case "TRIGGERS":
			sysTrigger(r, e)
		case "KEY_CONSTRAINTS":
			r.number("unique_index_id", indexID(e))
		case "FOREIGN_KEYS":
			r.number("referenced_object_id", constraint.References)
			r.flag("is_not_trusted", constraint.Untrusted || !constraint.Enforced)
			r.flag("is_disabled", !constraint.Enforced)
		case "CHECK_CONSTRAINTS":
			r.text("definition", e.definition)
			r.flag("is_not_trusted", constraint.Untrusted || !constraint.Enforced)
			r.flag("is_disabled", !constraint.Enforced)
		case "DEFAULT_CONSTRAINTS":
			r.number("parent_column_id", e.id%partsPerTable-firstDefault+1)
			r.text("definition", e.definition)
		}
	})
}

func sysTrigger(r *row, e entry) {
	var traits session.TriggerTraits
	if e.object != nil && r.in.err == nil {
		traits, r.in.err = r.in.Traits(e.object)
	}
	r.either("parent_class_desc", e.kind == catalog.DDLTrigger, "DATABASE", "OBJECT_OR_COLUMN")
	r.number("parent_id", e.parent)
	r.flag("is_disabled", traits.Disabled)
	r.flag("is_instead_of_trigger", traits.InsteadOf)
}

func sysDatabase(r *row, e entry) {
	r.text("name", e.name.Database)
	r.number("database_id", e.id)
	r.moment("create_date", e.created)
	r.text("collation_name", r.in.collationOf(e.name.Database))
	r.number("state", 0)
	r.text("state_desc", "ONLINE")
}

func (in *inventory) indexes() []entry {
	return ofKind(parts(in.tables()), "PRIMARY KEY", "UNIQUE", catalog.Kind(catalog.UniqueIndex),
		catalog.Kind(catalog.Index))
}

const heapID, clusteredID, nonclusteredID = 0, 1, 2

func indexID(index entry) int64 {
	if index.clustered {
		return clusteredID
	}
	return nonclusteredID + index.id%partsPerTable
}

// rowsIndexID is that of the index which holds a table's rows.
func rowsIndexID(table entry) int64 {
	if table.table != nil && table.table.ClusteredIndex() != nil {
		return clusteredID
	}
	return heapID
}

// listIndexes gives a table with no clustered index a row for its heap.
func listIndexes(in *inventory) *listing {
	indexes := in.indexes()
	for _, t := range in.tables() {
		if rowsIndexID(t) == heapID {
			indexes = append(indexes, entry{parent: t.id})
		}
	}
	return list(in, indexes, entry{}, func(r *row, e entry) {
		kind, id := catalog.ConstraintKind(e.kind), int64(heapID)
		if e.constraint != nil {
			id = indexID(e)
		}
		r.number("object_id", e.parent)
		r.optionalText("name", e.name.Object)
		r.number("index_id", id)
		r.number("type", min(id, nonclusteredID))
		r.text("type_desc", [...]string{"HEAP", "CLUSTERED", "NONCLUSTERED"}[min(id, nonclusteredID)])
		r.flag("is_unique", kind.IsKey())
		r.flag("is_primary_key", kind == catalog.PrimaryKey)
		r.flag("is_unique_constraint", kind == catalog.Unique)
		r.optionalText("filter_definition", filterOf(e.constraint))
		r.flag("has_filter", filterOf(e.constraint) != "")
		r.flag("is_disabled", e.constraint != nil && e.constraint.Disabled)
		r.flag("ignore_dup_key", e.constraint != nil && e.constraint.IgnoreDuplicates)
	})
}

// filterOf spells a filtered index's condition, and is "" for any other.
func filterOf(index *catalog.Constraint) string {
	if index == nil || index.Filter == nil {
		return ""
	}
	var tests []string
	for _, test := range index.Filter {
		tests = append(tests, "["+strings.ReplaceAll(test.Column, "]", "]]")+"] "+test.SQL)
	}
	return "(" + strings.Join(tests, " AND ") + ")"
}

// listPartitions has a row for each table's rows, and one for each of its other indexes.
func listPartitions(in *inventory, countColumn string) *listing {
	type partition struct{ table, index, rows int64 }
	var partitions []partition
	indexes := in.indexes()
	for _, t := range in.tables() {
		count := in.rowCount(t)
		partitions = append(partitions, partition{t.id, rowsIndexID(t), count})
		for _, index := range indexes {
			if index.parent == t.id && indexID(index) != clusteredID {
				partitions = append(partitions, partition{t.id, indexID(index), count})
			}
		}
	}
	return list(in, partitions, partition{}, func(r *row, p partition) {
		r.number("object_id", p.table)
		r.number("index_id", p.index)
		r.number("partition_number", 1)
		r.add(countColumn, types.BigInt, value.OfInt(p.rows))
	})
}
