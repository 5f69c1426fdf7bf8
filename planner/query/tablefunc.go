package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

func (b tableBinder) tableFunction(f *grammar.TableFunction) (*item, error) {
	it, err := b.callTable(f)
	takesFunctionName := err == nil && it.qualifier.Object == "" && b.vendor().namesExpressions
	if takesFunctionName && b.itemsNamed([]string{f.Call.Name}) == nil {
		it.qualifier.Object = f.Call.Name
	}
	return it, err
}

func (b tableBinder) callTable(f *grammar.TableFunction) (*item, error) {
	switch name := f.Call.Name; {
	case name == "GENERATOR" && b.vendor().generatesRows:
		return b.rowGenerator(f.Call)
	case name == "OPENJSON" && b.dialect().IsTSQL():
		g, err := b.openJSON(f.Schema)
		if err != nil {
			return nil, err
		}
		return b.generated(g, f.Call)
	}
	if g := function.BindGenerator(b.dialect(), f.Call.Name, len(f.Call.Args)); g != nil {
		return b.generated(g, f.Call)
	}
	if overloads := b.overloads(f.Call, true); len(overloads) > 0 {
		return b.userTable(f.Call, overloads)
	}
	return b.providedTable(f.Call)
}

// generated reads a table function whose arguments may name the tables before it.
func (b tableBinder) generated(g *function.Generator, call *grammar.Call) (*item, error) {
	args, err := b.generatorArguments(g, call)
	if err != nil {
		return nil, err
	}
	it := b.newItem("")
	for i, c := range g.Columns {
		f := sqlgen.Fragment{T: c.Type, SQL: sqlgen.LateralColumn(it.alias, i, c.Type), Wide: true}
		it.add(column{name: c.Name, maker: b.dialect()}, f)
	}
	b.generate(it, g.Run, args, it.usedColumns)
	return it, nil
}

func (it *item) usedColumns() []bool {
	used := make([]bool, len(it.columns))
	for i, c := range it.columns {
		used[i] = c.used
	}
	return used
}

// generate gives an item a generator's rows. used is asked last which of their columns are read.
// Rows that depend on no other table are a table like any other, which a join can index.
func (b tableBinder) generate(it *item, run sqlgen.Generator, args []expr.Expr, used func() []bool) {
	all := &expr.Logic{Args: args}
	isIndependent := len(references(all)) == 0
	it.lateral = !isIndependent || expr.IsVolatile(all)
	// When its rows do not depend on the tables before it, SQLite may scan those for each.
	b.Rescans = b.Rescans || b.items != nil && isIndependent
	args = b.argumentsPerParent(args)
	it.parents = b.newParents(args)
	it.relation = func() string {
		run, args := run, args
		for _, p := range it.parents.used() {
			run, args = p.precede(run, args)
		}
		generated := b.Program.Generate(run, args, used())
		if it.lateral {
			return generated
		}
		return sqlgen.Numerous(generated)
	}
}

func (b tableBinder) generatorArguments(g *function.Generator, call *grammar.Call) ([]expr.Expr, error) {
	args := make([]expr.Expr, len(g.Params))
	names := make([]string, len(g.Params))
	for i, param := range g.Params {
		names[i] = strings.ToUpper(param.Name)
	}
	usage := errUsage.New(call.Name, "the arguments "+strings.Join(names, ", ")+", each at most once")
	for i, arg := range call.Args {
		if named, ok := arg.(*grammar.NamedArg); ok {
			i, arg = slices.Index(names, named.Name), named.Value
		}
		if i < 0 || i >= len(args) || args[i] != nil {
			return nil, usage.At(arg.Span())
		}
		bound, err := b.Value(arg)
		if err == nil {
			args[i], err = implicit(b.scope, bound, g.Params[i].Type)
		}
		if err != nil {
			return nil, At(err, arg)
		}
	}
	if args[0] == nil {
		return nil, usage
	}
	for i := range args {
		if args[i] == nil {
			args[i] = null
		}
	}
	return args, nil
}

func (b tableBinder) openJSON(schema []*grammar.SchemaColumn) (*function.Generator, error) {
	columns, err := each(schema, func(c *grammar.SchemaColumn) (function.JSONColumn, error) {
		t, err := Type(b.scope, c.Type)
		column := function.JSONColumn{Column: rows.Column{Name: c.Name.Text, Type: t}, AsJSON: c.AsJSON}
		if c.Path != nil {
			column.Path = c.Path.Value
		}
		return column, err
	})
	if err != nil {
		return nil, err
	}
	return function.OpenJSON(b.scope.Settings, columns)
}

// generatedPosition names the hidden column that numbers GENERATOR's rows.
const generatedPosition = "SEQ()"

func (b tableBinder) rowGenerator(call *grammar.Call) (*item, error) {
	var count *grammar.NamedArg
	if len(call.Args) == 1 {
		count, _ = call.Args[0].(*grammar.NamedArg)
	}
	if count == nil || count.Name != "ROWCOUNT" {
		return nil, diag.NotSupported.New("GENERATOR with any argument but ROWCOUNT")
	}
	n, err := b.wholeNumber(count.Value, "ROWCOUNT")
	if err != nil {
		return nil, err
	}
	series := "SELECT 0 UNION ALL SELECT i + 1 FROM _n LIMIT " + strconv.FormatInt(n, 10)
	it := b.newItem("(WITH RECURSIVE _n(i) AS (" + series + ") SELECT i FROM _n)")
	it.add(column{name: generatedPosition, hidden: true}, sqlgen.Fragment{T: b.types().Count, SQL: it.alias + ".i"})
	return it, nil
}

// providedTable calls a table function of the executor's, whose arguments are constants.
func (b tableBinder) providedTable(call *grammar.Call) (*item, error) {
	name := append(upper(b.parts(&grammar.Name{Parts: call.Qualifier})), call.Name)
	args, err := each(call.Args, func(arg grammar.Expr) (Argument, error) {
		if _, isDefault := arg.(*grammar.Default); isDefault {
			return Argument{}, nil
		}
		return b.constantArgument(arg)
	})
	if err != nil {
		return nil, b.argumentError(name, err)
	}
	source, err := b.relations.Named(Request{Name: name, Call: true, Args: args})
	if err != nil {
		return nil, err
	}
	if source == nil && b.isTableProcedure(name) {
		return nil, diag.NotSupported.New("a procedure in FROM").
			WithHint("CALL it, then select from TABLE(RESULT_SCAN(LAST_QUERY_ID()))")
	}
	if source == nil {
		return nil, b.noTableFunction(b.callName(call))
	}
	return b.sourceItem(source, call.Name != "RESULT_SCAN"), nil
}

// argumentError puts the function's absence first, since one that is missing may take more than constants.
func (b tableBinder) argumentError(name []string, cause error) error {
	// With no arguments, a function that exists gives its rows or says what it needs.
	source, err := b.relations.Named(Request{Name: name, Call: true})
	if source == nil && err == nil {
		return b.noTableFunction(name)
	}
	return cause
}

// isTableProcedure reports whether a name is that of a procedure, where the vendor can select from one.
func (nm namer) isTableProcedure(parts []string) bool {
	name, err := nm.scope.Qualify(catalog.Procedure, parts...)
	return err == nil && nm.vendor().selectsFromProcedures && nm.scope.FindObject(catalog.Procedure, name) != nil
}

func (b tableBinder) constantArgument(e grammar.Expr) (arg Argument, err error) {
	if named, ok := e.(*grammar.NamedArg); ok {
		arg.Name, e = named.Name, named.Value
	}
	if list, ok := e.(*grammar.Tuple); ok {
		e = &grammar.Call{Name: "ARRAY_CONSTRUCT", Args: list.Items}
	}
	name, isName := e.(*grammar.ColumnRef)
	if isName && !b.isBareCall(name) && b.findLocal(&name.Name) == nil && b.variable(name.Name.String()) == nil {
		arg.Text = b.spell(b.parts(&name.Name))
		arg.Datum = scope.Datum{Type: types.Of(b.dialect()).Text, Value: value.OfText(arg.Text)}
		return arg, nil
	}
	arg.Datum, err = b.constant(e)
	return arg, err
}
