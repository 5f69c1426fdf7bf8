package pipeline

import (
	"copyinto/executor/format/delimited"
	"copyinto/executor/scratch"
)

// seam repairs wrong guesses. When a chunk ends inside a record, the next one did not
// start at a record, so its results are dropped and its text is split again from that record.
type seam struct {
	// text[pos:limit] awaits splitting, and starts offset bytes into the file's text.
	text       []byte
	pos, limit int
	offset     int64
	// last and progress are those of the latest chunk.
	last     bool
	progress int64
	// wanted is how much text must await before a whole record is worth looking for.
	wanted int
	batch  *batch
}

func (s *seam) waiting() int { return s.limit - s.pos }

// ready reports whether the text may hold a whole record.
func (s *seam) ready() bool { return s.waiting() > 0 && (s.last || s.waiting() >= s.wanted) }

// begin keeps the unfinished record at the end of a chunk, if it has one.
func (s *seam) begin(b *batch) {
	s.text = append(s.text[:0], b.data[b.consumed:b.limit]...)
	s.pos, s.limit, s.offset = 0, len(s.text), b.offset+int64(b.consumed)
	s.last, s.wanted = false, len(s.text)+1
}

// extend adds the chunk that follows.
func (s *seam) extend(b *batch) {
	waiting := s.waiting()
	switch needed := waiting + len(b.data); {
	case needed > cap(s.text):
		// Room that is never written costs no memory, and outgrown room does.
		room := make([]byte, 0, max(needed, min(4*needed, delimited.MaxRecord+2*cap(b.buffer))))
		s.text = append(room, s.text[s.pos:s.limit]...)
		scratch.MakeRoom(cap(room))
	case s.pos > 0:
		s.text = append(s.text[:0], s.text[s.pos:s.limit]...)
	}
	s.text, s.offset = s.text[:waiting], b.offset-int64(waiting)
	s.text, s.pos, s.limit = append(s.text, b.data...), 0, waiting+b.limit
	s.last, s.progress = b.last, b.progress
}

// split makes a batch of at least one record. It returns nil when more text is needed, and false for a record past the
// limit.
func (s *seam) split(w *worker, file *openFile) (b *batch, ok bool) {
	e, data := w.engine, s.text[s.pos:]
	var first delimited.Record
	e.scanner.Record(data, 0, file.shape.width, &first, nil)
	if min(int(first.End), s.waiting()) > delimited.MaxRecord {
		return nil, false
	}
	file.inLongRecord.Store(int(first.End) > s.waiting() && s.waiting() > e.ChunkSize)
	if int(first.End) > s.waiting() {
		// Waiting for twice the text keeps a long record's cost linear.
		s.wanted = min(2*s.waiting(), delimited.MaxRecord+1)
		return nil, true
	}
	if s.batch == nil {
		s.batch = e.newBatch()
	}
	b = s.batch
	b.file, b.progress, b.data, b.offset = file, s.progress, data, s.offset
	b.limit = max(int(first.End), min(s.waiting(), 2*e.ChunkSize))
	w.process(b)
	s.pos += b.consumed
	s.offset += int64(b.consumed)
	s.wanted = 0
	b.last = s.last && s.waiting() == 0
	return b, true
}
