package scope

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/planner/catalog"
)

// Spell writes a name as briefly as SQL can from the current schema.
func (s *Scope) Spell(name catalog.Name) string {
	isEmpty := func(part string) bool { return part == "" }
	parts := slices.DeleteFunc([]string{name.Database, name.Schema, name.Object}, isEmpty)
	for _, current := range []string{s.Database, s.Schema} {
		if len(parts) <= 1 || !s.IsLocal(name) && !strings.EqualFold(parts[0], current) {
			break
		}
		parts = parts[1:]
	}
	for i, part := range parts {
		parts[i] = s.Identifier(part)
	}
	return strings.Join(parts, ".")
}

// Unknown spells a column's name for the error that there is none. Only Snowflake's has the quotes that it needs.
func (s *Scope) Unknown(column string) string {
	if s.Settings.Dialect.IsTSQL() {
		return column
	}
	return s.Identifier(column)
}

// Identifier writes one part of a name, in quotes if it needs them.
func (s *Scope) Identifier(part string) string {
	if s.IsLocal(catalog.Name{Object: part}) && !strings.ContainsAny(part, " .]") {
		return part // a table variable's name takes no quotes
	}
	return grammar.QuoteName(s.Settings.Dialect, part)
}
