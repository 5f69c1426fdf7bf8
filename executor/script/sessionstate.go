package script

import (
	"copyinto/executor/run"
	"copyinto/grammar"
	"copyinto/grammar/diag"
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

func (in *Interpreter) setSessionContext(stmt *grammar.Exec) error {
	values, err := run.Arguments(in.s, stmt, 2, "@key", "@value", "@read_only")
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
