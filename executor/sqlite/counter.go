package sqlite

import (
	"context"
	"math"
	"strconv"
	"sync"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// Counter numbers an identity column or a sequence. As on a server, no rollback
// gives its values back. It is safe for concurrent use.
type Counter struct {
	mu       sync.Mutex
	identity catalog.Identity
	// last is the latest value given out, if used.
	last        int64
	used, dirty bool
}

// counters are those that this connection has used. They are stored among its settings.
type counters struct {
	settings *settings
	mu       sync.Mutex
	byID     map[int64]*Counter
}

var errExhausted = &diag.Kind{Text: "an identity or a sequence has no more values"}

func counterSetting(id int64) string { return "counter " + strconv.FormatInt(id, 10) }

// Counter returns the counter of a column's identity or of a sequence, which must be in the catalog.
func (cs *counters) Counter(identity *catalog.Identity) *Counter {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.byID[identity.Counter]
	if c == nil {
		if cs.byID == nil {
			cs.byID = map[int64]*Counter{}
		}
		c = &Counter{identity: *identity}
		c.catchUp(cs.settings.Setting(counterSetting(identity.Counter)))
		cs.byID[identity.Counter] = c
	}
	return c
}

// RowVersions returns the one counter of every rowversion column. It starts where a new SQL Server database's does.
func (cs *counters) RowVersions() *Counter {
	return cs.Counter(&catalog.Identity{Start: 2001, Step: 1, Counter: math.MaxInt64})
}

func (c *Counter) first() int64 { return c.identity.Start + c.identity.Shift }

// Next gives out a value, unless there are no more.
func (c *Counter) Next() (int64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := c.first()
	if c.used {
		next = c.last + c.identity.Step
	}
	bounded := c.identity.Min != 0 || c.identity.Max != 0
	switch {
	case c.isPast(next) && (!bounded || c.identity.Min <= next && next <= c.identity.Max):
	case !c.identity.Cycle:
		return 0, errExhausted.New()
	case c.identity.Step > 0:
		next = c.identity.Min
	default:
		next = c.identity.Max
	}
	c.last, c.used, c.dirty = next, true, true
	return next, nil
}

// Current returns the latest value given out, or the first to come and false.
func (c *Counter) Current() (int64, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.used {
		return c.first(), false
	}
	return c.last, true
}

// Pass moves the counter on to n, if it has not got that far.
func (c *Counter) Pass(n int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isPast(n) {
		c.last, c.used, c.dirty = n, true, true
	}
}

// Rewind takes back the values after n, which the running statement gave out and will not use.
func (c *Counter) Rewind(n int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.dirty = n, true
}

func (c *Counter) isPast(n int64) bool {
	mark := c.last
	if !c.used {
		mark = c.first()
	}
	return n == mark && !c.used || n != mark && (n > mark) == (c.identity.Step > 0)
}

// catchUp takes a stored value, unless this connection is further on.
func (c *Counter) catchUp(stored string) {
	if n, err := strconv.ParseInt(stored, 10, 64); err == nil && (c.isPast(n) || c.identity.Cycle) {
		c.last, c.used, c.dirty = n, true, false
	}
}

// catchUp follows another process, and withdraws the pending values that it has overtaken.
func (cs *counters) catchUp() {
	saved, pending := cs.settings.saved, cs.settings.pending
	for id, c := range cs.byID {
		name := counterSetting(id)
		if _, ok := pending[name]; ok {
			delete(pending, name)
			c.dirty = true
		}
		c.catchUp(saved[name])
	}
}

// collect makes pending settings of the counters that have moved, and reports whether there were any.
// Temporary ones are not stored.
func (cs *counters) collect() (moved bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for id, c := range cs.byID {
		c.mu.Lock()
		if c.dirty && id > 0 {
			cs.settings.SetSetting(counterSetting(id), strconv.FormatInt(c.last, 10))
			moved = true
		}
		c.dirty = false
		c.mu.Unlock()
	}
	return moved
}

// snapshot returns what puts every counter back where it is now. None may be dirty.
func (cs *counters) snapshot() (restore func()) {
	saved := map[int64]*Counter{}
	for id, c := range cs.byID {
		saved[id] = &Counter{identity: c.identity, last: c.last, used: c.used}
	}
	return func() { cs.byID = saved }
}

// startCounter gives an identity that has no counter a new one.
func (cs *counters) startCounter(identity *catalog.Identity, temporary bool) *catalog.Identity {
	if identity == nil || identity.Counter != 0 {
		return identity
	}
	started := *identity
	started.Counter = cs.settings.newID(temporary)
	return &started
}

func (db *DB) dropCounter(identity *catalog.Identity) error {
	if identity == nil {
		return nil
	}
	id, c := identity.Counter, db.Counter(identity)
	delete(db.byID, id)
	delete(db.pending, counterSetting(id))
	db.OnRollback(func() { db.byID[id], c.dirty = c, c.used })
	if id < 0 {
		return nil
	}
	const remove = "DELETE FROM main._copyinto_settings WHERE name = ?"
	return db.Do(context.Background(), remove, value.OfText(counterSetting(id)))
}
