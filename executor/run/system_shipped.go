package run

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"copyinto/grammar/dialect"
	"copyinto/planner/builtin"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// The kinds of the server's own tables, and the forms of a function.
const (
	systemTable       catalog.Kind = "SYSTEM TABLE"
	internalTable     catalog.Kind = "INTERNAL TABLE"
	scalarFunction                 = catalog.Kind(catalog.ScalarForm)
	tableFunction                  = catalog.Kind(catalog.InlineForm)
	statementFunction              = catalog.Kind(catalog.StatementForm)
)

// Scripts count the rows of the system views to make series of numbers, so those views are filled up to
// the size of a server's. The filling stands for the objects and columns that Microsoft does not document.
const (
	leastSystemObjects = 2200
	columnsOfUnlisted  = 10
	unlisted           = "unlisted_"
)

// shipped is what the server puts in every database: base tables, which sys.objects lists,
// and views and routines, which only sys.all_objects does.
type shipped struct{ tables, objects []entry }

var shippedObjects = sync.OnceValue(func() shipped {
	var all []entry
	add := func(kind catalog.Kind, class builtin.Class) {
		for _, name := range builtin.Names(dialect.SQLServer, class) {
			schema, object, _ := strings.Cut(name, ".")
			if schema == "sys" || schema == "INFORMATION_SCHEMA" {
				all = append(all, entry{kind: kind, name: catalog.Name{Schema: schema, Object: object}})
			}
		}
	}
	add(systemTable, builtin.Table)
	tables := len(all)
	for i, e := range all {
		if !strings.HasPrefix(e.name.Object, "sys") {
			all[i].kind = internalTable
		}
	}
	add(catalog.View, builtin.View)
	add(tableFunction, builtin.TableFunction)
	add(scalarFunction, builtin.Function)
	add(catalog.Procedure, builtin.Procedure)
	for n := 1; len(all) < tables+leastSystemObjects; n++ {
		name := catalog.Name{Schema: "sys", Object: unlisted + strconv.Itoa(n)}
		all = append(all, entry{kind: catalog.View, name: name})
	}
	for i := range all {
		all[i].id = -int64(i + 1)
	}
	return shipped{all[:tables], all[tables:]}
})

// isShipped reports whether the server made the object. Those that scripts make have IDs above zero.
func (e entry) isShipped() bool { return e.id < 0 }

// shippedWithID finds one of the server's objects.
func shippedWithID(id int64) (entry, bool) {
	all := shippedObjects()
	return numbered(slices.Concat(all.tables, all.objects), id)
}

// shippedNamed finds one of the server's objects. The compatibility views answer in the default schema too.
func (in *inventory) shippedNamed(name catalog.Name) (entry, bool) {
	schema, object := strings.ToUpper(name.Schema), strings.ToUpper(name.Object)
	if schema == "DBO" && isInDefaultSchemaToo(object) {
		schema = "SYS"
	}
	if !in.vendor.sysViews || schema != "SYS" && schema != "INFORMATION_SCHEMA" {
		return entry{}, false
	}
	all := shippedObjects()
	for _, e := range slices.Concat(all.tables, all.objects) {
		if strings.EqualFold(e.name.Schema, schema) && strings.EqualFold(e.name.Object, object) {
			return e, true
		}
	}
	return entry{}, false
}

func isInDefaultSchemaToo(object string) bool {
	return slices.ContainsFunc([]string{"SYS", "SP_", "XP_"}, func(prefix string) bool {
		return strings.HasPrefix(object, prefix)
	})
}

// shippedColumns lists the columns of the server's tables and views. Their types are not known.
func shippedColumns(objects []entry) []column {
	var found []column
	for _, e := range objects {
		names := builtin.Columns(dialect.SQLServer, e.name.Schema+"."+e.name.Object)
		if names == nil && e.kind != catalog.Procedure && e.kind != scalarFunction {
			for n := range columnsOfUnlisted {
				names = append(names, unlisted+strconv.Itoa(n+1))
			}
		}
		for i, name := range names {
			found = append(found, column{catalog.Column{Name: name, Type: types.Int}, e, int64(i + 1)})
		}
	}
	return found
}

// shippedView is what decides the rows that a view of columns has for the server's objects.
type shippedView struct {
	name        string
	dialect     dialect.Dialect
	namesMaster bool
}

// shippedRows keeps those rows, of which there are thousands, since a migration asks after columns at every step.
var shippedRows sync.Map

// allColumns lists the columns of the scripts' tables and views, and then those of the server's.
func (in *inventory) allColumns(view string, describe func(*row, column)) *listing {
	all := list(in, columnsOf(in.relations()), column{}, describe)
	if in.among != nil {
		return all
	}
	key := shippedView{view, in.dialect, in.namesMaster}
	shipped, known := shippedRows.Load(key)
	if !known {
		shipped = list(in, shippedColumns(in.shippedIn(view)), column{}, describe).data
		shippedRows.Store(key, shipped)
	}
	all.data = append(all.data, shipped.([][]value.Value)...)
	return all
}

// shippedIn lists the server's objects that a view of objects or of columns shows beside the scripts'.
func (in *inventory) shippedIn(view string) []entry {
	all := shippedObjects()
	isCompatibility := view == "SYSOBJECTS" || view == "SYSCOLUMNS"
	if strings.HasPrefix(view, "ALL_") || isCompatibility && in.namesMaster {
		return slices.Concat(all.tables, all.objects)
	}
	return all.tables
}
