package sqlite

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"

	"copyinto/executor/cores"
)

// connection runs SQL on the file, waits for other processes' locks and words the driver's failures.
// It knows nothing of savepoints or of the catalog.
type connection struct {
	path string
	// file is what path named when it was opened.
	file os.FileInfo
	// conn is nil once the connection is closed.
	conn       *sqlite3.SQLiteConn
	cache      Cache
	statements statementCache
	callbacks  callbacks
	// waiting ends a wait for another process's lock. It may be nil.
	waiting context.Context
	// writeFailed is set when the disk has refused something since the last rollback.
	writeFailed bool
}

// Cache is a size of SQLite's page cache, in KiB.
type Cache int

const (
	// AppendCache is for pages that are written or read once: a small one stays in the processor's cache.
	AppendCache Cache = 2 << 10
	QueryCache  Cache = 32 << 10
	// KeyCache is for keys in random order, each of which costs a page read and a page written if it misses.
	KeyCache Cache = 72 << 10
)

// connect may have to wait, since the driver's own settings read the file.
func (c *connection) connect(uri string) error {
	try := func() error {
		conn, err := (&sqlite3.SQLiteDriver{}).Open(uri)
		c.conn, _ = conn.(*sqlite3.SQLiteConn)
		return err
	}
	err := try()
	if isBusy(err) {
		return c.awaitLock(try)
	}
	return err
}

func fileURI(path, query string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: query}
	return uri.String(), nil
}

// Cache is the page cache's current size.
func (c *connection) Cache() Cache { return c.cache }

// SetCache sizes the page cache, which takes memory only as it fills.
func (c *connection) SetCache(size Cache) error {
	if size == c.cache {
		return nil
	}
	c.cache = size
	return c.run(fmt.Sprintf("PRAGMA main.cache_size = -%d", size))
}

// UseSmallCache suits work that reads each page once, until restore is called. Filling a large cache with fresh memory
// takes as long as such a pass, and the sorter's runs, which are the size of the cache, then fit the processor's.
// Any size works, so a failure to set one is no matter.
func (c *connection) UseSmallCache() (restore func() error) {
	size := c.cache
	_ = c.SetCache(AppendCache)
	return func() error {
		if c.conn != nil {
			_ = c.SetCache(size)
		}
		return nil
	}
}

// SortInParallel lets SQLite's sorter use threads until restore is called. They leave equal keys in no fixed order.
func (c *connection) SortInParallel() (restore func() error) {
	const mostThreads = 4
	threads := c.conn.SetLimit(sqlite3.SQLITE_LIMIT_WORKER_THREADS, min(cores.Count(), mostThreads))
	return func() error {
		if c.conn != nil {
			c.conn.SetLimit(sqlite3.SQLITE_LIMIT_WORKER_THREADS, threads)
		}
		return nil
	}
}

// checkInPlace fails if the file has lost its name.
// SQLite would commit to it all the same, and nobody could find the rows.
func (c *connection) checkInPlace() error {
	named, err := os.Stat(c.path)
	if err != nil || !os.SameFile(named, c.file) {
		return errMoved.New(c.path)
	}
	return nil
}
