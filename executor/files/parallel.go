package files

import (
	"cmp"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"copyinto/executor/cores"
)

// inParallel calls work with each number below n, on every core. A core stops at its first error.
func inParallel(n int, work func(i int) error) error {
	var next atomic.Int64
	share := func() error {
		for {
			i := int(next.Add(1) - 1)
			if i >= n {
				return nil
			}
			if err := work(i); err != nil {
				return err
			}
		}
	}
	var helpers errgroup.Group
	for range min(n, cores.Count()) - 1 {
		helpers.Go(share)
	}
	return cmp.Or(share(), helpers.Wait())
}
