package snowflake

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"copyinto/grammar/diag"
	"copyinto/repl/server"
)

// maxWaiting is how many statements and uploads may be waiting in one session.
const maxWaiting = 1000

// client is a driver's session. Its requests arrive on any connections, and take turns at the engine.
type client struct {
	token string
	// driver is the name that it gave, and origin the scheme and host by which it came.
	driver, origin string
	// ctx ends with the session.
	ctx  context.Context
	stop context.CancelFunc

	// These belong to whoever has the turn.
	engine  *server.Session
	lastPut *transfer
	// transaction names the open one, once CURRENT_TRANSACTION has asked.
	transaction string

	// The protocol's mu guards the rest.
	presence
	// lastTurn is closed when all the work that has been asked for is done. It is nil before any has.
	lastTurn chan struct{}
	waiting  int
	// hasWritten is set while the session's transaction holds the write lock, between its statements.
	hasWritten bool
	// hasStoppedWrite is set when the end of the session has cost a write.
	hasStoppedWrite bool
	// isClosing is set while the driver tidies up, when no answer reaches its program.
	isClosing bool
	pending   map[*query]bool
	// requests are the latest statements by the id of their request, which requestIDs lists from the oldest.
	requests   map[string]*query
	requestIDs []string
	transfers  []string
	ended      bool
}

// admit makes a client's token valid.
func (p *protocol) admit(c *client, r *http.Request) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return errNoSession.New()
	}
	p.work.Add(1)
	p.clients[c.token] = c
	p.notePresent(c, r)
	return nil
}

// greet finds the client that has a request's token, or nil.
func (p *protocol) greet(r *http.Request) *client {
	token := strings.Trim(strings.TrimPrefix(r.Header.Get("Authorization"), "Snowflake Token="), `"`)
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.clients[token]
	if c != nil {
		p.notePresent(c, r)
	}
	return c
}

// turn is a place in a session's queue.
type turn struct{ previous, own chan struct{} }

// queue gives a turn that inTurn must take. The caller holds mu.
func (c *client) queue() (turn, error) {
	switch {
	case c.ended:
		return turn{}, errNoSession.New()
	case c.waiting == maxWaiting:
		return turn{}, diag.OverLimit.New("the queue of this session's statements", strconv.Itoa(maxWaiting))
	}
	t := turn{c.lastTurn, make(chan struct{})}
	c.lastTurn = t.own
	c.waiting++
	return t, nil
}

// inTurn runs work once the session's earlier work is done, unless ctx ends first.
func (p *protocol) inTurn(ctx context.Context, c *client, t turn, work func() error) error {
	pass := func() {
		hasWritten := c.engine.DB.Uncommitted()
		if !c.engine.DB.InTransaction() {
			c.transaction = ""
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		c.waiting--
		c.hasWritten, c.used = hasWritten, time.Now()
		close(t.own)
	}
	if t.previous != nil {
		select {
		case <-t.previous:
		case <-ctx.Done():
			go func() {
				<-t.previous
				pass()
			}()
			return ctx.Err()
		}
	}
	defer pass()
	return p.server.Guard(work)
}

// end stops a session's statements, rolls back its transaction and closes it.
func (p *protocol) end(c *client) {
	p.mu.Lock()
	wasEnded, lastTurn := c.ended, c.lastTurn
	pending := slices.Collect(maps.Keys(c.pending))
	c.ended = true
	delete(p.clients, c.token)
	c.forgetLinks()
	for _, token := range c.transfers {
		delete(p.transfers, token)
	}
	c.requests, c.requestIDs, c.transfers = nil, nil, nil
	p.mu.Unlock()
	if wasEnded {
		return
	}
	defer p.work.Done()
	c.stop()
	if lastTurn != nil {
		<-lastTurn
	}
	for _, q := range pending {
		<-q.done
	}
	p.tallyLostWrites(c)
	if err := p.server.Guard(c.engine.Close); err != nil {
		p.server.Note(c.name() + " could not be closed: " + c.engine.Secrets.MaskMessage(err.Error()))
	}
}

func (c *client) name() string { return "session " + strconv.FormatInt(c.engine.Number, 10) }

func (p *protocol) endAll() {
	p.mu.Lock()
	p.stopped = true
	clients := slices.Collect(maps.Values(p.clients))
	p.mu.Unlock()
	// No statement may go on to commit because the session that it waited for has ended.
	for _, c := range clients {
		c.stop()
	}
	var ending sync.WaitGroup
	for _, c := range clients {
		ending.Go(func() { p.end(c) })
	}
	ending.Wait()
	p.work.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept.close()
}
