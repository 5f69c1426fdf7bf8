package main

import (
	"context"
	"errors"

	"copyinto/executor/files"
	"copyinto/grammar/dialect"
	"copyinto/planner/scope"
	"copyinto/repl/client"
	"copyinto/repl/findings"
)

// sessionFlags are the flags of every command that opens a session.
type sessionFlags struct {
	DB          *string           `name:"db" predictor:"file" placeholder:"FILE" help:"The SQLite file, created if absent. Without it the database is temporary."`
	Dialect     string            `default:"auto" enum:"auto,snowflake,sqlserver,fabric,synapse" help:"One of ${enum}."`
	Database    string            `placeholder:"NAME" help:"The database where unqualified names start."`
	Schema      string            `placeholder:"NAME" help:"The schema where unqualified names start."`
	Mount       []string          `placeholder:"PREFIX=DIR" sep:"none" help:"Let a folder stand in for a URL, a path or an @stage. Repeatable."`
	Format      string            `default:"table" enum:"${formats},sarif" help:"How results are shown: ${formats}, or for check and doctor sarif."`
	Var         map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"Feed $$(NAME) in T-SQL and &NAME in Snowflake. Repeatable."`
	KeepGoing   bool              `help:"After an error, go on as the vendor's client would."`
	Quiet       bool              `short:"q" help:"Show results, warnings and errors only."`
	FailOn      []string          `placeholder:"LIST" default:"dropped,caught,no-files,empty,incomplete" enum:"dropped,caught,no-files,empty,incomplete,rejects,hazards,warnings,none" help:"Outcomes that give exit status 3, from ${enum}. Default: ${default}."`
	Exact       bool              `help:"Do what the server does even where that damages data."`
	ServerOS    *string           `name:"server-os" placeholder:"OS" enum:"windows,linux" help:"SQL Server's platform: windows or linux. By default each path decides."`
	OEMCodepage int               `name:"oem-codepage" default:"437" help:"SQL Server's OEM code page."`
	Allow       []string          `placeholder:"LIST" help:"Permit any of delete,remote-read,remote-write."`
}

func (f *sessionFlags) options() (client.Options, error) {
	options := client.Options{
		Database: f.Database, Schema: f.Schema, Mounts: f.Mount, Format: f.Format, Variables: f.Var,
		KeepGoing: f.KeepGoing, Quiet: f.Quiet, FailOn: f.FailOn,
		Server: scope.Server{Exact: f.Exact, OEMCodePage: f.OEMCodepage},
	}
	if f.DB != nil {
		if *f.DB == "" {
			return options, errors.New("--db needs a file's name; leave the flag out for a temporary database")
		}
		options.DB = *f.DB
	}
	if f.ServerOS != nil {
		options.Server.OS = *f.ServerOS
	}
	var err error
	options.Allow, err = files.ParsePermissions(f.Allow)
	if f.Dialect != "auto" {
		options.Dialect = new(dialect.Dialect)
		err = errors.Join(err, options.Dialect.UnmarshalText([]byte(f.Dialect)))
	}
	return options, err
}

// withClient opens a session for the length of work. adjust, unless nil, changes its options first.
func (f *sessionFlags) withClient(
	ctx context.Context, process client.Process, adjust func(*client.Options), work func(*client.Client) int,
) (status int, err error) {
	options, err := f.options()
	if err == nil {
		_, err = files.New(files.Config{WorkDir: process.Dir, Mounts: options.Mounts})
	}
	if err != nil {
		return 0, usageError{err}
	}
	if adjust != nil {
		adjust(&options)
	}
	if options.Format == findings.SARIF && !options.Rehearsal {
		return 0, usageError{errors.New("--format sarif is for check and doctor")}
	}
	c, err := client.Open(ctx, options, process)
	if err != nil {
		return 0, err
	}
	defer func() { err = c.Close() }()
	return work(c), nil
}
