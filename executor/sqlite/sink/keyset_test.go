package sink

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"

	"copyinto/grammar/must"
)

// The table is tiny, so it spills many times, and its filter ends up letting everything through.
func TestSetAgreesWithMap(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	r, set, want := rand.New(rand.NewPCG(1, 1)), sized(128), map[int]bool{}
	for range 1000 {
		added, hashes := make([]int, 16), make([]keyHash, 16)
		for i := range added {
			added[i] = r.IntN(20_000)
			hashes[i] = xxh3.HashString128(strconv.Itoa(added[i]))
		}
		n := must.Get(set.AddNew(hashes))
		for i, key := range added[:min(n+1, len(added))] {
			if want[key] != (i == n) {
				t.Fatalf("key %d, after %d others, was taken for new: %t", key, len(want), i < n)
			}
			want[key] = true
		}
		added = added[:n]
		kept := r.IntN(len(added) + 1)
		set.KeepFirst(kept)
		for _, key := range added[kept:] {
			delete(want, key)
		}
	}
	if set.Len() != len(want) || set.tables < 10 {
		t.Errorf("%d keys in %d spilled tables, want %d keys in many", set.Len(), set.tables, len(want))
	}
	set.Close()
	if len(must.Get(os.ReadDir(folder))) > 0 {
		t.Error("a file is left")
	}
}
