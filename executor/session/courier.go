package session

import (
	"context"

	"copyinto/executor/files"
	"copyinto/planner/snowflake"
)

// Courier stands for a driver, which moves the files of PUT and GET itself. The statements then only say what to move.
type Courier interface {
	// Upload is told where files are to go. run.Receive takes each as it arrives.
	Upload(put *snowflake.Put)
	// Download is told which files go to a folder of the driver's.
	Download(staged []*files.File, folder string)
}

type courierKey struct{}

// WithCourier is the context of a PUT or a GET that a driver has sent.
func WithCourier(ctx context.Context, courier Courier) context.Context {
	return context.WithValue(ctx, courierKey{}, courier)
}

// CourierOf is nil where a statement moves its files itself.
func CourierOf(ctx context.Context) Courier {
	courier, _ := ctx.Value(courierKey{}).(Courier)
	return courier
}
