package pipeline

import (
	"math/bits"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"copyinto/planner/expr"
	"copyinto/planner/value"
)

// KeyFilter is a Bloom filter of the keys that it was given, and of those that it was given twice. It may take another
// key for one of them, which only costs time. A key is some columns of a row. Workers may use it at once.
type KeyFilter struct {
	// words have the bits of the keys that were seen in their low halves, and of those seen again in the high.
	words []atomic.Uint64
}

const (
	// keysToAWord lets a few other keys in a hundred through.
	keysToAWord = 6
	// mostWords take 32 MiB.
	mostWords = 4 << 20
)

// NewKeyFilter makes room for about so many keys.
func NewKeyFilter(keys int64) *KeyFilter {
	return &KeyFilter{make([]atomic.Uint64, min(keys/keysToAWord+1, mostWords))}
}

// Add notes a key.
func (f *KeyFilter) Add(row []value.Value, key []int) {
	word, mask := f.place(row, key)
	if word.Or(mask)&mask == mask {
		word.Or(mask << 32)
	}
}

// MayHave is true of every key that was added.
func (f *KeyFilter) MayHave(row []value.Value, key []int) bool {
	word, mask := f.place(row, key)
	return word.Load()&mask == mask
}

// MayRepeat is true of every key that was added twice.
func (f *KeyFilter) MayRepeat(row []value.Value, key []int) bool {
	word, mask := f.place(row, key)
	return word.Load()>>32&mask == mask
}

func (f *KeyFilter) place(row []value.Value, key []int) (word *atomic.Uint64, mask uint64) {
	var hash uint64
	for _, column := range key {
		hash = mix(hash, row[column])
	}
	index, _ := bits.Mul64(hash, uint64(len(f.words)))
	return &f.words[index], 1<<(hash&31) | 1<<(hash>>5&31) | 1<<(hash>>10&31)
}

func mix(hash uint64, part value.Value) uint64 {
	const odd = 0x9e3779b97f4a7c15
	part = expr.Identity(part)
	high, low := bits.Mul64(bits.RotateLeft64(hash, 23)^uint64(part.Int())^xxh3.HashString(part.Text()), odd)
	return (high ^ low) * odd
}
