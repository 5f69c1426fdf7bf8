package snowflake

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// An error that a client was sent is the client's to act on. A write that failed without any client's hearing of it
// is work left out, as is one that the end of its session stopped or kept from starting.

// listedUnheard is how many of a session's unheard errors are listed, and unheardWidth how much of each.
const listedUnheard, unheardWidth = 10, 200

// conclude ends the request with its reply.
func (e *execution) conclude(answer *reply) {
	if !answer.Success && e.mayWrite() {
		e.noteFailedWrite(diag.Clip(strings.Join(strings.Fields(*answer.Message), " "), unheardWidth))
	}
	e.finish(e.client, e.query, answer)
}

// mayWrite is true of a request that cannot be parsed, too.
func (e *execution) mayWrite() bool {
	var list []grammar.Statement
	err := e.server.Guard(func() (err error) {
		list, err = grammar.Parse(dialect.Snowflake, &diag.Source{Text: e.request.Text})
		return err
	})
	writes := func(stmt grammar.Statement) bool { return !kindOf(stmt).onlyReads() }
	return err != nil || slices.ContainsFunc(list, writes)
}

func (e *execution) noteFailedWrite(message string) {
	e.mu.Lock()
	isWanted, isStopped := e.query.isCanceled, e.client.ctx.Err() != nil
	switch {
	case isWanted:
	case isStopped:
		e.client.hasStoppedWrite = true
	default:
		e.unheard[e.query] = message
	}
	e.mu.Unlock()
	// A driver may fetch the error and never hand it to its program, as Go's does.
	if e.query.isAsync && !isWanted && !isStopped {
		e.server.Note("an asynchronous statement of " + e.client.name() + " failed: " + message)
	}
}

// fullTelemetry is how many entries Python's driver gathers before it sends them. It sends fewer only as it closes.
const fullTelemetry = 100

// noteClosing takes a driver's telemetry, and keeps none. As Python's closes it sends what it has left, then asks for
// the status of its asynchronous statements and drops the answers. Nothing else tells those requests from a program's.
func (p *protocol) noteClosing(r *http.Request) *reply {
	c := p.greet(r)
	if c == nil || !c.isPython() {
		return succeeded(nil)
	}
	batch, err := decode[struct{ Logs []struct{} }](r)
	if err != nil {
		return refused(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c.isClosing = len(batch.Logs) < fullTelemetry
	return succeeded(nil)
}

// tallyLostWrites is called once all of a session's requests have ended.
func (p *protocol) tallyLostWrites(c *client) {
	p.mu.Lock()
	defer p.mu.Unlock()
	site := session.Site{Source: &diag.Source{Name: "<sql>"}}
	if c.hasStoppedWrite {
		c.engine.Tally.Omit(site, "a statement was stopped by the end of its session")
	}
	queries := slices.Collect(maps.Keys(p.unheard))
	queries = slices.DeleteFunc(queries, func(q *query) bool { return q.session != c.engine.Number })
	slices.SortFunc(queries, func(a, b *query) int { return a.began.Compare(b.began) })
	for i, q := range queries {
		if i < listedUnheard {
			c.engine.Tally.Omit(site, "a statement failed, and no client asked how it ended: "+p.unheard[q])
		}
		delete(p.unheard, q)
	}
}
