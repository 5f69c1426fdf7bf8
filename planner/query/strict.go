package query

import (
	"strconv"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

var (
	errUnnamedColumn = &diag.Kind{TSQL: diag.Binding(8155, 16,
		"No column name was specified for column {1} of '{2}'.")}
	errRepeatedColumn = &diag.Kind{TSQL: diag.Binding(8156, 16,
		"The column '{1}' was specified multiple times for '{2}'.")}
	errInnerOrder = &diag.Kind{TSQL: diag.Binding(1033, 15,
		"The ORDER BY clause is invalid in views, inline functions, derived tables, subqueries, "+
			"and common table expressions, unless TOP, OFFSET or FOR XML is also specified.")}
)

// checkAsTable refuses what T-SQL does not take in a query that is read as a table.
func (nm namer) checkAsTable(q *grammar.Query, columns []*column, name string) error {
	if !nm.vendor().strictTables {
		return nil
	}
	if s, ok := q.Body.(*grammar.Select); ok && q.OrderBy != nil && s.Top == nil && q.Offset == nil && q.Limit == nil {
		return errInnerOrder.New().At(q.OrderBy[0].Span()).WithHint("move ORDER BY to the outermost query")
	}
	for i, c := range columns {
		if c.hidden {
			continue
		}
		if c.name == "" {
			return errUnnamedColumn.New(strconv.Itoa(i+1), name).WithHint("give it a name with AS")
		}
		if twin, _ := nm.pick(columns[:i], c.name); twin != nil {
			return errRepeatedColumn.New(c.name, name)
		}
	}
	return nil
}
