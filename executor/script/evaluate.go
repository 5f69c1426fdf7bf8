package script

import (
	"context"
	"errors"
	"time"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// evaluating prepares for an expression of the script's own, and returns the session to evaluate it in.
func (in *Interpreter) evaluating(x grammar.Expr) (s *session.Session, err error) {
	in.s.Scope.Now = in.s.Clock()
	if err := in.refreshCatalog(); err != nil {
		return nil, err
	}
	s = in.s
	if in.frame.scripting {
		s = s.Fork()
		s.Scope.Variables = bareNames{in}
	}
	if in.language().namesFromVariables {
		err = in.resolveNamesIn(x, s.Scope.Variables)
	}
	return s, err
}

// refreshInterval spares a tight loop the system calls of a look at the file for each expression.
const refreshInterval = time.Millisecond

// refreshCatalog lets a condition such as OBJECT_ID('t') IS NULL see what other processes have done.
func (in *Interpreter) refreshCatalog() error {
	if in.s.Scope.Now.Sub(in.refreshed) < refreshInterval {
		return nil
	}
	in.refreshed = in.s.Scope.Now
	return in.s.DB.Refresh()
}

func (in *Interpreter) eval(ctx context.Context, x grammar.Expr) (d scope.Datum, err error) {
	if in.survey != nil {
		return in.survey.evaluate(ctx, x, false)
	}
	s, err := in.evaluating(x)
	if err == nil {
		wasOpen := s.DB.InTransaction()
		d, err = run.Eval(ctx, s, x)
		in.transaction.noteOpened(wasOpen, in.frame.statement)
	}
	d.Value = d.Value.Clone()
	return d, in.asExpressionError(err)
}

func (in *Interpreter) asExpressionError(err error) error {
	if _, known := errors.AsType[*failure](err); err == nil || known || !in.frame.scripting {
		return err
	}
	return &failure{err: new(*diag.From(err)), inExpression: true}
}

func (in *Interpreter) evalAll(ctx context.Context, list []grammar.Expr) ([]scope.Datum, error) {
	values := make([]scope.Datum, len(list))
	for i, x := range list {
		var err error
		if values[i], err = in.eval(ctx, x); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (in *Interpreter) evalAs(ctx context.Context, x grammar.Expr, t value.Type) (scope.Datum, error) {
	d, err := in.eval(ctx, x)
	if err != nil {
		return d, err
	}
	return in.values.convert(d, t)
}

// evalInt gives 0 for NULL.
func (in *Interpreter) evalInt(ctx context.Context, x grammar.Expr) (int64, error) {
	const digits = 18
	d, err := in.evalAs(ctx, x, types.Decimal(in.dialect(), digits, 0))
	return d.Value.Int(), err
}

// evalText gives "" for NULL.
func (in *Interpreter) evalText(ctx context.Context, x grammar.Expr) (string, error) {
	d, err := in.eval(ctx, x)
	if err != nil {
		return "", err
	}
	return in.values.textOf(d)
}

// discard reads a result that nobody sees to its end, since reading it may fail.
func discard(result *session.Result) error {
	if result == nil || result.Rows == nil {
		return nil
	}
	return rows.Each(result.Rows, func([]value.Value) error { return nil })
}

func oneColumn(name string, t value.Type) []rows.Column { return []rows.Column{{Name: name, Type: t}} }

// resultSetOf runs a statement, and keeps its rows.
func (in *Interpreter) resultSetOf(ctx context.Context, stmt grammar.Statement) (*resultSet, error) {
	outer := in.frame.statement
	result, err := in.execute(ctx, stmt)
	var set *resultSet
	if err == nil {
		set, err = collect(result)
	}
	if err != nil {
		return nil, in.failureOf(ctx, stmt, err)
	}
	in.frame.statement = outer
	return set, nil
}
