package client

import (
	"context"
	"fmt"
	"slices"

	"copyinto/executor/script/check"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/repl/findings"
)

// Check reads scripts without running them, shows all that is wrong, and returns the exit status.
// unordered says that they may run in another order.
func (c *Client) Check(ctx context.Context, scripts []Script, unordered bool) int {
	c.unordered = unordered
	c.checker = c.Session.NewChecker(unordered)
	var failures []*diag.Error
	c.Console.Failed = func(err *diag.Error) { failures = append(failures, err) }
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
	if c.options.Format == findings.SARIF && ctx.Err() == nil {
		_ = c.settle(ctx, c.writeSARIF(findingsOfCheck(failures, report)), nil) // it shows the error, and sets c.failed
	}
	c.failed = c.failed || errorCount > 0
	return c.status(ctx, warningCount > 0 && slices.Contains(c.options.FailOn, "warnings"))
}
