package grammar

import (
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// window holds the tokens of a stretch of a source. Participle wants all tokens up front, and
// where a T-SQL statement ends is known only by parsing it. So a statement that runs into the
// window's edge is parsed again, in a window that starts with it or in a larger one.
type window struct {
	cursor
	tokens []lexer.Token
	rewind lexer.Checkpoint

	source *diag.Source
	// end is the index of the end token, and cut says that the source goes on after it.
	end int
	cut bool
	// first is the index of the last statement's first token, and fault that of its error.
	first, fault int
	// recovered is set once parsing has gone on after an error.
	recovered bool
}

const (
	smallWindow = 128
	usualWindow = 4096
	// keptWindow is the largest that is used again. It holds the thousand rows that dumps put in a statement.
	keptWindow = 16 * usualWindow
	// margin is more than any rule looks ahead without calling reached.
	margin        = 16
	largestWindow = MaxTokens + margin + 2
)

var windows = sync.Pool{New: func() any { return new(window) }}

func openWindow(d dialect.Dialect, source *diag.Source) *window {
	w := windows.Get().(*window)
	w.source, w.recovered = source, false
	w.fill(d, 0, min(max(len(source.Text)/4, smallWindow), usualWindow))
	return w
}

func (w *window) close() {
	if len(w.tokens) <= keptWindow {
		w.source = nil
		windows.Put(w)
	}
}

// fill lexes from an offset into a buffer of at least the given size.
func (w *window) fill(d dialect.Dialect, offset, size int) {
	if len(w.tokens) < size {
		w.PeekingLexer, _ = lexer.Upgrade(&blanks{size}) // blanks never fail
		w.tokens = w.Range(0, lexer.RawCursor(size))
		w.Next()
		w.rewind = w.MakeCheckpoint()
	}
	w.resetHeader(d, w.source.Text)
	s := scanner{language: languages[d], text: w.source.Text, pos: offset}
	words := s.words()
	for w.end = 1; ; w.end++ {
		t := &w.tokens[w.end]
		*t = s.token(words)
		w.cut = !t.EOF()
		if !w.cut || w.end == len(w.tokens)-1 {
			t.Type, t.Value = lexer.EOF, ""
			break
		}
	}
	w.LoadCheckpoint(w.rewind)
}

func (w *window) nearEdge(index int) bool { return w.cut && index+margin >= w.end }

// slide moves the window up to the cursor when that is near its edge.
func (w *window) slide() {
	if w.nearEdge(w.Cursor()) {
		w.fill(w.dialect(), w.offset(), 0)
	}
}

// more passes over empty statements, and reports whether any text is left.
func (w *window) more() bool {
	for w.slide(); w.take(";") || w.skipBlockWord(); {
		w.slide()
	}
	return !w.Peek().EOF()
}

// read runs a rule at the cursor, with as many tokens as it needs.
func (w *window) read(rule func(cursor)) *diag.Error {
	for {
		start, offset := w.MakeCheckpoint(), w.offset()
		w.first = w.Cursor()
		stop, failed := w.attempt(rule)
		w.fault = stop.index
		last := w.token(stop.index).Pos
		switch size := len(w.tokens); {
		case last.Column-offset > MaxBytes:
			return w.tooLarge(offset, "64 MiB")
		case !w.nearEdge(max(stop.index, w.reach())) && failed:
			w.LoadCheckpoint(start)
			return w.explain(stop, rule)
		case !w.nearEdge(max(stop.index, w.reach())):
			return nil
		case w.first > 1:
			w.fill(w.dialect(), offset, size)
		case size >= largestWindow, size >= usualWindow && w.runsPastLimit():
			return w.tooLarge(offset, "1,000,000 tokens")
		default:
			size = w.sizeFor(offset)
			w.fill(w.dialect(), offset, size)
		}
	}
}

// runsPastLimit reports whether nothing that could end a statement comes between the window's edge and
// the limit. It spares parsing a million tokens of some list only to refuse it.
func (w *window) runsPastLimit() bool {
	s := scanner{language: languages[w.dialect()], text: w.source.Text, pos: w.token(w.end - 2*margin).Pos.Offset}
	inList := true
	for range largestWindow - w.end + 2*margin {
		kind, start := s.next()
		text := s.text[start:s.pos]
		if kind == lexer.EOF || text == ";" || s.tsql && kind == tokenWord && !inList {
			return false
		}
		inList = text == "," || text == "(" || text == "+"
	}
	return true
}

// sizeFor picks the next size of window: several times larger, but no larger than the rest of the source needs.
func (w *window) sizeFor(offset int) int {
	limit := min(len(w.tokens)*16, largestWindow)
	s := scanner{language: languages[w.dialect()], text: w.source.Text, pos: offset}
	size := 2
	for ; size < limit; size++ {
		if kind, _ := s.next(); kind == lexer.EOF {
			break
		}
	}
	if size < keptWindow {
		size += size / 8 // the next statement may be a little longer
	}
	return min(size, limit)
}

// attempt says where the rule stopped, and whether that was at an error.
func (w *window) attempt(rule func(cursor)) (stop bailout, failed bool) {
	defer func() {
		if r := recover(); r != nil {
			stop, failed = r.(bailout)
			if !failed {
				panic(r)
			}
		}
	}()
	w.startAttempt()
	rule(w.cursor)
	return bailout{index: w.Cursor()}, false
}

func (w *window) tooLarge(offset int, limit string) *diag.Error {
	w.fault = -1
	err := diag.OverLimit.New("this statement", limit).At(diag.Span{Start: offset, End: offset + 1})
	err.Source = w.source
	return err.WithHint("split it, or put the rows in a file and load that")
}
