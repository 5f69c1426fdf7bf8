//go:build linux

package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"copyinto/grammar/must"
)

const mebibyte = 1 << 20

func nested(open, middle, closer string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closer, depth)
}

func wideTable(columns int) string {
	parts := make([]string, columns)
	for i := range parts {
		parts[i] = fmt.Sprintf("c%d INT", i)
	}
	return "CREATE TABLE t (" + strings.Join(parts, ", ") + "); COPY INTO t FROM 'a.csv'; SELECT 'done';"
}

// includes is a chain of scripts, of which script.sql is the first.
func includes(w *workplace, depth int) string {
	for i := 1; i < depth; i++ {
		w.write(fmt.Sprintf("%d.sql", i), fmt.Sprintf(".read %d.sql", i+1))
	}
	w.write(fmt.Sprintf("%d.sql", depth), "SELECT 'done';")
	return ".read 1.sql"
}

// Each limit is tried just below, where the script must print "done", and far above, where it must be refused.
func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector multiplies the memory of these inputs")
	}
	for name, limit := range map[string]struct {
		below, above int
		refusal      string
		script       func(w *workplace, n int) string
	}{
		"statement bytes": {63 * mebibyte, 200 * mebibyte, "64 MiB", func(_ *workplace, n int) string {
			return "SELECT 'done' WHERE '' <> '" + strings.Repeat(strings.Repeat("x", 1023)+"\n", n/1024) + "';"
		}},
		"line bytes": {63 * mebibyte, 200 * mebibyte, "64 MiB", func(_ *workplace, n int) string {
			return "SELECT 'done' WHERE '' <> '" + strings.Repeat("x", n) + "';"
		}},
		"statement tokens": {990_000, 10_000_000, "1,000,000", func(_ *workplace, n int) string {
			return "CREATE TABLE t (n INT); INSERT INTO t VALUES (1)" + strings.Repeat(",(1)", n/4) + "; SELECT 'done';"
		}},
		"record bytes": {127 * mebibyte, 400 * mebibyte, "128 MiB", func(w *workplace, n int) string {
			w.write("a.csv", strings.Repeat("x", n)+"\n")
			return "CREATE TABLE t (s VARCHAR(134217728)); COPY INTO t FROM 'a.csv'; SELECT 'done';"
		}},
		"columns": {1900, 50_000, "limit of 1900", func(w *workplace, n int) string {
			w.write("a.csv", strings.Repeat("1,", n-1)+"1\n")
			return wideTable(n)
		}},
		"SQL nesting": {190, 300_000, "200", func(_ *workplace, n int) string {
			return "SELECT " + nested("(", "'done'", ")", n)
		}},
		"JSON nesting": {1000, 5_000_000, "1000 deep", func(w *workplace, n int) string {
			w.write("a.json", nested("[", "", "]", n))
			return "CREATE TABLE t (v VARIANT); COPY INTO t FROM 'a.json' FILE_FORMAT = (TYPE = JSON); SELECT 'done';"
		}},
		"procedure depth": {31, 1_000_000, "32", func(_ *workplace, n int) string {
			return fmt.Sprintf("CREATE PROCEDURE p @n int AS IF @n > 0 BEGIN SET @n -= 1 EXEC p @n END\nGO\nEXEC p %d\nPRINT 'done'", n)
		}},
		"include depth": {32, 300, "32", includes},
	} {
		t.Run(name, func(t *testing.T) {
			for _, trial := range []struct {
				size, status int
				says         string
			}{{limit.below, 0, "done"}, {limit.above, 1, limit.refusal}} {
				w := newWorkplace(t)
				w.write("script.sql", limit.script(w, trial.size))
				w.expectWithinCaps(w.command("script.sql"), trial.status, trial.says)
			}
		})
	}
}

// The caps are far above what any input here needs, and far below what a quadratic one would.
func (w *workplace) expectWithinCaps(p *process, status int, says string) {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), 2*time.Minute)
	defer cancel()
	must.Do(p.underLimit("-d 2000000").Start())
	defer context.AfterFunc(ctx, func() { _ = p.Process.Signal(syscall.SIGKILL) })()
	w.expect(p, status, says)
	w.Logf("exit status %d after %v of CPU time", status, p.ProcessState.UserTime()+p.ProcessState.SystemTime())
}

func TestTheHintForAnEndlessLineLooksOnlyAtItsStart(t *testing.T) {
	allocated := func(commas int) uint64 {
		dir := t.TempDir()
		writeIn(dir, "a.csv", strings.Repeat(",", commas)+"\n")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, messages := runIn(t, nil, dir, "--mount", "s3://b=.",
			"-c", "CREATE TABLE t (a int); CREATE STAGE s URL = 's3://b/'; COPY INTO t FROM @s/a.csv")
		runtime.ReadMemStats(&after)
		wantIn(t, messages, "Number of columns in file")
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(300_000), allocated(3_000_000); many > 2*few {
		t.Errorf("a line of 300 kB takes %d bytes, and one of 3 MB %d", few, many)
	}
}
