package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"copyinto/executor/history"
	"copyinto/executor/session"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// errorsShownWhole is the longest list of errors that a terminal gets row by row.
const errorsShownWhole = 10

// These are places among history.ErrorColumns.
const (
	errorText     = 0
	errorFile     = 1
	errorLine     = 2
	errorCategory = 5
	errorCode     = 6
	errorColumn   = 8
)

// errorKey is what the errors of one cause share.
type errorKey struct{ category, code, column string }

// errorGroup is the errors of one cause, and the first of them.
type errorGroup struct {
	count int64
	first []value.Value
}

// ResultSet groups a long list of VALIDATE's errors on a terminal. It goes by the result's columns, so the query's
// conditions count, and a query that picks its own columns gets its rows.
func (b *Brief) ResultSet(columns []rows.Column, cursor rows.Cursor, settings value.Settings) (int64, error) {
	if !b.ShowsTables() || !slices.EqualFunc(columns, history.ErrorColumns(), hasSameName) {
		return b.Console.ResultSet(columns, cursor, settings)
	}
	var count int64
	var firstRows [][]value.Value
	var groups []*errorGroup
	groupOf := map[errorKey]*errorGroup{}
	err := rows.Each(cursor, func(row []value.Value) error {
		count++
		if count <= errorsShownWhole {
			firstRows = append(firstRows, rows.Clone(row))
		}
		key := errorKey{row[errorCategory].Text(), textOf(row[errorCode]), row[errorColumn].Text()}
		if groupOf[key] == nil {
			key = errorKey{strings.Clone(key.category), strings.Clone(key.code), strings.Clone(key.column)}
			groupOf[key] = &errorGroup{first: rows.Clone(row)}
			groups = append(groups, groupOf[key])
		}
		groupOf[key].count++
		return nil
	})
	switch {
	case err != nil:
		return count, err
	case count <= errorsShownWhole:
		return b.Console.ResultSet(columns, rows.Slice(firstRows), settings)
	}
	b.showErrorGroups(groups, count)
	return count, nil
}

func hasSameName(a, b rows.Column) bool { return a.Name == b.Name }

// textOf is for a whole number or a text, since a table may have the names of these columns and other types.
func textOf(v value.Value) string {
	if v.Class() == value.IntClass {
		return fmt.Sprint(v.Int())
	}
	return v.Text()
}

func (c *Console) showErrorGroups(groups []*errorGroup, count int64) {
	slices.SortStableFunc(groups, func(a, b *errorGroup) int { return cmp.Compare(b.count, a.count) })
	var files []string
	for _, group := range groups {
		files = append(files, group.first[errorFile].Text())
	}
	folder := SharedFolder(files)
	var cells [][]string
	for _, group := range groups {
		first := group.first
		place := strings.TrimPrefix(first[errorFile].Text(), folder)
		if line := textOf(first[errorLine]); line != "" {
			place += ":" + line
		}
		column := ownName(first[errorColumn].Text())
		cells = append(cells, []string{humanize.Comma(group.count), column, first[errorText].Text(), place})
	}
	c.Text(session.Count(count, "error") + ", by cause, with the first of each:")
	c.Text(strings.Join(c.grid(causeColumns, cells, "  ", widthOr(c.Style.Width)), "\n"))
	c.Hint("name the columns to select, or use .mode vertical, to see every row")
}

// ownName takes QTY from "ORDERS"["QTY":4].
func ownName(column string) string {
	_, within, _ := strings.Cut(column, `["`)
	if end := strings.LastIndex(within, `":`); end >= 0 {
		return within[:end]
	}
	return column
}
