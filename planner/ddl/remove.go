package ddl

import (
	"slices"

	"copyinto/planner/catalog"
	"copyinto/planner/scope"
)

// Referrer returns a foreign key of another table that keeps t from being dropped or truncated, if there is one.
func Referrer(known *catalog.Catalog, t *catalog.Table) *catalog.Reference {
	for _, r := range known.References(t.ID) {
		// One that is switched off counts too.
		if r.Child.ID != t.ID && (r.Constraint.Enforced || vendorRules[r.Child.Dialect].enforcesKeys) {
			return &r
		}
	}
	return nil
}

// Restricting returns a foreign key, enforced or not, that points at one of the tables from outside them, if there is
// one.
func Restricting(known *catalog.Catalog, tables []*catalog.Table) *catalog.Reference {
	for _, t := range tables {
		for _, r := range known.References(t.ID) {
			if !slices.Contains(tables, r.Child) {
				return &r
			}
		}
	}
	return nil
}

// Locals lists the #temp tables and table variables that end with the running procedure or EXEC string.
func Locals(sc *scope.Scope) []*catalog.Table {
	var locals []*catalog.Table
	for _, t := range sc.Catalog.Tables {
		if t.Temporary && t.Dialect.IsTSQL() && t.Frame >= sc.Frame && !isGlobal(t) {
			locals = append(locals, t)
		}
	}
	return locals
}

// Emptied describes a table that has lost its rows.
func Emptied(t *catalog.Table) *catalog.Table {
	t = t.Clone()
	for i := range t.Columns {
		column := &t.Columns[i]
		column.Wide = false
		if column.Identity != nil && vendorRules[t.Dialect].strictIdentity {
			column.Identity = column.Identity.Afresh()
		}
	}
	return t
}
