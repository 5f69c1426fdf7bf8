package load

import (
	"context"
	"io"

	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/planner/plan"
)

// RunSent is Run with what a client is sending in the place of files.
func RunSent(ctx context.Context, s *session.Session, p *plan.Load, stream io.Reader) (*Result, error) {
	p, err := diverted(s, p)
	if err != nil {
		return &Result{}, err
	}
	l := &fileLoad{job: newJob(ctx, s, p)}
	l.files = []*files.File{files.Sent(p.Input.Locations[0].String(), stream)}
	l.result.Listing = &files.Listing{Files: l.files}
	return l.result, l.runListed()
}
