package run

import (
	"context"
	"errors"

	"copyinto/executor/doctor"
	"copyinto/executor/history"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/dml"
)

// Runner runs one session's statements, and keeps what one leaves for the next.
type Runner struct {
	// Diagnosed, when set, receives the diagnosis of each load, which then runs as fixed.
	Diagnosed func(*doctor.Report)
	Mode      doctor.Mode

	s       *session.Session
	journal *history.Journal
	last    *lastLoad
	defined definitions
	putOff  putOff
	guesses dialectGuesses
	// inserts and prepared are what one INSERT has made ready for the next.
	inserts  dml.Inserts
	prepared load.Prepared
}

// NewRunner installs a runner in a session.
func NewRunner(s *session.Session) *Runner {
	r := &Runner{s: s, journal: history.New(s)}
	s.History = r.journal
	provideCounters(s)
	provideFacts(s)
	provideStreams(s)
	providePipeFacts(s)
	provideMail(s)
	r.readGuesses()
	return r
}

// Close removes the session's temporary stages and kept results. Call it while the database is still open.
func (r *Runner) Close() error {
	return errors.Join(r.saveGuesses(), dropTemporaryStages(context.Background(), r.s), r.journal.Close())
}

// Run runs a statement of the scope's source, and logs it. The caller reads and closes the result's rows.
func (r *Runner) Run(ctx context.Context, stmt grammar.Statement) (*session.Result, error) {
	r.s.Stamp()
	if err := r.s.Refresh(); err != nil {
		return nil, err
	}
	if err := r.keepSecretsOut(stmt); err != nil {
		return nil, err
	}
	if err := r.correctGuesses(ctx, stmt); err != nil {
		return nil, err
	}
	if r.last != nil && r.last.isMended && readsRejectedRows(stmt) {
		return r.overMendedRejects(ctx, stmt)
	}
	if r.readsFiles(stmt) {
		return r.runLoad(ctx, stmt)
	}
	if tables := externalTablesIn(r.s.Scope, stmt); len(tables) > 0 {
		return r.runOverExternal(ctx, stmt, tables)
	}
	if r.noteRefresh(stmt) && r.Diagnosed != nil {
		return r.rehearseLoad(ctx, stmt)
	}
	r.noteDefinition(stmt)
	execute := func(ctx context.Context, _ *session.Session) (*session.Result, error) { return r.execute(ctx, stmt) }
	if !r.guesses.open {
		return r.journal.Run(ctx, stmt, execute)
	}
	before := r.definedBy(stmt)
	result, err := r.journal.Run(ctx, stmt, execute)
	if err == nil {
		r.noteGuess(stmt, before)
	}
	return result, err
}

// Record runs the interpreter's own work as a statement that the query history knows.
func (r *Runner) Record(ctx context.Context, stmt grammar.Statement, work session.Action) (*session.Result, error) {
	r.s.Stamp()
	return r.journal.Run(ctx, stmt, work)
}

// executeIn is execute in a fork of the session. What a runner makes ready is bound to its scope, so it shares none.
func executeIn(ctx context.Context, fork *session.Session, stmt grammar.Statement) (*session.Result, error) {
	return (&Runner{s: fork}).execute(ctx, stmt)
}

// execute takes the write lock for a statement that needs it before it reads the catalog, and dispatches it.
func (r *Runner) execute(ctx context.Context, stmt grammar.Statement) (result *session.Result, err error) {
	work := func() (err error) {
		result, err = r.dispatch(ctx, stmt)
		return err
	}
	switch {
	case plansUnderLock(stmt):
		err = r.s.DB.Locked(work)
	case readsTables(stmt):
		err = r.s.DB.Consistently(work)
	default:
		err = work()
	}
	return result, err
}
