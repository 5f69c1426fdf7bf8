package variant

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"copyinto/planner/value"
)

// span locates a member's quoted key, and its end, in out.
type span struct {
	start, keyEnd, end int
	// rank is the key's first eight bytes as a number, which settles most comparisons.
	rank uint64
}

func (p *Parser) appendObject(depth int) bool {
	p.out = append(p.out, '{')
	start, base, ordered := len(p.out), len(p.members), true
	for first := true; p.nextMember(first); first = false {
		keyStart := len(p.out)
		rank, ok := p.appendPlainKey()
		if !ok {
			if !p.appendKey() {
				return false
			}
			rank, p.out = rankOf(Unquote(value.Alias(p.out[keyStart:]))), append(p.out, ':')
		}
		keyEnd := len(p.out) - 1
		if !p.appendValue(depth) {
			return false
		}
		p.out = append(p.out, ',')
		p.members = append(p.members, span{})
		m := &p.members[len(p.members)-1]
		m.start, m.keyEnd, m.end, m.rank = keyStart, keyEnd, len(p.out), rank
		ordered = ordered && (first || p.precedes(&p.members[len(p.members)-2], m)) && !p.stripped(m)
	}
	if p.problem != nil || !ordered && !p.Strict && !p.reorder(start, p.members[base:]) {
		return false
	}
	p.members = p.members[:base]
	p.out = Close(p.out, '}')
	return true
}

// nextMember passes the opening brace or a comma, and reports whether a key should follow.
// If not, it has passed the closing brace or failed.
func (p *Parser) nextMember(first bool) bool {
	c := p.peek()
	if first || c == ',' {
		p.pos++
		if p.peek() != '}' || p.Strict && !first {
			return true
		}
	} else if c != '}' {
		return p.unexpected("object", "missing comma")
	}
	p.pos++
	return false
}

// appendPlainKey takes a key and its colon where they are in stored form already, and moves to the start of the value.
func (p *Parser) appendPlainKey() (rank uint64, ok bool) {
	text, start := p.text, p.pos+1
	if start+8 > len(text) || text[start-1] != '"' {
		return 0, false
	}
	end := plainUntil(text, start)
	if !strings.HasPrefix(text[end:], `":`) {
		return 0, false
	}
	p.out, p.pos = append(p.out, text[start-1:end+2]...), SkipSpace(text, end+2)
	return bits.ReverseBytes64(word(text, start)) &^ (math.MaxUint64 >> (8 * uint(end-start))), true
}

// appendKey appends a key, quoted, and moves to the start of its value.
func (p *Parser) appendKey() bool {
	switch c := p.peek(); {
	case c == '"' || c == '\'' && !p.Strict:
		if !p.appendString() {
			return false
		}
	case isDigit(c) || c == '-':
		return p.fail("object attribute name cannot be a number")
	case isWordByte(c) && !p.Strict:
		p.out = AppendString(p.out, p.token())
	case isWordByte(c) || c == '\'':
		return p.fail("object attribute name is not in double quotes")
	default:
		return p.unexpected("object", "misplaced "+string(c))
	}
	if p.peek() != ':' {
		return p.unexpected("object", "missing colon")
	}
	p.pos = SkipSpace(p.text, p.pos+1)
	return true
}

func (p *Parser) stripped(m *span) bool { return p.StripNulls && p.out[m.keyEnd+1] == 'n' }

func rankOf(key string) uint64 {
	var first [8]byte
	copy(first[:], key)
	return binary.BigEndian.Uint64(first[:])
}

func (p *Parser) keyAt(start, end int) string { return Unquote(value.Alias(p.out[start:end])) }

// compareKeys orders keys by their text, as AppendObject does.
func (p *Parser) compareKeys(a, b span) int {
	if a.rank != b.rank {
		return cmp.Compare(a.rank, b.rank)
	}
	return strings.Compare(p.keyAt(a.start, a.keyEnd), p.keyAt(b.start, b.keyEnd))
}

// sort is stable. An object mostly has a few members, which their ranks tell apart.
func (p *Parser) sort(members []span) {
	const few = 16
	if len(members) > few {
		slices.SortStableFunc(members, p.compareKeys)
		return
	}
	for i := 1; i < len(members); i++ {
		m, at := members[i], i
		for ; at > 0 && p.precedes(&m, &members[at-1]); at-- {
			members[at] = members[at-1]
		}
		members[at] = m
	}
}

func (p *Parser) precedes(a, b *span) bool {
	return a.rank < b.rank || a.rank == b.rank && p.compareKeys(*a, *b) < 0
}

// reorder rewrites the members that fill out from start on: sorted, distinct and without stripped nulls.
func (p *Parser) reorder(start int, members []span) bool {
	p.sort(members)
	p.sorting = p.sorting[:0]
	for i := range members {
		m := &members[i]
		key := p.out[m.start:m.keyEnd]
		sameRank := i+1 < len(members) && m.rank == members[i+1].rank
		if sameRank && bytes.Equal(key, p.out[members[i+1].start:members[i+1].keyEnd]) {
			if !p.AllowDuplicate {
				return p.failDuplicate(string(key))
			}
		} else if !p.stripped(m) {
			p.sorting = append(p.sorting, p.out[m.start:m.end]...)
		}
	}
	p.out = append(p.out[:start], p.sorting...)
	return true
}

// failDuplicate points at the closing brace that has just been passed.
func (p *Parser) failDuplicate(quotedKey string) bool {
	p.pos--
	return p.fail("duplicate object attribute " + quotedKey)
}
