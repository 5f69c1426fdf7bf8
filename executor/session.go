package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"copyinto/executor/autoload"
	"copyinto/executor/doctor"
	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/executor/run"
	"copyinto/executor/script"
	"copyinto/executor/script/check"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Session is one connection, with its transaction, scope and variables. One goroutine uses it at a time.
type Session struct {
	*session.Session
	Interpreter *script.Interpreter

	database *Database
	config   Config
	number   int64
	runner   *run.Runner
	// closers run in reverse order. A closed session has none.
	closers []func() error
}

// NewSession opens a session in a dialect.
func (db *Database) NewSession(d dialect.Dialect) (*Session, error) {
	return db.newSession(func(s *Session) error { return s.Start(d) })
}

// NewGuessingSession opens a session in the dialect that last wrote to the database. What it creates before Start
// or SetDialect settles the dialect is made again if the guess proves wrong.
func (db *Database) NewGuessingSession() (*Session, error) {
	return db.newSession(func(s *Session) error { return s.runner.Guess(s.config.Database, s.config.Schema) })
}

func (db *Database) newSession(start func(*Session) error) (_ *Session, err error) {
	s := &Session{database: db}
	err = db.enter(s)
	if err == nil {
		err = s.open()
	}
	if err == nil {
		err = start(s)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) open() error {
	config := s.config
	s.Session = new(session.Session)
	s.State = &session.State{
		ID: config.NewID(), Clock: config.Clock, Tuning: config.Tuning,
		Credentials: map[int64]map[string]string{}, Vault: &s.database.vault,
		Number: s.number, AppLocks: &s.database.appLocks,
	}
	s.onClose(func() error {
		s.AppLocks.ReleaseAll(s.ID)
		return nil
	})
	if err := s.openStores(); err != nil {
		return err
	}
	s.Scope = &scope.Scope{
		Catalog: s.DB.Catalog, Server: config.Server, Parameters: map[string]string{},
		Warn: s.Warn,
	}
	s.Scope.NewID, s.Scope.Settings.Exact = config.NewID, config.Server.Exact
	s.Scope.Settings.Damage = new(value.DamageLog)
	s.runner = run.NewRunner(s.Session)
	s.onClose(s.runner.Close)
	s.Interpreter = script.New(s.Session, s.runner)
	s.Out, s.Secrets.Definitions = s.Interpreter.Output(), s.Interpreter.DefinitionsOf
	return nil
}

func (s *Session) openStores() (err error) {
	db, config := s.database, s.config
	if db.shared != nil {
		s.DB, err = db.shared.Connect(s.Claim)
	} else {
		s.DB, err = db.connect(config)
	}
	if err != nil {
		return err
	}
	s.onClose(s.DB.Close)
	s.DB.Clock = config.Clock

	storage := config.Storage
	storage.Database, storage.Home, storage.Stages = db.original, homeOf(db.original), s.DB
	s.Files, err = files.New(storage)
	if err != nil {
		return err
	}
	s.onClose(s.Files.Close)

	s.Ledger = ledger.Open(homeOf(db.path), s.DB)
	s.Ledger.Temporary, s.Ledger.Shared = db.folder != nil, config.Shared
	s.onClose(s.Ledger.Close)
	return nil
}

func (s *Session) onClose(closer func() error) { s.closers = append(s.closers, closer) }

// Close rolls back an open transaction, and removes the session's temporary objects.
func (s *Session) Close() error {
	s.database.leave(s)
	var err error
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.closers = nil
	return err
}

// Statement is what a client sends at once: a Snowflake statement or a T-SQL batch.
type Statement struct {
	Source *diag.Source
	// Parsed holds its trees, if the caller has parsed it in the session's dialect.
	Parsed []grammar.Statement
}

// SQL is a statement that stands in no file.
func SQL(text string) Statement { return Statement{Source: &diag.Source{Name: "<sql>", Text: text}} }

// Run runs a statement with args bound to its parameters, until it ends or ctx does. It returns the error
// that ended it, which the receiver has seen only as part of an Outcome.
func (s *Session) Run(ctx context.Context, sql Statement, args []script.Binding, receiver session.Receiver) error {
	if s.closers == nil {
		return errClosed
	}
	return Guard(s.config.Storage.Env, func() error {
		if err := s.runner.BeginSource(ctx, sql.Source); err != nil {
			return err
		}
		return s.Interpreter.Run(ctx, sql.Source, sql.Parsed, args, receiver)
	})
}

// Describe gives the columns of a query without running it. Only the types of args matter.
// For a statement whose result only a run could tell, the error is session.ErrUnknowable.
func (s *Session) Describe(ctx context.Context, sql Statement, args []script.Binding) ([]rows.Column, error) {
	if s.closers == nil {
		return nil, errClosed
	}
	var columns []rows.Column
	err := Guard(s.config.Storage.Env, func() (err error) {
		columns, err = s.Interpreter.Describe(ctx, sql.Source, args)
		return err
	})
	return columns, err
}

// Start begins afresh in a dialect, in the database and the schema of the configuration.
func (s *Session) Start(d dialect.Dialect) error {
	return s.runner.Start(d, s.config.Database, s.config.Schema)
}

// SetDialect changes the dialect, and stays in the same database and schema.
func (s *Session) SetDialect(d dialect.Dialect) error { return s.runner.SetDialect(d) }

// Mount adds a mount, written PREFIX=DIR, for this session and those opened after it.
func (s *Session) Mount(spec string) error {
	if err := s.Files.Mount(spec); err != nil {
		return err
	}
	s.database.addMount(spec)
	return nil
}

// Why diagnoses a load of the history, and changes nothing. The receiver is told how far the trials have got.
// It returns nil for one of the load command's that has no rejected rows to go by.
func (s *Session) Why(ctx context.Context, load *ledger.Load, receiver session.Receiver) (*doctor.Report, error) {
	if load.Statement == plan.LoadCommand {
		return autoload.Why(ctx, s.Ledger, load)
	}
	return s.runner.WhyOf(ctx, load, receiver)
}

// WhyLatest is Why for the session's latest statement that reads files, even if that failed before it read any.
// It returns nil if there has been none.
func (s *Session) WhyLatest(ctx context.Context, receiver session.Receiver) (*doctor.Report, error) {
	if !s.runner.HasLoaded() {
		return nil, nil
	}
	return s.runner.Why(ctx, receiver)
}

// DiagnoseLoads hands the diagnosis of each load from now on to diagnosed. The load then runs as the mode says.
func (s *Session) DiagnoseLoads(mode doctor.Mode, diagnosed func(*doctor.Report)) {
	s.runner.Mode, s.runner.Diagnosed = mode, diagnosed
}

// NewChecker turns the session over to a check of scripts. Its database must be empty, and temporary.
// unordered says that the scripts may run in another order than they are read in.
func (s *Session) NewChecker(unordered bool) *check.Checker {
	return check.New(s.Session, s.runner, unordered)
}

// ErrInternal is a fault in copyinto itself.
var ErrInternal = &diag.Kind{Text: "internal error: {1}"}

// Guard turns a panic in work into ErrInternal, unless env asks for its trace.
func Guard(env files.Environment, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if env.Get("COPYINTO_PANIC") != "" {
				panic(cause)
			}
			err = ErrInternal.New(fmt.Sprint(cause)).
				WithHint("this is a bug in copyinto; set COPYINTO_PANIC=1 to get a trace for the report")
		}
	}()
	return work()
}
