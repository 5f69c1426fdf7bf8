package query

import (
	"math/rand/v2"
	"strconv"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
)

const (
	// lots is how many lots a row can draw. It is a prime whose square fits in 64 bits.
	lots           = 1<<31 - 1
	mostSampleRows = 1_000_000
)

var (
	errSample = &diag.Kind{Text: "{1}", Snowflake: diag.Snowflake{Text: "SQL compilation error:\n{1}"}}
	// errNotSampled is a sample of what the vendor samples only if it is a table.
	errNotSampled = &diag.Kind{
		Text:      "only a table can be sampled in this way",
		Snowflake: diag.Snowflake{Text: "SQL compilation error:\nSampling with a seed is not supported on views or subqueries."},
		TSQL:      diag.Binding(494, 16, "The TABLESAMPLE clause can only be used with local tables."),
	}
)

// sample has an item keep a random part of its rows. Each row's lot follows from its number
// and the seed, so the part is the same however often SQLite reads the item.
func (b joiner) sample(it *item, s *grammar.Sample) error {
	isTable := it.table != nil || it.files != nil && it.files.load.Input.Registered != nil
	switch limited := !b.vendor().samplesQueries; {
	case it.lateral || it.step != "":
		return diag.NotSupported.New("a sample of a lateral or recursive table")
	case !isTable && (limited || s.Seed != nil):
		return errNotSampled.New()
	case s.Unit == "ROWS" && !limited && (s.Seed != nil || s.Method == "SYSTEM" || s.Method == "BLOCK"):
		return errSample.New("a sample of a fixed number of rows takes no seed, and neither SYSTEM nor BLOCK")
	}
	seed := rand.Int64()
	if s.Seed != nil {
		var err error
		if seed, err = b.wholeNumber(s.Seed, "a sample's seed"); err != nil {
			return err
		}
	}
	lot := b.name("_c")
	choice, err := b.sampleChoice(s, lot)
	if err != nil {
		return err
	}
	columns, number := "*", "row_number() OVER ()"
	if it.table != nil && !it.table.WithoutRowID {
		columns, number = "*, "+catalog.RowID+" AS "+catalog.RowID, catalog.RowID
	}
	whole := it.relation
	it.relation = func() string {
		numbered := "SELECT " + columns + ", " + number + " % " + strconv.Itoa(lots) + " AS _n FROM " + whole()
		return "(SELECT *, " + lotSQL(seed) + " AS " + lot + " FROM (" + numbered + ")" + choice + ")"
	}
	it.sampled, b.needsSQLite = true, true
	return nil
}

// sampleChoice is the clause that picks the rows by their lots.
func (b joiner) sampleChoice(s *grammar.Sample, lot string) (string, error) {
	if s.Unit == "ROWS" {
		count, err := b.wholeNumber(s.Size, "a sample of rows")
		if err == nil && count > mostSampleRows && b.vendor().samplesQueries {
			err = errSample.New("a sample can have at most 1,000,000 rows").At(s.Size.Span())
		}
		return " ORDER BY " + lot + " LIMIT " + strconv.FormatInt(count, 10), err
	}
	size, err := b.constant(s.Size)
	if err != nil {
		return "", err
	}
	converted, err := implicit(b.scope, &expr.Const{T: size.Type, Value: size.Value}, b.types().Float)
	if err != nil {
		return "", At(err, s.Size)
	}
	percent, err := expr.Eval(converted)
	if err != nil || percent.IsNull() || !(percent.Real() >= 0 && percent.Real() <= 100) {
		return "", errUsage.New("a sample", "a percentage from 0 to 100").At(s.Size.Span())
	}
	return " WHERE " + lot + " < " + strconv.FormatInt(int64(percent.Real()/100*lots), 10), nil
}

// lotSQL is a random polynomial of the row's number _n. Under a cubic, any four rows draw independently.
func lotSQL(seed int64) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	coefficient := func() string { return strconv.FormatInt(random.Int64N(lots), 10) }
	sql := coefficient()
	for range 3 {
		sql = "(" + sql + " * abs(_n) + " + coefficient() + ") % " + strconv.Itoa(lots)
	}
	return sql
}
