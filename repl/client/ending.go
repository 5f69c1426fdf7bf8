package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"

	"copyinto/executor/history"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// Exit statuses.
const (
	StatusDone        = 0
	StatusFailed      = 1
	StatusUsage       = 2
	StatusOutcome     = 3
	StatusInterrupted = 130
)

// outcome is something that a run without errors can still be failed for.
type outcome struct {
	name     string
	occurred func(*Client) bool
	meaning  string
}

var outcomes = []outcome{
	{
		"dropped", func(c *Client) bool { return c.Session.Tally.Dropped > 0 },
		"rows were dropped under a tolerance that the script did not write",
	},
	{
		"caught", func(c *Client) bool { return len(c.Session.Tally.CaughtErrors) > 0 },
		"a handler swallowed a failed load",
	},
	{"no-files", func(c *Client) bool { return c.Session.Tally.NoFiles > 0 }, "a path or pattern matched no file"},
	{"empty", func(c *Client) bool { return len(c.Session.Tally.Empty) > 0 }, "a file's rows did not reach the table"},
	{"incomplete", (*Client).isIncomplete, "work was left out"},
	{"rejects", func(c *Client) bool { return c.Session.Tally.Rejected > 0 }, "rows were rejected"},
	{
		"hazards", func(c *Client) bool { return c.Console.Hazards > 0 },
		"a server might damage data or refuse the script",
	},
	{"warnings", func(c *Client) bool { return c.Console.Warnings > 0 }, "there were warnings"},
}

// Finish rolls back what a run left open, sums it up and returns its exit status. ended is what Run returned.
func (c *Client) Finish(ctx context.Context, ended error) int {
	c.endWatch()
	if ctx.Err() != nil {
		c.SayInterrupted("interrupted")
		c.rollBack(ctx.Err())
		return StatusInterrupted
	}
	c.rollBack(ended)
	if !c.failed {
		c.noteWaitingFiles(ctx)
	}
	ctx = context.WithoutCancel(ctx) // the work is done, and a signal has nothing left to stop
	c.Summarize()
	occurred := false
	for _, o := range outcomes {
		if slices.Contains(c.options.FailOn, o.name) && o.occurred(c) && c.status(ctx, false) == StatusDone {
			c.Console.Note(fmt.Sprintf("failing because %s (--fail-on %s)", o.meaning, o.name))
			occurred = true
		}
	}
	return c.status(ctx, occurred)
}

// status ranks the ways in which a run can end.
func (c *Client) status(ctx context.Context, outcomeOccurred bool) int {
	switch {
	case ctx.Err() != nil:
		return StatusInterrupted
	case c.failed || c.Session.Tally.Errors > 0:
		return StatusFailed
	case outcomeOccurred:
		return StatusOutcome
	}
	return StatusDone
}

var warnUncommitted = &diag.Kind{Text: "the script ended inside the transaction begun at {1}, which was rolled back"}

// rollBack ends a transaction that is still open. ended is what Run returned.
func (c *Client) rollBack(ended error) {
	if !c.Session.DB.InTransaction() {
		return
	}
	begun, loads := c.Session.Interpreter.OpenTransaction()
	switch err := c.Session.DB.Rollback(); {
	case err != nil:
		c.failed = true
		c.Console.Failure(diag.From(err))
	case ended == nil, errors.Is(ended, ErrQuit):
		c.leftOpen = true
		c.Console.Warn(warnUncommitted.New(begun.Place()).WithHint("end it with COMMIT"), false)
		c.listLoads(loads, "went with it")
	default:
		c.Console.Note("the open transaction was rolled back")
	}
}

// Summarize says what the loads so far have cost, which a script's own output may have hidden.
func (c *Client) Summarize() {
	tally := &c.Session.Tally
	c.brief.Close()
	c.listLeftOut(tally)
	c.listEmpty(tally.Empty)
	switch {
	case tally.Rejected == 0:
	case !c.Console.Terminal:
		c.listRejects(tally)
	case c.options.Interactive:
		c.Console.Hint(inspectInShell)
	default: // each load has shown its causes
		c.Console.Hint(c.inspectLater())
	}
	if len(tally.Loads) == 0 && tally.FailedLoads == 0 && !c.failed && !c.options.Interactive {
		c.noteUncalledProcedures()
	}
}

// noteUncalledProcedures says how to call a procedure that loads. It reports whether the user knows why no load ran.
func (c *Client) noteUncalledProcedures() bool {
	calls := c.Session.Tally.Procedures
	if c.Session.Tally.IsIncomplete() {
		return true // the summary has said why no load ran
	}
	if len(calls) > 0 {
		c.Console.Note("no load ran: the script only defines procedures that load")
		c.Console.Hint("add -c " + shellquote.Join(calls[0]))
	}
	return len(calls) > 0
}

const inspectInShell = ".rejects shows the rows, and .why looks for a fix"

func (c *Client) inspectLater() string {
	kept := "in the shell, .rejects shows the rows"
	if c.Database.Temporary {
		kept = "--db FILE keeps the rejected rows"
	}
	if !c.started { // there is no script to give the doctor
		return kept
	}
	return "copyinto doctor looks for a fix; " + kept
}

// summaryRejects is how many rejected rows a summary shows.
const summaryRejects = 3

func (c *Client) listRejects(tally *session.Tally) {
	first, err := history.FirstRejects(c.Session.Ledger, tally.Loads, summaryRejects)
	if err != nil {
		first = []string{err.Error()}
	}
	if len(first) == 0 { // they have been cleared
		c.Console.Print(session.Count(tally.Rejected, "row") + " rejected")
		return
	}
	c.Console.Print(session.Count(tally.Rejected, "row") + " rejected:")
	for _, line := range first {
		c.Console.Print("  " + diag.Escape(line))
	}
	more := tally.Rejected - int64(len(first))
	switch {
	case c.options.Interactive:
		c.Console.Hint(inspectInShell)
	case c.Database.Temporary:
		c.Console.Hint("run with --db FILE to keep them, then SELECT * FROM copyinto.rejects")
	case more > 0:
		c.Console.Print("  and " + session.Count(more, "other") + "; SELECT * FROM copyinto.rejects shows them all")
	}
}
