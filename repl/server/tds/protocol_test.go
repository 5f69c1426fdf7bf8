package tds

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"copyinto/executor/format/tabular"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
)

// rawClient sends what no driver would.
type rawClient struct {
	t      *testing.T
	socket net.Conn
	in     *packetReader
	out    *packetWriter
}

func dial(t *testing.T, address string) *rawClient {
	socket := must.Get(new(net.Dialer).DialContext(t.Context(), "tcp", address))
	t.Cleanup(func() { _ = socket.Close() })
	must.Do(socket.SetDeadline(time.Now().Add(2 * time.Minute)))
	return &rawClient{t, socket, newPacketReader(socket), newPacketWriter(socket)}
}

func loginMessage(version uint32) []byte {
	const fixedSize, passwordAt = 94, 44
	message := make([]byte, fixedSize)
	le.PutUint32(message[4:], version)
	le.PutUint16(message[passwordAt:], fixedSize)
	le.PutUint16(message[passwordAt+2:], uint16(len(password)))
	for _, b := range tabular.AppendText(nil, password) {
		message = append(message, (b<<4|b>>4)^0xA5)
	}
	return message
}

func connect(t *testing.T, address string) *rawClient {
	c := dial(t, address)
	c.send(kindLogin, loginMessage(0x74000004))
	c.hears("Changed database context")
	return c
}

func (c *rawClient) send(kind byte, message []byte) {
	c.out.data = append(c.out.data, message...)
	must.Do(c.out.end(kind))
}

var noHeaders = []byte{4, 0, 0, 0}

func batchOf(sql string) []byte { return tabular.AppendText(slices.Clone(noHeaders), sql) }

func (c *rawClient) reply() []byte {
	must.Do(c.in.next())
	return must.Get(c.in.whole(mostRequest))
}

// hears checks that the next reply holds a text.
func (c *rawClient) hears(text string) {
	c.t.Helper()
	if reply := c.reply(); !bytes.Contains(reply, tabular.AppendText(nil, text)) {
		c.t.Errorf("the reply lacks %q: %q", text, bytes.ReplaceAll(reply, []byte{0}, nil))
	}
}

func (c *rawClient) runs(sql, text string) {
	c.t.Helper()
	c.send(kindBatch, batchOf(sql))
	c.hears(text)
}

func (c *rawClient) isDropped(cause string) {
	c.t.Helper()
	c.hears(cause)
	if err := c.in.next(); !errors.Is(err, errGone) {
		c.t.Errorf("after %q the connection gives %v", cause, err)
	}
}

func packet(kind, status byte, payload ...byte) []byte {
	size := be.AppendUint16(nil, uint16(headerSize+len(payload)))
	return slices.Concat([]byte{kind, status}, size, make([]byte, 4), payload)
}

func callOf(number byte, arguments ...byte) []byte {
	return slices.Concat(noHeaders, []byte{0xFF, 0xFF, number, 0, 0, 0}, arguments)
}

func TestMalformedMessageEndsOnlyItsConnection(t *testing.T) {
	t.Parallel()
	s := &served{dialect: dialect.SQLServer}
	address := s.listen(t)
	bystander := connect(t, address)
	bystander.runs("CREATE TABLE t (n int); PRINT 'made'", "made")
	for cause, sent := range map[string][]byte{
		"a packet cannot have 4 bytes":     {kindBatch, statusLast, 0, 4, 0, 0, 0, 0},
		"a packet cannot have 65535 bytes": {kindBatch, statusLast, 0xFF, 0xFF, 0, 0, 0, 0},
		"no request has the type 0x55":     packet(0x55, statusLast),
		"stands in a message of type 0x01": slices.Concat(packet(kindBatch, 0, 1), packet(kindCall, statusLast)),
		"headers cannot have 0 bytes":      packet(kindBatch, statusLast, 0, 0, 0, 0),
		"half a character":                 packet(kindBatch, statusLast, append(batchOf("SELECT 1"), 0)...),
		"follow no INSERT BULK":            packet(kindBulkRows, statusLast, tabular.TokenDone),
		"no procedure has the number 99":   packet(kindCall, statusLast, callOf(99)...),
		"no type has the code 0x00":        packet(kindCall, statusLast, callOf(10, 0, 0, 0)...),
		"it ends too soon":                 packet(kindCall, statusLast, callOf(10, 0, 0, 0x26, 4, 4, 1)...),
	} {
		c := connect(t, address)
		c.runs("BEGIN TRAN; INSERT INTO t VALUES (1); PRINT 'written'", "written")
		must.Get(c.socket.Write(sent))
		c.isDropped(cause)
		if !strings.Contains(s.log.String(), cause) {
			t.Errorf("the log lacks %q", cause)
		}
	}
	bystander.runs("INSERT INTO t VALUES (2); SELECT CONCAT(N'sum ', sum(n)) FROM t", "sum 2")
}

func TestRefusalsBeforeLogin(t *testing.T) {
	t.Parallel()
	address := (&served{dialect: dialect.SQLServer}).listen(t)
	for cause, sent := range map[string]func(*rawClient){
		"stands where the login should": func(c *rawClient) { c.send(kindBatch, batchOf("SELECT 1")) },
		"exceeds the limit of 128 KiB":  func(c *rawClient) { c.send(kindLogin, make([]byte, 2*mostBeforeLogin)) },
		"TDS_Version=7.4":               func(c *rawClient) { c.send(kindLogin, loginMessage(0x71000001)) },
		"whether to encrypt":            func(c *rawClient) { c.send(kindPrelogin, []byte{optionsEnd}) },
	} {
		c := dial(t, address)
		sent(c)
		c.isDropped(cause)
	}
}

func TestBeyondLoopbackNeedsTLS(t *testing.T) {
	t.Parallel()
	address := (&served{dialect: dialect.SQLServer, isPublic: true}).listen(t)
	c := dial(t, address)
	c.send(kindPrelogin, appendPrelogin(nil, [][]byte{optionVersion: {}, optionEncryption: {encryptionUnsupported}}))
	if answer := must.Get(encryptionAsked(c.reply())); answer != encryptionRequired {
		t.Errorf("encryption is %d", answer)
	}
	c.send(kindLogin, loginMessage(0x74000004))
	c.isDropped("only encrypted connections")
}

// oneRow is a bulk copy of one int.
var oneRow = []byte{tabular.TokenColumns, 1, 0, 0, 0, 0, 0, 9, 0, 0x26, 4, 0, tabular.TokenRow, 4, 7, 0, 0, 0}

func TestBulkCopyThatDoesNotEndLoadsNothing(t *testing.T) {
	t.Parallel()
	address := (&served{dialect: dialect.SQLServer}).listen(t)
	reader := connect(t, address)
	reader.runs("CREATE TABLE t (n int)", "")
	attention := packet(kindAttention, statusLast)
	acknowledges := func(c *rawClient) {
		if reply := c.reply(); !bytes.Equal(reply, done{status: doneAttention}.append(nil)) {
			t.Errorf("an attention gets % X", reply)
		}
	}
	for _, giveUp := range []func(*rawClient){
		func(c *rawClient) { c.runs("DELETE FROM t", "Bulk load data was expected but not sent") },
		func(c *rawClient) {
			must.Get(c.socket.Write(attention))
			acknowledges(c)
		},
		func(c *rawClient) {
			must.Get(c.socket.Write(slices.Concat(packet(kindBulkRows, 0, oneRow...), attention)))
			c.reply()
			acknowledges(c)
		},
		func(c *rawClient) {
			must.Get(c.socket.Write(packet(kindBulkRows, statusLast|statusDiscard, oneRow...)))
			c.reply()
		},
		func(c *rawClient) {
			c.send(kindBulkRows, append(slices.Clone(oneRow), 0x55))
			c.isDropped("where a row should start")
		},
		func(c *rawClient) {
			must.Get(c.socket.Write(packet(kindBulkRows, 0, oneRow...)))
			must.Do(c.socket.(*net.TCPConn).CloseWrite())
			_ = c.in.next() // waits until the server is done with it
		},
	} {
		c := connect(t, address)
		c.runs("INSERT BULK t (n int)", "")
		giveUp(c)
	}
	reader.runs("INSERT BULK t (n int)", "")
	reader.send(kindBulkRows, oneRow)
	reader.reply()
	reader.runs("SELECT CONCAT(N'sum ', sum(n)) FROM t", "sum 7")
}

func TestStatementsEndAsTheServersDo(t *testing.T) {
	t.Parallel()
	c := connect(t, (&served{dialect: dialect.SQLServer}).listen(t))
	c.runs("CREATE TABLE t (n int)", "")
	c.runs("USE master", "Changed database context to 'master'")
	c.runs("CREATE PROCEDURE p AS UPDATE t SET n = 0", "")
	for sql, want := range map[string][]done{
		"INSERT INTO t VALUES (1), (2); EXEC p; DELETE FROM t": {
			{status: doneMore | doneCounted, command: commandInsert, count: 2},
			{token: tokenDoneInProcedure, status: doneMore | doneCounted, command: commandUpdate, count: 2},
			{token: tokenDoneProcedure, status: doneMore, command: commandExecute},
			{status: doneCounted, command: commandDelete, count: 2},
		},
		"SET NOCOUNT ON; DELETE FROM t; SET NOCOUNT OFF": {{}},
	} {
		var tokens []byte
		for _, d := range want {
			tokens = d.append(tokens)
		}
		c.send(kindBatch, batchOf(sql))
		if reply := c.reply(); !bytes.Equal(reply, tokens) {
			t.Errorf("%s gets % X", sql, reply)
		}
	}
}

func TestAttentionKeepsTheTransactionUnlessItAborts(t *testing.T) {
	t.Parallel()
	c := connect(t, (&served{dialect: dialect.SQLServer}).listen(t))
	for _, test := range [][2]string{{"OFF", "depth 1"}, {"ON", "depth 0"}} {
		c.runs("SET XACT_ABORT "+test[0]+"; BEGIN TRAN", "")
		c.send(kindBatch, batchOf("WAITFOR DELAY '01:00:00'"))
		c.send(kindAttention, nil)
		c.reply()
		c.reply()
		c.runs("PRINT CONCAT('depth ', @@TRANCOUNT)", test[1])
	}
}

// FuzzRequests takes a client's bytes through every decoder, and runs nothing.
func FuzzRequests(f *testing.F) {
	f.Add(packet(kindLogin, statusLast, loginMessage(0x74000004)...))
	f.Add(packet(kindPrelogin, statusLast, appendPrelogin(nil, [][]byte{{}, {encryptionOn}})...))
	f.Add(packet(kindTransaction, statusLast, 4, 0, 0, 0, requestCommit, 0, 2, 'a', 0, 1, 2, 0))
	f.Add(slices.Concat(packet(kindCall, 0, callOf(10, 0, 1, 0xE7, 4, 0, 9, 4, 0xD0, 0, 0x34, 2, 0, 'a', 0)...),
		packet(kindCall, statusLast, 2, '@', 0, 'a', 0, 0, 0x6A, 5, 5, 2, 2, 1, 9, nextCall)))
	f.Fuzz(func(t *testing.T, sent []byte) {
		in := newPacketReader(bytes.NewReader(sent))
		for in.next() == nil {
			message, err := in.whole(mostBeforeLogin)
			if len(message) > len(sent) {
				t.Fatal("a message is longer than its packets")
			}
			if err != nil {
				return
			}
			_, _ = encryptionAsked(message)
			_, _ = parseLogin(message)
			body := tabular.NewReader(message)
			skipHeaders(body)
			if in.kind == kindTransaction {
				_, _ = transactionSQL(body)
			}
			for err == nil && body.More() {
				_, err = readCall(body, dialect.SQLServer)
			}
		}
	})
}
