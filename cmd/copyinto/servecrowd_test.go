//go:build unix

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"copyinto/grammar/must"
	"copyinto/repl/server/snowflake/snowflaketest"
)

var crowdTime = flag.Duration("crowd", 4*time.Second, "how long twenty clients load through one server")

const (
	crowdWriters, crowdReaders = 20, 4
	crowdBatchRows             = 200
)

// batchFate is what a client knows of a batch that it began.
type batchFate int

const (
	uncommitted batchFate = iota
	// inDoubt is a batch whose commit was sent, and not answered.
	inDoubt
	committed
)

// crowd loads batches of rows through a server, and keeps the books.
type crowd struct {
	*workplace
	reads, kills atomic.Int64

	mu    sync.Mutex
	fates []batchFate
}

func (c *crowd) newBatch() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fates = append(c.fates, uncommitted)
	return len(c.fates) - 1
}

func (c *crowd) note(batch int, known batchFate) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fates[batch] = known
}

// live connects again and again, and works until each connection is lost. No statement may ever be refused.
func (c *crowd) live(ctx context.Context, s *served, work func(*snowflaketest.Client) error) {
	for ctx.Err() == nil {
		client := snowflaketest.New(s.Snowflake.URL)
		err := client.LogIn(ctx, s.Password, "")
		for err == nil {
			err = work(client)
		}
		client.Kill()
		if refusal, ok := errors.AsType[*snowflaketest.Error](err); ok {
			c.Error(refusal)
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// load stages a batch and copies it, by itself or in a transaction. Now and then the client is killed on the way.
func (c *crowd) load(ctx context.Context, client *snowflaketest.Client, random *rand.Rand) error {
	batch := c.newBatch()
	var file strings.Builder
	for row := range crowdBatchRows {
		fmt.Fprintf(&file, "%d,%d\n", batch, row)
	}
	if random.IntN(8) == 0 {
		c.kills.Add(1)
		time.AfterFunc(time.Duration(random.IntN(100))*time.Millisecond, client.Kill)
	}
	if err := client.Put(ctx, fmt.Sprint(batch, ".csv"), "@%t", strings.NewReader(file.String())); err != nil {
		return err
	}
	load := fmt.Sprintf("COPY INTO t FILES = ('%d.csv')", batch)
	steps := [][]string{{load}, {load}, {"BEGIN", load, "COMMIT"}, {"BEGIN", load, "ROLLBACK"}}[random.IntN(4)]
	commits := steps[len(steps)-1] != "ROLLBACK"
	for i, sql := range steps {
		if commits && i == len(steps)-1 {
			c.note(batch, inDoubt)
		}
		if _, err := client.Run(ctx, sql); err != nil {
			return err
		}
	}
	if commits {
		c.note(batch, committed)
	}
	return nil
}

func (c *crowd) read(ctx context.Context, client *snowflaketest.Client) error {
	reply, err := client.Run(ctx, fmt.Sprint("SELECT COUNT(*) % ", crowdBatchRows, " FROM t"))
	if err != nil {
		return err
	}
	if reply.Text() != "0" {
		c.Errorf("a reader saw %s rows of a batch", reply.Text())
	}
	c.reads.Add(1)
	time.Sleep(10 * time.Millisecond)
	return nil
}

// audit has a stock SQLite read the table.
func (c *crowd) audit() {
	const sql = "PRAGMA integrity_check; SELECT batch, count(*), count(DISTINCT n) FROM t GROUP BY batch"
	lines := strings.Fields(string(must.Get(exec.CommandContext(c.Context(), "sqlite3", c.path("a.db"), sql).Output())))
	if lines[0] != "ok" {
		c.Fatalf("the database is damaged: %v", lines)
	}
	found := map[int]bool{}
	for _, line := range lines[1:] {
		batch, counts, _ := strings.Cut(line, "|")
		found[must.Get(strconv.Atoi(batch))] = true
		if counts != fmt.Sprintf("%d|%[1]d", crowdBatchRows) {
			c.Errorf("batch %s has %s rows and distinct rows", batch, counts)
		}
	}
	for batch, known := range c.fates {
		if known != inDoubt && found[batch] != (known == committed) {
			c.Errorf("batch %d: committed %t, found %t", batch, known == committed, found[batch])
		}
	}
	if len(found) == 0 || c.reads.Load() == 0 {
		c.Error("no work was done")
	}
	c.Logf("%d batches, %d in the table, %d clients killed, %d reads",
		len(c.fates), len(found), c.kills.Load(), c.reads.Load())
}

// TestServeACrowd ends its server twice with kill -9, and once with a signal that lets it tidy up.
func TestServeACrowd(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("this needs sqlite3")
	}
	c := &crowd{workplace: newWorkplace(t)}
	endings := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM}
	for round, ending := range endings {
		s := c.serve("--db", "a.db", "--fail-on", "none", "-c", "CREATE TABLE IF NOT EXISTS t (batch INT, n INT)")
		ctx, stop := context.WithCancel(t.Context())
		var clients sync.WaitGroup
		for i := range crowdWriters {
			random := rand.New(rand.NewPCG(uint64(round), uint64(i)))
			load := func(client *snowflaketest.Client) error { return c.load(ctx, client, random) }
			clients.Go(func() { c.live(ctx, s, load) })
		}
		for range crowdReaders {
			read := func(client *snowflaketest.Client) error { return c.read(ctx, client) }
			clients.Go(func() { c.live(ctx, s, read) })
		}
		c.await("a commit", func() bool { return c.hasCommitted() || t.Failed() })
		time.Sleep(*crowdTime / time.Duration(len(endings)))
		must.Do(s.Process.Signal(ending))
		if err := s.Wait(); ending == syscall.SIGTERM && err != nil {
			t.Errorf("%v:\n%s", err, &s.output)
		}
		stop()
		clients.Wait()
		c.audit()
	}
	c.expectNoTemporaryFiles()
}

func (c *crowd) hasCommitted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.fates, committed) && c.reads.Load() > 0
}
