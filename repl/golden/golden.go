// Package golden runs golden-file tests of load scripts: txtar archives, and the examples in Markdown pages.
package golden

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"copyinto/executor/scratch"
	"copyinto/executor/session"
	"copyinto/grammar"
)

// testCase is a parsed test file.
type testCase interface {
	play(*sandbox) ([]comparison, error)
	// bytes is the file's content, with any updates.
	bytes() []byte
}

// comparison is one expectation beside what happened.
type comparison struct {
	name, want, got string
	missing         bool
	// update makes got the expectation; nil where that must be done by hand.
	update func(got string)
}

// Runner runs tests.
type Runner struct {
	Program Program
	// Update rewrites expectations instead of failing on them.
	Update bool
	Tuning session.Tuning
	// ReadAhead is client.Test's.
	ReadAhead bool
}

// Outcome is the result of one test.
type Outcome struct {
	Path string
	// Failure is a diff or an error; "" when the test passed.
	Failure string
	Updated bool
	// Failing is set when an updated expectation records a run that failed.
	Failing bool
	Elapsed time.Duration
}

// Find lists the tests at paths: files as they are, and the archives below folders.
func Find(paths []string) ([]string, error) {
	var found []string
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || filepath.Ext(path) == ".txtar") {
				found = append(found, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Run runs the test at path.
func (r Runner) Run(ctx context.Context, path string) Outcome {
	started := time.Now()
	outcome := Outcome{Path: path}
	if err := r.run(ctx, &outcome); err != nil {
		outcome.Failure = new(grammar.Secrets).MaskMessage(err.Error())
	}
	outcome.Elapsed = time.Since(started)
	return outcome
}

func (r Runner) run(ctx context.Context, outcome *Outcome) error {
	data, err := os.ReadFile(outcome.Path)
	if err != nil {
		return err
	}
	var test testCase = archiveCase{txtar.Parse(data)}
	if filepath.Ext(outcome.Path) == ".md" {
		test = parsePage(string(data))
	}
	comparisons, err := r.play(ctx, test, filepath.Dir(outcome.Path))
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	var failures []error
	for _, c := range comparisons {
		switch {
		case c.want == c.got && !c.missing:
		case r.Update && c.update != nil:
			c.update(c.got)
			outcome.Updated, outcome.Failing = true, outcome.Failing || strings.Contains("\n"+c.got, "\nexit status ")
		case c.missing:
			const advice = "the archive has no want: check the output below, then run with --update"
			failures = append(failures, errors.New(advice+"\n"+c.got))
		default:
			diff := udiff.Unified(c.name, "got", c.want, c.got)
			failures = append(failures, errors.New(strings.TrimSuffix(diff, "\n")))
		}
	}
	if outcome.Updated {
		failures = append(failures, os.WriteFile(outcome.Path, test.bytes(), 0o644))
	}
	return errors.Join(failures...)
}

func (r Runner) play(ctx context.Context, test testCase, folder string) ([]comparison, error) {
	home, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	own, err := scratch.NewFolder()
	if err != nil {
		return nil, err
	}
	defer func() { _ = own.Discard() }() // a later run clears what is left
	root := own.Path()
	box := &sandbox{
		ctx: ctx, program: r.Program, root: root, work: filepath.Join(root, "work"), home: home,
		tuning: r.Tuning, readAhead: r.ReadAhead,
	}
	if err := os.Mkdir(box.work, 0o700); err != nil {
		return nil, err
	}
	return test.play(box)
}
