package script

import (
	"context"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/noeffect"
	"copyinto/planner/precheck"
	"copyinto/planner/query"
)

// execute runs a statement and returns its result, unread.
func (in *Interpreter) execute(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f := in.frame
	f.statement, in.consulted = stmt, nil
	if in.survey != nil {
		return in.survey.execute(ctx, stmt)
	}
	if in.options.isFormatOnly() {
		if result, handled, err := in.formatOnly(ctx, stmt); handled {
			return result, err
		}
	}
	if handled, err := in.control(ctx, stmt); handled {
		return nil, err
	}
	if block, ok := stmt.(*grammar.Block); ok {
		return in.anonymousBlock(ctx, block)
	}
	if err := in.resolveNames(stmt); err != nil {
		return nil, err
	}
	f.toleratedError = 0
	in.beginStatement(stmt)
	result, err := in.simple(ctx, stmt)
	if err == nil && hasDoneItsWork(stmt, result) {
		in.finishStatement()
		err = in.triggers.noteUnfired(stmt)
	}
	switch stmt.(type) {
	case *grammar.Exec, *grammar.ExecText, *grammar.Declare: // these leave @@ERROR as it is
	default:
		if err == nil {
			in.lastError = f.toleratedError
		}
	}
	return result, err
}

// control runs the statements that choose what runs next.
func (in *Interpreter) control(ctx context.Context, stmt grammar.Statement) (handled bool, err error) {
	switch stmt := stmt.(type) {
	case *grammar.Block:
		if !in.language().hasBatches && !in.frame.scripting {
			return false, nil
		}
		return true, in.block(ctx, stmt)
	case *grammar.If:
		return true, in.branch(ctx, stmt)
	case *grammar.Loop:
		return true, in.loop(ctx, stmt)
	case *grammar.For:
		return true, in.forLoop(ctx, stmt)
	case *grammar.Try:
		return true, in.try(ctx, stmt)
	case *grammar.Jump:
		return true, in.jumpOf(stmt)
	case *grammar.Return:
		return true, in.leave(ctx, stmt)
	case *grammar.Throw:
		return true, in.throw(ctx, stmt)
	case *grammar.Raise:
		return true, in.raise(stmt)
	case *grammar.Label, *grammar.Nothing:
		return true, nil
	}
	return false, nil
}

func (in *Interpreter) simple(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	if err := noeffect.Check(in.dialect(), stmt); err != nil {
		return nil, err
	}
	switch stmt := stmt.(type) {
	case *grammar.Declare:
		return nil, in.declareAll(ctx, stmt.Declarations)
	case *grammar.Assign:
		return nil, in.assign(ctx, stmt)
	case *grammar.Print:
		return nil, in.print(ctx, stmt)
	case *grammar.RaiseError:
		return nil, in.raiseError(ctx, stmt)
	case *grammar.WaitFor:
		return nil, in.wait(ctx, stmt)
	case *grammar.CursorAction:
		return nil, in.cursorAction(ctx, stmt)
	case *grammar.Fetch:
		return nil, in.fetch(ctx, stmt)
	case *grammar.SetOption:
		in.halted = in.blame()
		return nil, in.setOption(ctx, stmt)
	case *grammar.Exec:
		return in.exec(ctx, stmt)
	case *grammar.ExecText:
		return in.execText(ctx, stmt)
	case *grammar.ExecuteFile:
		return in.executeFile(ctx, stmt)
	case *grammar.CallProcedure:
		return in.call(ctx, stmt)
	case *grammar.ExecuteTask:
		return in.logged(ctx, stmt, func() (*session.Result, error) { return in.executeTask(ctx, stmt) })
	case *grammar.SetVariables:
		return in.logged(ctx, stmt, func() (*session.Result, error) { return in.setVariables(ctx, stmt) })
	case *grammar.UnsetVariables:
		return in.logged(ctx, stmt, func() (*session.Result, error) { return in.variables.unset(stmt) })
	case *grammar.AlterSession:
		return in.alterSession(ctx, stmt)
	case *grammar.Unsupported:
		return nil, precheck.Unsupported(stmt)
	}
	return in.sql(ctx, stmt)
}

// sql runs the SQL statements in which the interpreter has a part, and hands on the rest.
func (in *Interpreter) sql(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	if in.transaction.lost && (writes(stmt) || isRollback(stmt)) {
		return in.transaction.afterLoss(stmt)
	}
	if in.transaction.isDoomed() && writes(stmt) {
		return nil, errUncommittable.New()
	}
	if err := in.transaction.checkOutside(stmt); err != nil {
		return nil, err
	}
	switch stmt := stmt.(type) {
	case *grammar.Query:
		if targets := query.AssignedBy(stmt); targets != nil {
			return nil, in.selectInto(ctx, stmt, targets)
		}
	case *grammar.Insert:
		if stmt.Exec != nil {
			return in.insertExec(ctx, stmt)
		}
		if changed := changedRowsIn(stmt); changed != nil {
			return in.insertChanged(ctx, stmt, changed)
		}
	case *grammar.Show:
		if stmt.Kind == "VARIABLES" && stmt.Like == nil {
			return in.logged(ctx, stmt, in.variables.show)
		}
	case *grammar.Housekeeping:
		if changes := accountChanges(stmt); len(changes) > 0 {
			return in.logged(ctx, stmt, func() (*session.Result, error) { return in.options.alterAccount(changes) })
		}
	case *grammar.Describe:
		if result, handled, err := in.describeOverload(ctx, stmt); handled {
			return result, err
		}
	case *grammar.Comment:
		if _, err := in.routines.overloadNamed(stmt.Kind, stmt.Name, stmt.Signature); err != nil && !stmt.IfExists {
			return nil, err
		}
	case *grammar.Transaction:
		if stmt.Verb == "ROLLBACK" && in.language().hasTableVariables {
			return nil, in.rollBack(ctx, stmt)
		}
		if stmt.Verb == "BEGIN" && in.language().hasTableVariables {
			if err := in.tables.noteCommitted(ctx); err != nil {
				return nil, err
			}
		}
	default:
		if result, handled, err := in.defineUnderLock(ctx, stmt); handled {
			return result, err
		}
	}
	return in.handOn(ctx, stmt)
}

// defineUnderLock takes the write lock first, since define reads the objects that it then changes.
func (in *Interpreter) defineUnderLock(
	ctx context.Context, stmt grammar.Statement,
) (result *session.Result, handled bool, err error) {
	switch stmt.(type) {
	case *grammar.CreateProcedure, *grammar.CreateTrigger, *grammar.CreateTask, *grammar.LinkTask, *grammar.ModifyTask,
		*grammar.CreateDDLTrigger, *grammar.ChangeDDLTrigger, *grammar.TriggerMode,
		*grammar.AlterTable, *grammar.AlterObject, *grammar.Drop:
	default:
		return nil, false, nil
	}
	err = in.s.DB.Locked(func() (err error) {
		result, handled, err = in.define(ctx, stmt)
		return err
	})
	return result, handled || err != nil, err
}

// define runs the statements about procedures, triggers and tasks.
func (in *Interpreter) define(
	ctx context.Context, stmt grammar.Statement,
) (result *session.Result, handled bool, err error) {
	switch stmt := stmt.(type) {
	case *grammar.CreateProcedure:
		result, err = in.createProcedure(ctx, stmt)
	case *grammar.CreateTrigger:
		result, err = in.createTrigger(ctx, stmt)
	case *grammar.CreateDDLTrigger:
		result, err = in.createDDLTrigger(ctx, stmt)
	case *grammar.ChangeDDLTrigger:
		err = in.triggers.changeDDLTriggers(stmt)
	case *grammar.CreateTask:
		result, err = in.createTask(ctx, stmt)
	case *grammar.LinkTask:
		result, err = in.linkTask(ctx, stmt)
	case *grammar.ModifyTask:
		result, err = in.modifyTask(ctx, stmt)
	case *grammar.TriggerMode:
		err = in.triggers.setMode(stmt.On, stmt)
	case *grammar.AlterTable:
		if stmt.Triggers == nil {
			return nil, false, nil
		}
		err = in.triggers.setMode(stmt.Table, stmt.Triggers)
	case *grammar.AlterObject:
		if stmt.Kind != "TASK" || stmt.Action == "" {
			return nil, false, nil
		}
		result, err = in.setTask(ctx, stmt)
	case *grammar.Drop:
		if stmt.Kind == "TASK" {
			return in.dropTask(ctx, stmt)
		}
		return in.routines.dropOverload(stmt)
	default:
		return nil, false, nil
	}
	return result, true, err
}

func (in *Interpreter) handOn(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	var load *session.Site
	if label := precheck.LoadLabel(stmt); label != "" {
		load = new(in.frame.site(stmt, label))
	}
	wasOpen := in.s.DB.InTransaction()
	result, err := in.runner.Run(session.WithLoading(ctx, load), stmt)
	if err == nil {
		in.noteStars(stmt)
	}
	in.transaction.noteOpened(wasOpen, stmt)
	if wasOpen && !in.s.DB.InTransaction() && in.isOn("CURSOR_CLOSE_ON_COMMIT") {
		in.cursors.closeAll()
	}
	if load != nil && err == nil {
		in.setbacks.loadRan(stmt, *load)
	}
	in.rowCount = 0
	if result != nil {
		in.rowCount = result.Affected
	}
	return result, err
}

// logged runs a statement of the interpreter's own as one that the query history knows.
func (in *Interpreter) logged(
	ctx context.Context, stmt grammar.Statement, work func() (*session.Result, error),
) (*session.Result, error) {
	return in.runner.Record(ctx, stmt, func(context.Context, *session.Session) (*session.Result, error) {
		return work()
	})
}
