package delimited

import (
	"bytes"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value/convert"
)

// Record is one scanned record. Its places are offsets in the cursor's data.
type Record struct {
	// The record's text runs from Start to TextEnd, and its terminator on to End.
	Start, TextEnd, End int32
	// Fields is how many fields the record has.
	Fields int32
	// FlawAt and FlawField place the Flaw; the field counts from 1.
	FlawAt, FlawField int32
	Hazards           fault.Hazards
	// Flaw is the first thing wrong with the record's shape; Plain when there is none.
	Flaw fault.Detail
	// Vanishes is set on a last line that gives no row: one that a server's reading of the file loses, or an empty one.
	Vanishes bool
}

func (r *Record) flaw(detail fault.Detail, field int32, at int) {
	if r.Flaw == fault.Plain {
		r.Flaw, r.FlawField, r.FlawAt = detail, field, int32(at)
	}
}

// Field is where one field's text lies, without its quotes.
type Field = convert.Span

// The flags of a field.
const (
	// Quoted marks a field that was in quotes.
	Quoted = 1 << iota
	// Escaped marks a field whose text has escapes or doubled quotes to remove.
	Escaped
	// Missing marks a field past the end of its record.
	Missing
	// Padded marks a field that has spaces to trim, once MarkPadded has looked.
	Padded
)

// Cursor scans one piece of a file, a batch of records at a time. It reuses its memory from piece to piece.
type Cursor struct {
	// Records are those of the last batch, and Fields their first Keep fields each, record after record.
	Records []Record
	Fields  []Field
	// Pos is where the next record starts.
	Pos int

	Piece
	scanner *Scanner
	words   wordIndex
	// plainLF is set when a line feed with no CR ends a record, with no closer look.
	plainLF bool
}

// Piece is a part of a file that starts at a record.
type Piece struct {
	// Data either ends where the file does, or goes on for the scanner's Lookahead past Limit.
	Data []byte
	// Limit is where the piece ends. A record that ends after it is left unread.
	Limit int
	// Width is the number of fields that a record should have; 0 takes any.
	Width int
	// Keep is how many leading fields of each record are wanted.
	Keep int
}

// Reset starts on a piece.
func (c *Cursor) Reset(s *Scanner, piece Piece) {
	c.scanner, c.Piece, c.Pos = s, piece, 0
	if s.words == nil {
		return
	}
	c.words.build(s.words, piece.Data[:piece.Limit])
	mixed := s.joiner != nil && s.joiner.wantsCR && bytes.IndexByte(piece.Data, '\r') >= 0
	c.plainLF = s.words.lf && !mixed
}

// ASCII reports whether the piece is known to hold nothing else.
func (c *Cursor) ASCII() bool { return c.scanner.words != nil && c.words.ascii }

// Scan reads the next batch, of at most limit records. It returns false when there are none.
func (c *Cursor) Scan(limit int) bool {
	if cap(c.Records) < limit || cap(c.Fields) < limit*c.Keep {
		c.Records, c.Fields = make([]Record, limit), make([]Field, limit*c.Keep)
	}
	c.Records, c.Fields = c.Records[:limit], c.Fields[:limit*c.Keep]
	n := 0
	for n < limit && c.Pos < c.Limit {
		if c.scanner.words != nil {
			n = c.scanWords(n)
			if n == limit || c.Pos == c.Limit {
				break
			}
		}
		r := &c.Records[n]
		found := c.scanner.Record(c.Data, c.Pos, c.Width, r, c.Fields[n*c.Keep:][:c.Keep])
		if int(r.End) > c.Limit {
			break
		}
		c.Pos = int(r.End)
		if found {
			n++
		}
	}
	c.Records, c.Fields = c.Records[:n], c.Fields[:n*c.Keep]
	return n > 0
}

// Record scans the one record at pos, taking the end of data for the end of the file, and keeps as many
// fields as fit. It returns false when what lies there is no record; r.End is set even then.
func (s *Scanner) Record(data []byte, pos, width int, r *Record, fields []Field) bool {
	*r = Record{Start: int32(pos)}
	if !s.format.Stream {
		s.delimited(data, width, r, fields)
	} else if !s.stream(data, r, fields) {
		return false
	}
	markMissing(fields, r)
	return true
}

func markMissing(fields []Field, r *Record) {
	for i := int(r.Fields); i < len(fields); i++ {
		fields[i] = Field{Start: r.TextEnd, End: r.TextEnd, Flags: Missing}
	}
}
