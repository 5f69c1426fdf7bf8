// Package executor runs SQL on one database. It opens a session, and hands each
// statement to the package that knows it.
package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"copyinto/executor/doctor"
	"copyinto/executor/files"
	"copyinto/executor/history"
	"copyinto/executor/history/ledger"
	"copyinto/executor/scratch"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// Config describes a run.
type Config struct {
	// Path is the database file; "" for a temporary one.
	Path string
	// Rehearsal works on a copy of the database, and changes no file anywhere.
	Rehearsal bool
	// Disposable says that nothing at Path need survive a crash.
	Disposable bool
	// What Storage says of the database is set from Path.
	Storage files.Config
	Server  scope.Server
	Out     session.Output
	Clock   func() time.Time
	NewID   func() string
	Tuning  session.Tuning
}

// Executor is an open session.
type Executor struct {
	*session.Session
	Interpreter *script.Interpreter
	// Temporary is set when the database goes away on Close.
	Temporary bool
	// Diagnosed, when set, receives the diagnosis of each load, which then runs as fixed.
	Diagnosed func(*doctor.Report)

	last    *lastLoad
	guesses guesses
	journal *history.Journal
	// routes are asked in turn for a statement's action.
	routes []func(grammar.Statement) session.Action
	// closers run in reverse order.
	closers []func() error
}

const dialectSetting = "dialect"

// Open opens or creates the database. Call Start before running anything.
func Open(ctx context.Context, config Config) (*Executor, error) {
	e := &Executor{Temporary: config.Path == "", Session: &session.Session{
		ID: config.NewID(), Out: config.Out, Clock: config.Clock, Tuning: config.Tuning,
		Credentials: map[int64]map[string]string{},
	}}
	if err := e.openStores(ctx, config); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.Scope = &scope.Scope{
		Catalog: e.DB.Catalog, Server: config.Server, Parameters: map[string]string{},
		Warn: func(warning *diag.Error) { e.Out.Warn(warning, warning.Kind.Hazard) },
	}
	e.Scope.NewID, e.Scope.Settings.Exact = config.NewID, config.Server.Exact
	e.Scope.Settings.Damage = new(value.DamageLog)
	e.connect()
	e.readGuesses()
	return e, nil
}

func (e *Executor) openStores(ctx context.Context, config Config) error {
	// original is the database whose stages the run sees: in a rehearsal, the one that was copied.
	original := config.Path
	if e.Temporary || config.Rehearsal {
		copied, err := e.moveToScratch(ctx, &config)
		if err != nil {
			return err
		}
		if !copied {
			original = config.Path
		}
	}
	open := sqlite.Open
	if config.Disposable {
		open = sqlite.OpenTemporary
	}
	var err error
	if e.DB, err = open(config.Path); err != nil {
		return err
	}
	e.onClose(e.DB.Close)

	config.Storage.Database, config.Storage.Home, config.Storage.Stages = original, homeOf(original), e.DB
	config.Storage.Temporary = e.Temporary && !config.Rehearsal
	if e.Files, err = files.New(config.Storage); err != nil {
		return err
	}
	e.onClose(e.Files.Close)

	e.Ledger = ledger.Open(homeOf(config.Path), e.DB)
	e.Ledger.Temporary = e.Temporary || config.Rehearsal
	e.onClose(e.Ledger.Close)
	return nil
}

// moveToScratch points the configuration at a temporary database, which for a rehearsal is a copy of the real one.
func (e *Executor) moveToScratch(ctx context.Context, config *Config) (copied bool, err error) {
	folder, err := scratch.NewFolder()
	if err != nil {
		return false, err
	}
	e.onClose(folder.Discard)
	dir, original := folder.Path(), config.Path
	config.Path, config.Disposable = filepath.Join(dir, "temporary.db"), true
	if config.Rehearsal {
		config.Storage.Overlay, config.Storage.Scratch = filepath.Join(dir, "overlay"), ""
	}
	if info, err := os.Stat(original); err != nil || info.Size() == 0 {
		return false, nil
	}
	db, err := sqlite.Open(original)
	if err != nil {
		return false, err
	}
	return true, errors.Join(db.CopyTo(ctx, config.Path), db.Close())
}

func (e *Executor) onClose(closer func() error) { e.closers = append(e.closers, closer) }

// Close rolls back an open transaction, and removes whatever was temporary.
func (e *Executor) Close() error {
	var err error
	for i := len(e.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, e.closers[i]())
	}
	e.closers = nil
	return err
}

// lastDialect is the dialect that last wrote to the database; Snowflake when none has.
func (e *Executor) lastDialect() dialect.Dialect {
	var last dialect.Dialect
	_ = last.UnmarshalText([]byte(e.DB.Setting(dialectSetting))) // a new database has none
	return last
}

// Dialect is the dialect in use.
func (e *Executor) Dialect() dialect.Dialect { return e.Scope.Settings.Dialect }

// Start sets the dialect, and the database and schema where unqualified names start.
func (e *Executor) Start(d dialect.Dialect, database, schema string) error {
	if err := e.Scope.Start(d, database, schema); err != nil {
		return err
	}
	return e.SetDialect(d)
}

// SetDialect changes the dialect, and stays in the same database and schema.
func (e *Executor) SetDialect(d dialect.Dialect) error {
	e.DB.SetSetting(dialectSetting, d.String())
	e.confirmGuesses(d)
	return e.useDialect(d)
}

func (e *Executor) useDialect(d dialect.Dialect) (err error) {
	e.Scope.SetDialect(d)
	if e.Scope.Parameters["TIMEZONE"] == "" {
		e.Scope.Settings.Zone, err = convert.LoadZone(scope.HomeZones[d])
	}
	return err
}

// Run runs a Snowflake statement or a T-SQL batch. It returns the error that ended it, which has not been shown.
// A caller that has parsed the source in the current dialect may pass its statements.
func (e *Executor) Run(ctx context.Context, source *diag.Source, parsed ...grammar.Statement) error {
	return Guard(func() error { return e.Interpreter.Run(ctx, source, parsed...) })
}

// ErrInternal is a fault in copyinto itself.
var ErrInternal = &diag.Kind{Text: "internal error: {1}"}

// Guard turns a panic in work into ErrInternal.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if os.Getenv("COPYINTO_PANIC") != "" {
				panic(cause)
			}
			err = ErrInternal.New(fmt.Sprint(cause)).WithHint("this is a bug in copyinto; set COPYINTO_PANIC=1 to get a trace for the report")
		}
	}()
	return work()
}
