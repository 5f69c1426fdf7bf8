package load

import (
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// Attempt is a stretch of a session whose loads rest on a guess, and may have to be run again. It keeps
// back what they say until it ends in Keep or Forget. Undoing their work in the database is the caller's part.
type Attempt struct {
	// Session is the fork to do the work in.
	Session *session.Session

	tally session.Tally
	held  heldMessages
}

// BeginAttempt forks the session, and keeps back the fork's messages.
func BeginAttempt(s *session.Session) *Attempt {
	a := &Attempt{tally: s.Tally, held: heldMessages{Receiver: s.Out}}
	a.Session = s.ShownTo(&a.held)
	return a
}

// Warned reports whether there has been a warning.
func (a *Attempt) Warned() bool { return a.held.warned }

// Keep shows the messages, and lets through those of a result that is still to be read.
func (a *Attempt) Keep() {
	a.held.released = true
	for _, message := range a.held.messages {
		message()
	}
}

// Forget drops the messages, and all record of the loads.
func (a *Attempt) Forget() error {
	s := a.Session
	loads := s.Tally.Loads[len(a.tally.Loads):]
	s.Tally = a.tally
	return s.Ledger.Forget(loads)
}

type heldMessages struct {
	session.Receiver
	messages []func()
	warned   bool
	released bool
}

func (h *heldMessages) hold(message func()) {
	if h.released {
		message()
		return
	}
	h.messages = append(h.messages, message)
}

func (h *heldMessages) Print(text string)     { h.hold(func() { h.Receiver.Print(text) }) }
func (h *heldMessages) Affected(count int64)  { h.hold(func() { h.Receiver.Affected(count) }) }
func (h *heldMessages) Note(text string)      { h.hold(func() { h.Receiver.Note(text) }) }
func (h *heldMessages) Error(err *diag.Error) { h.hold(func() { h.Receiver.Error(err) }) }

func (h *heldMessages) Warn(warning *diag.Error, hazard bool) {
	h.warned = true
	h.hold(func() { h.Receiver.Warn(warning, hazard) })
}
