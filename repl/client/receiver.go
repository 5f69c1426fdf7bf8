package client

import (
	"context"

	"copyinto/executor/session"
)

type receiverKey struct{}

// showingTo is the context of scripts whose results and messages go to a receiver other than the console.
func showingTo(ctx context.Context, receiver session.Receiver) context.Context {
	return context.WithValue(ctx, receiverKey{}, receiver)
}

// receiver is where the results and messages of the running script go.
func (c *Client) receiver(ctx context.Context) session.Receiver {
	if c.checker != nil {
		return session.Silence{}
	}
	if receiver, given := ctx.Value(receiverKey{}).(session.Receiver); given {
		return receiver
	}
	return c.Receiver(ctx)
}

// Receiver shows the user the results and messages of work that ends with ctx.
func (c *Client) Receiver(ctx context.Context) session.Receiver {
	c.brief.Context = ctx
	return c.brief
}
