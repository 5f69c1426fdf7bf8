package optiontest

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"copyinto/planner/plan/option"
)

// Column is the options of one statement or file type, in a matrix of several.
type Column struct {
	title   string
	entries []entry
}

type entry struct {
	name, takes, byDefault, effect string
	ignored                        bool
}

// ColumnOf makes a column of a table of options.
func ColumnOf[T any](title string, table *option.Table[T]) Column {
	column := Column{title: title}
	for _, e := range table.Entries {
		column.entries = append(column.entries, entry{
			name: e.Name, takes: e.Takes.Description, byDefault: byDefault(&e), effect: effect(&e),
			ignored: e.NoEffect != "",
		})
	}
	return column
}

// Matrix is Manual for several tables that share most of their options.
func Matrix(t *testing.T, page, heading string, columns ...Column) {
	t.Helper()
	check(t, page, heading, matrix(columns))
}

type matrixRow struct {
	entry
	cells []string
}

// matrix has a row for each meaning of an option. A cell has the default, or a tick where there is none.
func matrix(columns []Column) string {
	var found []matrixRow
	titles := []string{"Option"}
	for c, column := range columns {
		titles = append(titles, column.title)
		for _, e := range column.entries {
			at := slices.IndexFunc(found, func(r matrixRow) bool {
				return r.name == e.name && r.takes == e.takes && (r.effect == e.effect || e.ignored)
			})
			if at < 0 {
				at = len(found)
				found = append(found, matrixRow{e, make([]string, len(columns))})
			}
			found[at].cells[c] = cmp.Or(e.byDefault, "✓")
			if found[at].effect != e.effect {
				found[at].cells[c] = e.effect
			}
		}
	}
	slices.SortStableFunc(found, func(a, b matrixRow) int { return cmp.Compare(a.name, b.name) })

	titles = append(titles, "Takes", "Effect")
	var out strings.Builder
	out.WriteString(line(titles...) + strings.Repeat("|---", len(titles)) + "|\n")
	for _, r := range found {
		out.WriteString(line(slices.Concat([]string{"`" + r.name + "`"}, r.cells, []string{r.takes, r.effect})...))
	}
	return out.String()
}
