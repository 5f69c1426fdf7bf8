package tds

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"copyinto/executor/format/tabular"
	"copyinto/grammar/diag"
)

// The kinds of message.
const (
	kindBatch       = 0x01
	kindCall        = 0x03
	kindReply       = 0x04
	kindAttention   = 0x06
	kindBulkRows    = 0x07
	kindTransaction = 0x0E
	kindLogin       = 0x10
	kindPrelogin    = 0x12
)

// The bits of a packet's status.
const (
	statusLast                 = 0x01
	statusDiscard              = 0x02
	statusReset                = 0x08
	statusResetKeepTransaction = 0x10
)

const (
	headerSize = 8
	// The sizes that a client may ask its packets to have.
	leastPacket, usualPacket, mostPacket = 512, 4096, 32767
	socketBuffer                         = 64 << 10
)

var (
	le, be = binary.LittleEndian, binary.BigEndian

	// errGone is not io.EOF, which would pass for the end of a message.
	errGone = errors.New("the client has closed its connection")
	// errWithdrawn is a message that the client has taken back, by the status bit or by an attention.
	errWithdrawn = errors.New("the client has taken back what it was sending")
)

func malformed(format string, args ...any) *diag.Error {
	return tabular.Malformed.New(fmt.Sprintf(format, args...))
}

// packetReader joins packets into messages. After next, it is an io.Reader of that message.
type packetReader struct {
	source *bufio.Reader
	// kind and status are those of the latest packet, and left counts its unread bytes.
	kind, status byte
	left         int
	// interrupted is set when an attention has cut a message short, and so is the next one.
	interrupted bool
	// err is what ended the message.
	err error
}

func newPacketReader(source io.Reader) *packetReader {
	return &packetReader{source: bufio.NewReaderSize(source, socketBuffer)}
}

func (r *packetReader) readHeader() error {
	header, err := r.source.Peek(headerSize)
	if err != nil {
		return gone(err)
	}
	r.kind, r.status, r.left = header[0], header[1], int(be.Uint16(header[2:]))-headerSize
	if r.left < 0 || r.left > mostPacket-headerSize {
		return malformed("a packet cannot have %d bytes", r.left+headerSize)
	}
	_, err = r.source.Discard(headerSize)
	return err
}

func gone(cause error) error { return fmt.Errorf("%w: %s", errGone, cause.Error()) }

// next starts on a message. The one before must have been read to its end.
func (r *packetReader) next() error {
	r.err = nil
	if !r.interrupted {
		r.err = r.readHeader()
	}
	r.interrupted = false
	return r.err
}

func (r *packetReader) Read(p []byte) (int, error) {
	for r.err == nil && r.left == 0 {
		r.err = r.nextPacket()
	}
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.source.Read(p[:min(len(p), r.left)])
	r.left -= n
	if err != nil {
		r.err = gone(err)
	}
	return n, r.err
}

func (r *packetReader) nextPacket() error {
	switch {
	case r.status&statusLast != 0 && r.status&statusDiscard != 0:
		return errWithdrawn
	case r.status&statusLast != 0:
		return io.EOF
	}
	kind := r.kind
	switch err := r.readHeader(); {
	case err != nil:
		return err
	case r.kind == kind:
		return nil
	case r.kind == kindAttention:
		r.interrupted = true
		return errWithdrawn
	}
	return malformed("a packet of type 0x%02X stands in a message of type 0x%02X", r.kind, kind)
}

// whole reads the rest of a message of at most so many bytes.
func (r *packetReader) whole(limit int) ([]byte, error) {
	message, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(message) > limit {
		return nil, diag.OverLimit.New("a message from a driver", humanize.IBytes(uint64(limit)))
	}
	return message, err
}

// packetWriter cuts messages into packets. After a failure it sends nothing.
type packetWriter struct {
	target *bufio.Writer
	size   int
	// spid names the session.
	spid     uint16
	sequence byte
	// data is the part of the message that has not been sent. Callers append to it.
	data []byte
	err  error
}

func newPacketWriter(target io.Writer) *packetWriter {
	return &packetWriter{target: bufio.NewWriterSize(target, socketBuffer), size: usualPacket}
}

// sendFull sends the packets that are full, but never the message's last.
func (w *packetWriter) sendFull(kind byte) error {
	room, rest := w.size-headerSize, w.data
	if len(rest) <= room {
		return w.err
	}
	for ; len(rest) > room; rest = rest[room:] {
		w.send(kind, 0, rest[:room])
	}
	w.data = append(w.data[:0], rest...)
	return w.err
}

// end sends the rest of the message.
func (w *packetWriter) end(kind byte) error {
	if w.sendFull(kind) == nil {
		w.send(kind, statusLast, w.data)
	}
	w.data, w.sequence = w.data[:0], 0
	if cap(w.data) > socketBuffer { // one long value should not stay with an idle connection
		w.data = nil
	}
	w.keep(w.target.Flush())
	return w.err
}

func (w *packetWriter) send(kind, status byte, payload []byte) {
	w.sequence++
	header := be.AppendUint16(append(w.target.AvailableBuffer(), kind, status), uint16(headerSize+len(payload)))
	_, _ = w.target.Write(append(be.AppendUint16(header, w.spid), w.sequence, 0)) // a failure recurs below
	_, err := w.target.Write(payload)
	w.keep(err)
}

func (w *packetWriter) keep(err error) {
	if err != nil && w.err == nil {
		w.err = gone(err)
	}
}
