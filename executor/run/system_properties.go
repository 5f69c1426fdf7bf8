package run

import (
	"slices"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// objectKindProperties are the properties that ask what kind an object is.
var objectKindProperties = map[string][]catalog.Kind{
	"ISTABLE":          {catalog.TableKind, catalog.ExternalTable, systemTable},
	"ISUSERTABLE":      {catalog.TableKind, catalog.ExternalTable},
	"ISVIEW":           {catalog.View},
	"ISPROCEDURE":      {catalog.Procedure},
	"ISTRIGGER":        {catalog.Trigger},
	"ISPRIMARYKEY":     {"PRIMARY KEY"},
	"ISUNIQUECNST":     {"UNIQUE"},
	"ISFOREIGNKEY":     {"FOREIGN KEY"},
	"ISCHECKCNST":      {"CHECK"},
	"ISDEFAULTCNST":    {defaultKind},
	"ISCONSTRAINT":     {"PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK", defaultKind},
	"ISSYSTEMTABLE":    {systemTable},
	"ISSCALARFUNCTION": {scalarFunction},
	"ISINLINEFUNCTION": {tableFunction},
	"ISTABLEFUNCTION":  {statementFunction},
}

func objectProperty(in *inventory, args []value.Value) (value.Value, error) {
	e, found := in.withID(args[0].Int())
	name := strings.ToUpper(args[1].Text())
	kinds, isKind := objectKindProperties[name]
	holds := slices.Contains(kinds, e.kind)
	switch {
	case isKind:
	case name == "ISMSSHIPPED":
		holds = e.isShipped()
	case name == "CNSTISCLUSTKEY":
		found, holds = e.constraint != nil, e.clustered
	case name == "TABLEHASIDENTITY":
		found = e.table != nil
		holds = found && e.table.IdentityColumn() >= 0
	case name == "TABLEHASPRIMARYKEY":
		found = e.table != nil
		holds = found && e.table.PrimaryKey() != nil
	default:
		return value.Null, diag.NotSupported.New("the property " + args[1].Text() + " of OBJECTPROPERTY")
	}
	if !found {
		return value.Null, nil
	}
	return value.OfBool(holds), nil
}

func columnProperty(in *inventory, args []value.Value) (value.Value, error) {
	e, _ := in.withID(args[0].Int())
	c, found := in.columnNamed(e, args[1].Text())
	answer, known := map[string]value.Value{
		"COLUMNID": value.OfInt(c.ordinal), "ALLOWSNULL": value.OfBool(!c.NotNull),
		"ISIDENTITY": value.OfBool(c.Identity != nil), "ISCOMPUTED": value.OfBool(c.Computed != ""),
	}[strings.ToUpper(args[2].Text())]
	switch {
	case !known:
		return value.Null, diag.NotSupported.New("the property " + args[2].Text() + " of COLUMNPROPERTY")
	case !found:
		return value.Null, in.err
	}
	return answer, nil
}
