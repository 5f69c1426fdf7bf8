package sink

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"copyinto/executor/sqlite"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// seenKeys enforces a table's keys without its indexes.
type seenKeys struct {
	*keySet
	keys   []hashedKey
	hashes []keyHash
	buffer []byte
	arg    [1]value.Value
}

// hashedKey is one key. Its own seed keeps its values apart from another's.
type hashedKey struct {
	// index is the key's place among the table's constraints.
	index  int
	seed   uint64
	fields []int
	// folds give equal values of a field one form; nil where they have it already.
	folds []*function.Bound
}

func newSeenKeys(d *target) *seenKeys {
	seen := &seenKeys{keySet: newKeySet()}
	for _, c := range d.keys {
		key := hashedKey{seed: rand.Uint64()}
		for &d.table.Constraints[key.index] != c {
			key.index++
		}
		for i, position := range d.table.Positions(c.Columns) {
			var fold *function.Bound
			if t := d.table.Columns[position].Type; needsFolding(t) {
				fold = function.Key(t)
			}
			key.fields, key.folds = append(key.fields, d.field(c.Columns[i])), append(key.folds, fold)
		}
		seen.keys = append(seen.keys, key)
	}
	return seen
}

// admit adds the keys of so many rows, and returns how many rows that is. It stops at one that
// repeats a key, with a *sqlite.ConstraintError. keepFirst must follow, unless all are admitted and stay.
func (s *seenKeys) admit(rows int, valueAt func(row, field int) value.Value) (int, error) {
	s.hashes = s.hashes[:0]
	for row := range rows {
		for i := range s.keys {
			h, err := s.hash(&s.keys[i], row, valueAt)
			if err != nil {
				return 0, err
			}
			s.hashes = append(s.hashes, h)
		}
	}
	n, err := s.AddNew(s.hashes)
	if err == nil && n < len(s.hashes) {
		err = &sqlite.ConstraintError{Cause: sqlite.ByKey, Message: raised(s.keys[n%len(s.keys)].index)}
	}
	return n / len(s.keys), err
}

// keepFirst takes back the keys of all but so many of the rows that were last admitted.
func (s *seenKeys) keepFirst(rows int) { s.KeepFirst(rows * len(s.keys)) }

func (s *seenKeys) hash(key *hashedKey, row int, valueAt func(row, field int) value.Value) (h keyHash, err error) {
	s.buffer = s.buffer[:0]
	for i, field := range key.fields {
		v := valueAt(row, field)
		if fold := key.folds[i]; fold != nil && !v.IsNull() {
			s.arg[0] = v
			if v, err = fold.Eval(s.arg[:]); err != nil {
				return h, err
			}
		}
		s.buffer = appendComparable(s.buffer, v)
	}
	return xxh3.Hash128Seed(s.buffer, key.seed), nil
}

// appendComparable gives two values the same bytes exactly when SQLite calls them equal, or both are NULL.
func appendComparable(dst []byte, v value.Value) []byte {
	if f := v.Real(); v.Class() == value.RealClass && f == math.Trunc(f) && math.MinInt64 <= f && f < math.MaxInt64 {
		v = value.OfInt(int64(f))
	}
	dst = binary.LittleEndian.AppendUint64(append(dst, byte(v.Class())), uint64(v.Int())+uint64(len(v.Text())))
	return append(dst, v.Text()...)
}
