package snowflake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/repl/server"
)

var errUnknownSession = &diag.Kind{Text: "there is no session {1}"}

// provideFunctions answers the functions that only a server can, in a session that works for a client.
func (p *protocol) provideFunctions(c *client, engine *server.Session) {
	sc := engine.Scope
	sc.Provide("CURRENT_SESSION", func([]value.Value) (value.Value, error) {
		return value.OfText(strconv.FormatInt(c.engine.Number, 10)), nil
	})
	sc.Provide("CURRENT_USER", func([]value.Value) (value.Value, error) { return value.OfText(c.engine.User), nil })
	sc.Provide("CURRENT_TRANSACTION", func([]value.Value) (value.Value, error) {
		if !engine.DB.InTransaction() {
			return value.Null, nil
		}
		c.transaction = cmp.Or(c.transaction, strconv.FormatInt(time.Now().UnixNano(), 10))
		return value.OfText(c.transaction), nil
	})
	sc.Provide("SYSTEM$WAIT", func(args []value.Value) (value.Value, error) {
		select {
		case <-time.After(time.Duration(args[0].Int())):
			return value.Null, nil
		case <-sc.Context.Done():
			return value.Null, sc.Context.Err()
		}
	})
	p.provideCancelling(c, engine)
}

func (p *protocol) provideCancelling(c *client, engine *server.Session) {
	sc := engine.Scope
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
