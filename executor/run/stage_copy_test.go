package run_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

const day = 24 * time.Hour

func TestLoadMetadataExpiresAfter64Days(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "a.csv", "1\n")
	c := connect(t, dir)
	c.run("CREATE TABLE t (n INT)")
	for _, step := range []struct {
		later   time.Duration
		touch   bool
		options string
		rows    int64
		rule    string
	}{
		{0, false, "", 1, "a new file loads"},
		{63 * day, false, "LOAD_UNCERTAIN_FILES = TRUE", 1, "a file known to be loaded is skipped"},
		{2 * day, false, "", 1, "an old file of unknown status is skipped"},
		{0, false, "LOAD_UNCERTAIN_FILES = TRUE", 2, "unless the statement asks for it"},
		{65 * day, true, "", 3, "a recent file whose record has expired loads"},
	} {
		c.now = c.now.Add(step.later)
		if step.touch {
			if err := os.Chtimes(path, c.now, c.now); err != nil {
				t.Fatal(err)
			}
		}
		c.run("COPY INTO t FROM @s " + step.options)
		if c.count("t") != step.rows {
			t.Fatalf("%s: %d rows, want %d", step.rule, c.count("t"), step.rows)
		}
	}
}

func TestNewContentLoadsWhateverItsSizeAndTime(t *testing.T) {
	dir := t.TempDir()
	c := connect(t, dir)
	c.run("CREATE TABLE t (n INT)")
	for _, content := range []string{"1\n", "2\n", "1\n"} {
		if err := os.Chtimes(write(t, dir, "a.csv", content), c.now, c.now); err != nil {
			t.Fatal(err)
		}
		c.run("COPY INTO t FROM @s")
	}
	if got := c.count("t"); got != 2 {
		t.Errorf("%d rows, want one for each distinct content", got)
	}
}

func TestSessionsThatRaceLoadEachFileOnce(t *testing.T) {
	const files, sessions = 40, 4
	dir := t.TempDir()
	for i := range files {
		write(t, dir, fmt.Sprint(i, ".csv"), fmt.Sprintln(i))
	}
	first := open(t, dir, false)
	first.run("CREATE TABLE t (n INT)")
	var group errgroup.Group
	for range sessions {
		c := open(t, dir, false)
		group.Go(func() error { return c.try("COPY INTO t FROM @s") })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if got := first.count("t"); got != files {
		t.Errorf("%d rows from %d files of one row", got, files)
	}
}

func TestResultScanKeepsALargeResult(t *testing.T) {
	const lines = 30_000
	dir := t.TempDir()
	var content strings.Builder
	for i := range lines {
		fmt.Fprintf(&content, "%d,text %d,%d.5\n", i, i, i)
	}
	write(t, dir, "a.csv", content.String())
	c := connect(t, dir)
	want := c.run("SELECT $1::INT a, $2 b, $3::FLOAT c, $4 d, TO_BINARY($2, 'UTF-8') e FROM @s")
	assertSameRows(t, c.run("SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))"), want)
	if len(want) != lines {
		t.Errorf("%d rows, want %d", len(want), lines)
	}
}
