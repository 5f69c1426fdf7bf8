package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/repl/render"
)

// Commands are copyinto's own, for the shell and for scripts alike.
func Commands() []Command {
	var dialects []string
	for _, d := range dialect.All {
		dialects = append(dialects, d.String())
	}
	return []Command{
		{".help", "", "List these commands", nil, help},
		{".tables", "", "List the tables and views", nil, listTables},
		{".schema", "[TABLE]", "Show the definition of a table, or of all", nil, showSchema},
		{".loads", "[TABLE]", "List the loads so far, with their counts", nil, listLoads},
		{
			".rejects", "[TABLE|ID]", "Show a load's rejected rows; .rejects clear deletes all", []string{"clear"},
			showRejects,
		},
		{".why", "[TABLE|ID]", "Name the causes of a load's bad rows; prove a fix", nil, why},
		{".read", "FILE", "Run a script", nil, func(ctx context.Context, c *Client, path string) error {
			return c.include(ctx, ".read", unquote(path))
		}},
		{".mount", "[PREFIX=DIR]", "Let a folder stand in for a URL, a path or an @stage", nil, mount},
		{".dialect", "[NAME]", "Set the dialect: " + strings.Join(dialects, ", "), dialects, changeDialect},
		{".mode", "[FORMAT]", "Set the format: " + strings.Join(render.Formats(), ", "), render.Formats(), mode},
		{".maxrows", "N", "Show at most N rows of a table; 0 shows them all", nil, maxRows},
		{".output", "[FILE]", "Send results to a new file, or back to standard output", nil, output},
		{".timer", "on|off", "Show how long each statement takes", []string{"on", "off"}, timer},
		{".quit", "", "Leave; so does Ctrl-D", nil, quit},
		{".exit", "", "", nil, quit},
	}
}

func help(_ context.Context, c *Client, _ string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, command := range Commands() {
		if command.Help != "" {
			fmt.Fprintf(table, "%s %s\t%s\n", command.Name, command.Argument, command.Help)
		}
	}
	err := table.Flush()
	c.Console.Print(text.String() + "\nEnd a statement with ; or GO. Tab completes, and Ctrl-C cancels.")
	return err
}

func mount(_ context.Context, c *Client, argument string) error {
	if argument == "" {
		for _, m := range c.Session.Files.Mounts() {
			c.Console.Print(m.Prefix + "=" + m.Dir)
		}
		return nil
	}
	argument = unquote(argument)
	split := strings.LastIndexByte(argument, '=')
	if split < 0 {
		return errUsage.New(".mount PREFIX=DIR")
	}
	return c.Session.Mount(unquote(argument[:split]) + "=" + c.process.realPath(unquote(argument[split+1:])))
}

func changeDialect(_ context.Context, c *Client, name string) error {
	if name == "" {
		c.Console.Print(c.Session.Dialect().String())
		return nil
	}
	var d dialect.Dialect
	if err := d.UnmarshalText([]byte(name)); err != nil {
		return err
	}
	c.chosen = true
	return c.setDialect(d)
}

func mode(_ context.Context, c *Client, format string) error {
	format = strings.ToLower(format)
	switch {
	case format == "":
		c.Console.Print(c.Console.Style.Format)
	case slices.Contains(render.Formats(), format):
		c.Console.Style.Format = format
	default:
		return errUsage.New(".mode " + strings.Join(render.Formats(), "|"))
	}
	return nil
}

func maxRows(_ context.Context, c *Client, argument string) error {
	n, err := strconv.ParseInt(argument, 10, 64)
	if err != nil || n < 0 {
		return errUsage.New(".maxrows N")
	}
	c.Console.Style.MaxRows = n
	return nil
}

func timer(_ context.Context, c *Client, setting string) error {
	if setting != "on" && setting != "off" {
		return errUsage.New(".timer on|off")
	}
	c.timer = setting == "on"
	return nil
}

var errWouldReplace = &diag.Kind{Text: "{1} exists, and replacing a file needs --allow delete"}

func output(_ context.Context, c *Client, path string) error {
	if err := c.restoreOutput(); err != nil || path == "" || c.options.Rehearsal {
		return err
	}
	if err := c.Session.Files.CheckOutput(c.process.Path(unquote(path))); err != nil {
		return err
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if c.options.Allow.Delete {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(c.process.Path(unquote(path)), flags, 0o666)
	if errors.Is(err, os.ErrExist) {
		return errWouldReplace.New(path)
	} else if err != nil {
		return err
	}
	style := c.Console.Style
	c.Console.Stdout, c.Console.Style.Terminal, c.Console.Style.MaxRows = file, false, 0
	c.endRedirect = func() error {
		c.Console.Stdout = c.process.Stdout
		c.Console.Style.Terminal, c.Console.Style.MaxRows = style.Terminal, style.MaxRows
		return file.Close()
	}
	return nil
}

func (c *Client) restoreOutput() error {
	end := c.endRedirect
	c.endRedirect = nil
	if end == nil {
		return nil
	}
	return end()
}
