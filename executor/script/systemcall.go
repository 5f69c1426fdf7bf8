package script

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// checkBuiltIn refuses the CALL of a procedure that the catalog lacks, unless it is ours or a SYSTEM$ function.
func (in *Interpreter) checkBuiltIn(stmt *grammar.CallProcedure) error {
	parts := in.s.Scope.Parts(stmt.Procedure)
	isFunction := len(parts) == 1 && strings.HasPrefix(parts[0], "SYSTEM$") &&
		function.Missing(in.dialect(), parts[0]) == nil
	switch {
	case isFunction, in.isCatchUp(stmt) && len(stmt.Args) == 0:
		return nil
	case in.isCatchUp(stmt):
		return run.ErrSurplusArguments.New(stmt.Procedure.String())
	case in.routines.isBuiltIn(stmt.Procedure):
		return diag.NotSupported.New(strings.Join(parts, "."))
	}
	return in.routines.noProcedure(stmt.Procedure)
}

func (in *Interpreter) isCatchUp(stmt *grammar.CallProcedure) bool {
	return slices.EqualFunc(in.s.Scope.Parts(stmt.Procedure), []string{"copyinto", "catch_up"}, strings.EqualFold)
}

// callBuiltIn runs a CALL that checkBuiltIn has let pass.
func (in *Interpreter) callBuiltIn(
	ctx context.Context, stmt *grammar.CallProcedure, args []argument,
) (*session.Result, error) {
	if in.isCatchUp(stmt) {
		return in.catchUp(ctx)
	}
	name := in.s.Scope.Ident(stmt.Procedure.Last())
	described := make([]function.Arg, len(args))
	for i, arg := range args {
		if arg.name != "" {
			return nil, diag.NotSupported.New("a named argument of " + name)
		}
		described[i] = function.Arg{Type: arg.value.Type}
	}
	bound, err := function.Bind(&in.s.Scope.Env, name, described)
	if err != nil {
		return nil, err
	}
	values := make([]value.Value, len(args))
	for i, arg := range args {
		converted, err := in.values.convert(arg.value, bound.Params[i])
		if err != nil {
			return nil, err
		}
		values[i] = converted.Value
	}
	answer, err := bound.Eval(values)
	if err != nil {
		return nil, err
	}
	return session.Table(oneColumn(name, bound.Result), []value.Value{answer}), nil
}
