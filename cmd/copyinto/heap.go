package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// ballast is never touched, so it takes no memory. It keeps the collector from running over and over on a tiny heap.
var ballast []byte //nolint:unused // being reachable is its use

// collectRarely spares a short run any collection. Making the ballast would start one,
// so a higher target stands in for it until the first has run.
func collectRarely() {
	usual := debug.SetGCPercent(300)
	afterCollection(func() {
		ballast = make([]byte, 8<<20)
		pace(usual)
	})
}

// largeHeap is past what a plain load holds. It takes the keys of a staged load, or very many files.
const largeHeap = 48 << 20

// pace allows a large heap a quarter of the usual garbage, which would otherwise double it.
func pace(usual int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if usual > 0 && live[0].Value.Uint64() > largeHeap {
		debug.SetGCPercent(usual / 4)
	} else {
		debug.SetGCPercent(usual)
	}
	afterCollection(func() { pace(usual) })
}

func afterCollection(do func()) { runtime.AddCleanup(new(*byte), func(do func()) { do() }, do) }
