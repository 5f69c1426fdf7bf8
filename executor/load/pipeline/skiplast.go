package pipeline

import (
	"context"
	"errors"
	"io"
	"math"

	"copyinto/executor/files"
	"copyinto/planner/plan"
)

// lastRecordToKeep scans a file beforehand, converting nothing, to find where its last few records that are not blank
// begin.
func lastRecordToKeep(ctx context.Context, e *engine, file *files.File) (int64, error) {
	counting, count := &plan.Load{Format: e.plan.Format}, e.plan.Format.Delimited.SkipLast
	counting.Format.Delimited.SkipLast = 0
	r, err := Start(ctx, Config{Plan: counting, Files: []*files.File{file}, ChunkSize: e.ChunkSize, Workers: e.Workers})
	if err != nil {
		return 0, err
	}
	defer r.Close()
	// latest holds the numbers of the last few records, and of the one before them.
	var latest []int64
	for number := int64(0); ; {
		event, err := r.Next(math.MaxInt32)
		passed := int64(event.To - event.From)
		switch {
		case errors.Is(err, io.EOF):
			return latest[0], nil
		case err != nil:
			return 0, err
		case event.Kind == FileStart:
			number, latest = event.Info.Skipped, []int64{event.Info.Skipped}
		case event.Kind == Blank:
			number++
		case event.Kind == Rejected && event.Reject.Row > 0:
			passed = 1
		}
		for back := min(passed-1, count); back >= 0; back-- {
			latest = append(latest, number+passed-back)
		}
		number, latest = number+passed, latest[max(int64(len(latest))-1-count, 0):]
	}
}
