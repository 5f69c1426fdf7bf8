package tds

import (
	"context"
	"errors"
	"io"

	"copyinto/grammar/diag"
)

var errRowsNotSent = diag.ServerKind(4022, 1, diag.ReachBatch,
	"Bulk load data was expected but not sent. The batch will be terminated.")

// bulkCopy hands a batch the rows of its INSERT BULK. The statement then spans two requests:
// the batch is answered at once, and what the statement comes to is the reply to the rows.
type bulkCopy struct {
	*connection
	reply *reply
	// rows is nil unless they are being read.
	rows *request
}

// AskForRows implements session.BulkSender.
func (b *bulkCopy) AskForRows(context.Context) (io.Reader, error) {
	if err := b.release(); err != nil {
		return nil, err
	}
	if err := b.reply.end(); err != nil {
		return nil, err
	}
	switch next := <-b.requests; {
	case next == nil:
		return nil, errGone
	case next.kind == kindBulkRows:
		b.rows = next
		return b.in, nil
	case next.kind == kindAttention, next.err != nil:
		b.held = next
		return nil, errWithdrawn
	}
	return nil, errRowsNotSent.New()
}

// release reads what a failed load has left of the rows, since the client hears nothing until it has sent them all.
func (b *bulkCopy) release() error {
	if b.rows == nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, b.in); err != nil && !errors.Is(err, errWithdrawn) {
		return err
	}
	close(b.rows.read)
	b.rows = nil
	return nil
}

// finish ends the reply to a batch, which need not have had a bulk copy.
func (b *bulkCopy) finish(ended error) error {
	b.conclude(ended, b.reply)
	if b.reply.broken != nil {
		return b.reply.broken
	}
	if err := b.release(); err != nil {
		return err
	}
	if b.held != nil { // the batch has had its reply, and no rows have asked for another
		b.out.data = b.out.data[:0]
		return nil
	}
	return b.reply.end()
}
