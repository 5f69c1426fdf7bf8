package script

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strconv"

	"copyinto/executor/run"
	"copyinto/executor/script/udf"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
)

// callStack is where the script has got to: the frames, TRY blocks and handlers that are running.
type callStack struct {
	onSession
	// root is the frame of the sources given to Run, and frame the one that is running.
	root, frame *frame
	// entered counts the frames that have begun.
	entered int
	// identity is @@IDENTITY as of the last change of frame, and what the frame's own was then.
	identity struct{ latest, frameHad value.Value }

	// tries counts the TRY blocks that are running, in every frame.
	tries int
	// handling are the failures whose handlers are running, the innermost last.
	handling []*failure
	// consulted is the error that a value read by the running statement carries.
	consulted *failure
}

// within runs work in a new frame, at that frame's home.
func (cs *callStack) within(ctx context.Context, f *frame, work func() error) error {
	defer cs.enterHome(f)()
	return cs.runFrame(ctx, f, work)
}

// runFrame pushes a frame for the length of work. An error that ends only that frame is then its caller's statement's.
func (cs *callStack) runFrame(ctx context.Context, f *frame, work func() error) error {
	sc := cs.s.Scope
	if sc.Frame >= udf.MaxDepth {
		return udf.ErrTooDeep.New(strconv.Itoa(udf.MaxDepth)).
			WithHint("a procedure or a string calls itself without end")
	}
	restore, outerSource := cs.saveOptions(), sc.Source
	defer cs.scopeIdentity()()
	if f.firing != nil { // the statement that fired it goes on under its own id
		defer func(queryID string) { cs.s.QueryID = queryID }(cs.s.QueryID)
	}
	f.isSilent = f.isSilent || cs.frame.isSilent
	f.caller, cs.frame, sc.Source = cs.frame, f, f.source
	sc.Frame++
	cs.entered++
	err := work()
	if cs.language().framesEnd {
		if failed := run.DropLocals(context.WithoutCancel(ctx), cs.s); err == nil {
			err = failed
		}
		restore()
	}
	sc.Frame--
	cs.frame, sc.Source = f.caller, outerSource
	if failed, ok := errors.AsType[*failure](err); ok && failed.frame == f && failed.reach != diag.ReachBatch {
		failed.reach = diag.ReachStatement
	}
	return err
}

// enterHome begins a frame's stay in its home. A USE outlasts only a frame that has no place of its own.
func (cs *callStack) enterHome(f *frame) (leave func()) {
	if f.home == nil {
		return func() {}
	}
	sc := cs.s.Scope
	d, here, moduleSchema := cs.dialect(), sc.Here(), sc.ModuleSchema
	moved := f.home.enter(sc)
	return func() {
		sc.SetDialect(d)
		if moved {
			sc.Database, sc.Schema, sc.ModuleSchema = here.Database, here.Schema, moduleSchema
		}
	}
}

// saveOptions returns what undoes USE and SET, which in T-SQL last only to the end of their frame.
func (on onSession) saveOptions() (restore func()) {
	sc := on.s.Scope
	settings, parameters, database, schema := sc.Settings, maps.Clone(sc.Parameters), sc.Database, sc.Schema
	return func() { sc.Settings, sc.Parameters, sc.Database, sc.Schema = settings, parameters, database, schema }
}

// enterSource makes the running frame's statements those of another source.
func (cs *callStack) enterSource(source *diag.Source) (leave func()) {
	f, outer := cs.frame, cs.frame.source
	f.source, cs.s.Scope.Source = source, source
	return func() { f.source, cs.s.Scope.Source = outer, outer }
}

// enterScripting begins the running frame's outermost Snowflake block.
func (cs *callStack) enterScripting() (leave func()) {
	f := cs.frame
	f.scripting = true
	return func() { f.scripting = false }
}

// enterGuard begins a handler or a branch that runs because of an error.
func (cs *callStack) enterGuard(cause *failure) (leave func()) {
	f, outer := cs.frame, cs.frame.guard
	f.guard = cause
	return func() { f.guard = outer }
}

func (cs *callStack) openScope(own variables) (closeScope func()) {
	if cs.language().hoistsVariables {
		return func() {}
	}
	return cs.frame.pushScope(own)
}

// pushScope adds an innermost scope in any language.
func (f *frame) pushScope(own variables) (closeScope func()) {
	f.scopes = append(f.scopes, own)
	return func() { f.scopes = f.scopes[:len(f.scopes)-1] }
}

// handled is the failure whose handler is running, or nil.
func (cs *callStack) handled() *failure {
	if len(cs.handling) == 0 {
		return nil
	}
	return cs.handling[len(cs.handling)-1]
}

// blame is the error that the running statement acts on, or nil.
func (cs *callStack) blame() *failure { return cmp.Or(cs.consulted, cs.frame.guard) }

// lastIdentity is the latest identity value of any frame. The database holds only the running frame's.
func (cs *callStack) lastIdentity() value.Value {
	if own := cs.s.DB.LastIdentity; own != cs.identity.frameHad {
		return own
	}
	return cs.identity.latest
}

// scopeIdentity gives a new frame its own SCOPE_IDENTITY, and returns what gives the caller's back.
func (cs *callStack) scopeIdentity() (restore func()) {
	db := cs.s.DB
	switchTo := func(own value.Value) {
		cs.identity.latest = cs.lastIdentity()
		cs.identity.frameHad, db.LastIdentity = own, own
	}
	outer := db.LastIdentity
	switchTo(value.Null)
	return func() { switchTo(outer) }
}

// beginStatement and finishStatement pass over a trigger's statements, which share the fate of the one that fired it.
func (cs *callStack) beginStatement(stmt grammar.Statement) {
	if !cs.frame.inTrigger() {
		cs.s.BeginStatement(cs.frame.site(stmt, ""))
	}
}

func (cs *callStack) finishStatement() {
	if !cs.frame.inTrigger() {
		cs.s.FinishStatement()
	}
}
