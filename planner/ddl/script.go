package ddl

import (
	"fmt"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Script writes the statements that would create a table, in its own dialect and without a final semicolon.
func Script(sc *scope.Scope, t *catalog.Table) string {
	own := *sc
	own.SetDialect(t.Dialect)
	w := scriptWriter{&own, t}
	var lines, indexes []string
	for _, column := range t.Columns {
		lines = append(lines, w.column(column))
	}
	for _, c := range t.Constraints {
		if isIndex(c) {
			indexes = append(indexes, w.index(c))
		} else if c.Kind != catalog.ForeignKey || w.parent(c) != nil {
			lines = append(lines, w.constraint(c))
		}
	}
	opening := "CREATE TABLE "
	if t.Temporary && !t.Dialect.IsTSQL() {
		opening = "CREATE TEMPORARY TABLE "
	}
	return opening + own.Spell(t.Name) + " (\n  " + strings.Join(lines, ",\n  ") + "\n)" + strings.Join(indexes, "")
}

type scriptWriter struct {
	sc *scope.Scope
	t  *catalog.Table
}

func (w scriptWriter) column(c catalog.Column) string {
	name := w.sc.Identifier(c.Name)
	if c.Computed != "" && w.t.Dialect.IsTSQL() {
		line := name + " AS (" + c.Computed + ")"
		if c.Persisted {
			line += " PERSISTED"
		}
		if c.NotNull {
			line += " NOT NULL"
		}
		return line
	}
	line := name + " " + types.Spell(c.Type)
	if c.Type.Kind == value.Text && c.Type.Collation != types.Of(w.t.Dialect).Text.Collation {
		collation := types.CollationName(c.Type)
		if w.t.Dialect.IsTSQL() {
			line += " COLLATE " + collation
		} else {
			line += " COLLATE '" + collation + "'"
		}
	}
	switch {
	case c.Computed != "":
		line += " AS (" + c.Computed + ")"
	case c.Identity != nil:
		line += fmt.Sprintf(" IDENTITY(%d,%d)", c.Identity.Start, c.Identity.Step)
	case c.Default != "":
		line += " DEFAULT " + c.Default
	}
	if c.NotNull {
		line += " NOT NULL"
	}
	return line
}

func (w scriptWriter) list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = w.sc.Identifier(name)
	}
	return " (" + strings.Join(quoted, ", ") + ")"
}

func (w scriptWriter) parent(c catalog.Constraint) *catalog.Table {
	if c.References == catalog.Itself {
		return w.t
	}
	return w.sc.Catalog.Tables[c.References]
}

func (w scriptWriter) constraint(c catalog.Constraint) string {
	line := "CONSTRAINT " + w.sc.Identifier(c.Name) + " " + string(c.Kind)
	if c.Kind == catalog.Check {
		return line + " (" + c.Condition + ")"
	}
	line += w.list(c.Columns)
	if c.Kind == catalog.ForeignKey {
		line += " REFERENCES " + w.sc.Spell(w.parent(c).Name) + w.list(c.ReferencedColumns)
	}
	if c.OnDelete != "" {
		line += " ON DELETE " + string(c.OnDelete)
	}
	if c.OnUpdate != "" {
		line += " ON UPDATE " + string(c.OnUpdate)
	}
	if vendorRules[w.t.Dialect].keysSayUnenforced {
		line += " NOT ENFORCED"
	}
	return line + ignoring(c)
}

func (w scriptWriter) index(c catalog.Constraint) string {
	on := w.sc.Identifier(c.Name) + " ON " + w.sc.Spell(w.t.Name)
	if c.Columns == nil {
		return ";\nCREATE CLUSTERED COLUMNSTORE INDEX " + on
	}
	line, joiner := ";\nCREATE "+string(c.Kind)+" "+on+w.list(c.Columns), " WHERE "
	for _, test := range c.Filter {
		line, joiner = line+joiner+w.sc.Identifier(test.Column)+" "+test.SQL, " AND "
	}
	return line + ignoring(c)
}

func ignoring(c catalog.Constraint) string {
	if c.IgnoreDuplicates {
		return " WITH (IGNORE_DUP_KEY = ON)"
	}
	return ""
}
