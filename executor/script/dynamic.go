package script

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/precheck"
	"copyinto/planner/value"
)

// dynamicSource names SQL that a script has built.
const dynamicSource = "<dynamic SQL>"

// execText is EXEC(...) and EXECUTE IMMEDIATE.
func (in *Interpreter) execText(ctx context.Context, stmt *grammar.ExecText) (*session.Result, error) {
	text, err := in.evalText(ctx, stmt.Text)
	if err != nil {
		return nil, err
	}
	bound, err := in.placeholders(ctx, stmt.Using)
	if err != nil {
		return nil, err
	}
	source := cmp.Or(precheck.Embedded(in.frame.source, stmt), &diag.Source{Name: dynamicSource, Text: text})
	if text == "" {
		in.setbacks.ranNothing(stmt, stmt.Text)
	}
	return in.runText(ctx, &frame{source: source, scopes: []variables{bound}})
}

// placeholders evaluates the values of USING, as the variables :1, :2 and so on.
func (in *Interpreter) placeholders(ctx context.Context, using []grammar.Expr) (variables, error) {
	values, err := in.evalAll(ctx, using)
	bound := variables{}
	for i, d := range values {
		bound[strconv.Itoa(i+1)] = &variable{Datum: d}
	}
	return bound, err
}

// numberPlaceholders renames each ? for its place among them.
func numberPlaceholders(list []grammar.Statement) {
	var marks []*grammar.Variable
	for _, stmt := range list {
		grammar.Walk(stmt, func(n grammar.Node) bool {
			if v, ok := n.(*grammar.Variable); ok && v.Name == "?" {
				marks = append(marks, v)
			}
			_, cursor := n.(*grammar.Declaration) // numbered when it is opened
			return !cursor
		})
	}
	slices.SortFunc(marks, func(a, b *grammar.Variable) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	for i, v := range marks {
		v.Name = ":" + strconv.Itoa(i+1)
	}
}

// executeSQL is sp_executesql, whose first two arguments are a batch and its parameters' declarations.
func (in *Interpreter) executeSQL(ctx context.Context, args []argument) error {
	const name = "sp_executesql"
	var texts [2]string
	for i, parameter := range []string{"@statement", "@params"} {
		switch {
		case i == 0 && len(args) == 0:
			return run.ErrMissingArgument.New(name, parameter)
		case i >= len(args), args[i].value.Value.IsNull():
		case args[i].value.Type.Unit != value.UTF16Units && in.language().errNarrowBatch != nil:
			return in.language().errNarrowBatch.New(parameter).
				WithHint("declare the variable as NVARCHAR(MAX), or write N before the string")
		default:
			texts[i] = args[i].value.Value.Text()
		}
	}
	parameters, err := grammar.ParseParameters(in.dialect(), texts[1])
	if err != nil {
		return err
	}
	matched, err := match(name, parameters, args[min(len(texts), len(args)):])
	if err != nil {
		return err
	}
	f := &frame{source: &diag.Source{Name: dynamicSource, Text: texts[0]}}
	return in.withParameters(ctx, f, parameters, matched, func() error { return in.runSource(ctx) })
}

// forEachTable is sp_MSforeachtable, which runs a command with each table's name in place of ?.
func (in *Interpreter) forEachTable(ctx context.Context, args []argument) error {
	if len(args) != 1 || args[0].name != "" && !strings.EqualFold(args[0].name, "@command1") {
		return diag.NotSupported.New("sp_MSforeachtable with anything but @command1")
	}
	bracket := func(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }
	for _, table := range in.s.Scope.Catalog.AllTables() {
		name := table.NameIn(in.dialect())
		if table.Temporary || !strings.EqualFold(name.Database, in.s.Scope.Database) {
			continue
		}
		text := strings.ReplaceAll(args[0].value.Value.Text(), "?", bracket(name.Schema)+"."+bracket(name.Object))
		if _, err := in.runText(ctx, &frame{source: &diag.Source{Name: dynamicSource, Text: text}}); err != nil {
			return err
		}
	}
	return nil
}

// InScript gives a place in the running SQL or, where that is in a built text, the statement that runs the text.
func (in *Interpreter) InScript(source *diag.Source, span diag.Span) (*diag.Source, diag.Span) {
	for f := in.frame; IsBuilt(source) && f != nil; f = f.caller {
		if f.statement != nil {
			source, span = f.source, f.statement.Span()
		}
	}
	return source, span
}

// IsBuilt reports whether a source is a text that a script has put together.
func IsBuilt(source *diag.Source) bool { return source.Name == dynamicSource }
