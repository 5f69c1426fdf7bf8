package sqlite

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"copyinto/grammar/must"
)

func TestTheQueueIsServedInOrder(t *testing.T) {
	q := &queue{patience: time.Hour}
	length := func() int {
		q.mu.Lock()
		defer q.mu.Unlock()
		return len(q.tickets)
	}
	first := must.Get(q.acquire(t.Context(), Claim{}))
	var served []int
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			turn := must.Get(q.acquire(t.Context(), Claim{}))
			served = append(served, i)
			q.release(turn)
		})
		for length() < i+2 {
			runtime.Gosched()
		}
	}
	q.release(first)
	group.Wait()
	if len(served) != 8 || !slices.IsSorted(served) {
		t.Errorf("served %v", served)
	}
}
