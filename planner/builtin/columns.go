package builtin

import (
	"slices"
	"strings"
	"sync"

	"copyinto/grammar/dialect"
)

var columnLists sync.Map // file -> map[string][]string

// Columns lists the columns of a view such as sys.tables, named in any letter case.
// It gives nil where they are not known. The result must not be changed.
func Columns(d dialect.Dialect, view string) []string {
	file := folders[d] + "/columns.txt"
	byView, ok := columnLists.Load(file)
	if !ok {
		byView = readColumns(file)
		columnLists.Store(file, byView)
	}
	return byView.(map[string][]string)[strings.ToUpper(view)]
}

func readColumns(file string) map[string][]string {
	byView := map[string][]string{}
	view := ""
	for _, word := range words(file) {
		if name, isView := strings.CutSuffix(word, ":"); isView {
			view = strings.ToUpper(name)
			continue
		}
		byView[view] = append(byView[view], word)
	}
	return byView
}

// HasColumn reports whether the vendor's view, or its reply to a SHOW or a DESCRIBE, has a column.
func HasColumn(d dialect.Dialect, view, column string) bool {
	if view == "SHOW" || view == "DESCRIBE" {
		// These replies gain columns with most releases, all named in lower case.
		return column == strings.ToLower(column) && !strings.HasPrefix(column, "$")
	}
	return slices.ContainsFunc(Columns(d, view), func(name string) bool { return strings.EqualFold(name, column) })
}
