package sqlite

import (
	"context"
	"slices"
	"strings"

	"copyinto/planner/value"
)

// valuesPerStatement is where binding more values at once stops paying.
const valuesPerStatement = 1024

// RowsPerStatement is how many rows of this width one INSERT should take.
func RowsPerStatement(width int) int { return max(1, min(valuesPerStatement/width, 128)) }

// Values is the SQL of so many rows, each written as row, such as "(?, ?)".
func Values(row string, n int) string { return " VALUES " + row + strings.Repeat(","+row, n-1) }

// Parameters is the SQL of a list of n values, such as "(?,?)".
func Parameters(n int) string { return "(?" + strings.Repeat(",?", n-1) + ")" }

// InsertAll adds rows of so many values each to a table that has no constraints to explain.
func (db *DB) InsertAll(table string, width int, values []value.Value) error {
	for some := range slices.Chunk(values, RowsPerStatement(width)*width) {
		insert := "INSERT OR FAIL INTO " + table + Values(Parameters(width), len(some)/width)
		if err := db.Do(context.Background(), insert, some...); err != nil {
			return err
		}
	}
	return nil
}
