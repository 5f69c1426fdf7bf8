package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"

	"copyinto/repl/client"
	"copyinto/repl/golden"
)

type testCommand struct {
	Paths  []string       `arg:"" name:"path" predictor:"file" help:"Archives, Markdown pages, or folders to search for *.txtar."`
	Update bool           `help:"Rewrite each want with what happened."`
	Only   *regexp.Regexp `name:"run" placeholder:"REGEXP" help:"Run only the tests whose path matches."`
	JUnit  string         `name:"junit" placeholder:"FILE" help:"Also write the results as JUnit XML."`
}

func (*testCommand) Help() string {
	return `A test is a txtar archive that holds script.sql, its data files, and want: the output to ` +
		`expect. Each gets a fresh database and a fixed clock.

Examples:

  copyinto test tests/
  copyinto test --update --run orders tests/
  copyinto test --junit report.xml tests/`
}

func (t *testCommand) execute(ctx context.Context, process client.Process) (int, error) {
	paths, err := golden.Find(t.Paths)
	if t.Only != nil {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !t.Only.MatchString(path) })
	}
	if err == nil && len(paths) == 0 {
		err = errors.New("no tests were found")
	}
	if err != nil {
		return 0, usageError{err}
	}
	outcomes := golden.Runner{Program: run, Update: t.Update}.RunAll(ctx, paths)
	if ctx.Err() != nil {
		return client.StatusInterrupted, nil
	}
	status := client.StatusDone
	if golden.Report(process.Stdout, outcomes) > 0 {
		status = client.StatusFailed
	}
	if t.JUnit == "" {
		return status, nil
	}
	report, err := golden.JUnit(outcomes)
	if err != nil {
		return 0, err
	}
	return status, os.WriteFile(t.JUnit, report, 0o666)
}
