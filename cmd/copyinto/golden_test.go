package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"copyinto/executor/session"
	"copyinto/repl/golden"
)

const repository = "../.."

// TestGolden runs every archive and every example in the docs three times: as `copyinto test` does, with results
// read ahead as they are for users, and with tiny chunks and several workers.
func TestGolden(t *testing.T) {
	paths, err := golden.Find([]string{filepath.Join(repository, "testdata")})
	if err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"README.md", "docs/*.md"} {
		pages, _ := filepath.Glob(filepath.Join(repository, pattern))
		paths = append(paths, pages...)
	}
	runners := []golden.Runner{
		{Program: run},
		{Program: run, ReadAhead: true},
		{Program: run, Tuning: session.Tuning{ChunkSize: 7, Workers: 3, SpoolChanges: true}},
		{Program: run, Tuning: session.Tuning{Workers: 3, Scans: session.ScanAlways}},
	}
	if testing.Short() { // as under the race detector, which has most to find where several goroutines run
		runners = runners[2:]
		runners[0].ReadAhead, runners[1].ReadAhead = true, true
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), repository+"/"), func(t *testing.T) {
			t.Parallel()
			for _, runner := range runners {
				if outcome := runner.Run(t.Context(), path); outcome.Failure != "" {
					t.Fatalf("with ReadAhead %t and %+v:\n%s", runner.ReadAhead, runner.Tuning, outcome.Failure)
				}
			}
		})
	}
}

func TestArchiveReadsRealFilesAndNeverChangesThem(t *testing.T) {
	home := t.TempDir()
	err := os.CopyFS(home, fstest.MapFS{
		"data/a.csv": {Data: []byte("1\n")},
		"load.sql":   {Data: []byte("CREATE TABLE t (id INT); COPY INTO t FROM @s PURGE = TRUE; COPY INTO @s/out FROM t; LIST @s;")},
		"a.txtar":    {Data: []byte("-- flags --\n--allow delete --format csv\n-- script.sql --\n.mount @s=data\n.read load.sql\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	// With no want, the failure shows the output.
	outcome := golden.Runner{Program: run}.Run(t.Context(), filepath.Join(home, "a.txtar"))
	_, listing, _ := strings.Cut(outcome.Failure, "name,size")
	if !strings.Contains(listing, "s/out") || strings.Contains(listing, "a.csv") {
		t.Errorf("the test saw %q", listing)
	}
	if real, _ := filepath.Glob(filepath.Join(home, "data", "*")); len(real) != 1 || filepath.Base(real[0]) != "a.csv" {
		t.Errorf("the real folder holds %v", real)
	}
}
