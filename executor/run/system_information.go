package run

import (
	"cmp"
	"time"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

var constraintKinds = []catalog.Kind{
	catalog.Kind(catalog.PrimaryKey), catalog.Kind(catalog.Unique), catalog.Kind(catalog.ForeignKey),
	catalog.Kind(catalog.Check),
}

// informationSchema returns nil for a view that it does not have.
func informationSchema(in *inventory, view string) *listing {
	switch view {
	case "TABLES":
		return list(in, in.relations(), entry{}, informationTable)
	case "COLUMNS":
		return list(in, columnsOf(in.relations()), column{}, informationColumn)
	case "VIEWS":
		return list(in, in.objects(catalog.View), entry{}, informationView)
	case "SCHEMATA":
		return list(in, sorted(in.schemas()), entry{}, informationSchemaRow)
	case "TABLE_CONSTRAINTS":
		return list(in, ofKind(parts(in.tables()), constraintKinds...), entry{}, informationConstraint)
	case "KEY_COLUMN_USAGE":
		return list(in, keyColumns(ofKind(parts(in.tables()), constraintKinds[:3]...)), column{}, informationKeyColumn)
	case "CONSTRAINT_COLUMN_USAGE":
		return list(in, keyColumns(ofKind(parts(in.tables()), constraintKinds...)), column{}, informationUsedColumn)
	case "REFERENTIAL_CONSTRAINTS":
		return list(in, ofKind(parts(in.tables()), catalog.Kind(catalog.ForeignKey)),
			entry{constraint: &catalog.Constraint{}}, informationReference)
	case "FUNCTIONS":
		return list(in, in.objects(catalog.Function), blankFunction, informationFunction)
	case "ROUTINES":
		return list(in, in.objects(catalog.Procedure, catalog.Function), entry{}, informationRoutine)
	case "DATABASES":
		return list(in, sorted(in.databases()), entry{}, func(r *row, e entry) {
			r.text("DATABASE_NAME", e.name.Database)
			r.optionalText("COMMENT", e.comment)
			r.moment("CREATED", e.created)
		})
	}
	return informationStaging(in, view)
}

// qualified adds the three parts of a name, as in TABLE_CATALOG, TABLE_SCHEMA and TABLE_NAME.
func (r *row) qualified(prefix string, name catalog.Name) {
	r.text(prefix+"_CATALOG", name.Database)
	r.text(prefix+"_SCHEMA", name.Schema)
	r.text(prefix+"_NAME", name.Object)
}

func informationTable(r *row, e entry) {
	r.qualified("TABLE", e.name)
	if e.temporary && e.table != nil {
		r.text("TABLE_TYPE", r.in.vendor.temporaryType)
	} else {
		isBase := e.table != nil || e.kind == catalog.ExternalTable && !r.in.vendor.extended
		r.either("TABLE_TYPE", isBase, "BASE TABLE", string(e.kind))
	}
	if !r.in.vendor.extended {
		return
	}
	r.either("IS_TRANSIENT", e.table != nil && e.table.Transient, "YES", "NO")
	r.numberIf("ROW_COUNT", r.in.rowCount(e), e.table != nil)
	r.either("IS_TEMPORARY", e.temporary, "YES", "NO")
	r.either("IS_DYNAMIC", e.table != nil && e.table.Dynamic != nil, "YES", "NO")
	r.text("IS_ICEBERG", "NO")
	r.text("IS_HYBRID", "NO")
	r.moment("CREATED", e.created)
	r.moment("LAST_ALTERED", r.in.lastAltered(e))
	r.optionalText("COMMENT", e.comment)
	// Catalog tools ask for these, and allow for NULL. None of them is kept here.
	r.optionalText("TABLE_OWNER", "")
	r.optionalText("CLUSTERING_KEY", "")
	r.numberIf("BYTES", 0, false)
}

func (in *inventory) lastAltered(e entry) time.Time {
	switch {
	case e.table != nil:
		return in.DB.Altered(e.table)
	case e.object != nil && e.object.Altered.After(e.created):
		return e.object.Altered
	}
	return e.created
}

func informationView(r *row, e entry) {
	r.qualified("TABLE", e.name)
	r.text("VIEW_DEFINITION", r.in.viewText(e))
	r.text("CHECK_OPTION", "NONE")
	r.text("IS_UPDATABLE", "NO")
}

func (in *inventory) viewText(e entry) string {
	return "CREATE VIEW " + in.Scope.Identifier(e.name.Object) + " AS " + e.definition
}

func informationSchemaRow(r *row, e entry) {
	r.text("CATALOG_NAME", e.name.Database)
	r.text("SCHEMA_NAME", e.name.Schema)
	if owner := r.in.vendor.schemaOwner; owner != "" {
		r.text("SCHEMA_OWNER", owner)
	}
	if r.in.vendor.extended {
		r.moment("CREATED", e.created)
		r.optionalText("COMMENT", e.comment)
	}
}

func informationColumn(r *row, c column) {
	t := c.Type
	r.qualified("TABLE", c.of.name)
	r.text("COLUMN_NAME", c.Name)
	r.number("ORDINAL_POSITION", c.ordinal)
	r.optionalText("COLUMN_DEFAULT", c.Default)
	r.either("IS_NULLABLE", c.NotNull, "NO", "YES")
	r.text("DATA_TYPE", dataType(t))
	sized := t.Kind == value.Text || t.Kind == value.Binary
	r.numberIf("CHARACTER_MAXIMUM_LENGTH", maximumLength(t), sized)
	r.numberIf("CHARACTER_OCTET_LENGTH", octetLength(t), sized)
	precision, radix := int64(t.Precision), int64(2)
	if t.Kind.IsExact() {
		precision, radix = int64(types.Digits(t)), 10
	}
	hasPrecision := t.Kind.IsExact() || t.Kind.IsNumber() && !r.in.vendor.extended
	r.numberIf("NUMERIC_PRECISION", precision, hasPrecision)
	r.numberIf("NUMERIC_PRECISION_RADIX", radix, hasPrecision)
	r.numberIf("NUMERIC_SCALE", int64(t.Scale), t.Kind.IsExact())
	r.numberIf("DATETIME_PRECISION", int64(t.Scale), t.Kind.IsTemporal())
	r.optionalText("COLLATION_NAME", types.CollationName(t))
	if r.in.vendor.extended {
		informationIdentity(r, c.Identity)
		r.optionalText("SCHEMA_EVOLUTION_RECORD", c.Evolution)
		r.optionalText("COMMENT", c.Comment)
		r.optionalText("DATA_TYPE_ALIAS", "") // the spelling of a type is not kept
	}
}

// informationIdentity says that every identity is ordered, as here they are.
func informationIdentity(r *row, identity *catalog.Identity) {
	var generation, cycles, ordered string
	var start, step int64
	if identity != nil {
		generation, cycles, ordered = "BY DEFAULT", "NO", "YES"
		start, step = identity.Start, identity.Step
	}
	r.either("IS_IDENTITY", identity != nil, "YES", "NO")
	r.optionalText("IDENTITY_GENERATION", generation)
	r.numberIf("IDENTITY_START", start, identity != nil)
	r.numberIf("IDENTITY_INCREMENT", step, identity != nil)
	r.optionalText("IDENTITY_CYCLE", cycles)
	r.optionalText("IDENTITY_ORDERED", ordered)
}

func informationConstraint(r *row, e entry) {
	r.qualified("CONSTRAINT", e.name)
	r.qualified("TABLE", r.in.nameOfTable(e.parent))
	r.text("CONSTRAINT_TYPE", string(e.kind))
	if r.in.vendor.extended {
		r.either("ENFORCED", e.constraint != nil && e.constraint.Enforced, "YES", "NO")
	}
}

func (in *inventory) nameOfTable(id int64) catalog.Name {
	if t := in.Scope.Catalog.Tables[id]; t != nil {
		return in.ofTable(t).name
	}
	return catalog.Name{}
}

// keyColumns lists the columns of each key, as columns of the constraint.
func keyColumns(keys []entry) []column {
	var found []column
	for _, key := range keys {
		for i, name := range key.constraint.Columns {
			found = append(found, column{catalog.Column{Name: name}, key, int64(i + 1)})
		}
	}
	return found
}

func informationUsedColumn(r *row, c column) {
	r.qualified("CONSTRAINT", c.of.name)
	r.qualified("TABLE", r.in.nameOfTable(c.of.parent))
	r.text("COLUMN_NAME", c.Name)
}

func informationKeyColumn(r *row, c column) {
	informationUsedColumn(r, c)
	r.number("ORDINAL_POSITION", c.ordinal)
}

func informationReference(r *row, e entry) {
	r.qualified("CONSTRAINT", e.name)
	r.qualified("UNIQUE_CONSTRAINT", r.in.referencedKey(e.constraint))
	r.text("MATCH_OPTION", r.in.vendor.matchOption)
	r.text("UPDATE_RULE", cmp.Or(string(e.constraint.OnUpdate), "NO ACTION"))
	r.text("DELETE_RULE", cmp.Or(string(e.constraint.OnDelete), "NO ACTION"))
}

func informationRoutine(r *row, e entry) {
	r.qualified("SPECIFIC", e.name)
	r.qualified("ROUTINE", e.name)
	r.either("ROUTINE_TYPE", e.kind == catalog.Procedure, "PROCEDURE", "FUNCTION")
	r.text("ROUTINE_DEFINITION", e.definition)
	r.moment("CREATED", e.created)
}
