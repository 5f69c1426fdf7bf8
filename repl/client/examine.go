package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"copyinto/executor/doctor"
	"copyinto/executor/script/check"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// Check reads scripts without running them, shows all that is wrong, and returns the exit status.
// unordered says that they may run in another order.
func (c *Client) Check(ctx context.Context, scripts []Script, unordered bool) int {
	c.unordered = unordered
	c.checker = c.Session.NewChecker(unordered)
	_ = c.Run(ctx, scripts) // its errors have been shown, and have set c.failed
	var report check.Report
	_ = c.Do(ctx, func() (err error) {
		report, err = c.checker.Finish(ctx)
		return err
	})
	var errorCount, warningCount int64
	for _, finding := range report.Findings {
		c.Console.Finding(finding.Error, finding.IsError)
		if finding.IsError {
			errorCount++
		} else {
			warningCount++
		}
	}
	if unread := int64(len(report.Unread)); unread > 0 {
		c.Console.Note("dynamic SQL that is built from data was not checked, in " +
			session.Count(unread, "place") + " (first at " + report.Unread[0] + ")")
	}
	if len(report.Mounts) > 0 {
		c.Console.Print("To run here, these locations need a folder:")
	}
	for _, mount := range report.Mounts {
		c.Console.Print("  " + mount)
	}
	c.Console.Print(fmt.Sprintf("%s, %s (%s)", session.Count(errorCount, "error"),
		session.Count(warningCount, "warning"), c.Session.Dialect()))
	c.failed = c.failed || errorCount > 0
	return c.status(ctx, warningCount > 0 && slices.Contains(c.options.FailOn, "warnings"))
}

// errorsOnly hides a rehearsal's results and messages, but not what fails or how far it has got.
type errorsOnly struct {
	session.Silence
	shown session.Receiver
}

func (o errorsOnly) Error(err *diag.Error) { o.shown.Error(err) }

func (o errorsOnly) Failure(err *diag.Error) { o.shown.Failure(err) }

func (o errorsOnly) Progress(label string, done, total int64) { o.shown.Progress(label, done, total) }

// Doctor rehearses scripts, shows the diagnosis of each load, and returns the exit status.
func (c *Client) Doctor(ctx context.Context, scripts []Script) int {
	loads, found := 0, false
	var writeErr error
	c.Session.DiagnoseLoads(doctor.Mode{}, func(report *doctor.Report) {
		loads, found = loads+1, found || len(report.Causes) > 0
		writeErr = errors.Join(writeErr, c.Console.Diagnosis(report))
	})
	ended := c.Run(showingTo(ctx, errorsOnly{shown: c.Console}), scripts)
	_ = c.settle(ctx, writeErr, nil) // it shows the error, and sets c.failed
	if ctx.Err() != nil {
		c.endWatch()
		c.SayInterrupted("interrupted")
		return StatusInterrupted
	}
	c.rollBack(ended)
	tally := &c.Session.Tally
	c.listLeftOut(tally)
	if !found {
		c.listEmpty(tally.Empty)
	}
	found = found || len(tally.Empty) > 0 || c.isIncomplete() || len(tally.CaughtErrors) > 0
	if len(tally.Loads) == 0 && loads == 0 && !c.noteUncalledProcedures() {
		c.Console.Note("no load ran, so there is nothing to diagnose")
	}
	return c.status(ctx, found)
}
