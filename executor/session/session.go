// Package session holds the state that statements share, and the interfaces
// through which the packages that run them reach each other and the user.
package session

import (
	"context"
	"time"

	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value/rows"
)

// Session is one connection to one database, as a piece of work sees it. Work that needs another scope or another
// receiver is handed a Fork.
type Session struct {
	*State
	Scope  *scope.Scope
	DB     *sqlite.DB
	Ledger *ledger.Ledger
	Files  *files.Files
	// Out leads to the receiver that the running statement came with. Other work is handed a fork: see ShownTo.
	Out Receiver
}

// State is what a session shares with its forks.
type State struct {
	Clock func() time.Time
	// ID identifies the session, and QueryID the running statement.
	ID, QueryID string
	// Number counts the sessions of its database, from 1. It and User name the session to one that it keeps
	// waiting, and a front end may set both.
	Number int64
	User   string
	// AppLocks are those of all the sessions of the database.
	AppLocks *AppLocks
	Tuning   Tuning
	Tally    Tally
	// WithoutData is set where statements are only checked. What a file would have to tell is then ErrUnknowable.
	WithoutData bool
	// VariableRewrites counts the statements that may have updated or deleted rows of a table variable.
	VariableRewrites int64
	// Credentials are the secrets of stages and credential objects by catalog ID, kept for this run only.
	Credentials map[int64]map[string]string
	// Vault carries them between the sessions of a database.
	Vault *Vault
	// NextQueryID is set by a front end that has to name a statement before it runs.
	NextQueryID string
	// Secrets masks whatever is stored or shown.
	Secrets grammar.Secrets

	History History
	Tasks   Tasks
	Triggers

	running running
	// vaultVersion is the Vault's when Credentials last caught up with it.
	vaultVersion int64
}

// Fork is the same session with a copy of its scope, whose fields the caller may set. The scope's maps are shared.
func (s *Session) Fork() *Session {
	fork, sc := *s, *s.Scope
	fork.Scope = &sc
	return &fork
}

// ShownTo is a Fork whose results and messages go to out.
func (s *Session) ShownTo(out Receiver) *Session {
	fork := s.Fork()
	fork.Out = out
	if !s.WithoutData { // a check collects the planner's warnings itself
		fork.Scope.Warn = fork.Warn
	}
	return fork
}

// Warn shows a warning of the planner's.
func (s *Session) Warn(warning *diag.Error) { s.Out.Warn(warning, warning.Kind.Hazard) }

// History knows the session's earlier statements. A check, which runs none, has its own.
type History interface {
	// Relation resolves a view or a table function over them; nil when there is none of that name.
	Relation(ctx context.Context, s *Session, request Request) (*rows.Source, error)
}

// Dialect is the dialect in use.
func (s *Session) Dialect() dialect.Dialect { return s.Scope.Settings.Dialect }

// ProcessID is T-SQL's @@SPID.
func (s *Session) ProcessID() int64 {
	const systemSessions = 50
	return systemSessions + s.Number
}

// Stamp gives the next statement its time and its id.
func (s *Session) Stamp() {
	s.Scope.Now, s.QueryID, s.NextQueryID = s.Clock(), s.NextQueryID, ""
	if s.QueryID == "" {
		s.QueryID = s.Scope.NewID()
	}
}

// ErrUnknowable stands for what only data or a run could give, where statements are only checked.
var ErrUnknowable = &diag.Kind{Text: "this cannot be known without running the script", Presence: diag.AbsentObject}

// Tuning chooses among ways of working; results never depend on it. Zero picks the default.
type Tuning struct {
	// ChunkSize and Workers size the load pipeline.
	ChunkSize, Workers int
	// SpoolChanges treats the rows of every write as if they were many.
	SpoolChanges bool
	// Scans says which tables the pipeline reads.
	Scans ScanPolicy
	// SortProbes treats the index of every scan's join as if it had outgrown the cache.
	SortProbes bool
}

// Action is a statement's work, for whatever logs it or may have to run it again.
type Action func(ctx context.Context, s *Session) (*Result, error)

// Request names a system view, or calls a table function with constant arguments.
type Request = query.Request

// Argument is an argument of a table function.
type Argument = query.Argument

// ScanPolicy never changes a result, but for the order of rows that a statement leaves open.
type ScanPolicy uint8

const (
	ScanLargeTables ScanPolicy = iota
	ScanAlways
	ScanNever
)
