package tds

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"copyinto/executor"
	"copyinto/executor/format/tabular"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/repl/server"
)

const (
	loginTime = 30 * time.Second
	// partingTime is how long a client that is dropped has to read why.
	partingTime = time.Second
	// mostRequest is the server's own limit at the usual size of packet.
	mostRequest = 256 << 20
)

// connection is one client. A second goroutine listens to it, so that an attention can stop what runs.
type connection struct {
	*protocol
	socket net.Conn
	in     *packetReader
	out    *packetWriter
	login  login
	// session is nil until the client has been admitted.
	session *server.Session

	requests chan *request
	// held is a request that came while a statement waited for another.
	held *request

	told     told
	prepared preparedStatements
	// undone is nil unless the latest request was a rollback that an ODBC client may have sent on its way out.
	undone *undoneWork
}

// request is a message from a client that has been admitted.
type request struct {
	kind, status byte
	// ctx ends at an attention.
	ctx  context.Context
	body []byte
	// err is why the message could not be read.
	err error
	// read is for the rows of a bulk copy, which are left in the packetReader. It hands that back when it is closed.
	read chan struct{}
}

func (p *protocol) serve(ctx context.Context, socket net.Conn) {
	c := &connection{protocol: p, socket: socket, in: newPacketReader(socket), out: newPacketWriter(socket)}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })() // only to end the waits
	err := p.server.Guard(func() error { return c.converse(ctx) })
	if closing := c.closeSession(); closing != nil {
		p.server.Note("a TDS session could not be closed: " + closing.Error())
	}
	if !errors.Is(err, errGone) && ctx.Err() == nil {
		c.drop(diag.From(err))
	}
}

func (c *connection) closeSession() error {
	if c.session == nil {
		return nil
	}
	if c.undone != nil {
		c.session.Abandon(c.undone.loads)
		c.undone = nil
	}
	return c.session.Close()
}

// drop tells the client and the log why the connection ends.
func (c *connection) drop(cause *diag.Error) {
	c.server.Note("a TDS connection was dropped: " + c.wording(cause).Text)
	_ = c.socket.SetDeadline(time.Now().Add(partingTime)) // nothing more can be done about any failure here
	c.out.data = c.out.data[:0]
	r := c.newReply()
	r.Failure(cause)
	_ = r.send()
	if socket, isTCP := c.socket.(*net.TCPConn); isTCP {
		// To close with input unread would reset the connection, and lose the message.
		_ = socket.CloseWrite()
		_, _ = io.Copy(io.Discard, socket)
	}
}

// converse returns why the connection ends.
func (c *connection) converse(ctx context.Context) error {
	if err := c.admit(ctx); err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	c.requests = make(chan *request)
	go c.listen(ctx)
	for {
		next := c.held
		if next == nil {
			next = <-c.requests
		}
		c.held = nil
		if next == nil {
			return errGone
		}
		if err := c.answer(next); err != nil {
			return err
		}
	}
}

func (c *connection) admit(ctx context.Context) error {
	if err := c.socket.SetDeadline(time.Now().Add(loginTime)); err != nil {
		return gone(err)
	}
	if err := c.greet(ctx); err != nil {
		return err
	}
	if err := c.logIn(ctx); err != nil {
		return err
	}
	return c.socket.SetDeadline(time.Time{})
}

// listen passes on requests until the connection ends. An attention or a failure first stops the latest.
func (c *connection) listen(ctx context.Context) {
	defer close(c.requests)
	running, stop := context.WithCancel(ctx)
	for {
		next := c.readRequest()
		hasFailed := next.err != nil && !errors.Is(next.err, errWithdrawn)
		next.ctx = running
		if next.kind == kindAttention || hasFailed {
			stop()
			running, stop = context.WithCancel(ctx)
		}
		if !c.pass(ctx, next) || hasFailed {
			stop()
			return
		}
	}
}

func (c *connection) readRequest() *request {
	if err := c.in.next(); err != nil {
		return &request{err: err}
	}
	next := &request{kind: c.in.kind, status: c.in.status}
	if next.kind == kindBulkRows {
		next.read = make(chan struct{})
	} else {
		next.body, next.err = c.in.whole(mostRequest)
	}
	return next
}

// pass hands a request over, and reports whether the connection goes on.
func (c *connection) pass(ctx context.Context, next *request) bool {
	select {
	case c.requests <- next:
	case <-ctx.Done():
		return false
	}
	if next.read == nil {
		return true
	}
	select {
	case <-next.read:
		return true
	case <-ctx.Done():
		return false
	}
}

// answer returns only an error that ends the connection.
func (c *connection) answer(next *request) error {
	r := c.newReply()
	r.ctx = next.ctx
	switch {
	case errors.Is(next.err, errWithdrawn):
		r.hold(done{status: doneError})
		return r.end()
	case next.err != nil:
		return next.err
	case next.kind == kindAttention:
		r.hold(done{status: doneAttention})
		return r.end()
	case next.kind == kindBulkRows:
		return malformed("the rows of a bulk copy follow no INSERT BULK")
	case next.kind != kindBatch && next.kind != kindCall && next.kind != kindTransaction:
		return malformed("no request has the type 0x%02X", next.kind)
	}
	if err := c.resetIfAsked(next, r); err != nil {
		return err
	}
	c.undone = nil
	body := tabular.NewReader(next.body)
	skipHeaders(body)
	switch {
	case body.Err() != nil:
		return body.Err()
	case next.kind == kindCall:
		return c.runCalls(body, r)
	case next.kind == kindTransaction:
		return c.runTransactionRequest(body, r)
	}
	return c.runBatch(body.Rest(), r)
}

// skipHeaders passes over what a client says of its transaction, which the session knows.
func skipHeaders(body *tabular.Reader) {
	const sizeOfSize = 4
	size := body.Uint(sizeOfSize)
	if size < sizeOfSize {
		body.Fail("a request's headers cannot have %d bytes", size)
		return
	}
	body.Bytes(size - sizeOfSize)
}

// resetIfAsked gives a pooled connection a new session.
func (c *connection) resetIfAsked(next *request, r *reply) error {
	switch {
	case next.status&(statusReset|statusResetKeepTransaction) == 0:
		return nil
	case next.status&statusResetKeepTransaction != 0 && c.told.transaction != 0:
		return diag.NotSupported.New("resetting a connection and keeping its transaction")
	}
	return c.reset(r)
}

// reset ends the connection if it fails, since no session is left.
func (c *connection) reset(r *reply) error {
	if err := c.closeSession(); err != nil {
		return err
	}
	r.announce(changeReset, []byte{0}, []byte{0})
	return c.openSession(context.WithoutCancel(r.ctx))
}

func (c *connection) runBatch(encoded []byte, r *reply) error {
	if len(encoded)%2 != 0 {
		return malformed("a batch has half a character")
	}
	copying := &bulkCopy{connection: c, reply: r}
	ctx := session.WithBulkSender(r.ctx, copying)
	ended := c.session.Run(ctx, executor.SQL(tabular.Text(encoded)), nil, r)
	return copying.finish(ended)
}

// conclude tells of the error that ended a batch or a call, if any.
func (c *connection) conclude(ended error, r *reply) {
	if ended != nil {
		r.Failure(diag.From(ended))
	}
	isCancelled := ended != nil && r.ctx.Err() != nil
	if isCancelled && c.session.Scope.Parameters["XACT_ABORT"] == "ON" {
		if err := c.runOwn(context.WithoutCancel(r.ctx), "IF @@TRANCOUNT > 0 ROLLBACK"); err != nil {
			c.server.Note("a cancelled transaction could not be rolled back: " + err.Error())
		}
	}
}
