package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

var errStray = &diag.Kind{Text: "column {1} of table {2}, which another program made, holds {3}, and that is no value of its type"}

// Inspect returns a description of t that a query can trust. SQLite lets any column hold any value, so the first
// query of another program's table looks for values of the wrong type. Only a column that has some pays for a test on
// each read.
func (db *DB) Inspect(t *catalog.Table) (*catalog.Table, error) {
	if !t.Adopted || t.Inspected {
		return t, nil
	}
	var suspects []int
	var tests []string
	for i, column := range t.Columns {
		if test := strayTest(column.Type); test != "" {
			suspects = append(suspects, i)
			tests = append(tests, "max("+fmt.Sprintf(test, catalog.Quote(column.Storage))+")")
		}
	}
	if suspects == nil {
		return t, nil
	}
	found, err := db.Row(context.Background(), "SELECT "+strings.Join(tests, ", ")+" FROM "+t.SQL())
	if err != nil {
		return nil, err
	}
	t = t.Clone()
	t.Inspected = true
	for i, hasStrays := range slices.Clone(found) {
		if !hasStrays.IsTrue() {
			continue
		}
		if err := db.guardColumn(t, suspects[i]); err != nil {
			return nil, err
		}
	}
	return t, db.putTable(t)
}

// strayTest is the SQL, around %[1]s, that is true for a value that is not in the stored form of a type; "" if any will
// do.
func strayTest(t value.Type) string {
	const notNumber = "typeof(%[1]s) IN ('text', 'blob')"
	switch t.Kind {
	case value.Boolean:
		return "%[1]s NOT IN (0, 1)"
	case value.Integer:
		return "typeof(%[1]s) NOT IN ('integer', 'null')"
	case value.Float:
		return notNumber
	case value.Decimal:
		return notNumber + " OR typeof(%[1]s) = 'real' AND %[1]s <> " + rounded(t)
	}
	return ""
}

func rounded(t value.Type) string { return "round(%[1]s, " + strconv.Itoa(t.Scale) + ")" }

// guardColumn makes a read of a stray value fail, unless it is a spelling of a boolean or a decimal with digits to
// spare.
func (db *DB) guardColumn(t *catalog.Table, index int) error {
	column, refuse := &t.Columns[index], OwnName("stray_"+strconv.Itoa(index), t)
	sound, stray := "%[1]s", refuse+"(quote(%[1]s))"
	switch column.Type.Kind {
	case value.Float:
		sound = asReal
	case value.Decimal:
		stray = "iif(typeof(%[1]s) = 'real', " + rounded(column.Type) + ", " + stray + ")"
	case value.Boolean:
		column.CastAs = parserName(column.Type) + "(" + asText + ")"
		return db.provideParser(column.Type)
	}
	column.CastAs = "iif(" + strayTest(column.Type) + ", " + stray + ", " + sound + ")"
	return db.SetFunction(refuse, true, func(args []value.Value) (value.Value, error) {
		return value.Null, errStray.New(column.Name, t.Name.Object, strings.Clone(args[0].Text())).
			WithHint("correct the value with that program, or with sqlite3")
	})
}
