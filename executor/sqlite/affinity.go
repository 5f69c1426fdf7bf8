package sqlite

import (
	"context"
	"fmt"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// Another program's column of a type that SQLite does not know, such as STRING or UUID, has NUMERIC affinity:
// SQLite stores a number in place of any text that looks like one. No trigger sees the value before that.
// So such a column gets a CHECK, in the catalog only, which passes the values that will read back as they were.
// SQLite may print a fraction of more than 12 digits with 17. The conditions are Snowflake's SQL, around the column's
// name.
const (
	keepsText = `NOT REGEXP_LIKE(%[1]s, $$[ \t-\r]*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?[ \t-\r]*$$)
		OR REGEXP_LIKE(%[1]s, '0|-?[1-9][0-9]{0,18}') AND ABS(TRY_TO_NUMBER(%[1]s)) <= 9223372036854775807
		OR REGEXP_LIKE(%[1]s, '-?([1-9][0-9]*[.][0-9]*|0[.]0{0,3}([1-9][0-9]*)?)[1-9]')` +
		` AND LENGTH(LTRIM(%[1]s, '-')) <= 13`
	// A float in this range has lost digits, and would be stored as an integer that seems exact.
	keepsDigits = `ABS(%[1]s) NOT BETWEEN 9007199254740992 AND 9223372036854775808`
)

func (db *DB) guardAgainstAffinity(t *catalog.Table) error {
	// These are SQLite's rules of affinity. In a STRICT table ANY has none.
	const numericColumns = `SELECT c.name FROM pragma_table_list(?1) t, pragma_table_info(?1, 'main') c
		WHERE t.schema = 'main' AND t.type = 'table' AND NOT t.strict AND c.type <> '' AND NOT EXISTS (
			SELECT 1 FROM (VALUES ('INT'), ('CHAR'), ('CLOB'), ('TEXT'), ('BLOB'), ('REAL'), ('FLOA'), ('DOUB'))
			WHERE instr(upper(c.type), column1))`
	return db.Each(context.Background(), numericColumns, func(row []value.Value) error {
		name := row[0].Text()
		check := func(purpose, condition string) {
			t.Constraints = append(t.Constraints, catalog.Constraint{
				Kind: catalog.Check, Name: name + purpose, Columns: []string{name}, Enforced: true,
				Condition: fmt.Sprintf(condition, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`),
			})
		}
		switch t.Columns[t.Column(adopter, name)].Type.Kind {
		case value.Text:
			check("_takes_no_text_that_SQLite_would_change_to_a_number", keepsText)
		case value.Float:
			check("_takes_no_whole_number_that_a_float_would_round", keepsDigits)
		}
		return nil
	}, value.OfText(t.Storage))
}
