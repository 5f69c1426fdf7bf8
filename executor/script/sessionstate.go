package script

import (
	"slices"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// sessionState is what T-SQL's procedures keep for a session.
type sessionState struct {
	context map[string]contextValue
}

type contextValue struct {
	value    value.Value
	readOnly bool
}

var errReadOnlyKey = diag.ServerKind(15664, 1, diag.ReachStatement,
	"Cannot set key '{1}' in the session context. The key has been set as read_only for this session.")

// byParameter puts arguments in the order of a procedure's parameters, of which the first few are needed.
func byParameter(procedure string, args []argument, needed int, parameters ...string) ([]scope.Datum, error) {
	if len(args) > len(parameters) {
		return nil, errSurplusArguments.New(procedure)
	}
	values, given := make([]scope.Datum, len(parameters)), make([]bool, len(parameters))
	for i, arg := range args {
		if arg.name != "" {
			i = slices.Index(parameters, strings.ToLower(arg.name))
		}
		if i < 0 {
			return nil, errNoParameter.New(procedure, arg.name)
		}
		values[i], given[i] = arg.value, true
	}
	if i := slices.Index(given[:needed], false); i >= 0 {
		return nil, errMissingArgument.New(procedure, parameters[i])
	}
	return values, nil
}

func (in *Interpreter) setSessionContext(args []argument) error {
	values, err := byParameter("sp_set_session_context", args, 2, "@key", "@value", "@read_only")
	if err != nil {
		return err
	}
	key := values[0].Value.Text()
	if in.state.context[key].readOnly {
		return errReadOnlyKey.New(key)
	}
	kept, err := in.values.convert(values[1], types.SQLVariant(in.dialect()))
	if err != nil {
		return err
	}
	in.state.context[key] = contextValue{kept.Value.Clone(), values[2].Value.Int() != 0}
	return nil
}

func (s *sessionState) contextOf(args []value.Value) (value.Value, error) {
	return s.context[args[0].Text()].value, nil
}
