package sqlite

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"copyinto/grammar/diag"
)

// ErrHeld takes who holds the write lock, and how long it was waited for.
var ErrHeld = &diag.Kind{
	Text: "the database's write lock is held by {1}; gave up after {2}",
	Snowflake: diag.Snowflake{
		Code: 625, State: "57014",
		Text: "The database is locked by {1}, and this lock has not yet been released. " +
			"Your statement was aborted after waiting {2} for it.",
	},
	TSQL: diag.TSQL{
		Number: 1222, Level: 16, State: 56,
		Text: "Lock request time out period exceeded. The database is locked by {1}.",
	},
}

// Claim says who asks for the write lock.
type Claim struct {
	// Who names the session, and Statement is the one that it is running, with its secrets masked.
	Who, Statement string
	// Timeout bounds the whole wait, if HasTimeout.
	Timeout    time.Duration
	HasTimeout bool
}

// ticket is a place in the queue.
type ticket struct {
	Claim
	// granted is closed when the ticket gets the lock, at the time since.
	granted chan struct{}
	since   time.Time
}

func (t *ticket) String() string {
	text := t.Who + " since " + t.since.UTC().Format(time.DateTime) + " UTC"
	if t.Statement != "" {
		text += ", which took it for " + strconv.Quote(t.Statement)
	}
	return text
}

// queue hands the write lock to the connections of one process in the order in which they ask. SQLite's own lock
// is polled, so it is neither fair nor prompt, and does not know who has it.
type queue struct {
	// patience is how long one holder is waited for. A queue that moves is waited in to its end.
	patience time.Duration

	mu sync.Mutex
	// tickets starts with the holder's.
	tickets []*ticket
}

// acquire waits for the lock. The caller gives the ticket back to release.
func (q *queue) acquire(ctx context.Context, claim Claim) (*ticket, error) {
	own, began := q.join(claim), time.Now()
	for {
		holder := q.holder()
		if holder == own {
			return own, nil
		}
		left := min(q.patience, max(q.patience-time.Since(began), q.patience-time.Since(holder.since)))
		if claim.HasTimeout {
			left = claim.Timeout - time.Since(began)
		}
		if left <= 0 {
			q.release(own)
			return nil, ErrHeld.New(holder.String(), time.Since(began).Round(time.Millisecond).String()).
				WithHint("one session writes at a time: commit or roll back that session's transaction first")
		}
		select {
		case <-own.granted:
		case <-time.After(left):
		case <-ctx.Done():
			q.release(own)
			return nil, ctx.Err()
		}
	}
}

func (q *queue) join(claim Claim) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &ticket{Claim: claim, granted: make(chan struct{})}
	q.tickets = append(q.tickets, t)
	if len(q.tickets) == 1 {
		t.grant()
	}
	return t
}

func (t *ticket) grant() {
	t.since = time.Now()
	close(t.granted)
}

func (q *queue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.tickets) == 0
}

// holder may be called only by one who is in the queue.
func (q *queue) holder() *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tickets[0]
}

// WritersWait reports whether any connection is waiting for the write lock.
func (sh *Shared) WritersWait() bool {
	sh.queue.mu.Lock()
	defer sh.queue.mu.Unlock()
	return len(sh.queue.tickets) > 1
}

// release takes a ticket out of the queue, whether it has the lock or waits for it.
func (q *queue) release(t *ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.tickets, t)
	q.tickets = slices.Delete(q.tickets, i, i+1)
	if i == 0 && len(q.tickets) > 0 {
		q.tickets[0].grant()
	}
}
