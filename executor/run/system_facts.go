package run

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/builtin"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// provideFacts gives the session's functions their answers about the catalog. Each gives NULL for what does not exist.
func provideFacts(s *session.Session) {
	provide := func(name string, fact func(*inventory, []value.Value) (value.Value, error)) {
		s.Scope.Provide(name, func(args []value.Value) (value.Value, error) {
			if slices.ContainsFunc(args, value.Value.IsNull) {
				return value.Null, nil
			}
			return fact(newInventory(context.Background(), s), args)
		})
	}
	provide("OBJECTPROPERTY", objectProperty)
	provide("COLUMNPROPERTY", columnProperty)
	provide("DATABASEPROPERTYEX", databaseProperty)
	for name, fact := range map[string]func(*inventory, []value.Value) value.Value{
		"OBJECT_ID":          objectID,
		"OBJECT_NAME":        objectName,
		"OBJECT_SCHEMA_NAME": objectSchemaName,
		"OBJECT_DEFINITION":  objectDefinition,
		"COL_LENGTH":         columnLength,
		"COL_NAME":           columnName,
		"TYPE_NAME":          typeName,
		"TYPE_ID":            typeID,
		"DB_ID":              databaseFacts.id,
		"DB_NAME":            databaseFacts.name,
		"SCHEMA_ID":          schemaFacts.id,
		"SCHEMA_NAME":        schemaFacts.name,
		"CURRENT_WAREHOUSE":  inUse("WAREHOUSE"),
		"CURRENT_ROLE":       inUse("ROLE"),
	} {
		provide(name, func(in *inventory, args []value.Value) (value.Value, error) {
			answer := fact(in, args)
			return answer, in.err
		})
	}
}

// find looks up an object by a name in a string.
func (in *inventory) find(text string) (entry, bool) {
	name, err := in.Scope.ParseName(catalog.TableKind, text)
	if err != nil {
		return entry{}, false
	}
	if t := in.Scope.FindTable(name); t != nil {
		return in.ofTable(t), true
	}
	in.place = name.OfSchema()
	namesakes := *in
	namesakes.among = in.Scope.Catalog.Namesakes(name.Object)
	all := namesakes.allObjects()
	i := slices.IndexFunc(all, func(e entry) bool {
		return catalog.Same(in.dialect, in.dialect, e.name.Object, name.Object)
	})
	if i < 0 {
		in.err = in.unsupportedObject(name)
		return in.shippedNamed(name)
	}
	return all[i], true
}

// unsupportedObject is the error for a name that the server has and that has no ID here, and nil for any other.
func (in *inventory) unsupportedObject(name catalog.Name) error {
	if _, found := in.shippedNamed(name); found {
		return nil
	}
	// Elsewhere the name is more likely a script's own, which is about to be created.
	if !strings.EqualFold(name.Database, "msdb") && !strings.EqualFold(name.Object, "spt_values") {
		return nil
	}
	for _, class := range []builtin.Class{builtin.Table, builtin.Procedure} {
		if builtin.Has(in.dialect, class, name.Database, name.Schema, name.Object) {
			return diag.NotSupported.New(name.String())
		}
	}
	return nil
}

func objectID(in *inventory, args []value.Value) value.Value {
	e, found := in.find(args[0].Text())
	if !found || len(args) > 1 && !strings.EqualFold(strings.TrimSpace(args[1].Text()), objectTypes[e.kind][0]) {
		return value.Null
	}
	return value.OfInt(e.id)
}

func (in *inventory) withID(id int64) (entry, bool) {
	if t := in.Scope.Catalog.Tables[id]; t != nil {
		return in.ofTable(t), true
	}
	if id < 0 {
		return shippedWithID(id)
	}
	return numbered(in.everywhere().allObjects(), id)
}

func numbered(entries []entry, id int64) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.id == id }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}

func objectName(in *inventory, args []value.Value) value.Value {
	e, _ := in.withID(args[0].Int())
	return value.TextOrNull(e.name.Object)
}

func objectSchemaName(in *inventory, args []value.Value) value.Value {
	e, _ := in.withID(args[0].Int())
	return value.TextOrNull(e.name.Schema)
}

func objectDefinition(in *inventory, args []value.Value) value.Value {
	e, _ := in.withID(args[0].Int())
	if e.isShipped() {
		in.err = diag.NotSupported.New("the definition of " + e.name.Schema + "." + e.name.Object)
	}
	return value.TextOrNull(in.sourceText(e))
}

func (in *inventory) columnNamed(of entry, name string) (column, bool) {
	if view := of.name.Schema + "." + of.name.Object; of.isShipped() && builtin.HasColumn(in.dialect, view, name) {
		in.err = diag.NotSupported.New("a question about the column " + name + " of " + view)
	}
	for _, c := range columnsOf([]entry{of}) {
		if catalog.Same(in.dialect, in.dialect, c.Name, name) {
			return c, true
		}
	}
	return column{}, false
}

func columnLength(in *inventory, args []value.Value) value.Value {
	e, _ := in.find(args[0].Text())
	if c, found := in.columnNamed(e, args[1].Text()); found {
		return value.OfInt(storageSize(c.Type))
	}
	return value.Null
}

func columnName(in *inventory, args []value.Value) value.Value {
	e, _ := in.withID(args[0].Int())
	if ordinal := args[1].Int(); 1 <= ordinal && ordinal <= int64(len(e.columns)) {
		return value.OfText(e.columns[ordinal-1].Name)
	}
	return value.Null
}

func typeName(in *inventory, args []value.Value) value.Value {
	for _, t := range in.allTypes() {
		if t.user == args[0].Int() {
			return value.OfText(t.name)
		}
	}
	return value.Null
}

// namespaceFacts answers for databases or for schemas. With no argument, the question is about the current one.
type namespaceFacts struct {
	all     func(*inventory) []entry
	current func(*inventory) string
}

var (
	databaseFacts = namespaceFacts{(*inventory).databases, func(in *inventory) string { return in.Scope.Database }}
	schemaFacts   = namespaceFacts{(*inventory).schemas, func(in *inventory) string { return in.Scope.Schema }}
)

func (f namespaceFacts) id(in *inventory, args []value.Value) value.Value {
	name := f.current(in)
	if len(args) > 0 {
		name = args[0].Text()
	}
	if e, found := named(f.all(in), name); found {
		return value.OfInt(e.id)
	}
	return value.Null
}

func (f namespaceFacts) name(in *inventory, args []value.Value) value.Value {
	if len(args) == 0 {
		return value.OfText(f.current(in))
	}
	e, _ := numbered(f.all(in), args[0].Int())
	return value.TextOrNull(e.name.Last())
}

// inUse answers with what USE last named.
func inUse(kind string) func(*inventory, []value.Value) value.Value {
	return func(in *inventory, _ []value.Value) value.Value {
		return value.TextOrNull(in.Scope.Parameters[inUsePrefix+kind])
	}
}
