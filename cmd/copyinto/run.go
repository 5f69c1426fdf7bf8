package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"copyinto/executor/files"
	"copyinto/repl"
	"copyinto/repl/client"
)

// scriptArguments say where the SQL comes from.
type scriptArguments struct {
	Scripts []string `arg:"" optional:"" name:"script" predictor:"file" help:"Scripts to read in order; - is standard input."`
	Command []string `short:"c" placeholder:"SQL" sep:"none" help:"SQL to read after the scripts. Repeatable."`
	CatchUp bool     `help:"Run Snowflake's pipes, tasks and dynamic tables after the last script, and after each -c."`
}

func (a *scriptArguments) isEmpty() bool { return len(a.Scripts)+len(a.Command) == 0 }

// withScripts opens every script before work starts, so that a mistyped name leaves nothing half done.
func (a *scriptArguments) withScripts(
	ctx context.Context, process client.Process, work func([]client.Script) (int, error),
) (int, error) {
	paths := a.Scripts
	var scripts []client.Script
	switch {
	case a.isEmpty() && a.CatchUp && process.Interactive():
		scripts = append(scripts, client.Script{Name: "--catch-up", Text: strings.NewReader("")})
	case a.isEmpty():
		paths = []string{"-"}
	}
	for _, path := range paths {
		text, err := openScript(ctx, process, path)
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot read the script %s: %w", path, failure.Err)
		}
		if err != nil {
			return 0, usageError{err}
		}
		defer text.Close()
		script := client.Script{Name: path, Text: text}
		if path == "-" {
			script.Name = "<stdin>"
		} else if _, isFile := text.(*os.File); isFile {
			script.Path = process.Path(path)
		}
		scripts = append(scripts, script)
	}
	if len(scripts) > 0 {
		scripts[len(scripts)-1].CatchUp = a.CatchUp
	}
	for _, sql := range a.Command {
		scripts = append(scripts, client.Script{Name: "-c", Text: strings.NewReader(sql), CatchUp: a.CatchUp})
	}
	return work(scripts)
}

// openScript lets a signal end the wait for a pipe.
func openScript(ctx context.Context, process client.Process, path string) (io.ReadCloser, error) {
	if path == "-" {
		return files.Interruptible(ctx, func() (io.ReadCloser, error) { return io.NopCloser(process.Stdin), nil }), nil
	}
	open := func() (io.ReadCloser, error) { return os.Open(process.Path(path)) }
	switch info, err := os.Stat(process.Path(path)); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name its scripts in the order to run them, as in %s", path,
			filepath.Join(path, "*.sql"))
	case info.Mode().IsRegular():
		return open()
	}
	return files.Interruptible(ctx, open), nil
}

type runCommand struct {
	scriptArguments
	sessionFlags
}

func (*runCommand) Help() string {
	return `With no script and no -c, copyinto opens its shell on a terminal, and otherwise runs standard input.

Examples:

  copyinto --db dw.db --mount 'C:\data=./data' create.sql load.sql
  copyinto --mount s3://bucket/landing=./sample load.sql
  copyinto --db dw.db --format csv -c 'SELECT * FROM copyinto.rejects'

Exit status: 0 done, 1 a statement failed, 2 wrong usage, 3 a --fail-on outcome, 130 interrupted.`
}

func (r *runCommand) execute(ctx context.Context, process client.Process) (int, error) {
	if r.isEmpty() && !r.CatchUp && process.Interactive() {
		interactive := func(o *client.Options) { o.Interactive = true }
		return r.withClient(ctx, process, interactive, func(c *client.Client) int {
			return repl.Run(ctx, c, "copyinto "+version)
		})
	}
	return r.withScripts(ctx, process, func(scripts []client.Script) (int, error) {
		return r.withClient(ctx, process, nil, func(c *client.Client) int { return c.Finish(ctx, c.Run(ctx, scripts)) })
	})
}
