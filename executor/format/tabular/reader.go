// Package tabular reads and writes the types and values of TDS, the protocol of SQL Server's drivers. It also reads
// the rows of a bulk copy, as one of the pipeline's formats.
package tabular

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
)

// Malformed is a message that breaks the protocol. Nothing after it on its connection can be trusted.
var Malformed = &diag.Kind{
	Text: "the client's message is malformed: {1}",
	TSQL: diag.Server(4002, 1, diag.ReachBatch,
		"The incoming tabular data stream (TDS) protocol stream is incorrect. The cause: {1}."),
}

// readAhead is more than any count of two bytes can ask for.
const readAhead = 128 << 10

var le = binary.LittleEndian

// Reader takes a message apart. After a failure it gives zeros, so a caller checks Err once for several reads.
type Reader struct {
	// source is nil when the whole message is in memory.
	source       io.Reader
	unread, room []byte
	err          error
}

// NewReader reads a message that is in memory.
func NewReader(message []byte) *Reader { return &Reader{unread: message} }

func newStreamReader(source io.Reader) *Reader {
	return &Reader{source: source, room: make([]byte, readAhead)}
}

// Err is the first failure.
func (r *Reader) Err() error { return r.err }

// Fail stops the reading of a message that is Malformed, unless it has stopped already.
func (r *Reader) Fail(format string, args ...any) {
	r.stop(Malformed.New(fmt.Sprintf(format, args...)))
}

func (r *Reader) stop(err error) {
	if r.err == nil {
		r.err, r.unread, r.source = err, nil, nil
	}
}

// has reports whether n more bytes are at hand, and waits for them if it must.
func (r *Reader) has(n int) bool {
	if len(r.unread) >= n || r.source == nil {
		return len(r.unread) >= n
	}
	kept := copy(r.room, r.unread)
	read, err := io.ReadAtLeast(r.source, r.room[kept:], n-kept)
	r.unread = r.room[:kept+read]
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.stop(err)
	}
	return err == nil
}

// More reports whether the message goes on.
func (r *Reader) More() bool { return r.has(1) }

// Peek gives the next byte and leaves it unread. More must have been true.
func (r *Reader) Peek() byte { return r.unread[0] }

// Bytes gives the next n bytes, which last until the next read. It gives none after a failure.
func (r *Reader) Bytes(n int) []byte {
	if len(r.unread) < n && !r.has(n) {
		r.Fail("it ends too soon")
		return nil
	}
	taken := r.unread[:n]
	r.unread = r.unread[n:]
	return taken
}

// Rest gives all that is left of a message that is in memory.
func (r *Reader) Rest() []byte { return r.Bytes(len(r.unread)) }

// appendBytes takes memory only as the bytes arrive, so a false length costs none.
func (r *Reader) appendBytes(dst []byte, n int) []byte {
	for ; n > readAhead && r.err == nil; n -= readAhead {
		dst = append(dst, r.Bytes(readAhead)...)
	}
	return append(dst, r.Bytes(n)...)
}

// Byte reads a number of one byte.
func (r *Reader) Byte() byte {
	if b := r.Bytes(1); len(b) > 0 {
		return b[0]
	}
	return 0
}

// Uint reads a number of so many bytes, at most 4.
func (r *Reader) Uint(size int) int { return int(unsigned(r.Bytes(size))) }

// Name reads text whose characters are counted in so many bytes.
func (r *Reader) Name(countSize int) string { return Text(r.Bytes(2 * r.Uint(countSize))) }

func unsigned(b []byte) (n uint64) {
	for i, digit := range b {
		n |= uint64(digit) << (8 * i)
	}
	return n
}

func appendUnsigned(dst []byte, n uint64, size int) []byte {
	return le.AppendUint64(dst, n)[:len(dst)+size]
}

// Text decodes UTF-16.
func Text(encoded []byte) string {
	return value.Alias(appendFromUTF16(make([]byte, 0, len(encoded)/2), encoded))
}

// appendFromUTF16 gives U+FFFD for half a surrogate pair.
func appendFromUTF16(dst, encoded []byte) []byte {
	for i := 0; i+1 < len(encoded); i += 2 {
		r := rune(le.Uint16(encoded[i:]))
		if r < utf8.RuneSelf {
			dst = append(dst, byte(r))
			continue
		}
		if utf16.IsSurrogate(r) && i+3 < len(encoded) {
			if whole := utf16.DecodeRune(r, rune(le.Uint16(encoded[i+2:]))); whole != utf8.RuneError {
				r, i = whole, i+2
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// AppendText encodes text as UTF-16.
func AppendText(dst []byte, text string) []byte {
	for _, r := range text {
		if utf16.RuneLen(r) == 2 {
			var high rune
			high, r = utf16.EncodeRune(r)
			dst = le.AppendUint16(dst, uint16(high))
		}
		dst = le.AppendUint16(dst, uint16(r))
	}
	return dst
}

// AppendName writes as much of a text as a count of one byte allows.
func AppendName(dst []byte, text string) []byte { return AppendCounted(dst, text, 1, 255) }

// AppendCounted writes at most so many characters of a text, after their count.
func AppendCounted(dst []byte, text string, countSize, most int) []byte {
	encoded := AppendText(nil, text)
	count := min(len(encoded)/2, most)
	return append(appendUnsigned(dst, uint64(count), countSize), encoded[:2*count]...)
}
