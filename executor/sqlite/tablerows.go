package sqlite

import (
	"context"
	"encoding/json"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// EachRow visits a table's rows, with NULL for each computed column. A row is valid only during its visit.
func (db *DB) EachRow(ctx context.Context, t *catalog.Table, visit func(row []value.Value) error) error {
	return db.eachRow(ctx, t, "", visit)
}

const afterID = " WHERE " + catalog.RowID + " > ?1"

// EachRowAfter is EachRow for the rows whose ids are above this one.
func (db *DB) EachRowAfter(ctx context.Context, t *catalog.Table, id int64, visit func(row []value.Value) error) error {
	return db.eachRow(ctx, t, afterID, visit, value.OfInt(id))
}

// EachRowOf is EachRow for the rows that have these ids.
func (db *DB) EachRowOf(ctx context.Context, t *catalog.Table, ids []int64, visit func(row []value.Value) error) error {
	list, err := json.Marshal(ids)
	if err != nil {
		return err
	}
	const listed = " WHERE " + catalog.RowID + " IN (SELECT value FROM json_each(?1))"
	return db.eachRow(ctx, t, listed, visit, value.OfText(string(list)))
}

func (db *DB) eachRow(
	ctx context.Context, t *catalog.Table, where string, visit func(row []value.Value) error, args ...value.Value,
) error {
	stored, row := StoredColumns(t), make([]value.Value, len(t.Columns))
	return db.Each(ctx, "SELECT "+ColumnList(t, "", stored)+" FROM "+t.SQL()+where, func(values []value.Value) error {
		for field, column := range stored {
			row[column] = values[field]
		}
		return visit(row)
	}, args...)
}

// DeleteAfter removes the rows whose ids are above this one, with no regard to foreign keys.
func (db *DB) DeleteAfter(ctx context.Context, t *catalog.Table, id int64) error {
	return db.Do(ctx, "DELETE FROM "+t.SQL()+afterID, value.OfInt(id))
}

// Extent counts some of a table's rows. LastID is the highest of their ids, or 0 if there are none.
type Extent struct{ Count, LastID int64 }

// Extent measures the rows with ids up to this one. It reads only the others, as SQLite counts a table by its pages.
func (db *DB) Extent(ctx context.Context, t *catalog.Table, id int64) (Extent, error) {
	count := "(SELECT count(*) FROM " + t.SQL()
	last := "(SELECT max(" + catalog.RowID + ") FROM " + t.SQL() + " WHERE " + catalog.RowID + " <= ?1)"
	row, err := db.Row(ctx, "SELECT "+count+") - "+count+afterID+"), "+last, value.OfInt(id))
	if err != nil {
		return Extent{}, err
	}
	return Extent{row[0].Int(), row[1].Int()}, nil
}
