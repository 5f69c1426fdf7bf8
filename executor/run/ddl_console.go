package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/executor/sqlite/sink"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

const consoleCompleted = "DBCC execution completed. If DBCC printed error messages, contact your system administrator."

var errConsoleArguments = diag.ServerKind(2583, 3, diag.ReachStatement,
	"An incorrect number of parameters was given to the DBCC statement.")

// console runs a DBCC command that noeffect has let pass.
func console(ctx context.Context, s *session.Session, stmt *grammar.Console) (result *session.Result, err error) {
	switch stmt.Command.Name {
	case "CHECKCONSTRAINTS":
		result, err = checkConstraints(ctx, s, stmt)
	case "DBREINDEX":
		err = Define(s, func() error { return reindex(ctx, s, stmt) })
	case "CHECKTABLE":
		_, err = consoleTable(s, stmt)
	}
	if err == nil && !hasOption(stmt, "NO_INFOMSGS") {
		s.Out.Print(consoleCompleted)
	}
	return result, err
}

func hasOption(stmt *grammar.Console, name string) bool {
	return slices.ContainsFunc(stmt.Options.All(), func(o *grammar.Option) bool { return o.Name == name })
}

// consoleName reads an argument that names something, in a string or as it is. It has no parts if it is empty.
func consoleName(s *session.Session, arg grammar.Expr) ([]string, error) {
	if bare, ok := arg.(*grammar.ColumnRef); ok {
		return s.Scope.Parts(&bare.Name), nil
	}
	given, err := query.Constant(s.Scope, arg)
	switch {
	case err != nil:
		return nil, err
	case given.Value.Class() == value.IntClass:
		return nil, diag.NotSupported.New("an object's id in DBCC").At(arg.Span()).WithHint("give its name")
	case strings.TrimSpace(given.Value.Text()) == "":
		return nil, nil
	}
	return s.Scope.Split(given.Value.Text())
}

// consoleTable finds the table that a command's first argument names.
func consoleTable(s *session.Session, stmt *grammar.Console) (*catalog.Table, error) {
	if len(stmt.Args) == 0 {
		return nil, errConsoleArguments.New()
	}
	parts, err := consoleName(s, stmt.Args[0])
	if err != nil {
		return nil, err
	}
	return namedTable(s, parts)
}

func namedTable(s *session.Session, parts []string) (*catalog.Table, error) {
	if parts == nil {
		return nil, errNoTableToCheck.New("")
	}
	t, err := s.Scope.Table(parts...)
	if err != nil {
		return nil, errNoTableToCheck.New(strings.Join(parts, ".")).WithHint(diag.From(err).Hint)
	}
	return t, nil
}

// reindex is the older way to write ALTER INDEX ... REBUILD.
func reindex(ctx context.Context, s *session.Session, stmt *grammar.Console) error {
	t, err := consoleTable(s, stmt)
	if err != nil {
		return err
	}
	rebuild := &grammar.AlterIndex{Action: "REBUILD"}
	if len(stmt.Args) > 1 {
		index, err := consoleName(s, stmt.Args[1])
		if err != nil {
			return err
		}
		if index != nil {
			rebuild.Name = &grammar.Ident{Text: index[0]}
		}
	}
	return changeIndexes(ctx, s, t, rebuild)
}

// mostViolations is how many are listed for one constraint, unless all are asked for.
const mostViolations = 200

var errEnough = errors.New("enough violations are listed")

// checkConstraints lists the values that break CHECKs and foreign keys. With none it gives no result set.
func checkConstraints(ctx context.Context, s *session.Session, stmt *grammar.Console) (*session.Result, error) {
	tables, only, err := constraintsToCheck(s, stmt)
	if err != nil {
		return nil, err
	}
	d := s.Scope.Settings.Dialect
	var data [][]value.Value
	for _, t := range tables {
		name := t.NameIn(d)
		table := value.OfText(bracketed(name.Schema) + "." + bracketed(name.Object))
		for _, c := range t.Constraints {
			chosen := c.Enforced || hasOption(stmt, "ALL_CONSTRAINTS")
			if only != "" {
				chosen = catalog.Same(d, t.Dialect, only, c.Name)
			}
			if !chosen {
				continue
			}
			conditions, err := violations(ctx, s, t, &c, hasOption(stmt, "ALL_ERRORMSGS"))
			if err != nil {
				return nil, err
			}
			for _, where := range conditions {
				data = append(data, []value.Value{table, value.OfText(bracketed(c.Name)), value.OfText(where)})
			}
		}
	}
	if data == nil {
		return nil, nil
	}
	text := types.Of(d).Text
	columns := []rows.Column{{Name: "Table", Type: text}, {Name: "Constraint", Type: text}, {Name: "Where", Type: text}}
	return session.Table(columns, data...), nil
}

// constraintsToCheck gives the tables to read, and the name of the one constraint that is asked about, if one is.
func constraintsToCheck(s *session.Session, stmt *grammar.Console) (tables []*catalog.Table, only string, err error) {
	all, _ := ddl.Contents(s.Scope, s.Scope.Here().OfDatabase())
	if len(stmt.Args) == 0 {
		return all, "", nil
	}
	parts, err := consoleName(s, stmt.Args[0])
	if err != nil {
		return nil, "", err
	}
	t, err := namedTable(s, parts)
	if err == nil || parts == nil {
		return []*catalog.Table{t}, "", err
	}
	only = parts[len(parts)-1]
	d := s.Scope.Settings.Dialect
	tables = slices.DeleteFunc(all, func(t *catalog.Table) bool { return !t.HasConstraint(d, only) })
	if len(tables) == 0 {
		return nil, "", err
	}
	return tables, only, nil
}

// violations gives a condition for each set of values that breaks a constraint.
func violations(
	ctx context.Context, s *session.Session, t *catalog.Table, c *catalog.Constraint, all bool,
) ([]string, error) {
	var conditions []string
	seen := map[string]bool{}
	note := func(values []value.Value) error {
		where := condition(s, t, c, values)
		if !seen[where] {
			conditions = append(conditions, where)
		}
		seen[where] = true
		if !all && len(conditions) == mostViolations {
			return errEnough
		}
		return nil
	}
	var err error
	switch {
	case c.Kind == catalog.ForeignKey && c.References != 0:
		err = sink.EachOrphan(ctx, s.DB, t, c, note)
	case c.Kind == catalog.Check:
		err = eachBreach(ctx, s, t, c, func(row []value.Value) error {
			var values []value.Value
			for _, i := range t.Positions(c.Columns) {
				values = append(values, row[i])
			}
			return note(values)
		})
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return conditions, err
}

// condition finds the rows that have these values in a constraint's columns.
func condition(s *session.Session, t *catalog.Table, c *catalog.Constraint, values []value.Value) string {
	tests := make([]string, len(values))
	for i, position := range t.Positions(c.Columns) {
		column := t.Columns[position]
		tests[i] = bracketed(column.Name) + " IS NULL"
		if !values[i].IsNull() {
			text := string(convert.Display(column.Type, s.Scope.Settings)(nil, values[i]))
			tests[i] = bracketed(column.Name) + " = '" + strings.ReplaceAll(text, "'", "''") + "'"
		}
	}
	return strings.Join(tests, " AND ")
}

func bracketed(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }
