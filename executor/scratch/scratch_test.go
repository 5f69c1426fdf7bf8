//go:build unix

package scratch

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"copyinto/grammar/must"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestSweepTakesOnlyWhatIsAbandoned(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", root)
	liveFolder, deadFolder := must.Get(NewFolder()), must.Get(NewFolder())
	liveFile, deadFile := must.Get(NewFile()), must.Get(NewFile())
	must.Do(liveFile.Close())
	link := filepath.Join(root, prefix+strings.Repeat("A", randomLength))
	lookalike := filepath.Join(root, prefix+"notes")
	target := filepath.Join(elsewhere, "kept")
	must.Do(os.Symlink(elsewhere, link))
	must.Do(os.Symlink(elsewhere, filepath.Join(deadFolder.path, "link")))
	must.Do(os.WriteFile(lookalike, nil, 0o600))
	must.Do(os.WriteFile(target, nil, 0o600))
	deadFolder.lock.release()
	deadFile.lock.release()

	sweep(root)
	for path, want := range map[string]bool{
		liveFolder.path: true, liveFile.path: true, link: true, lookalike: true, target: true,
		deadFolder.path: false, deadFile.path: false,
	} {
		if exists(path) != want {
			t.Errorf("%s exists: %v", path, !want)
		}
	}
	must.Do(liveFolder.Discard())
	must.Do(liveFile.Discard())
	if left := must.Get(os.ReadDir(root)); len(left) != 2 {
		t.Errorf("left: %v", left)
	}
}

func TestSweepNeverTakesWhatIsBeingMade(t *testing.T) {
	root := t.TempDir()
	var sweeper sync.WaitGroup
	t.Cleanup(sweeper.Wait)
	sweeper.Go(func() {
		for t.Context().Err() == nil {
			sweep(root)
		}
	})
	for range 2000 {
		file := must.Get(NewFileIn(root, 0o600))
		if !exists(file.Name()) {
			t.Fatal("a new file is gone")
		}
		must.Do(file.Discard())
	}
}
