package pipeline

import (
	"math/bits"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"copyinto/planner/expr"
	"copyinto/planner/value"
)

// Repeats is a Bloom filter of the keys that were seen twice. It may take a lone key for one of them, which only costs
// time. As Rows it takes keys, from any number of workers at once.
type Repeats struct {
	// words have the bits of the keys that were seen in their low halves, and of those seen again in the high.
	words []atomic.Uint64
}

const (
	// keysToAWord lets a few lone keys in a hundred through.
	keysToAWord = 6
	// mostWords take 32 MiB.
	mostWords = 4 << 20
)

// NewRepeats makes room for about so many keys.
func NewRepeats(keys int64) *Repeats {
	return &Repeats{make([]atomic.Uint64, min(keys/keysToAWord+1, mostWords))}
}

// AddRows notes some keys, of which each row is one.
func (r *Repeats) AddRows(keys value.Grid) {
	for i := range keys.Rows {
		var hash uint64
		for _, part := range keys.Row(i) {
			hash = mix(hash, part)
		}
		word, mask := r.place(hash)
		if word.Or(mask)&mask == mask {
			word.Or(mask << 32)
		}
	}
}

// Reset keeps the keys.
func (*Repeats) Reset() {}

func (r *Repeats) mayRepeat(row []value.Value, columns []int) bool {
	var hash uint64
	for _, column := range columns {
		hash = mix(hash, row[column])
	}
	word, mask := r.place(hash)
	return word.Load()>>32&mask == mask
}

func (r *Repeats) place(hash uint64) (word *atomic.Uint64, mask uint64) {
	index, _ := bits.Mul64(hash, uint64(len(r.words)))
	return &r.words[index], 1<<(hash&31) | 1<<(hash>>5&31) | 1<<(hash>>10&31)
}

func mix(hash uint64, part value.Value) uint64 {
	const odd = 0x9e3779b97f4a7c15
	part = expr.Identity(part)
	high, low := bits.Mul64(bits.RotateLeft64(hash, 23)^uint64(part.Int())^xxh3.HashString(part.Text()), odd)
	return (high ^ low) * odd
}
