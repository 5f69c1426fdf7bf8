package session

import (
	"context"
	"io"
)

// BulkSender is a client that can send the rows of an INSERT BULK.
type BulkSender interface {
	// AskForRows tells the client that the statement is sound, and waits until the rows start to arrive.
	AskForRows(ctx context.Context) (io.Reader, error)
}

type bulkSenderKey struct{}

// WithBulkSender is the context of a batch that comes from such a client.
func WithBulkSender(ctx context.Context, sender BulkSender) context.Context {
	return context.WithValue(ctx, bulkSenderKey{}, sender)
}

// BulkSenderOf is nil for a batch that has none.
func BulkSenderOf(ctx context.Context) BulkSender {
	sender, _ := ctx.Value(bulkSenderKey{}).(BulkSender)
	return sender
}
