package ddl

import (
	"cmp"
	"maps"
	"slices"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/scope"
)

var (
	errNotEmpty = &diag.Kind{
		Text: "{1} still holds {2}",
		TSQL: diag.TSQL{Number: 3729, Level: 16, State: 1,
			Text: "Cannot drop schema '{1}' because it is being referenced by object '{2}'."},
	}
	errDatabaseInUse = &diag.Kind{TSQL: diag.TSQL{Number: 3702, Level: 16, State: 3,
		Text: `Cannot drop database "{1}" because it is currently in use.`}}
	errFixedDatabase = &diag.Kind{TSQL: diag.TSQL{Number: 3708, Level: 16, State: 4,
		Text: "Cannot drop the database '{1}' because it is a system database."}}
	errFixedSchema = &diag.Kind{TSQL: diag.TSQL{Number: 15150, Level: 16, State: 1,
		Text: "Cannot drop the schema '{1}'."}}
)

// isFixed reports whether a database or schema exists without being made.
func isFixed(sc *scope.Scope, kind catalog.Kind, name catalog.Name) bool {
	d := sc.Settings.Dialect
	home := catalog.Home[d]
	return RulesOf(sc).fixedHome && (kind == catalog.Schema && catalog.Same(d, d, name.Schema, home.Schema) ||
		kind == catalog.Database && catalog.Same(d, d, name.Database, home.Database))
}

// Enter makes a schema, or a database's default one, the place where unqualified names start.
func Enter(sc *scope.Scope, place catalog.Name) {
	sc.Database, sc.Schema = place.Database, cmp.Or(place.Schema, catalog.Home[sc.Settings.Dialect].Schema)
}

// IsCurrent reports whether unqualified names start in a database or schema.
func IsCurrent(sc *scope.Scope, place catalog.Name) bool {
	d := sc.Settings.Dialect
	return sc.Here().Within(place, d, d)
}

// Contents lists what lies in a database or schema, in order of creation.
func Contents(sc *scope.Scope, place catalog.Name) (tables []*catalog.Table, objects []*catalog.Object) {
	d, known := sc.Settings.Dialect, sc.Catalog
	for _, id := range slices.Sorted(maps.Keys(known.Tables)) {
		// Another program's tables are not ours to take along.
		if t := known.Tables[id]; !t.Adopted && t.Name.Within(place, t.Dialect, d) {
			tables = append(tables, t)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(known.Objects)) {
		o := known.Objects[id]
		itself := o.Kind == catalog.Database || o.Kind == catalog.Schema && place.Schema != ""
		if !itself && o.Name.Within(place, o.Dialect, d) {
			objects = append(objects, o)
		}
	}
	return tables, objects
}

// CheckDroppable refuses a database or schema that the vendor would not drop.
func CheckDroppable(sc *scope.Scope, kind catalog.Kind, place catalog.Name) error {
	switch tables, objects := Contents(sc, place); {
	case !RulesOf(sc).guardsNamespaces:
	case kind == catalog.Database && isFixed(sc, kind, place):
		return errFixedDatabase.New(place.Database)
	case isFixed(sc, kind, place):
		return errFixedSchema.New(place.Schema)
	case kind == catalog.Database && IsCurrent(sc, place):
		return errDatabaseInUse.New(place.Database).WithHint("USE another database first")
	case kind == catalog.Schema && len(tables) > 0:
		return errNotEmpty.New(place.Schema, tables[0].Name.Object)
	case kind == catalog.Schema && len(objects) > 0:
		return errNotEmpty.New(place.Schema, objects[0].Name.Object)
	}
	return nil
}

// EnterView makes names start where those of a view's query do.
// That is the view's own schema, and in T-SQL then the default one.
func EnterView(sc *scope.Scope, view catalog.Name) {
	if sc.Settings.Dialect.IsTSQL() {
		sc.ModuleSchema, view = view.Schema, view.OfDatabase()
	}
	Enter(sc, view)
}
