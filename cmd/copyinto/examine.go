package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"copyinto/repl/client"
)

type checkCommand struct {
	scriptArguments
	sessionFlags
}

func (*checkCommand) Help() string {
	return `All findings come in one run, as file:line:column. Valid syntax that cannot run here is a ` +
		`warning. The locations that need a --mount are listed last.

Examples:

  copyinto check deploy/
  copyinto check --dialect fabric --fail-on warnings load.sql`
}

func (k *checkCommand) execute(ctx context.Context, process client.Process) (int, error) {
	named := k.Scripts
	k.Scripts = withScriptsOfFolders(process, named)
	unordered := !slices.Equal(named, k.Scripts)
	withoutDatabase := func(o *client.Options) { o.Rehearsal, o.DB = true, "" }
	return k.withScripts(ctx, process, func(scripts []client.Script) (int, error) {
		return k.withClient(ctx, process, withoutDatabase, func(c *client.Client) int {
			return c.Check(ctx, scripts, unordered)
		})
	})
}

// withScriptsOfFolders puts the *.sql below each folder in its place. Only a check can do without knowing their order.
func withScriptsOfFolders(process client.Process, paths []string) []string {
	var scripts []string
	for _, path := range paths {
		below, _ := doublestar.Glob(os.DirFS(process.Path(path)), "**/*.{sql,SQL}", doublestar.WithFilesOnly())
		if len(below) == 0 {
			scripts = append(scripts, path)
		}
		for _, name := range below {
			scripts = append(scripts, filepath.Join(path, name))
		}
	}
	return scripts
}

type doctorCommand struct {
	scriptArguments
	Fix  bool   `xor:"edits" help:"Write the proven fixes into the scripts, then report what is left."`
	Diff bool   `xor:"edits,page" help:"Print those fixes as a unified diff, in place of the report."`
	HTML string `name:"html" xor:"page" predictor:"file" placeholder:"FILE" help:"Write a page for whoever made the files."`
	sessionFlags
}

func (*doctorCommand) Help() string {
	return `No database and no data file changes. Each load's faults are grouped by cause, and a corrected ` +
		`statement is proven by comparing all its values. The exit status is 3 when anything is found.

Examples:

  copyinto doctor create.sql load.sql --mount @landing=./sample
  copyinto doctor --fix load.sql
  copyinto doctor --html report.html load.sql
  copyinto doctor --db dw.db --format jsonl load.sql`
}

func (d *doctorCommand) execute(ctx context.Context, process client.Process) (int, error) {
	if d.Diff && d.Format != "table" {
		return 0, usageError{errors.New("--diff is a format of its own, so it takes no --format")}
	}
	remedies := client.Remedies{Fix: d.Fix, Diff: d.Diff, HTML: d.HTML}
	rehearsal := func(o *client.Options) { o.Rehearsal = true }
	return d.withScripts(ctx, process, func(scripts []client.Script) (int, error) {
		return d.withClient(ctx, process, rehearsal, func(c *client.Client) int {
			return c.Doctor(ctx, scripts, remedies)
		})
	})
}
