package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"copyinto/executor/history/ledger"
	"copyinto/executor/load/digest"
	"copyinto/executor/load/wording"
	"copyinto/planner/plan/fault"
)

// records streams the rejected records of several loads, one load after another.
type records struct {
	ctx    context.Context
	ledger *ledger.Ledger
	loads  []*ledger.Load
	// ignored asks for the records whose faults were ignored, in place of the rejected ones.
	ignored bool
	// open is the load of the latest record.
	open *ledger.Rejects
}

// next returns io.EOF after the last record.
func (c *records) next() (*fault.Reject, error) {
	for c.ctx.Err() == nil {
		if c.open != nil {
			if r, err := c.open.Next(); !errors.Is(err, io.EOF) {
				return r, err
			}
		}
		if len(c.loads) == 0 {
			return nil, io.EOF
		}
		err := c.open.Close()
		switch {
		case err != nil:
		case c.ignored:
			c.open, err = c.ledger.Ignored(c.loads[0])
		default:
			c.open, err = c.ledger.Rejects(c.loads[0])
		}
		c.loads = c.loads[1:]
		if err != nil {
			return nil, err
		}
	}
	return nil, c.ctx.Err()
}

func (c *records) Close() error { return c.open.Close() }

// FirstRejects describes up to n rejected rows of the given loads, a line each, as in
// `orders.csv:3:3: "12x" is not a number (column qty)`. The lines hold the files' own text, unescaped.
func FirstRejects(l *ledger.Ledger, loadIDs []int64, n int) ([]string, error) {
	if len(loadIDs) == 0 {
		return nil, nil
	}
	wanted := slices.Sorted(slices.Values(loadIDs))
	loads, err := l.Loads(ledger.Filter{FirstID: wanted[0], Rejecting: true})
	if err != nil {
		return nil, err
	}
	c := records{ctx: context.Background(), ledger: l, loads: slices.DeleteFunc(loads, func(load *ledger.Load) bool {
		_, found := slices.BinarySearch(wanted, load.ID)
		return !found
	})}
	defer c.Close()
	var lines []string
	for len(lines) < n {
		r, err := c.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		place := fmt.Sprint("row ", r.Row)
		if len(c.open.Plan.Input.Locations) > 0 {
			line, character := r.Place(&r.Faults[0])
			place = fmt.Sprintf("%s:%d:%d", c.open.Load.Files[r.File].Name, line, character)
		}
		lines = append(lines, place+": "+wording.Describe(c.open.Plan, r, &r.Faults[0]))
	}
	return lines, nil
}

// Digest groups a load's rejected rows by cause. It is empty once they have been cleared.
func Digest(ctx context.Context, l *ledger.Ledger, load *ledger.Load) (*digest.Digest, error) {
	rejects, err := l.Rejects(load)
	if err != nil {
		return nil, err
	}
	var all digest.Digest
	return &all, rejects.Each(func(r *fault.Reject) error {
		all.Add(rejects.Plan, load.Files[r.File].Name, r)
		return ctx.Err()
	})
}
