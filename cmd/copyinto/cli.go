package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"copyinto/executor"
	"copyinto/grammar/diag"
	"copyinto/repl/client"
	"copyinto/repl/render"
)

// globalFlags go with no command.
type globalFlags struct {
	Version kong.VersionFlag `help:"Print the version."`
}

type subcommand struct {
	name   string
	fields command
	// tag is kong's.
	tag, help string
}

// subcommands lists the default one first.
func subcommands() []subcommand {
	return []subcommand{
		{"run", &runCommand{}, `default:"withargs"`, "Run scripts, standard input or the shell. This is the default."},
		{"check", &checkCommand{}, "", "Find what a run would refuse, with no database or data."},
		{"doctor", &doctorCommand{}, "", "Rehearse scripts, name the causes of bad rows, and prove a fix."},
		{"load", &loadCommand{}, "", "Load a file into a table, with no SQL."},
		{"serve", &serveCommand{}, "", "Let the vendors' drivers connect, or run a command that uses them."},
		{"test", &testCommand{}, "", "Run golden-file tests of load scripts."},
		{"completion", &completionCommand{}, "", "Print the line that turns on completion in bash, zsh or fish."},
	}
}

// subcommandsFor leaves out those that a command line cannot need:
// describing them all to kong is a tenth of a short run.
func subcommandsFor(args []string, process client.Process) []subcommand {
	all := subcommands()
	if completing(process) || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return all
	}
	named := func(s subcommand) bool { return len(args) > 0 && args[0] == s.name }
	return all[max(slices.IndexFunc(all, named), 0):][:1]
}

const description = `Run Snowflake, SQL Server and Fabric load scripts against SQLite, and see ` +
	`which rows they reject and why.

Examples:

  copyinto                                   open the shell
  copyinto --db dw.db create.sql load.sql    run scripts; see copyinto run --help
  copyinto doctor load.sql                   find out why a load rejects rows
  copyinto load orders.csv --table orders    check a file with no SQL`

// command is a parsed subcommand. An error that it returns has not been shown.
type command interface {
	execute(context.Context, client.Process) (status int, err error)
}

// usageError is a command line that cannot be followed.
type usageError struct{ error }

// run follows a command line, and returns the exit status.
func run(ctx context.Context, args []string, process client.Process) int {
	status := client.StatusFailed
	err := executor.Guard(process.LookupEnv, func() error {
		chosen, err := parse(args, process)
		if chosen == nil {
			status = client.StatusDone
			return err
		}
		status, err = chosen.execute(ctx, process)
		return err
	})
	if err == nil {
		return status
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		client.NewConsole(process).Print("interrupted")
		return client.StatusInterrupted
	}
	client.NewConsole(process).Failure(diag.From(err))
	if _, ok := errors.AsType[usageError](err); ok {
		return client.StatusUsage
	}
	return client.StatusFailed
}

// parse returns no command when there is nothing left to do, as after --help.
func parse(args []string, process client.Process) (command, error) {
	args, served := cutServed(args)
	answered := false
	options := []kong.Option{
		kong.Name("copyinto"), kong.Description(description),
		kong.Vars{"version": "copyinto " + version, "formats": strings.Join(render.Formats(), ",")},
		kong.Writers(process.Stdout, process.Stderr), kong.Exit(func(int) { answered = true }),
	}
	for _, s := range subcommandsFor(args, process) {
		options = append(options, kong.DynamicCommand(s.name, s.help, "", s.fields, s.tag))
	}
	parser, err := kong.New(&globalFlags{}, options...)
	if err != nil {
		return nil, err
	}
	if completing(process) {
		kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
		return nil, nil
	}
	parsed, err := parser.Parse(args)
	switch {
	case answered:
		return nil, nil
	case err != nil:
		return nil, usageError{fmt.Errorf("%w; see copyinto --help", err)}
	}
	chosen := parsed.Selected().Target.Addr().Interface().(command)
	if serve, isServe := chosen.(*serveCommand); isServe {
		serve.served = served
	}
	return chosen, nil
}
