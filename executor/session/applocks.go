package session

import (
	"context"
	"slices"
	"sync"
	"time"
)

// LockMode is a mode of T-SQL's application locks, in upper case.
type LockMode string

// compatibleModes are those in which others may hold a resource while it is held in a mode.
var compatibleModes = map[LockMode][]LockMode{
	"INTENTSHARED":    {"INTENTSHARED", "SHARED", "UPDATE", "INTENTEXCLUSIVE"},
	"SHARED":          {"INTENTSHARED", "SHARED", "UPDATE"},
	"UPDATE":          {"INTENTSHARED", "SHARED"},
	"INTENTEXCLUSIVE": {"INTENTSHARED", "INTENTEXCLUSIVE"},
	"EXCLUSIVE":       {},
}

// IsValid reports whether there is such a mode.
func (m LockMode) IsValid() bool { return compatibleModes[m] != nil }

// LockStatus is what sp_getapplock returns.
type LockStatus int64

const (
	LockGranted          LockStatus = 0
	LockGrantedAfterWait LockStatus = 1
	LockTimedOut         LockStatus = -1
	LockCancelled        LockStatus = -2
	LockDeadlocked       LockStatus = -3
	LockMisused          LockStatus = -999
)

// AppLock is one request for an application lock.
type AppLock struct {
	// Session is the ID of the one that asks.
	Session string
	// Resource includes the database in which it was named.
	Resource string
	Mode     LockMode
	// OfTransaction is unset for a lock that the session owns.
	OfTransaction bool

	held bool
}

// AppLocks are the application locks of a database's sessions. They are safe for concurrent use.
type AppLocks struct {
	mu sync.Mutex
	// requests are held or waited for, and in the order in which they were made.
	requests []*AppLock
	// changed is closed when a request leaves.
	changed chan struct{}
}

// Acquire waits for a lock until ctx ends, or for timeout unless that is negative.
func (l *AppLocks) Acquire(ctx context.Context, lock *AppLock, timeout time.Duration) LockStatus {
	var expired <-chan time.Time
	if timeout >= 0 {
		expired = time.After(timeout)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, lock)
	status := LockGranted
	for status >= LockGranted && len(l.blockers(lock)) > 0 {
		if timeout != 0 && l.waitsFor(lock, lock.Session, map[*AppLock]bool{}) {
			status = LockDeadlocked
		} else {
			status = l.awaitChange(ctx, expired)
		}
	}
	lock.held = status >= LockGranted
	if !lock.held {
		l.remove(func(other *AppLock) bool { return other == lock })
	}
	return status
}

// awaitChange gives up the mutex while it waits.
func (l *AppLocks) awaitChange(ctx context.Context, expired <-chan time.Time) LockStatus {
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	changed := l.changed
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-changed:
		return LockGrantedAfterWait
	case <-expired:
		return LockTimedOut
	case <-ctx.Done():
		return LockCancelled
	}
}

// blockers are the requests of other sessions that keep one waiting: those that are held, and earlier ones.
// A session that holds the resource already goes ahead of those who wait.
func (l *AppLocks) blockers(lock *AppLock) []*AppLock {
	queues := !slices.ContainsFunc(l.requests, func(own *AppLock) bool {
		return own.held && own.Session == lock.Session && own.Resource == lock.Resource
	})
	var found []*AppLock
	for _, other := range l.requests {
		queues = queues && other != lock
		conflicts := other.Resource == lock.Resource && !slices.Contains(compatibleModes[lock.Mode], other.Mode)
		if conflicts && other.Session != lock.Session && (other.held || queues) {
			found = append(found, other)
		}
	}
	return found
}

// waitsFor reports whether a request waits for a session, even through others that are waiting.
func (l *AppLocks) waitsFor(lock *AppLock, session string, seen map[*AppLock]bool) bool {
	seen[lock] = true
	for _, blocker := range l.blockers(lock) {
		if blocker.Session == session {
			return true
		}
		i := slices.IndexFunc(l.requests, func(r *AppLock) bool { return r.Session == blocker.Session && !r.held })
		if i >= 0 && !seen[l.requests[i]] && l.waitsFor(l.requests[i], session, seen) {
			return true
		}
	}
	return false
}

// ReleaseOne gives up one hold of a resource, and reports whether there was one. As on the server, the
// strongest mode stays until the last is released.
func (l *AppLocks) ReleaseOne(session string, resource string, ofTransaction bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	var holds []*AppLock
	for _, lock := range l.requests {
		if lock.Session == session && lock.Resource == resource && lock.OfTransaction == ofTransaction {
			holds = append(holds, lock)
		}
	}
	if len(holds) == 0 {
		return false
	}
	first, last := holds[0], holds[len(holds)-1]
	if len(compatibleModes[last.Mode]) < len(compatibleModes[first.Mode]) {
		first.Mode = last.Mode
	}
	l.remove(func(lock *AppLock) bool { return lock == last })
	return true
}

// Release gives up a lock, unless it has been released already.
func (l *AppLocks) Release(lock *AppLock) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(func(other *AppLock) bool { return other == lock })
}

// ReleaseAll gives up a session's locks.
func (l *AppLocks) ReleaseAll(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(func(lock *AppLock) bool { return lock.Session == session })
}

func (l *AppLocks) remove(leaves func(*AppLock) bool) {
	l.requests = slices.DeleteFunc(l.requests, leaves)
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}
