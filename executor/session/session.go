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
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value/rows"
)

// Session is one connection to one database.
type Session struct {
	Scope  *scope.Scope
	DB     *sqlite.DB
	Ledger *ledger.Ledger
	Files  *files.Files
	Out    Output
	Clock  func() time.Time
	// ID identifies the session, and QueryID the running statement.
	ID, QueryID string
	Tuning      Tuning
	Tally       Tally
	// WithoutData is set where statements are only checked. What a file would have to tell is then ErrUnknowable.
	WithoutData bool
	// Loading is the running statement, if it fills a table from files.
	Loading *Site
	// Credentials are the secrets of stages and credential objects by catalog ID, kept for this run only.
	Credentials map[int64]map[string]string
	// Secrets masks whatever is stored or shown.
	Secrets grammar.Secrets

	// Relation resolves a system view or a table function; nil when there is none of that name.
	Relation func(ctx context.Context, request Request) (*rows.Source, error)
	// Describe gives a query's columns without running it.
	Describe func(ctx context.Context, q *grammar.Query) ([]rows.Column, error)
	// Inserted fires a table's insert triggers. It is called only for tables that have some.
	Inserted func(ctx context.Context, tableID int64, inserted *rows.Source) error
	// Changing is asked before a statement that may set off triggers does "INSERT", "UPDATE" or "DELETE" to a table.
	// columns are the positions of those that an UPDATE sets.
	Changing func(table *catalog.Table, event string, columns []int) error

	running running
}

// ErrUnknowable stands for what only data or a run could give, where statements are only checked.
var ErrUnknowable = &diag.Kind{Text: "this cannot be known without running the script", Presence: diag.AbsentObject}

// Tuning chooses among ways of working; results never depend on it. Zero picks the default.
type Tuning struct {
	// ChunkSize and Workers size the load pipeline.
	ChunkSize, Workers int
	// SpoolChanges treats the rows of every write as if they were many.
	SpoolChanges bool
}

// Action runs one statement. Each package that runs statements has a Route
// function, which returns the action for a statement of its own and nil for any other.
type Action func(ctx context.Context, s *Session) (*Result, error)

// Bind makes the action that runs stmt.
func Bind[Statement any](run func(context.Context, *Session, Statement) (*Result, error), stmt Statement) Action {
	return func(ctx context.Context, s *Session) (*Result, error) { return run(ctx, s, stmt) }
}

// Request names a system view, or calls a table function with constant arguments.
type Request = query.Request

// Argument is an argument of a table function.
type Argument = query.Argument
