package run

import (
	"errors"
	"strings"

	"github.com/mattn/go-sqlite3"

	"copyinto/grammar/diag"
)

// sqliteRefusals are the starts of SQLite's messages, and what each means to the user.
var sqliteRefusals = []struct {
	start   string
	meaning diag.Error
}{
	{"argument of ntile", *diag.Failure.New("NTILE needs a positive whole number")},
	{"second argument to nth_value", *diag.Failure.New("NTH_VALUE needs a positive whole number")},
	{"misuse of aggregate", *diag.NotSupported.New("an aggregate over an outer query's columns")},
	{"circular reference", *diag.NotSupported.New("DISTINCT, GROUP BY or FULL JOIN in the recursive part of a query")},
	{"recursive aggregate", *diag.NotSupported.New("GROUP BY in the recursive part of a query")},
	{"at most 64 tables", *diag.OverLimit.New("this join, with its views written out,", "64 tables")},
	{"too many columns", *diag.OverLimit.New("this query, with the values that it sorts and groups by,",
		"2,000 columns")},
	{"more than", *diag.OverLimit.New("this query",
		"2,000 aggregates, in which an exact SUM or AVG counts as two or three")},
	{"too many", *diag.NotSupported.New("a query with so many parts").WithHint(useTemporaryTables)},
	{"Expression tree is too large", *diag.NotSupported.New("a query nested so deeply").WithHint(useTemporaryTables)},
	{"Recursion limit", *diag.NotSupported.New("a query nested so deeply").WithHint(useTemporaryTables)},
	{"string or blob too big", *diag.OverLimit.New("a value", "1,000,000,000 bytes")},
	{"integer overflow", *diag.NotSupported.New("a sum of so many large terms").WithHint("add it up in groups")},
}

const useTemporaryTables = "store parts of it in temporary tables"

// explainRefusal words SQLite's refusal of generated SQL, which the user has never seen.
func explainRefusal(err error) error {
	refused, ok := errors.AsType[sqlite3.Error](err)
	if !ok || refused.Code != sqlite3.ErrError && refused.Code != sqlite3.ErrTooBig {
		return err
	}
	for _, r := range sqliteRefusals {
		if strings.HasPrefix(refused.Error(), r.start) {
			return &r.meaning
		}
	}
	cause, _, _ := strings.Cut(refused.Error(), ":")
	unsupported := diag.NotSupported.New("this form of query")
	unsupported.Notes, unsupported.Cause = []string{"SQLite refused it: " + cause}, err
	return unsupported
}
