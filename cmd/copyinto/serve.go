package main

import (
	"context"
	"errors"
	"slices"

	"copyinto/repl/client"
	"copyinto/repl/server"
	"copyinto/repl/server/snowflake"
	"copyinto/repl/server/tds"
)

type serveCommand struct {
	scriptArguments
	sessionFlags
	Snowflake   string `placeholder:"ADDR" help:"Where Snowflake's drivers connect: a port of 127.0.0.1, or HOST:PORT."`
	TDS         string `name:"tds" placeholder:"ADDR" help:"Where the drivers of SQL Server, Fabric and Synapse connect."`
	TLSCert     string `name:"tls-cert" and:"tls" predictor:"file" placeholder:"FILE" help:"The certificate for TLS, in PEM. By default one is made for the run."`
	TLSKey      string `name:"tls-key" and:"tls" predictor:"file" placeholder:"FILE" help:"The certificate's key, in PEM."`
	MaxSessions int    `default:"100" help:"How many sessions may be open at once."`

	// served is the command after --.
	served []string
}

func (*serveCommand) Help() string {
	return `Runs the scripts, listens, and prints a line of JSON with the addresses and the password, which is ` +
		`COPYINTO_PASSWORD or a random one. With no address, every protocol gets a free port of 127.0.0.1.

After --, a COMMAND is run with the connection in its environment, and the server stops when it ends.

Examples:

  copyinto serve --mount s3://bucket/landing=./sample create.sql -- pytest
  copyinto serve --db dw.db --snowflake 8080

Exit status: the command's if that is not 0, else 3 for a --fail-on outcome.`
}

// frontEnds lists the protocols that have been given an address, or else all of them.
func (s *serveCommand) frontEnds() []server.FrontEnd {
	all := []server.FrontEnd{
		{Name: "snowflake", Address: s.Snowflake, Start: snowflake.Start},
		{Name: "tds", Address: s.TDS, Start: tds.Start},
	}
	lacksAddress := func(f server.FrontEnd) bool { return f.Address == "" }
	if chosen := slices.DeleteFunc(slices.Clone(all), lacksAddress); len(chosen) > 0 {
		return chosen
	}
	for i := range all {
		all[i].Address = "0"
	}
	return all
}

// cutServed takes the command after -- off the arguments of serve, so that kong reads none of its words.
// served is nil where there is no --.
func cutServed(args []string) (own, served []string) {
	dashes := slices.Index(args, "--")
	if dashes < 0 || args[0] != "serve" {
		return args, nil
	}
	return args[:dashes], args[dashes+1:]
}

func (s *serveCommand) execute(ctx context.Context, process client.Process) (status int, err error) {
	config := server.Config{FrontEnds: s.frontEnds(), MaxSessions: s.MaxSessions}
	config.Password, _ = process.Env(server.PasswordVariable)
	if s.TLSCert != "" {
		config.CertificateFile, config.KeyFile = process.Path(s.TLSCert), process.Path(s.TLSKey)
	}
	if s.served != nil && len(s.served) == 0 {
		return 0, usageError{errors.New("a command must follow --")}
	}
	if s.MaxSessions < 1 {
		return 0, usageError{errors.New("--max-sessions must be at least 1")}
	}
	listening, err := server.Listen(ctx, config)
	if err != nil {
		return 0, usageError{err}
	}
	defer func() { err = errors.Join(err, listening.Close()) }()

	serve := func(scripts []client.Script) (int, error) {
		preparing := process
		preparing.Stdout = process.Stderr // standard output is for the JSON line, or for the command
		shared := func(o *client.Options) { o.Shared = true }
		return s.withClient(ctx, preparing, shared, func(c *client.Client) int {
			host, status := c.Host(ctx, c.Run(ctx, scripts))
			if host == nil {
				return status
			}
			return listening.Run(ctx, c, host, process, s.served)
		})
	}
	if s.isEmpty() {
		return serve(nil)
	}
	return s.withScripts(ctx, process, serve)
}
