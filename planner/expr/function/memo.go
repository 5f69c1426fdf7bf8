package function

import (
	"strings"
	"sync"
	"sync/atomic"
)

// memo keeps what was compiled from a pattern or a format, which is mostly the same from row to row.
type memo[T any] struct {
	compile func(source, option string) (T, error)
	last    atomic.Pointer[compiled[T]]
	mutex   sync.Mutex
	recent  map[[2]string]*compiled[T]
}

type compiled[T any] struct {
	key    [2]string
	result T
	err    error
}

const memoSize = 256

func newMemo[T any](compile func(source, option string) (T, error)) *memo[T] {
	return &memo[T]{compile: compile}
}

func (m *memo[T]) get(source, option string) (T, error) {
	key := [2]string{source, option}
	c := m.last.Load()
	if c == nil || c.key != key {
		c = m.find(key)
		m.last.Store(c)
	}
	return c.result, c.err
}

func (m *memo[T]) find(key [2]string) *compiled[T] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if c, ok := m.recent[key]; ok {
		return c
	}
	if m.recent == nil || len(m.recent) == memoSize {
		m.recent = map[[2]string]*compiled[T]{}
	}
	c := &compiled[T]{key: [2]string{strings.Clone(key[0]), strings.Clone(key[1])}}
	c.result, c.err = m.compile(c.key[0], c.key[1])
	m.recent[c.key] = c
	return c
}
