package session

import (
	"context"
	"sync"
)

// running is the latest statement to begin, not counting those of triggers. Another goroutine may read it.
type running struct {
	mu    sync.Mutex
	state runningState
}

type runningState struct {
	site            Site
	begun, finished bool
	// rows is how many of a load's rows stay; 0 for any other statement.
	rows int64
}

// BeginStatement notes that a statement is about to work. The site has no Source where no SQL asked for the work.
func (s *Session) BeginStatement(site Site) {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	s.running.state = runningState{site: site, begun: true}
}

// FinishStatement notes that the statement has done all its work.
func (s *Session) FinishStatement() {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	s.running.state.finished = true
}

// ForgetStatement notes that no statement is running, and that the user knows what became of the last.
func (s *Session) ForgetStatement() {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	s.running.state = runningState{}
}

// NoteLoaded tells how many rows a load leaves in its table, whatever becomes of the rest of its statement.
func (s *Session) NoteLoaded(rows int64) {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	s.running.state.rows = rows
}

func (s *Session) runningState() runningState {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	return s.running.state
}

// Running is the latest statement to begin. It has no Source where no SQL asked for the work.
func (s *Session) Running() Site { return s.runningState().site }

// Remains says what a statement that did not finish has left in the database; "" when it has left nothing.
func (s *Session) Remains() string { return s.runningState().remains() }

func (r runningState) remains() string {
	if r.finished || r.rows == 0 {
		return ""
	}
	return "had already put " + Count(r.rows, "row") + " in its table"
}

// Fate says what became of the latest statement, once a signal has stopped the work.
func (s *Session) Fate() string {
	r := s.runningState()
	if !r.begun {
		return "no statement was running"
	}
	subject := "the command"
	if r.site.Source != nil {
		subject = "the statement at " + r.site.Place()
	}
	switch remains := r.remains(); {
	case r.finished:
		return subject + " had finished"
	case remains != "":
		return subject + " was stopped, and " + remains
	}
	return subject + " was stopped, and changed nothing in the database"
}

type loadingKey struct{}

// WithLoading is the context of a statement that fills a table from files, or with nil of one that does not.
func WithLoading(ctx context.Context, statement *Site) context.Context {
	if statement == Loading(ctx) {
		return ctx
	}
	return context.WithValue(ctx, loadingKey{}, statement)
}

// Loading is the running statement, if it fills a table from files.
func Loading(ctx context.Context) *Site {
	statement, _ := ctx.Value(loadingKey{}).(*Site)
	return statement
}
