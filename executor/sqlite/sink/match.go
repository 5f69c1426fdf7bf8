package sink

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// This file writes the SQL that finds rows by a key. An operand is the SQL of one value.

// operands are the SQL of some of a table's columns, each after the qualifier.
func operands(t *catalog.Table, qualifier string, columns []string) []string {
	terms := make([]string, len(columns))
	for i, position := range t.Positions(columns) {
		terms[i] = qualifier + catalog.Quote(t.Columns[position].Storage)
	}
	return terms
}

// joined applies a format to each term, and joins the results.
func joined(terms []string, format, separator string) string {
	parts := make([]string, len(terms))
	for i, term := range terms {
		parts[i] = fmt.Sprintf(format, term)
	}
	return strings.Join(parts, separator)
}

// numbered gives prefix1 to prefixN.
func numbered(prefix string, n int) []string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = prefix + strconv.Itoa(i+1)
	}
	return terms
}

func parameters(n int) []string { return numbered("?", n) }

func list(terms []string) string { return strings.Join(terms, ", ") }

func isFolded(t value.Type) bool { return t.Collation.IgnoreCase || t.Collation.IgnoreAccents }

// foldedColumns are the columns of an enforced key that SQLite alone cannot compare.
func foldedColumns(t *catalog.Table, c *catalog.Constraint) []int {
	if !c.Enforced || !c.Kind.IsKey() {
		return nil
	}
	return slices.DeleteFunc(t.Positions(c.Columns), func(i int) bool { return !isFolded(t.Columns[i].Type) })
}

// folding names the function that gives all equal values of a type one form.
func folding(t value.Type) string {
	c := t.Collation
	return fmt.Sprintf("%sfold_%d_%t_%t_%t",
		sqlite.Prefix, t.Kind, c.IgnoreCase, c.IgnoreAccents, c.IgnoreTrailingSpaces)
}

func needsFolding(t value.Type) bool {
	return t.Collation != value.Collation{} || t.Kind == value.TimestampTZ
}

// fold is the SQL of an operand's one form.
func fold(t value.Type, operand string) string {
	if !needsFolding(t) {
		return operand
	}
	return folding(t) + "(" + operand + ")"
}

// folds are the forms of operands that hold values of some of t's columns.
func folds(t *catalog.Table, columns, operands []string) []string {
	terms := make([]string, len(columns))
	for i, position := range t.Positions(columns) {
		terms[i] = fold(t.Columns[position].Type, operands[i])
	}
	return terms
}

// provideFolding makes what the SQL of this file needs to compare some of t's columns.
func provideFolding(db *sqlite.DB, t *catalog.Table, columns []string) error {
	for _, position := range t.Positions(columns) {
		columnType := t.Columns[position].Type
		if !needsFolding(columnType) {
			continue
		}
		key := function.Key(columnType)
		err := db.SetFunction(folding(columnType), true, func(args []value.Value) (value.Value, error) {
			if key == nil || args[0].IsNull() {
				return args[0], nil
			}
			return key.Eval(args)
		})
		if err == nil && isFolded(columnType) {
			err = db.CreateSpellings(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func beyondASCII(operand string) string {
	return "length(" + operand + ") <> octet_length(" + operand + ")"
}

// mayHaveSpellings is true when operands, which hold the values of some of t's
// columns, could equal a row that SQLite's own comparison misses. It is "" if they never could.
func mayHaveSpellings(t *catalog.Table, columns, operands []string) string {
	var tests []string
	for i, position := range t.Positions(columns) {
		switch collation := t.Columns[position].Type.Collation; {
		case collation.IgnoreAccents:
			return "1"
		case collation.IgnoreCase:
			tests = append(tests, beyondASCII(operands[i]))
		}
	}
	if tests == nil {
		return ""
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}

// lookup is a query for the rows of t whose columns equal the operands, written so that key's index serves it.
type lookup struct {
	table             *catalog.Table
	key               *catalog.Constraint
	columns, operands []string
}

// exists is true when there is such a row, under any spelling.
func (l lookup) exists() string {
	if unsure := mayHaveSpellings(l.table, l.columns, l.operands); unsure != "" {
		return "(" + l.query(false) + " OR " + unsure + " AND " + l.query(true) + ")"
	}
	return l.query(false)
}

// query takes any further conditions on the row, which is "found".
func (l lookup) query(allSpellings bool, conditions ...string) string {
	t := l.table
	tests := append([]string{sqlite.FilterSQL(t, l.key, "found.")}, conditions...)
	for i, position := range t.Positions(l.columns) {
		column := &t.Columns[position]
		term := func(operand string) string { return t.KeyTerm(l.key, column, operand) }
		test := " = " + term("+"+l.operands[i]) // the plus sheds an affinity that would rule out the index
		if allSpellings && isFolded(column.Type) {
			folded := fold(column.Type, l.operands[i])
			test = fmt.Sprintf(" IN (SELECT %s UNION ALL SELECT %s FROM %s WHERE table_id = %d AND folding = '%s' AND folded = %s)",
				term(folded), term("spelling"), sqlite.SpellingsTable(t), t.ID, folding(column.Type), folded)
		}
		found := "found." + catalog.Quote(column.Storage)
		tests = append(tests, term(found)+test)
		switch {
		case !column.Type.Collation.IgnoreCase:
		case allSpellings:
			tests = append(tests, fold(column.Type, found)+" IS "+fold(column.Type, l.operands[i]))
		default:
			tests = append(tests, sqlite.TailTerm(column, found)+" = "+sqlite.TailTerm(column, l.operands[i]))
		}
	}
	return "EXISTS (SELECT 1 FROM " + t.SQL() + " found WHERE " + strings.Join(tests, " AND ") + ")"
}

// noteSpelling is the statement that lists an operand's spelling for a column of t. from is the FROM clause, if it
// needs one. It looks before it inserts, as the OR FAIL of a statement would override the OR IGNORE of its trigger.
func noteSpelling(t *catalog.Table, column int, operand, from string) string {
	columnType, spellings := t.Columns[column].Type, sqlite.SpellingsTable(t)
	row := fmt.Sprintf("%d, '%s', %s, %s", t.ID, folding(columnType), fold(columnType, operand), operand)
	return fmt.Sprintf("INSERT INTO %[1]s SELECT DISTINCT %[2]s%[3]s WHERE %[4]s AND NOT EXISTS (SELECT 1 FROM %[1]s WHERE (table_id, folding, folded, spelling) = (%[2]s))",
		spellings, row, from, beyondASCII(operand))
}
