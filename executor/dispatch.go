package executor

import (
	"context"
	"strings"

	"copyinto/executor/history"
	"copyinto/executor/run"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value/rows"
)

// connect lets the packages that run statements reach each other.
func (e *Executor) connect() {
	// Where two take the same statement, the more particular comes first: ddl drops any kind of object, and system answers any SHOW or DESCRIBE.
	e.routes = []func(grammar.Statement) session.Action{new(run.Statements).Route, run.RouteQuery, run.RouteBulk, run.RouteStage, run.RouteDefinition, run.RouteSystem}
	e.journal = history.New(e.Session)
	e.onClose(e.journal.Close)
	e.onClose(func() error { return run.DropTemporaryStages(context.Background(), e.Session) })
	run.ProvideCounters(e.Session)
	run.ProvideFacts(e.Session)

	e.Relation = e.relation
	e.Describe = func(ctx context.Context, q *grammar.Query) ([]rows.Column, error) {
		return run.DescribeQuery(ctx, e.Session, q)
	}
	e.Interpreter = script.New(e.Session, e.dispatch)
	e.Secrets.Definitions = e.Interpreter.DefinitionsOf
	e.Interpreter.Record = func(ctx context.Context, stmt grammar.Statement, action session.Action) (*session.Result, error) {
		e.Begin()
		return e.journal.Run(ctx, stmt, action)
	}
}

// relation finds a system view or a table function.
func (e *Executor) relation(ctx context.Context, request session.Request) (*rows.Source, error) {
	type finder func(context.Context, *session.Session, session.Request) (*rows.Source, error)
	for _, find := range []finder{e.journal.Relation, history.LedgerRelation, run.StageRelation, run.SystemRelation} {
		if source, err := find(ctx, e.Session, request); source != nil || err != nil {
			return source, err
		}
	}
	return nil, nil
}

// Begin gives the next statement its time and its id.
func (e *Executor) Begin() { e.Scope.Now, e.QueryID = e.Clock(), e.Scope.NewID() }

func (e *Executor) dispatch(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	e.Begin()
	if err := e.DB.Refresh(); err != nil {
		return nil, err
	}
	if err := e.keepSecretsOut(stmt); err != nil {
		return nil, err
	}
	if err := e.correctGuesses(ctx, stmt); err != nil {
		return nil, err
	}
	if e.readsFiles(stmt) {
		return e.runLoad(ctx, stmt)
	}
	if !e.guesses.open {
		return e.journal.Run(ctx, stmt, e.actionOf(stmt))
	}
	before := e.definedBy(stmt)
	result, err := e.journal.Run(ctx, stmt, e.actionOf(stmt))
	if err == nil {
		e.noteGuess(stmt, before)
	}
	return result, err
}

func (e *Executor) actionOf(stmt grammar.Statement) session.Action {
	for _, route := range e.routes {
		action := route(stmt)
		switch {
		case action == nil:
		case plansUnderLock(stmt):
			return session.Locked(action)
		default:
			return action
		}
	}
	return func(ctx context.Context, _ *session.Session) (*session.Result, error) {
		if explain, ok := stmt.(*grammar.Explain); ok {
			return e.explain(ctx, explain)
		}
		words := strings.Fields(diag.Clip(grammar.Text(e.Scope.Source, stmt), 200))
		return nil, diag.NotSupported.New(strings.ToUpper(strings.Join(words[:min(2, len(words))], " ")))
	}
}
