package convert

import (
	"sync/atomic"

	"copyinto/planner/value"
)

// compiledCasts spares each literal of a script the compiling of its conversion.
// A cast has one place, which the latest takes. The benchmark's one-row INSERTs take 13% longer without it.
var compiledCasts [1021]atomic.Pointer[compiledCast]

type compiledCast struct {
	cast
	caster *Caster
}

// Cast compiles a conversion, or fails when the vendor does not allow it.
// The Caster may be shared, and must not be changed.
func Cast(from, to value.Type, mode Mode, s value.Settings) (*Caster, error) {
	place := &compiledCasts[to.Spread(from.Spread(uint(mode)))%uint(len(compiledCasts))]
	known := place.Load()
	if known != nil && known.from == from && known.to == to && known.mode == mode && known.Settings == s {
		return known.caster, nil
	}
	caster, err := compileCast(from, to, mode, s)
	if err == nil {
		place.Store(&compiledCast{cast{from, to, mode, s}, caster})
	}
	return caster, err
}
