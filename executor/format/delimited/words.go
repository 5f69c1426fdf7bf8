package delimited

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// wordFormat is a format whose field terminator and quote are single ASCII bytes, and whose records are lines.
type wordFormat struct {
	separator, quote byte
	// quoted is set when quotes are honoured; watched, when they only need a closer look.
	quoted, watched bool
	// oneLine is set when quotes may not hide a line feed.
	oneLine bool
	// lf and crlf say which line endings end a record.
	lf, crlf bool
	// rare lists the bytes that only the general path understands.
	rare []byte
	// escapes has the first bytes of the escapes, and escapable the bytes that one may apply to.
	escapes   []byte
	escapable [256]bool
}

func wordFormatOf(s *Scanner) *wordFormat {
	f := &s.format
	w := &wordFormat{quote: usualQuote[0], quoted: f.Quote != "", watched: s.quoteAware != nil, escapable: s.special}
	w.oneLine = f.SingleLine || w.watched
	for _, t := range f.RowTerminators {
		switch t {
		case "\n":
			w.lf = true
		case "\r\n":
			w.crlf = true
		case "\r":
			w.rare = []byte{'\r'}
		default:
			return nil
		}
	}
	if !isOrdinaryByte(f.FieldTerminator) || w.quoted && !isOrdinaryByte(f.Quote) ||
		!w.lf && !w.crlf || f.Layout != nil {
		return nil
	}
	w.separator = f.FieldTerminator[0]
	if w.quoted {
		w.quote = f.Quote[0]
	}
	for _, escape := range []string{f.Escape, f.EscapeUnquoted} {
		if escape != "" && !slices.Contains(w.escapes, escape[0]) {
			w.escapes, w.rare = append(w.escapes, escape[0]), append(w.rare, escape[0])
		}
		for c := 0; c < len(w.escapable) && (f.EscapeAnything || len(escape) > 1); c++ {
			w.escapable[c] = true
		}
	}
	if w.separator == w.quote {
		return nil
	}
	return w
}

func isOrdinaryByte(token string) bool {
	return len(token) == 1 && token[0] < utf8.RuneSelf && token != "\n" && token != "\r" && token != "\x00"
}

// findRare gives the first place from pos where a rare byte matters, or the end of data.
// It passes over the CR of a CR LF, and an escape with nothing to escape, as in \N.
func (w *wordFormat) findRare(data []byte, pos int, rare byte) int {
	isEscape := slices.Contains(w.escapes, rare)
	for ; ; pos++ {
		skipped := bytes.IndexByte(data[pos:], rare)
		if skipped < 0 {
			return len(data)
		}
		pos += skipped
		switch {
		case !isEscape && w.startsCRLF(data[pos:]):
		case !isEscape, rare == '\r', pos+1 == len(data), w.escapable[data[pos+1]]:
			return pos
		}
	}
}

func (w *wordFormat) startsCRLF(data []byte) bool {
	return w.crlf && len(data) > 1 && data[0] == '\r' && data[1] == '\n'
}

// allowsBesideQuotes reports whether data starts with a line ending after a closing quote,
// or with a separator that quotes may hide.
func (w *wordFormat) allowsBesideQuotes(data []byte) bool {
	return w.startsCRLF(data) || w.quoted && len(data) > 0 && data[0] == w.separator
}

// scanWords fills the batch from record n for as long as records are ordinary, and returns the count reached.
func (c *Cursor) scanWords(n int) int {
	w, x := c.scanner.words, &c.words
	if x.stop < c.Pos {
		x.resume(w, c.Data[:c.Limit], c.Pos)
	}
	end := c.splitLines(n)
	if w.quoted && len(x.quotes) > 0 {
		x.unquote(c.Fields[n*c.Keep:end*c.Keep], c.Data, w.quote)
	}
	return end
}

// splitLines cuts records at the index's ends. It calls nothing, so that what each field needs stays in registers.
func (c *Cursor) splitLines(n int) int {
	w, data, ends := c.scanner.words, c.Data, c.words.ends[:c.words.stop/blockSize+1]
	anyWidth := c.Width == 0 || c.scanner.format.Ragged && !c.scanner.format.Stream
	block := uint(c.Pos) / blockSize
	pending := ends[block] & -(1 << (uint(c.Pos) % blockSize))
	for ; n < len(c.Records); n++ {
		fields, count, at := c.Fields[n*c.Keep:][:c.Keep], 0, c.Pos-1
		for {
			for pending == 0 {
				block++
				if block >= uint(len(ends)) {
					return n
				}
				pending = ends[block]
			}
			start := at + 1
			at, pending = int(block*blockSize)+bits.TrailingZeros64(pending), pending&(pending-1)
			if uint(count) < uint(len(fields)) {
				fields[count] = Field{Start: int32(start), End: int32(at)}
			}
			count++
			if data[at] == '\n' {
				break
			}
		}
		textEnd := at
		if w.crlf && at > c.Pos && data[at-1] == '\r' {
			textEnd--
			if count <= len(fields) {
				fields[count-1].End--
			}
		} else if !c.plainLF {
			break
		}
		if at >= c.words.stop || count != c.Width && !anyWidth {
			break
		}
		r := &c.Records[n]
		*r = Record{}
		r.Start, r.TextEnd, r.End, r.Fields = int32(c.Pos), int32(textEnd), int32(at+1), int32(count)
		markMissing(fields, r)
		c.Pos = at + 1
	}
	return n
}

// unquote takes the quotes off the fields that have them. It does not branch on which those are.
func (x *wordIndex) unquote(fields []Field, data []byte, quote byte) {
	doubled := x.doubled[x.nextDoubled]
	for i := range fields {
		f, quoted := &fields[i], int32(0)
		if data[f.Start] == quote {
			quoted = 1
		}
		f.Start, f.End, f.Flags = f.Start+quoted, f.End-quoted, f.Flags|uint32(quoted*Quoted)
		for ; doubled < f.End; doubled = x.doubled[x.nextDoubled] {
			x.nextDoubled++
			if doubled >= f.Start {
				f.Flags |= Escaped
			}
		}
	}
}
