package snowflake

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/repl/server"
)

var errUnknownSession = &diag.Kind{Text: "there is no session {1}"}

func (p *protocol) abortRequest(c *client, r *http.Request) *reply {
	request, err := decode[struct {
		ID string `json:"requestId"`
	}](r)
	if err != nil {
		return refused(err)
	}
	p.mu.Lock()
	q := c.requests[request.ID]
	p.mu.Unlock()
	return p.abort(q)
}

func (p *protocol) abortQuery(_ *client, r *http.Request) *reply {
	return p.abort(p.find(r.PathValue("id")))
}

func (p *protocol) abort(q *query) *reply {
	if !p.cancel(q) {
		return refused(errNotRunning.New())
	}
	return succeeded(nil)
}

// cancel reports whether the query was still running. It may be nil.
func (p *protocol) cancel(q *query) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if q == nil || q.cancel == nil {
		return false
	}
	q.cancel()
	return true
}

// provideFunctions answers the functions that only a server can, in a session that works for a client.
func (p *protocol) provideFunctions(c *client, engine *server.Session) {
	sc := engine.Scope
	sc.Provide("CURRENT_SESSION", func([]value.Value) (value.Value, error) {
		return value.OfText(strconv.FormatInt(c.engine.Number, 10)), nil
	})
	sc.Provide("CURRENT_USER", func([]value.Value) (value.Value, error) { return value.OfText(c.engine.User), nil })
	sc.Provide("SYSTEM$WAIT", func(args []value.Value) (value.Value, error) {
		select {
		case <-time.After(time.Duration(args[0].Int())):
			return value.Null, nil
		case <-sc.Context.Done():
			return value.Null, sc.Context.Err()
		}
	})
	sc.Provide("SYSTEM$CANCEL_QUERY", func(args []value.Value) (value.Value, error) {
		if !p.cancel(p.find(strings.ToLower(args[0].Text()))) {
			return value.OfText(errNotRunning.Snowflake.Text), nil
		}
		return value.OfText("query [" + args[0].Text() + "] terminated."), nil
	})
	sc.Provide("SYSTEM$CANCEL_ALL_QUERIES", func(args []value.Value) (value.Value, error) {
		_, running, err := p.runningIn(args[0].Text())
		canceled := 0
		for _, q := range running {
			if q.id != engine.QueryID && p.cancel(q) {
				canceled++
			}
		}
		return value.OfText(fmt.Sprint(canceled, " cancelled.")), err
	})
	sc.Provide("SYSTEM$ABORT_SESSION", func(args []value.Value) (value.Value, error) {
		victim, _, err := p.runningIn(args[0].Text())
		switch {
		case err != nil:
		case victim == c:
			go p.end(victim) // it waits for this statement
		default:
			p.endWithin(sc.Context, victim)
		}
		return value.OfText("session [" + args[0].Text() + "] terminated."), err
	})
}

// runningIn finds a session by its number, and the statements that it has not finished.
func (p *protocol) runningIn(number string) (*client, []*query, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clients {
		if strconv.FormatInt(c.engine.Number, 10) == number {
			return c, slices.Collect(maps.Keys(c.pending)), nil
		}
	}
	return nil, nil, errUnknownSession.New(number)
}

// endWithin waits for a session's end only as long as ctx lasts, since two sessions may be ending each other.
func (p *protocol) endWithin(ctx context.Context, c *client) {
	ended := make(chan struct{})
	go func() {
		p.end(c)
		close(ended)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

// longestCancel is more than any statement that only cancels another needs.
const longestCancel = 1000

// cancelsOthers reports whether a text is a SELECT or a CALL of a function that cancels, which cannot wait for the
// statements that its session is still running.
func cancelsOthers(text string) bool {
	if len(text) > longestCancel || !grammar.Mentions(text, "SYSTEM$CANCEL_") {
		return false
	}
	list, err := grammar.Parse(dialect.Snowflake, &diag.Source{Text: text})
	if err != nil || len(list) != 1 {
		return false
	}
	isCancel := func(name string) bool { return strings.HasPrefix(strings.ToUpper(name), "SYSTEM$CANCEL_") }
	switch stmt := list[0].(type) {
	case *grammar.Query:
		return grammar.Has(stmt, func(call *grammar.Call) bool { return isCancel(call.Name) }) &&
			!grammar.Mentions(text, "LAST_QUERY_ID")
	case *grammar.CallProcedure:
		return isCancel(stmt.Procedure.String())
	}
	return false
}
