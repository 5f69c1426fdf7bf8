//go:build !sqlite_vtable

package sqlite

import (
	"context"

	"copyinto/planner/value/rows"
)

// Streams reports whether Stream reads only the rows that SQL asks for.
const Streams = false

// virtualTables is empty, as the driver has virtual tables only under the tag sqlite_vtable.
type virtualTables struct{}

func (virtualTables) stream(ctx context.Context, db *DB, name string, source *rows.Source) (func() error, error) {
	spool, err := db.Spool(ctx, name, source)
	return spool.Release, err
}
