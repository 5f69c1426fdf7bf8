// Package cores says how much work can run at once.
package cores

import "runtime"

var count = runtime.GOMAXPROCS(0)

// Count is how many cores the process may keep busy.
func Count() int { return count }

// KeepSpare gives Go's scheduler one processor more than there are cores. With none idle, it takes the
// processor from each long call into SQLite and hands it back afterwards, which interrupts every worker.
func KeepSpare() { runtime.GOMAXPROCS(count + 1) }
