package script

import (
	"cmp"

	"copyinto/grammar"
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

func (cs *callStack) openScope(own variables) (closeScope func()) {
	f := cs.frame
	if cs.language().hoistsVariables {
		return func() {}
	}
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
