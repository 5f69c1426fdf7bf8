package snowflake

import (
	"context"
	"net"
	"net/http"
	"time"
)

// HTTP does not tell that a client has died, but its connections close. A driver may also close them while it
// lives, so a session without any is ended only when it is in the way.

// presence is what shows that a client is still there.
type presence struct {
	// links are the open connections that have carried its token.
	links map[*link]bool
	// used is when it last asked for anything or finished a statement, and left when its last connection closed.
	used, left time.Time
}

// link is a connection. A driver may share one among its sessions.
type link struct {
	clients map[*client]bool
}

type linkKey struct{}

func (p *protocol) linked(ctx context.Context, conn net.Conn) context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := &link{clients: map[*client]bool{}}
	p.links[conn] = l
	return context.WithValue(ctx, linkKey{}, l)
}

func (p *protocol) followLink(conn net.Conn, state http.ConnState) {
	if state != http.StateClosed {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.links[conn]
	delete(p.links, conn)
	for c := range l.clients {
		delete(c.links, l)
		c.left = time.Now()
	}
}

// notePresent is called with mu held.
func (p *protocol) notePresent(c *client, r *http.Request) {
	l := r.Context().Value(linkKey{}).(*link)
	if c.links == nil {
		c.links = map[*link]bool{}
	}
	c.used, c.links[l], l.clients[c] = time.Now(), true, true
}

// forgetLinks keeps a connection that outlives many sessions from holding on to them. The caller holds mu.
func (c *client) forgetLinks() {
	for l := range c.links {
		delete(l.clients, c)
	}
}

// absence is how long the client has had no connection.
func (pr *presence) absence() time.Duration {
	if len(pr.links) > 0 {
		return 0
	}
	return time.Since(pr.left)
}

// watch ends the sessions of clients that have gone, until ctx ends.
func (p *protocol) watch(ctx context.Context) {
	ticker := time.NewTicker(p.patience.absence / 8)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for c, why := range p.abandoned() {
			p.server.Note(c.name() + " is ended: " + why)
			c.stop()
			go p.end(c)
		}
	}
}

// abandoned gives the sessions that are to end, each with the reason.
func (p *protocol) abandoned() map[*client]string {
	isWanted := p.server.WritersWait()
	p.mu.Lock()
	defer p.mu.Unlock()
	reasons := map[*client]string{}
	for _, c := range p.clients {
		switch absence, isIdle := c.absence(), c.waiting == 0; {
		case c.ctx.Err() != nil:
		case isIdle && c.hasWritten && isWanted && absence > p.patience.absence:
			reasons[c] = "its client has gone, and others wait for its transaction"
		case c.awaitsReply() && absence > p.patience.detached:
			reasons[c] = "its client has gone in the middle of a statement"
		case isIdle && time.Since(c.used) > p.patience.idle:
			reasons[c] = "it has been idle for " + p.patience.idle.String()
		}
	}
	return reasons
}

// awaitsReply reports whether a statement is running that the client did not mean to leave behind.
func (c *client) awaitsReply() bool {
	for q := range c.pending {
		if !q.isAsync {
			return true
		}
	}
	return false
}

// endLongestAbsent makes room for a session, and reports whether it could.
func (p *protocol) endLongestAbsent() bool {
	var longest *client
	p.mu.Lock()
	for _, c := range p.clients {
		if c.waiting == 0 && len(c.links) == 0 && (longest == nil || c.left.Before(longest.left)) {
			longest = c
		}
	}
	p.mu.Unlock()
	if longest == nil {
		return false
	}
	p.server.Note(longest.name() + " is ended: its client has gone, and a new session needs its place")
	p.end(longest)
	return true
}
