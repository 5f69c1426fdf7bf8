package scratch

import "runtime/debug"

// hugeBuffer is a size beside which a collection costs little.
const hugeBuffer = 32 << 20

// MakeRoom precedes the filling of a buffer of this size. If that is huge, it gives unused memory back to the system:
// an earlier buffer of the kind would otherwise stay resident beside the new one.
func MakeRoom(size int) {
	if size >= hugeBuffer {
		debug.FreeOSMemory()
	}
}
