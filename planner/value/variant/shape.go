package variant

import (
	"slices"
	"strings"

	"copyinto/planner/value"
)

// Shape holds objects taken apart, one after another. The records of a file mostly repeat their keys, so a
// Shape numbers them, remembers which followed which, and passes a familiar key by one comparison.
type Shape struct {
	// Members are in the order written. The numbers of their keys start at 0, and hold while Era is the same.
	Members []Place
	Era     int
	// Repeated is set when the last object has a key twice, and that is allowed.
	Repeated bool

	keys    []key
	numbers map[string]int32
	leads   map[string]*lead
	// start comes before an object's first lead.
	start   lead
	objects int
	// remembered is about how many bytes the leads take.
	remembered int
}

// Place is where a member's value lies, and the number of its key.
type Place struct {
	Start, End, Key int32
	form            form
}

type form uint8

const (
	bareNumber form = iota
	// bareString has no escapes, and its Place leaves out the quotes.
	bareString
	// asWritten is any other value that is in the text. A stripped null is empty.
	asWritten
	// rewritten is a value in the parser's buffer.
	rewritten
)

// IsBare reports whether the place holds just the text of a number or a string.
func (m Place) IsBare() bool { return m.form <= bareString }

// Value is the JSON at a place that Split has found in text since the last Reset. A stripped null is absent.
func (p *Parser) Value(text string, m Place) string {
	switch m.form {
	case bareString:
		return text[m.Start-1 : m.End+1]
	case rewritten:
		return value.Alias(p.out[m.Start:m.End])
	}
	return text[m.Start:m.End]
}

type key struct {
	text string
	// lastIn counts the objects up to the last one with this key.
	lastIn int
}

// lead is the text from the end of one value to the start of the next: a comma or brace, a key and a colon.
type lead struct {
	text string
	// head holds the text's first sixteen bytes, or those of them that mask has.
	head, mask [2]uint64
	key        int32
	// followers have come after this lead, and likely is the last of them to do so that fits a window.
	followers []*lead
	likely    *lead
}

const (
	maxFollowers = 12
	// maxRemembered keeps memory flat when keys are data, and never repeat.
	maxRemembered = 1 << 20
	leadOverhead  = 128
)

// Key is the text of the key with this number.
func (s *Shape) Key(number int32) string { return s.keys[number].text }

// KeyCount is how many keys have a number.
func (s *Shape) KeyCount() int { return len(s.keys) }

// Reset drops the members. It may begin a new era, and must be called before the first Split.
func (s *Shape) Reset() {
	if s.leads == nil || s.remembered > maxRemembered {
		*s = Shape{Era: s.Era + 1, numbers: map[string]int32{}, leads: map[string]*lead{}}
	}
	s.Truncate(0)
}

// Truncate keeps the first n members.
func (s *Shape) Truncate(n int) { s.Members = s.Members[:n] }

// Split is Next over text[:limit] for an object, whose brace is at text[pos], but adds its members to s and
// does not build the whole.
func (p *Parser) Split(text string, pos, limit int, s *Shape) (end int, problem *Problem) {
	p.begin(text[:limit], pos)
	first := len(s.Members)
	for at := &s.start; p.problem == nil; {
		at = p.takeFamiliar(text, s, at)
		if p.pos < limit && text[p.pos] == '}' {
			p.pos++
			break
		}
		at = p.nextLead(text, s, at)
		if at == nil {
			break
		}
		s.Members = append(s.Members, p.takeValue(at.key))
	}
	if p.problem == nil {
		p.checkRepeats(s, s.Members[first:])
	}
	return p.pos, p.problem
}

func (p *Parser) checkRepeats(s *Shape, members []Place) {
	s.objects, s.Repeated = s.objects+1, false
	for _, m := range members {
		k := &s.keys[m.Key]
		if k.lastIn == s.objects {
			s.Repeated = true
			if !p.Strict && !p.AllowDuplicate {
				p.failDuplicate(Quote(k.text))
			}
			return
		}
		k.lastIn = s.objects
	}
}

// window is how many bytes of a lead, or of a number, are looked at at once.
const window = 16

// starts reports whether two words start with the lead, or with its first window.
func (l *lead) starts(low, high uint64) bool {
	return (low&l.mask[0]^l.head[0])|(high&l.mask[1]^l.head[1]) == 0
}

// follower finds a lead at text[pos] that has followed this one before. A window must be left.
func (l *lead) follower(text string, pos int) *lead {
	low, high := word(text, pos), word(text, pos+8)
	for _, next := range l.followers {
		if next.starts(low, high) && (len(next.text) <= window || strings.HasPrefix(text[pos:], next.text)) {
			if len(next.text) <= window {
				l.likely = next
			}
			return next
		}
	}
	return nil
}

// takeFamiliar takes members for as long as their leads are familiar and their values plain strings or
// short numbers, and returns the last lead.
// It may look at the text that lies beyond the parser's own.
func (p *Parser) takeFamiliar(text string, s *Shape, at *lead) *lead {
	pos, members := p.pos, s.Members
	for pos+window <= len(text) && text[pos] != '}' {
		next := at.likely
		if ahead := text[pos : pos+window]; next == nil || !next.starts(word(ahead, 0), word(ahead, 8)) {
			next = at.follower(text, pos)
			if next == nil {
				break
			}
		}
		start := pos + len(next.text)
		if start+window > len(text) || start >= len(p.text) {
			break
		}
		m := Place{Start: int32(start), Key: next.key}
		if text[start] == '"' {
			m.Start, m.form = m.Start+1, bareString
			end := plainUntil(text, start+1)
			m.End = int32(end)
			if end == len(text) || text[end] != '"' {
				end = storedStringEnd(text, start, end)
				if end == start {
					break
				}
				m, end = Place{int32(start), int32(end), next.key, asWritten}, end-1
			}
			pos = end + 1
		} else {
			end := shortNumberEnd(text, start)
			if end == start {
				break
			}
			m.End, pos = int32(end), end
			if text[end-1] == '0' {
				m = p.numberAt(start, end, next.key)
			}
		}
		members = append(members, m)
		at = next
	}
	p.pos, s.Members = pos, members
	return at
}

// numberAt places the stored form of a plain number, which is all of it or a part.
func (p *Parser) numberAt(start, end int, key int32) Place {
	if p.text[end-1] == '0' && !p.Strict {
		stored := trimZeros(p.text[start:end])
		if stored[0] != p.text[start] {
			start++ // zero has no sign
		}
		end = start + len(stored)
	}
	return Place{int32(start), int32(end), key, bareNumber}
}

// takeValue parses a member's value of any kind.
func (p *Parser) takeValue(key int32) Place {
	start, mark := p.pos, len(p.out)
	v := p.value(1)
	m := Place{int32(start), int32(p.pos), key, asWritten}
	switch kind := KindOf(v); {
	case kind == Absent, kind == Null && p.StripNulls:
		m.End = m.Start
	case len(p.out) > mark:
		m.Start, m.End, m.form = int32(mark), int32(len(p.out)), rewritten
	case kind == Number:
		return p.numberAt(start, p.pos, key)
	case kind == String && strings.IndexByte(v, '\\') < 0:
		m.Start, m.End, m.form = m.Start+1, m.End-1, bareString
	}
	return m
}

// nextLead moves to the next member's value. It returns nil at the end of the object, or on failure.
func (p *Parser) nextLead(text string, s *Shape, at *lead) *lead {
	start, mark := p.pos, len(p.out)
	if start+window <= len(text) {
		if next := at.follower(text, start); next != nil && start+len(next.text) <= len(p.text) {
			p.pos = SkipSpace(p.text, start+len(next.text))
			return next
		}
	}
	if !p.nextMember(at == &s.start) || !p.appendKey() {
		return nil
	}
	next := s.leads[p.text[start:p.pos]]
	if next == nil {
		next = s.learn(p.text[start:p.pos], value.Alias(p.out[mark:]))
	}
	p.out = p.out[:mark]
	if len(at.followers) < maxFollowers && !slices.Contains(at.followers, next) {
		at.followers = append(at.followers, next)
	}
	return next
}

func (s *Shape) learn(text, quotedKey string) *lead {
	name := Unquote(quotedKey)
	number, known := s.numbers[name]
	if !known {
		number, name = int32(len(s.keys)), strings.Clone(name)
		s.keys, s.numbers[name] = append(s.keys, key{text: name}), number
	}
	l := &lead{text: strings.Clone(text), key: number}
	for i := range min(len(text), window) {
		l.head[i/8] |= uint64(text[i]) << (i % 8 * 8)
		l.mask[i/8] |= 0xFF << (i % 8 * 8)
	}
	s.leads[l.text] = l
	s.remembered += len(text) + leadOverhead
	return l
}
