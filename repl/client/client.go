// Package client does what sqlcmd and SnowSQL do: it reads scripts, fills in their variables,
// obeys their client commands, hands SQL to the executor and decides how the run ends.
package client

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"copyinto/executor"
	"copyinto/executor/files"
	"copyinto/executor/script/check"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/scope"
	"copyinto/repl/console"
	"copyinto/repl/render"
)

// Options are the flags that every command shares.
type Options struct {
	DB string
	// Dialect is nil to work it out from the scripts.
	Dialect          *dialect.Dialect
	Database, Schema string
	Mounts           []string
	Allow            files.Permissions
	Server           scope.Server
	Format           string
	Variables        map[string]string
	KeepGoing, Quiet bool
	FailOn           []string
	// Interactive is set for the shell.
	Interactive bool
	// Rehearsal changes no database and no file, and no error stops it.
	Rehearsal bool
	// Shared is set where other sessions will work beside the run's own.
	Shared bool
}

// Client is one run.
type Client struct {
	Database *executor.Database
	Session  *executor.Session
	Console  *console.Console
	Splitter grammar.Splitter

	brief *console.Brief
	// held is set where the scripts are rehearsed more than once.
	held *heldScripts
	// opened is when the run began.
	opened time.Time
	// checker, when set, takes each piece of SQL in place of the session.
	checker *check.Checker
	// waiting are pieces of SQL that have been read and not yet run.
	waiting   []grammar.Piece
	options   Options
	process   Process
	variables variables
	// spoiled is set when a line of the open statement or batch could not be read, so that it must not run.
	spoiled bool
	// settled is set once the dialect is evident or chosen, and chosen once the user has named it.
	settled, chosen bool
	// started is set once any SQL has run.
	started bool
	// server is the one that :connect or !connect has named.
	server   string
	includes int
	timer    bool
	// endRedirect undoes .output; nil when results go to standard output.
	endRedirect func() error
	// unordered is set where the scripts are not one run, so that one of them cannot quit for the rest.
	unordered bool
	// failed is set once any statement has.
	failed bool
	// leftOpen is set when the scripts ended inside a transaction.
	leftOpen bool
	// lastNotes are those of the statement that a signal stopped.
	lastNotes []string
	// watch guards watchEnded, and Session while it is being opened.
	watch      sync.Mutex
	watchEnded bool
}

// shellRows is how much of a long result the shell shows.
const shellRows = 100

// Open opens the database.
func Open(ctx context.Context, options Options, process Process) (*Client, error) {
	c := &Client{options: options, process: process, Console: NewConsole(process)}
	c.variables = newVariables(options.Variables)
	c.Console.Style.Format = options.Format
	if options.Interactive {
		c.Console.Style.MaxRows = shellRows
	}
	config := executor.Config{
		Storage: files.Config{
			WorkDir: process.Dir, Mounts: options.Mounts, Allow: options.Allow,
			Stdin: process.Stdin, Env: process.LookupEnv,
		},
		Server: options.Server, Database: options.Database, Schema: options.Schema, Rehearsal: options.Rehearsal,
		Clock: process.Clock, NewID: process.NewID, Tuning: process.Tuning, Shared: options.Shared,
	}
	path := ""
	if options.DB != "" {
		path = process.Path(options.DB)
	} else if process.Test != nil {
		path = filepath.Join(process.Test.Root, "test.db")
	}
	if process.Test != nil {
		config.Disposable = true
		config.Storage.Overlay, config.Storage.Scratch = filepath.Join(process.Test.Root, "overlay"), process.Test.Root
	}
	err := c.openWatched(ctx, path, config)
	if err != nil {
		return nil, err
	}
	c.opened = c.Session.Clock()
	c.Console.Dialect = c.Session.Dialect
	c.Console.Secrets = &c.Session.Secrets
	c.brief = &console.Brief{Console: c.Console, Session: c.Session.Session, Quiet: options.Quiet, Context: ctx}
	c.keepGoing(options.KeepGoing)
	c.Session.Interpreter.Interactive, c.Splitter.Interactive = options.Interactive, options.Interactive
	for _, command := range Commands() {
		c.Splitter.DotCommands = append(c.Splitter.DotCommands, command.Name)
	}

	c.settled, c.chosen = options.Dialect != nil, options.Dialect != nil
	c.Splitter.Dialect = c.Session.Dialect()
	return c, nil
}

// openSession opens the database, and the run's one session on it.
func (c *Client) openSession(
	ctx context.Context, path string, config executor.Config,
) (db *executor.Database, s *executor.Session, err error) {
	db, err = executor.Open(ctx, path, config)
	if err != nil {
		return nil, nil, err
	}
	if c.options.Dialect != nil {
		s, err = db.NewSession(*c.options.Dialect)
	} else {
		s, err = db.NewGuessingSession()
	}
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, s, nil
}

// execute runs a statement, or checks it.
func (c *Client) execute(ctx context.Context, sql executor.Statement) error {
	if c.checker != nil {
		return executor.Guard(c.Env(), func() error { return c.checker.Read(ctx, sql.Source) })
	}
	return c.Session.Run(ctx, sql, nil, c.receiver(ctx))
}

// Env is the run's environment.
func (c *Client) Env() files.Environment { return c.process.LookupEnv }

// NewConsole shows a run on a process's streams.
func NewConsole(process Process) *console.Console {
	c := &console.Console{
		Stdout: process.Stdout, Stderr: process.Stderr, Terminal: isTerminal(process.Stderr),
		Colour: process.wantsColour(), Width: func() int { return terminalWidth(process.Stderr) },
		Dialect: func() dialect.Dialect { return dialect.Snowflake }, Secrets: &grammar.Secrets{},
	}
	c.Style = render.Style{
		Terminal: isTerminal(process.Stdout), InStep: process.Test != nil && !process.Test.ReadAhead,
		Width: func() int { return terminalWidth(c.Stdout) },
	}
	return c
}

// Close ends the session.
func (c *Client) Close() error {
	c.endWatch()
	return errors.Join(c.restoreOutput(), c.Database.Close())
}

func (c *Client) setDialect(d dialect.Dialect) error {
	c.Splitter.Dialect, c.settled = d, true
	if !c.started { // --database and --schema are read as this dialect spells names
		return c.Session.Start(d)
	}
	return c.Session.SetDialect(d)
}

// The ways in which a script ends early. Neither is left to report.
var (
	// errStopped follows an error that ends the run.
	errStopped = errors.New("stopped")
	// ErrQuit is the script's or the user's wish to leave.
	ErrQuit = errors.New("quit")
)

// settle shows an error, and returns nil if the run goes on after it.
func (c *Client) settle(ctx context.Context, err error, source *diag.Source) error {
	switch {
	case ctx.Err() != nil:
		c.noteInterruption(err)
		return ctx.Err()
	case err == nil, errors.Is(err, errStopped), errors.Is(err, ErrQuit):
		return err
	}
	c.failed = true
	failure := diag.From(err)
	if failure.Source == nil {
		failure.Source = source
	}
	c.showFailure(failure)
	interpreter := c.Session.Interpreter
	if interpreter.KeepGoing && !interpreter.LostTransaction() && !c.Console.Broken && !executor.ErrInternal.Is(err) {
		return nil
	}
	return errStopped
}

// showFailure shows an error after the loads that came before it, unless those are only rehearsed.
func (c *Client) showFailure(failure *diag.Error) {
	if c.options.Rehearsal {
		c.Console.Failure(failure)
		return
	}
	c.brief.Failure(failure)
}

// Do runs work as if it were a statement. Any error that it returns has been shown.
func (c *Client) Do(ctx context.Context, work func() error) error {
	c.Session.Stamp()
	c.Session.BeginStatement(session.Site{})
	defer c.Session.DB.StopWaitingOn(ctx)()
	err := executor.Guard(c.Env(), work)
	if err == nil {
		c.Session.FinishStatement()
	}
	return c.settle(ctx, err, nil)
}
