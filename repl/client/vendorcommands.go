package client

import (
	"context"
	"errors"
	"strings"

	"copyinto/grammar/diag"
)

// vendorCommands are the commands of sqlcmd and SnowSQL that scripts hold.
func vendorCommands() []Command {
	includeWith := func(name string) Command {
		return Command{Name: name, Argument: "FILE", run: func(ctx context.Context, c *Client, path string) error {
			return c.include(ctx, name, unquote(path))
		}}
	}
	return []Command{
		includeWith(":r"), includeWith("!source"), includeWith("!load"),
		{Name: ":setvar", Argument: "NAME [VALUE]", run: setVar},
		{Name: ":on", Argument: "error exit|ignore", run: onError},
		{Name: ":reset", run: func(_ context.Context, c *Client, _ string) error { c.Splitter.Reset(); return nil }},
		{Name: ":connect", Argument: "SERVER", run: connect}, {Name: "!connect", Argument: "NAME", run: connect},
		{Name: ":exit", run: exitSQLCmd}, {Name: ":quit", run: quit},
		{Name: "!exit", run: quit}, {Name: "!quit", run: quit},
		{Name: "!define", Argument: "NAME=VALUE", run: define},
		{Name: "!set", Argument: "OPTION=VALUE", run: setOption},
		{Name: "!print", run: func(ctx context.Context, c *Client, text string) error {
			c.receiver(ctx).Print(unquote(text))
			return nil
		}},
		{Name: "!!", run: refuseShell}, {Name: ":!!", run: refuseShell}, {Name: "!system", run: refuseShell},
	}
}

// connect lets the database stand for the first server that a run names. Two would have each other's tables.
func connect(_ context.Context, c *Client, argument string) error {
	server, _ := cutWord(argument)
	switch {
	case c.server != "" && !strings.EqualFold(server, c.server):
		return diag.NotSupported.New("connecting to a second server").
			WithHint("run each server's part with its own --db")
	case c.Session.DB.InTransaction():
		return diag.NotSupported.New("connecting inside a transaction")
	}
	c.server = server
	return nil
}

func quit(context.Context, *Client, string) error { return ErrQuit }

func refuseShell(context.Context, *Client, string) error {
	return errors.New("copyinto does not run operating-system commands")
}

func setVar(_ context.Context, c *Client, argument string) error {
	name, text := cutWord(argument)
	if text == "" {
		c.variables.unset(name)
	} else {
		c.variables.set(name, unquote(text))
	}
	return nil
}

func define(_ context.Context, c *Client, argument string) error {
	name, text, _ := strings.Cut(strings.TrimSuffix(argument, ";"), "=")
	c.variables.set(strings.TrimSpace(name), unquote(strings.TrimSpace(text)))
	return nil
}

func onError(_ context.Context, c *Client, argument string) error {
	action := strings.ToLower(strings.Join(strings.Fields(argument), " "))
	if action != "error exit" && action != "error ignore" {
		return errUsage.New(":on error exit|ignore")
	}
	c.keepGoing(action == "error ignore")
	return nil
}

// keepGoing follows a script's own choice. A check or a rehearsal goes on regardless.
func (c *Client) keepGoing(on bool) { c.Session.Interpreter.KeepGoing = on || c.options.Rehearsal }
