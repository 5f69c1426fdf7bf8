package script

import (
	"context"

	"copyinto/executor/run"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/precheck"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// argument is a value on its way to a parameter.
type argument struct {
	// name is "" for a positional argument.
	name  string
	value scope.Datum
	// useDefault is the keyword DEFAULT.
	useDefault bool
	// variable is the caller's variable that the value came from, if any, and output asks for it to be set afterwards.
	variable *variable
	output   bool
	// table is set, in place of value, for a table variable.
	table *catalog.Table
}

func (in *Interpreter) argument(ctx context.Context, x grammar.Expr) (arg argument, err error) {
	switch x := x.(type) {
	case *grammar.Default:
		return argument{useDefault: true}, nil
	case *grammar.Variable:
		arg.variable = in.frame.find(x.Name)
		if arg.variable == nil && in.frame.hasTables {
			if table := in.tables.named(x.Name); table != nil {
				return argument{table: table}, nil
			}
		}
	case *grammar.ColumnRef:
		if in.language().wordsAreText {
			return argument{value: in.values.text(x.Name.String())}, nil
		}
		arg.variable = in.frame.find(x.Name.String())
	}
	arg.value, err = in.eval(ctx, x)
	return arg, err
}

func (in *Interpreter) execArguments(ctx context.Context, written []*grammar.ExecArg) ([]argument, error) {
	args := make([]argument, len(written))
	for i, arg := range written {
		var err error
		if args[i], err = in.argument(ctx, arg.Value); err != nil {
			return nil, err
		}
		args[i].output = arg.Output
		if arg.Name != nil {
			args[i].name = arg.Name.Name
		}
	}
	return args, nil
}

// match gives each parameter its argument, or nil where it takes its default.
func match(procedure string, parameters []*grammar.Parameter, args []argument) ([]*argument, error) {
	places, err := placesOf(procedure, parameters, args)
	matched := make([]*argument, len(places))
	for i, place := range places {
		if place >= 0 {
			matched[i] = &args[place]
		}
	}
	return matched, err
}

func placesOf(procedure string, parameters []*grammar.Parameter, args []argument) ([]int, error) {
	declared, passed := make([]run.Parameter, len(parameters)), make([]run.Passed, len(args))
	for i, p := range parameters {
		declared[i] = run.Parameter{Name: p.Name.Text, Optional: p.Default != nil || p.ReadOnly, Output: p.Output}
	}
	for i, arg := range args {
		passed[i] = run.Passed{Name: arg.name, Default: arg.useDefault, Output: arg.output}
	}
	return run.Match(procedure, declared, passed)
}

// withParameters runs work in a frame that holds the parameters, and then passes their values back.
func (in *Interpreter) withParameters(
	ctx context.Context, f *frame, parameters []*grammar.Parameter, args []*argument, work func() error,
) error {
	defer in.enterHome(f)() // the parameters' types and defaults are the routine's own
	if _, err := ddl.ParameterTypes(in.s.Scope, parameters); err != nil {
		return atCall(err)
	}
	f.readOnly = precheck.ReadOnly(parameters)
	own := make([]*variable, len(parameters))
	for i, p := range parameters {
		if p.ReadOnly {
			continue
		}
		var err error
		if own[i], err = in.parameter(ctx, p, args[i]); err != nil {
			return err
		}
		f.add(p.Name.Text, own[i])
	}
	err := in.runFrame(ctx, f, func() error {
		if err := in.passTables(ctx, parameters, args); err != nil {
			return err
		}
		return work()
	})
	if err != nil {
		return err
	}
	for i, arg := range args {
		if arg != nil && arg.variable != nil && parameters[i].Output && (arg.output || !in.language().outputIsAsked) {
			if err := in.variables.set(arg.variable, own[i].Datum); err != nil {
				return err
			}
			arg.variable.carries = own[i].carries
		}
	}
	return nil
}

func (in *Interpreter) parameter(ctx context.Context, p *grammar.Parameter, arg *argument) (*variable, error) {
	t, err := in.values.resolveType(p.Type)
	if err != nil {
		return nil, atCall(err)
	}
	if arg == nil {
		byDefault, err := in.argument(ctx, p.Default)
		if err != nil {
			return nil, atCall(err)
		}
		arg = &byDefault
	}
	if arg.table != nil {
		return nil, types.ErrClash.New(in.typeNameOf(arg), t.Name)
	}
	v := &variable{Datum: scope.Datum{Type: t}}
	if err = in.variables.set(v, arg.value); err != nil && in.language().errTextArgument != nil &&
		arg.value.Type.Kind == value.Text {
		err = in.language().errTextArgument.New(arg.value.Type.Name, t.Name)
	}
	v.carries = nil
	if arg.variable != nil {
		v.carries, v.lostLoad = arg.variable.carries, arg.variable.lostLoad
	}
	return v, err
}

// atCall drops an error's place, which is in the procedure's text while the caller's is running.
func atCall(err error) error {
	placed := diag.From(err)
	placed.Span = diag.Span{}
	return placed
}
