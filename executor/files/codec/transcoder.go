package codec

import (
	"bytes"
	"errors"
	"io"
	"sort"
	"sync"

	"golang.org/x/text/transform"

	"copyinto/planner/value/charset"
)

const (
	firstBlockSize = 4 << 10
	maxBlockSize   = 128 << 10
	// maxGrowth is the most bytes of UTF-8 that one byte of any character set gives.
	maxGrowth = 3
)

// block is a run of whole characters of the source, and where it and its text start.
type block struct {
	source                 []byte
	sourceStart, textStart int64
}

// transcoder decodes a block at a time. It keeps the blocks, because encoding the
// text again would not always give the same bytes, and decodes one again to find a place in it.
type transcoder struct {
	input   io.Reader
	decoder transform.Transformer
	shifts  bool
	size    int
	// carried is the start of a character that the last block did not finish.
	carried        []byte
	buffer, unread []byte
	next           block
	err            error

	mu     sync.Mutex
	blocks []block
	spare  [][]byte
	// finder has decoded the current block up to found, whose source is the rest of that block.
	finder  transform.Transformer
	found   block
	scratch []byte
}

func newTranscoder(input io.Reader, c *charset.Charset, replaceInvalid bool) *transcoder {
	return &transcoder{
		input: input, size: firstBlockSize, shifts: c.Shifts(),
		decoder: newDecoder(c, replaceInvalid), finder: newDecoder(c, replaceInvalid),
	}
}

func (t *transcoder) Read(p []byte) (int, error) {
	for len(t.unread) == 0 {
		if t.err != nil {
			return 0, t.err
		}
		t.decodeBlock()
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *transcoder) decodeBlock() {
	source := t.newBlock()
	n := copy(source, t.carried)
	more, err := fill(t.input, source[n:])
	source, t.err = source[:n+more], err
	whole := source
	// Each line starts unshifted, so a block of whole lines can be decoded on its own.
	if end := bytes.LastIndexByte(source, '\n'); t.shifts && end >= 0 && err == nil {
		whole = source[:end+1]
	}
	if len(t.buffer) < maxGrowth*len(whole) {
		t.buffer = make([]byte, maxGrowth*len(whole))
	}
	// The only failure is a character cut short, and that is carried over.
	textLength, used, _ := t.decoder.Transform(t.buffer, whole, errors.Is(err, io.EOF))
	t.unread = t.buffer[:textLength]
	t.carried = append(t.carried[:0], source[used:]...)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.blocks = append(t.blocks, block{source[:used], t.next.sourceStart, t.next.textStart})
	t.next.sourceStart += int64(used)
	t.next.textStart += int64(textLength)
}

// newBlock starts small, for the sake of small files.
func (t *transcoder) newBlock() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := len(t.spare) - 1; last >= 0 {
		source := t.spare[last]
		t.spare = t.spare[:last]
		return source[:cap(source)]
	}
	source := make([]byte, t.size)
	t.size = min(2*t.size, maxBlockSize)
	return source
}

func (t *transcoder) release(textOffset int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.blocks) > 1 && t.blocks[1].textStart <= textOffset {
		if source := t.blocks[0].source; cap(source) == maxBlockSize {
			t.spare = append(t.spare, source)
		}
		t.blocks = t.blocks[1:]
	}
}

func (t *transcoder) source(textStart, textEnd int64) (raw []byte, offset int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.blocks) == 0 {
		return nil, 0
	}
	start, end := t.find(textStart), t.find(textEnd)
	for _, b := range t.blocks[t.blockAt(textStart):] {
		if b.sourceStart >= end {
			break
		}
		from := max(start-b.sourceStart, 0)
		to := min(end-b.sourceStart, int64(len(b.source)))
		raw = append(raw, b.source[from:to]...)
	}
	return raw, start
}

func (t *transcoder) blockAt(textOffset int64) int {
	after := sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].textStart > textOffset })
	return max(after-1, 0)
}

// find gives the source offset of a text offset, going on from the last one found when it can.
func (t *transcoder) find(textOffset int64) int64 {
	b := t.blocks[t.blockAt(textOffset)]
	if t.found.textStart > textOffset || t.found.textStart <= b.textStart {
		t.found = b
		t.finder.Reset()
	}
	wanted := int(max(textOffset-t.found.textStart, 0))
	if len(t.scratch) < wanted {
		t.scratch = make([]byte, wanted)
	}
	if wanted > 0 {
		// The decoder stops where the next character would not fit.
		textLength, used, _ := t.finder.Transform(t.scratch[:wanted], t.found.source, true)
		t.found.source = t.found.source[used:]
		t.found.sourceStart += int64(used)
		t.found.textStart += int64(textLength)
	}
	return t.found.sourceStart
}
