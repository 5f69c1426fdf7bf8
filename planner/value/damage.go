package value

import "sync/atomic"

// Damage is a set of ways in which a server changes a computed value without a word.
type Damage uint32

const (
	// CutShort is text or binary that passes the 8,000 bytes of a type that is not max.
	CutShort Damage = 1 << iota
	// LiteralReplaced is a literal without N that holds what the code page lacks.
	LiteralReplaced
	// CastReplaced is text that holds what the code page lacks, converted to varchar.
	CastReplaced
	// Truncated is text that is too long for a variable, a parameter or an operand, and is cut with no cast.
	Truncated
)

// DamageLog collects the damage that a statement's expressions meet. It is safe for concurrent use.
type DamageLog struct{ met atomic.Uint32 }

// Note adds to the log. A nil log keeps nothing.
func (l *DamageLog) Note(damage Damage) {
	if l != nil && Damage(l.met.Load())&damage == 0 {
		l.met.Or(uint32(damage))
	}
}

// Take empties the log, and returns what it held.
func (l *DamageLog) Take() Damage {
	if l == nil || l.met.Load() == 0 {
		return 0
	}
	return Damage(l.met.Swap(0))
}
