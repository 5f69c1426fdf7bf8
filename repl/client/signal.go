package client

import (
	"context"
	"errors"
	"time"

	"copyinto/executor"
	"copyinto/executor/scratch"
	"copyinto/executor/sqlite"
	"copyinto/grammar/diag"
)

// A statement has this many ticks after a signal to stop by itself. They stretch on a machine that is overloaded.
const (
	graceTicks = 60
	graceTick  = 10 * time.Millisecond
)

// noteInterruption keeps what an interrupted statement has to say of its work, such as the files that it has written.
func (c *Client) noteInterruption(err error) {
	failure, ok := errors.AsType[*diag.Error](err)
	if ok && c.lastNotes == nil {
		c.lastNotes = failure.Notes
	}
}

// SayInterrupted tells what a signal has left of the work. verb is the user's word for what happened.
func (c *Client) SayInterrupted(verb string) {
	if c.options.Rehearsal {
		c.Console.Print(verb)
		return
	}
	c.Console.Print(verb + "; " + c.Session.Fate())
	for _, note := range c.lastNotes {
		c.Console.Note(note)
	}
	c.lastNotes = nil
}

// Watch makes sure that the process ends soon after ctx does, until stop is called.
func (c *Client) Watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		if c.process.Exit != nil {
			c.exitIfStuck()
		}
	})
}

// openWatched opens the database, which may wait for another process. The shell then has signals of its own.
func (c *Client) openWatched(ctx context.Context, path string, config executor.Config) error {
	stop := c.Watch(ctx)
	db, opened, err := c.openSession(ctx, path, config)
	if err == nil && c.options.Interactive && !stop() {
		err = errors.Join(ctx.Err(), db.Close())
	}
	c.watch.Lock()
	defer c.watch.Unlock()
	c.Database, c.Session, c.watchEnded = db, opened, err != nil
	return err
}

// exitIfStuck ends the process when work goes on after a signal, as one long call of a function or of SQLite does.
// That loses no more than the signal would have: it never cuts into a commit or a rollback, and SQLite undoes the rest
// when the database is next opened.
func (c *Client) exitIfStuck() {
	for watching := true; watching; {
		before := c.activity()
		for range graceTicks {
			time.Sleep(graceTick)
		}
		watching = c.exitUnlessActive(before)
	}
}

func (c *Client) activity() sqlite.Activity {
	c.watch.Lock()
	defer c.watch.Unlock()
	if c.Session == nil {
		return sqlite.Activity{}
	}
	return c.Session.DB.Activity()
}

// exitUnlessActive reports whether the watch goes on, if it returns.
func (c *Client) exitUnlessActive(since sqlite.Activity) bool {
	c.watch.Lock()
	defer c.watch.Unlock()
	console := NewConsole(c.process) // the run's own is still in use
	switch {
	case c.watchEnded:
		return false
	case c.Session == nil, c.options.Rehearsal:
		console.Print("interrupted")
	case !c.Session.DB.Freeze(since):
		return true
	default:
		console.Print("interrupted; " + c.Session.Fate())
		console.Note("only what was committed stays")
	}
	scratch.DiscardAll()
	c.process.Exit(StatusInterrupted)
	return false
}

func (c *Client) endWatch() {
	c.watch.Lock()
	defer c.watch.Unlock()
	c.watchEnded = true
}
