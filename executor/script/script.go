// Package script is the one interpreter for T-SQL and Snowflake Scripting, and the entry for all SQL.
// It runs control flow, variables and routines itself, and hands every other statement on.
package script

import (
	"context"
	"errors"
	"time"

	"copyinto/executor/script/udf"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/snowflake/task"
)

// Runner takes the statements that the interpreter hands on: a run.Runner runs them, and a check only plans them.
type Runner interface {
	// Run runs a statement that is not the interpreter's own.
	Run(context.Context, grammar.Statement) (*session.Result, error)
	// Record does the work of one that is, and logs it.
	Record(context.Context, grammar.Statement, session.Action) (*session.Result, error)
}

// Interpreter runs sources on one session. It does control flow and evaluation, and leaves the rest to its parts.
type Interpreter struct {
	// KeepGoing goes on after an error as far as the vendor's server would.
	KeepGoing bool
	// Interactive keeps T-SQL's variables from one batch to the next.
	Interactive bool
	// ArrayHazard is what a driver would lose by sending the parameters that were last described as an array, or nil.
	ArrayHazard *diag.Error

	onSession
	callStack
	runner  Runner
	watched watchedOutput
	// survey, if set, takes over each statement and expression, so that nothing depends on data.
	survey *Survey

	// No part refers back to the interpreter, so none can run a statement or evaluate an expression.
	values      *converter
	variables   *variableStore
	cursors     *cursorStore
	tables      *tableVariables
	options     *sessionOptions
	routines    *routineStore
	tasks       *taskStore
	triggers    *triggerStore
	state       sessionState
	transaction *transaction
	setbacks    *setbackLog
	damage      *damageLog

	// halted is the error that turned NOEXEC on, and lastFailure the one behind @@ERROR.
	halted, lastFailure *failure
	// refreshed is when an expression last looked for other processes' changes to the catalog.
	refreshed time.Time

	rowCount  int64
	lastError int
}

// New installs an interpreter in the session.
func New(s *session.Session, runner Runner) *Interpreter {
	on, root := onSession{s}, &frame{}
	in := &Interpreter{onSession: on, runner: runner}
	in.callStack = callStack{onSession: on, root: root, frame: root}
	in.watched = watchedOutput{in: in, client: session.Silence{}}
	stack := &in.callStack
	in.values = &converter{on}
	in.variables = &variableStore{onSession: on, stack: stack, values: in.values, ofSession: variables{}}
	in.cursors = &cursorStore{stack: stack, global: map[string]*cursor{}}
	in.tables = &tableVariables{onSession: on}
	in.options = &sessionOptions{onSession: on, ownParameters: map[string]bool{}}
	in.routines = &routineStore{
		onSession: on, values: in.values, parsed: map[routineKey]*routine{}, overloads: map[int64]overloads{},
	}
	in.tasks = &taskStore{onSession: on, routines: in.routines, known: map[int64]*task.Task{}}
	in.triggers = &triggerStore{onSession: on, stack: stack, routines: in.routines}
	in.transaction = &transaction{onSession: on, stack: stack}
	in.setbacks = &setbackLog{
		onSession: on, stack: stack, transaction: in.transaction, routines: in.routines, tasks: in.tasks,
	}
	in.damage = &damageLog{onSession: on, stack: stack}

	if s.Scope.Parameters == nil {
		s.Scope.Parameters = map[string]string{}
	}
	s.Scope.Variables, s.Triggers, s.Tasks = in, in, in.tasks
	s.Scope.Triggers, s.Scope.Functions = in.triggers, udf.Compiler{Session: s}
	in.provideFacts()
	in.provideTriggerFacts()
	in.state = sessionState{context: map[string]contextValue{}}
	in.s.Scope.Provide("SESSION_CONTEXT", in.state.contextOf)
	in.provideTaskFacts()
	return in
}

// Run runs a Snowflake statement or a T-SQL batch, and shows its results. It returns, without
// showing or counting it, the error that ended the source. Errors that it went on after are shown and counted.
// A caller that has parsed the source in the current dialect may pass its statements.
func (in *Interpreter) Run(
	ctx context.Context, source *diag.Source, parsed []grammar.Statement, bindings []Binding, receiver session.Receiver,
) error {
	if err := in.options.inheritParameters(); err != nil {
		return err
	}
	in.watched.client, in.s.Scope.Context = receiver, ctx
	defer in.s.DB.StopWaitingOn(ctx)()

	in.frame, in.tries, in.handling = in.root, 0, nil
	in.root.source, in.root.parsed, in.s.Scope.Source = source, parsed, source
	clear(in.damage.reported)
	if len(bindings) > 0 {
		in.root.bind(bindings)
	}
	err := in.runSource(ctx)
	in.root.unbind(bindings)
	in.consulted = nil
	if end := in.endBatch(ctx); err == nil {
		err = end
	}
	if f, ok := errors.AsType[*failure](err); ok {
		in.showCauses(f)
		f.markReported()
		if !in.KeepGoing {
			in.setbacks.forget(f)
		}
		return f.err
	}
	return err
}

func (in *Interpreter) endBatch(ctx context.Context) error {
	var err error
	if in.transaction.doomed {
		if !in.transaction.doomReported {
			err = errUncommittableAtEnd.New()
		}
		if failed := in.rollBackWith(context.WithoutCancel(ctx), in.s.DB.Rollback); failed != nil {
			return failed
		}
	}
	if !in.Interactive {
		if failed := in.tables.dropAll(in.frame); failed != nil {
			return failed
		}
		*in.root = frame{}
	}
	return err
}

// step runs one statement of a body. It returns a jump, or a failure that the body must not survive.
func (in *Interpreter) step(ctx context.Context, stmt grammar.Statement) error {
	if in.survey != nil {
		return in.survey.step(ctx, stmt)
	}
	if in.options.skips(stmt) {
		in.passOver(in.halted, stmt)
		return nil
	}
	entered := in.entered
	in.damage.report() // met by the condition or the call that leads here
	result, err := in.execute(ctx, stmt)
	if err == nil && result != nil {
		err = in.deliver(ctx, result)
	}
	if _, isQuery := stmt.(*grammar.Query); isQuery && err == nil {
		in.finishStatement()
	}
	in.damage.report()
	if _, jumped := errors.AsType[*jump](err); err == nil || jumped {
		in.reportOutcome(stmt, result, nil)
		return err
	}
	known := causeOf(err)
	isOwn := known == nil || known.frame == nil
	f := in.failureOf(ctx, stmt, err)
	if isOwn && !f.load && in.entered == entered {
		in.jumpOver(f, stmt) // it failed before it got to what it calls or guards
	}
	if f.reach == diag.ReachStatement && !f.final && in.KeepGoing && in.tries == 0 && in.language().errorsHaveReach {
		in.show(f)
		in.reportOutcome(stmt, nil, f.err)
		return nil
	}
	in.reportOutcome(stmt, nil, f.err)
	return f
}

// reportOutcome tells the receiver how a statement ended. Its result, if it has one, has been delivered.
func (in *Interpreter) reportOutcome(stmt grammar.Statement, result *session.Result, err *diag.Error) {
	outcome := session.Outcome{Statement: stmt, Err: err, Transaction: in.Transaction()}
	outcome.Nested = in.frame != in.root || in.frame.scripting
	if result != nil {
		outcome.Rows = in.rowCount
	}
	in.s.Out.Done(outcome)
}

// Transaction is the state of the user's transaction. The end of a batch rolls back one that is doomed.
func (in *Interpreter) Transaction() session.TransactionState {
	depth := in.s.DB.TransactionDepth()
	return session.TransactionState{Depth: depth, Doomed: in.transaction.doomed && depth > 0}
}

// deliver shows a result. Inside a Snowflake block nobody sees one, but it is still read to its end.
func (in *Interpreter) deliver(ctx context.Context, result *session.Result) (err error) {
	count := result.Affected
	switch {
	case result.Rows == nil:
	case collectorOf(ctx) != nil:
		in.rowCount, err = collectorOf(ctx).take(result)
		return err
	case in.frame.scripting:
		return discard(result)
	default:
		result.Rows = in.options.withinTextSize(result)
		if count, err = result.Show(in.watched.receiver(), in.s.Scope.Settings); err != nil {
			return err
		}
		in.rowCount = count
	}
	if result.Counted || result.Rows != nil {
		in.s.ReportCount(count)
	}
	return nil
}
