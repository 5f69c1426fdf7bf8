package grammar

import (
	"iter"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// aheadBytes is how much text is parsed for each hand-over, so that waking the other goroutine costs little beside it.
const aheadBytes = 8 << 10

// ParseAhead gives the statements of each piece, and parses the next pieces while the caller works on one.
// It gives none for a piece that has an error, or is longer than longest bytes.
func ParseAhead(d dialect.Dialect, pieces []Piece, longest int) iter.Seq2[Piece, []Statement] {
	return ahead(func(yield func(Piece, []Statement) bool) {
		for _, piece := range pieces {
			var list []Statement
			if len(piece.Source.Text) <= longest {
				list, _ = Parse(d, piece.Source) // the caller meets the error in its turn
			}
			if !yield(piece, list) {
				return
			}
		}
	}, func(piece Piece, _ []Statement) int { return len(piece.Source.Text) })
}

// Reread is Statements for a source that it has read before.
// It parses the next statements while the caller works on one.
func Reread(d dialect.Dialect, source *diag.Source) iter.Seq2[Statement, error] {
	return ahead(statementsOf(d, source), func(s Statement, err error) int {
		if err != nil {
			return aheadBytes
		}
		return s.Span().End - s.Span().Start
	})
}

type pair[K, V any] struct {
	key   K
	value V
}

// ahead runs a sequence on a goroutine of its own, which has ended once the loop over the result has.
// Its panic is the loop's.
// Where a second core is idle, the benchmark's one-row INSERTs take 11% longer without it.
func ahead[K, V any](seq iter.Seq2[K, V], size func(K, V) int) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		chunks, stop := make(chan []pair[K, V], 2), make(chan struct{})
		var panicked any
		go func() {
			defer func() {
				panicked = recover()
				close(chunks)
			}()
			sendChunks(seq, size, chunks, stop)
		}()
		defer func() {
			close(stop)
			for range chunks { //nolint:revive // it waits for the goroutine
			}
		}()
		for chunk := range chunks {
			for _, item := range chunk {
				if !yield(item.key, item.value) {
					return
				}
			}
		}
		if panicked != nil {
			panic(panicked)
		}
	}
}

func sendChunks[K, V any](seq iter.Seq2[K, V], size func(K, V) int, chunks chan<- []pair[K, V], stop <-chan struct{}) {
	var chunk []pair[K, V]
	bytes := aheadBytes // the first goes alone, since the caller has nothing to do yet
	for key, value := range seq {
		chunk = append(chunk, pair[K, V]{key, value})
		bytes += size(key, value)
		if bytes < aheadBytes {
			continue
		}
		select {
		case <-stop:
			return
		case chunks <- chunk:
			chunk, bytes = make([]pair[K, V], 0, len(chunk)), 0
		}
	}
	chunks <- chunk
}
