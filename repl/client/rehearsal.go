package client

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/repl/mend"
)

// diagnosis is the doctor's report on a load.
type diagnosis struct {
	*doctor.Report
	// inScript is the load, or where that is built SQL the statement that runs it.
	inScript session.Site
	// turn counts the earlier runs of the same statement.
	turn int
}

// rehearsal is what one run of the scripts under the doctor has shown.
type rehearsal struct {
	loads []diagnosis
	// failures are the errors of other statements.
	failures []*diag.Error
	status   int
	// secrets mask whatever is shown of it.
	secrets *grammar.Secrets
}

// heldScripts keeps a run's scripts in memory, so that they can be rehearsed again, and with changes.
type heldScripts struct {
	mend.Scripts
	// run has those that the run was given, and files the file of each.
	run   []Script
	files []*mend.File
	// changes are being tried.
	changes []mend.Change
}

func holdScripts(scripts []Script) (*heldScripts, error) {
	held := &heldScripts{run: scripts}
	for _, script := range scripts {
		data, err := io.ReadAll(script.Text)
		if err != nil {
			return nil, err
		}
		file, err := held.add(script.Name, script.Path, data)
		if err != nil {
			return nil, err
		}
		held.files = append(held.files, file)
	}
	return held, nil
}

// add knows a file by where its links lead, so that two names cannot make two files of it.
func (h *heldScripts) add(name, path string, data []byte) (file *mend.File, err error) {
	if path != "" {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	return h.Add(name, path, data)
}

// include gives an included script as it is to be tried.
func (h *heldScripts) include(name, path string, data []byte) ([]byte, error) {
	file, err := h.add(name, path, data)
	if err != nil {
		return nil, err
	}
	return []byte(file.With(h.changes)), nil
}

func (h *heldScripts) scripts() []Script {
	scripts := make([]Script, len(h.run))
	for i, script := range h.run {
		script.Text = strings.NewReader(h.files[i].With(h.changes))
		scripts[i] = script
	}
	return scripts
}

// rehearseAgain runs the held scripts on another copy of the database. It shows their errors only if asked to.
func (c *Client) rehearseAgain(ctx context.Context, mode doctor.Mode, showsErrors bool) (*rehearsal, error) {
	process := c.process
	process.Stdout, process.Exit = io.Discard, nil
	if !showsErrors {
		process.Stderr = io.Discard
	}
	other, err := Open(ctx, c.options, process)
	if err != nil {
		return nil, err
	}
	other.held = c.held
	r := other.rehearse(ctx, c.held.scripts(), mode, c.Console, func(diagnosis) error { return nil })
	return r, errors.Join(other.Close(), ctx.Err())
}

// errorsOnly hides a rehearsal's results and messages, but not what fails or how far it has got.
type errorsOnly struct {
	session.Silence
	shown, progress session.Receiver
}

func (o errorsOnly) Error(err *diag.Error) { o.shown.Error(err) }

func (o errorsOnly) Failure(err *diag.Error) { o.shown.Failure(err) }

func (o errorsOnly) Progress(label string, done, total int64) {
	o.progress.Progress(label, done, total)
}

// rehearse runs scripts under the doctor, and hands each diagnosis to show as it is made.
func (c *Client) rehearse(
	ctx context.Context, scripts []Script, mode doctor.Mode, progress session.Receiver, show func(diagnosis) error,
) *rehearsal {
	r, found := &rehearsal{secrets: &c.Session.Secrets}, false
	c.Console.Failed = func(err *diag.Error) { r.failures = append(r.failures, err) }
	var writeErr error
	turns := map[string]int{}
	c.Session.DiagnoseLoads(mode, func(report *doctor.Report) {
		load := diagnosis{Report: report, turn: turns[report.Heading()]}
		turns[report.Heading()]++
		load.inScript.Source, load.inScript.Span = c.Session.Interpreter.InScript(report.Site.Source, report.Site.Span)
		r.loads, found = append(r.loads, load), found || len(report.Causes) > 0
		writeErr = errors.Join(writeErr, show(load))
	})
	ended := c.Run(showingTo(ctx, errorsOnly{shown: c.Console, progress: progress}), scripts)
	_ = c.settle(ctx, writeErr, nil) // it shows the error, and sets c.failed
	if ctx.Err() != nil {
		r.status = StatusInterrupted
		return r
	}
	c.rollBack(ended)
	tally := &c.Session.Tally
	c.listLeftOut(tally)
	if !found {
		c.listEmpty(tally.Empty)
	}
	found = found || len(tally.Empty) > 0 || c.isIncomplete() || len(tally.CaughtErrors) > 0
	if len(tally.Loads) == 0 && len(r.loads) == 0 && !c.noteUncalledProcedures() {
		c.Console.Note("no load ran, so there is nothing to diagnose")
	}
	r.failures = append(r.failures, tally.CaughtErrors...)
	for _, setback := range tally.Setbacks {
		if !setback.Shown && len(setback.Skipped)+len(setback.Undone) > 0 {
			r.failures = append(r.failures, setback.Cause)
		}
	}
	r.status = c.status(ctx, found)
	return r
}
