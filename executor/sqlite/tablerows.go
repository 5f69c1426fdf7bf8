package sqlite

import (
	"context"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// EachRow visits a table's rows, with NULL for each computed column. A row is valid only during its visit.
func (db *DB) EachRow(ctx context.Context, t *catalog.Table, visit func(row []value.Value) error) error {
	stored, row := StoredColumns(t), make([]value.Value, len(t.Columns))
	return db.Each(ctx, "SELECT "+ColumnList(t, "", stored)+" FROM "+t.SQL(), func(values []value.Value) error {
		for field, column := range stored {
			row[column] = values[field]
		}
		return visit(row)
	})
}
