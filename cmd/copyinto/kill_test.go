//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"copyinto/grammar/must"
)

var kills = flag.Int("kills", 6, "how many times TestKillLosesNothing kills each of its loads")

// TestKillLosesNothing kills a run of several COPY statements at random moments, and then runs it again.
func TestKillLosesNothing(t *testing.T) {
	const files, badEvery = 6, 1000
	// A small load binds its values; a large one copies pages.
	for sink, rowsPerFile := range map[string]int{"bound": 1000, "pages": 60_000} {
		t.Run(sink, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t)
			for i := range files {
				w.write(fmt.Sprintf("stage/%d/%d.csv", i/3, i), numbered(i*rowsPerFile, (i+1)*rowsPerFile, badEvery))
			}
			w.write("load.sql", `CREATE TABLE IF NOT EXISTS t (id INT, note VARCHAR);
				COPY INTO t FROM @s/0/ ON_ERROR = CONTINUE; COPY INTO t FROM @s ON_ERROR = CONTINUE;`)
			load := func() *process { return w.command("--db", "a.db", "--mount", "@s=stage", "load.sql") }
			bad := files * rowsPerFile / badEvery
			good := files*rowsPerFile - bad

			started := time.Now()
			w.expect(load(), 0)
			whole, random, cutShort := time.Since(started), rand.New(rand.NewPCG(1, 2)), 0
			for cutShort < *kills {
				must.Do(os.Remove(w.path("a.db")))
				must.Do(os.RemoveAll(w.path("a.db.copyinto")))
				victim := load()
				must.Do(victim.Start())
				time.Sleep(time.Duration(random.Int64N(int64(whole))))
				_ = victim.Process.Kill() // it may have finished
				if victim.Wait() == nil {
					whole = whole * 9 / 10
					continue
				}
				cutShort++
				whole = whole * 101 / 100 // so that the kills keep reaching the end of the run

				w.expect(load(), 0)
				w.expectSound()
				w.expectQuery(`SELECT COUNT(*), COUNT(DISTINCT id),
					(SELECT SUM(row_count) || ',' || COUNT(*) FROM information_schema.load_history WHERE row_count > 0),
					(SELECT SUM(rows_loaded) FROM copyinto.loads),
					(SELECT COUNT(*) FROM copyinto.rejects
						WHERE load_id IN (SELECT load_id FROM copyinto.loads WHERE rows_loaded > 0))
					FROM t`, fmt.Sprintf(`%d,%[1]d,"%[1]d,%d",%[1]d,%[3]d`, good, files, bad))
				w.expectNoTemporaryFiles()
			}
		})
	}
}

func TestALaterRunClearsWhatAKillLeft(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.writeEndlessStage()
	must.Do(os.Mkdir(w.path("out"), 0o755))
	unload := func(files string) *process {
		sql := "COPY INTO @out/" + files + "x FROM (SELECT $1 FROM @s/" + files + ")" +
			" SINGLE = TRUE MAX_FILE_SIZE = 4000000000"
		return w.command("--mount", "@s=stage", "--mount", "@out=out", "-c", sql)
	}
	count := func(folder string) int { return len(must.Get(os.ReadDir(folder))) }
	victim := unload("")
	must.Do(victim.Start())
	w.await("the unload to write", func() bool {
		entries := must.Get(os.ReadDir(w.path("out")))
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			info, err := e.Info()
			return err == nil && info.Size() > 0
		})
	})
	w.expect(unload("0001"), 0)
	if count(w.temp) == 0 || count(w.path("out")) != 2 {
		t.Error("a run removed the files of one that was alive")
	}
	must.Do(victim.Process.Kill())
	w.expect(victim, -1)
	w.expect(unload("0002"), 0)
	w.expectNoTemporaryFiles()
	if count(w.path("out")) != 2 {
		t.Error("the unfinished file is still there")
	}
}
