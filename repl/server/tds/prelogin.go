package tds

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"copyinto/grammar/diag"
)

// What a side says of encryption.
const (
	encryptionOn          = 1
	encryptionUnsupported = 2
	encryptionRequired    = 3
)

// The options of PRELOGIN.
const (
	optionVersion = iota
	optionEncryption
	optionInstance
	optionThread
	optionMARS
	optionsEnd = 0xFF

	optionHeadSize = 5
)

const (
	// mostBeforeLogin bounds a message from a client that has not been admitted.
	mostBeforeLogin = 128 << 10
	tlsRecord       = 0x16
)

var errNeedsTLS = &diag.Kind{Text: "an address beyond loopback takes only encrypted connections"}

// greet answers PRELOGIN and starts TLS as the client asks. It leaves the next message begun.
func (c *connection) greet(ctx context.Context) error {
	first, err := c.in.source.Peek(1)
	if err != nil {
		return gone(err)
	}
	isEncrypted := first[0] == tlsRecord // TDS 8 starts with TLS itself
	if isEncrypted {
		config := c.tlsConfig()
		config.NextProtos = []string{"tds/8.0"}
		if err := c.startTLS(ctx, &tlsCarrier{Conn: c.socket, in: c.in}, config); err != nil {
			return err
		}
	}
	if err := c.in.next(); err != nil {
		return err
	}
	if c.in.kind == kindPrelogin {
		if isEncrypted, err = c.answerPrelogin(ctx, isEncrypted); err != nil {
			return err
		}
		if err := c.in.next(); err != nil {
			return err
		}
	}
	if c.endpoint.Public && !isEncrypted {
		return errNeedsTLS.New()
	}
	return nil
}

// answerPrelogin never offers to encrypt the login alone, which no client insists on.
func (c *connection) answerPrelogin(ctx context.Context, isStrict bool) (isEncrypted bool, err error) {
	message, err := c.in.whole(mostBeforeLogin)
	if err != nil {
		return false, err
	}
	asked, err := encryptionAsked(message)
	if err != nil {
		return false, err
	}
	answer := byte(encryptionUnsupported)
	switch {
	case isStrict:
	case asked == encryptionOn, asked == encryptionRequired:
		answer = encryptionOn
	case c.endpoint.Public:
		answer = encryptionRequired
	}
	c.out.data = appendPrelogin(c.out.data, [][]byte{
		optionVersion: append(c.version(), 0, 0), optionEncryption: {answer}, optionInstance: {0}, optionThread: {},
		optionMARS: {0},
	})
	if err := c.out.end(kindReply); err != nil || answer == encryptionUnsupported || asked == encryptionUnsupported {
		return isStrict, err
	}
	config := c.tlsConfig()
	config.MaxVersion = tls.VersionTLS12 // clients cannot tell where a later handshake ends
	return true, c.startTLS(ctx, &tlsCarrier{Conn: c.socket, in: c.in, out: c.out}, config)
}

func encryptionAsked(message []byte) (byte, error) {
	for heads := message; len(heads) >= optionHeadSize && heads[0] != optionsEnd; heads = heads[optionHeadSize:] {
		if offset := int(be.Uint16(heads[1:])); heads[0] == optionEncryption && offset < len(message) {
			const withoutFlags = 0x0F
			return message[offset] & withoutFlags, nil
		}
	}
	return 0, malformed("PRELOGIN does not say whether to encrypt")
}

func appendPrelogin(dst []byte, options [][]byte) []byte {
	var data []byte
	for i, option := range options {
		offset := len(options)*optionHeadSize + 1 + len(data)
		dst = be.AppendUint16(be.AppendUint16(append(dst, byte(i)), uint16(offset)), uint16(len(option)))
		data = append(data, option...)
	}
	return append(append(dst, optionsEnd), data...)
}

func (c *connection) startTLS(ctx context.Context, carrier *tlsCarrier, config *tls.Config) error {
	secured := tls.Server(carrier, config)
	err := secured.HandshakeContext(ctx)
	carrier.out = nil
	c.in, c.out = newPacketReader(secured), newPacketWriter(secured)
	if err != nil {
		c.out.keep(err) // there is no way left to tell the client
		return fmt.Errorf("TLS failed; a client must trust the server's certificate, %s: %s",
			c.certificate.File, err.Error())
	}
	return nil
}

// tlsCarrier is the socket under TLS. Until TDS 8, the handshake travels inside PRELOGIN packets.
type tlsCarrier struct {
	net.Conn
	in *packetReader
	// out is nil once records travel bare.
	out *packetWriter
}

func (t *tlsCarrier) Read(p []byte) (int, error) {
	if t.out == nil {
		return t.in.source.Read(p)
	}
	for {
		if n, err := t.in.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		if err := t.in.next(); err != nil {
			return 0, err
		}
	}
}

func (t *tlsCarrier) Write(p []byte) (int, error) {
	if t.out == nil {
		return t.Conn.Write(p)
	}
	t.out.data = append(t.out.data, p...)
	return len(p), t.out.end(kindPrelogin)
}
