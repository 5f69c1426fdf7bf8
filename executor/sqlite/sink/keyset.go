package sink

import (
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"copyinto/executor/scratch"
)

// A keySet remembers which keys a load has seen, by their 128-bit hashes, in flat memory.
//
// The latest keys are in a hash table. A full table is written to a file as it stands, where one read finds
// a key in it. A Bloom filter over those tables spares most new keys the reads.

// keyHash stands for a key. Among Capacity keys, the chance that any two share one is below 1 in 10^22.
type keyHash = xxh3.Uint128

const (
	hashSize     = int(unsafe.Sizeof(keyHash{}))
	defaultSlots = 1 << 20
	// wordsPerSlot sizes the filter, at 32 MiB.
	wordsPerSlot = 4
	// Capacity is the most keys that a set is quick for. Past it, the filter lets most keys through.
	Capacity = 100_000_000
	// slotsPerRead nearly always reach an empty one.
	slotsPerRead = 64
)

// keySet is a set of keys. It must be closed.
type keySet struct {
	slots []keyHash
	// used counts the keys in slots, and total all.
	used, total int
	// latest are the slots that the last AddNew filled.
	latest []int
	// prefetched keeps the compiler from dropping the reads that it sums.
	prefetched uint64

	file   *scratch.File
	tables int
	filter []uint64
	window [slotsPerRead]keyHash
	// lastFound spares the reads when many rows repeat one key, such as 0 or NULL.
	lastFound keyHash
}

// newKeySet makes an empty set.
func newKeySet() *keySet { return sized(defaultSlots) }

func sized(slots int) *keySet { return &keySet{slots: make([]keyHash, slots)} }

// Len is the number of keys.
func (s *keySet) Len() int { return s.total }

// AddNew adds some keys, which must be far fewer than a million, up to the first that is not new. It returns how many
// it added.
func (s *keySet) AddNew(keys []keyHash) (int, error) {
	s.latest = s.latest[:0]
	if s.used+len(keys) > len(s.slots)/4*3 {
		if err := s.spill(); err != nil {
			return 0, fmt.Errorf("cannot write a temporary file of keys: %w", err)
		}
	}
	s.prefetch(keys)
	for i, h := range keys {
		if isNew, err := s.add(h); !isNew {
			return i, err
		}
	}
	return len(keys), nil
}

// prefetch reads the keys' places in a loop with no branch, so that the processor waits for many at once.
func (s *keySet) prefetch(keys []keyHash) {
	var sum uint64
	for _, h := range keys {
		sum += s.slots[s.home(h)].Hi
	}
	for i := 0; i < len(keys) && s.tables > 0; i++ {
		word, _ := s.filterBits(keys[i])
		sum += s.filter[word]
	}
	s.prefetched = sum
}

func (s *keySet) add(h keyHash) (isNew bool, err error) {
	h.Hi |= 1 // an empty slot is zero
	slot := s.home(h)
	for ; s.slots[slot].Hi != 0; slot = (slot + 1) & (len(s.slots) - 1) {
		if s.slots[slot] == h {
			return false, nil
		}
	}
	if word, bits := s.filterBits(h); s.tables > 0 && s.filter[word]&bits == bits {
		if found, err := s.isSpilled(h); found || err != nil {
			return false, err
		}
	}
	s.slots[slot], s.latest = h, append(s.latest, slot)
	s.used, s.total = s.used+1, s.total+1
	return true, nil
}

// KeepFirst takes back all but the first n of the keys that the last AddNew added.
// No earlier key can have probed past their slots, so those are simply emptied.
func (s *keySet) KeepFirst(n int) {
	for _, slot := range s.latest[n:] {
		s.slots[slot] = keyHash{}
		s.used, s.total = s.used-1, s.total-1
	}
	s.latest = s.latest[:n]
}

// Close removes the set's file.
func (s *keySet) Close() {
	if s.file != nil {
		_ = s.file.Discard() // nothing in it is needed
	}
}

func (s *keySet) home(h keyHash) int { return int(h.Lo & uint64(len(s.slots)-1)) }

// filterBits puts all of a key's bits in one word, which costs one miss of the processor's cache.
func (s *keySet) filterBits(h keyHash) (word int, bits uint64) {
	return int(h.Lo & uint64(wordsPerSlot*len(s.slots)-1)),
		1<<(h.Hi>>8&63) | 1<<(h.Hi>>16&63) | 1<<(h.Hi>>24&63) | 1<<(h.Hi>>32&63) | 1<<(h.Hi>>40&63)
}

func (s *keySet) spill() (err error) {
	if s.file == nil {
		if s.file, err = scratch.NewFile(); err != nil {
			return err
		}
		s.file.Unlink()
		s.filter = make([]uint64, wordsPerSlot*len(s.slots))
	}
	if _, err := s.file.Write(bytesOf(s.slots)); err != nil {
		return err
	}
	for _, h := range s.slots {
		if h.Hi != 0 {
			word, bits := s.filterBits(h)
			s.filter[word] |= bits
		}
	}
	clear(s.slots)
	s.used, s.tables = 0, s.tables+1
	return nil
}

func (s *keySet) isSpilled(h keyHash) (found bool, err error) {
	found = h == s.lastFound
	for table := s.tables - 1; table >= 0 && !found && err == nil; table-- {
		found, err = s.tableHas(table, h)
	}
	if found {
		s.lastFound = h
	}
	return found, err
}

func (s *keySet) tableHas(table int, h keyHash) (bool, error) {
	for slot := s.home(h); ; {
		window := s.window[:min(slotsPerRead, len(s.slots)-slot)]
		if _, err := s.file.ReadAt(bytesOf(window), int64(table*len(s.slots)+slot)*int64(hashSize)); err != nil {
			return false, fmt.Errorf("cannot read a temporary file of keys: %w", err)
		}
		for _, held := range window {
			if held == h || held.Hi == 0 {
				return held == h, nil
			}
		}
		slot = (slot + len(window)) & (len(s.slots) - 1)
	}
}

func bytesOf(hashes []keyHash) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(hashes))), len(hashes)*hashSize)
}
