package sqlite

import (
	"errors"
	"slices"
)

// Releases gathers what must be undone when a piece of work ends: spools, snapshots and settings.
type Releases []func() error

// Add registers a release.
func (r *Releases) Add(release func() error) { *r = append(*r, release) }

// Keep registers the release of what has been made, unless that has failed.
func (r *Releases) Keep(release func() error, err error) error {
	if err == nil {
		r.Add(release)
	}
	return err
}

// KeepSpool is Keep for a spool.
func (r *Releases) KeepSpool(spool *Spool, err error) (*Spool, error) {
	return spool, r.Keep(spool.Release, err)
}

// Run runs the releases, last to first, and forgets them.
func (r *Releases) Run() (err error) {
	for _, release := range slices.Backward(*r) {
		err = errors.Join(err, release())
	}
	*r = nil
	return err
}
