package convert

import (
	"sync"

	"copyinto/planner/value"
)

// arenas hold the room in which casts build short texts, which would otherwise cost two allocations each.
// What is built stays: an arena only ever moves on to fresh memory.
var arenas = sync.Pool{New: func() any { return new([]byte) }}

const arenaSize, shortText = 2 << 10, 64

// parseKept is Parse for a value that must outlive any later call.
func (p *Parser) parseKept(text string) (value.Value, Outcome) {
	arena := arenas.Get().(*[]byte)
	if room := cap(*arena) - len(*arena); room < shortText || cap(*arena) > arenaSize {
		*arena = make([]byte, 0, arenaSize)
	}
	v, outcome := p.Parse(text, arena)
	arenas.Put(arena)
	return v, outcome
}
