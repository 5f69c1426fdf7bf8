package client

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/repl/console"
)

// Host is a run whose scripts are done, and whose database other programs now use. It is safe for concurrent use.
type Host struct {
	client *Client

	mu sync.Mutex
	// occurred holds the names of the outcomes that any session has had.
	occurred map[string]bool
}

// Host sums up the scripts. ended is what Run returned. Where they failed, it gives an exit status and no Host.
func (c *Client) Host(ctx context.Context, ended error) (*Host, int) {
	if c.status(ctx, false) != StatusDone {
		return nil, c.Finish(ctx, ended)
	}
	c.endWatch()
	c.rollBack(ended)
	c.Summarize()
	h := &Host{client: c, occurred: map[string]bool{}}
	h.count(c)
	return h, StatusDone
}

func (h *Host) count(c *Client) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, o := range outcomes {
		h.occurred[o.name] = h.occurred[o.name] || o.occurred(c)
	}
}

// Status is the exit status that --fail-on asks for, once every guest has left. It says why that is not 0.
func (h *Host) Status() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	status := StatusDone
	for _, o := range outcomes {
		if h.occurred[o.name] && slices.Contains(h.client.options.FailOn, o.name) {
			h.client.Console.Note(fmt.Sprintf("failing because %s (--fail-on %s)", o.meaning, o.name))
			status = StatusOutcome
		}
	}
	return status
}

// Guest follows the session of another program, and says of its loads what a run would.
// The program has seen its own errors, so they do not count towards the exit status.
type Guest struct {
	Console *console.Console

	host   *Host
	client *Client
	// told is how much of the tally has been shown.
	told struct {
		loads, empty, failedLoads int
		rejected                  int64
	}
}

// Guest starts to follow a session. What there is to say goes to log.
func (h *Host) Guest(s *executor.Session, log io.Writer) *Guest {
	c := &Client{Database: h.client.Database, Session: s, options: h.client.options}
	c.Console = &console.Console{
		Stdout: log, Stderr: log, Colour: h.client.Console.Colour, Dialect: s.Dialect, Secrets: &s.Secrets,
	}
	return &Guest{Console: c.Console, host: h, client: c}
}

// Ran tells what the latest source has cost. err is the error that ended it.
func (g *Guest) Ran(err error) {
	tally, told := &g.client.Session.Tally, &g.told
	rejected := tally.Rejected - told.rejected
	if err != nil {
		failure := diag.From(err)
		isOurs := failure.Kind.Gap || failure.Kind == executor.ErrInternal
		if isOurs || rejected > 0 || tally.FailedLoads > told.failedLoads {
			g.Console.Failure(failure)
		}
	}
	g.client.listEmpty(tally.Empty[min(told.empty, len(tally.Empty)):])
	if rejected > 0 {
		g.client.listRejects(&session.Tally{Loads: tally.Loads[min(told.loads, len(tally.Loads)):], Rejected: rejected})
	}
	told.loads, told.empty, told.failedLoads = len(tally.Loads), len(tally.Empty), tally.FailedLoads
	told.rejected = tally.Rejected
}

var warnAbandoned = &diag.Kind{Text: "the session ended inside a transaction that had written, which was rolled back"}

// Abandon tells of a transaction that had written, and that the session's end has undone with its loads.
func (g *Guest) Abandon(loads []session.Site) {
	g.client.leftOpen = true
	g.Console.Warn(warnAbandoned.New().WithHint("commit before closing the connection"), false)
	g.client.listLoads(loads, "went with it")
}

// Leave sums the session up, just before it is closed.
func (g *Guest) Leave() {
	c := g.client
	if c.Session.DB.InTransaction() && c.Session.DB.HasChanges() { // some drivers are never outside a transaction
		_, loads := c.Session.Interpreter.OpenTransaction()
		g.Abandon(loads)
	}
	c.listLeftOut(&c.Session.Tally)
	g.host.count(c)
}
