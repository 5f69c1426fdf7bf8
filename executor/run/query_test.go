package run_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/query"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

func openForQueries(t *testing.T, d dialect.Dialect) *session.Session {
	db := must.Get(sqlite.OpenTemporary(filepath.Join(t.TempDir(), "test.db")))
	t.Cleanup(func() { _ = db.Close() })
	s := &session.Session{State: new(session.State), DB: db, Scope: &scope.Scope{Catalog: db.Catalog}}
	if err := s.Scope.Start(d, "", ""); err != nil {
		t.Fatal(err)
	}
	return s
}

func runQuery(s *session.Session, sql string) ([][]value.Value, error) {
	s.Scope.Source = &diag.Source{Text: sql}
	_, cursor, err := run.OpenQuery(context.Background(), s,
		must.Get(grammar.ParseQuery(s.Scope.Settings.Dialect, sql)))
	if err != nil {
		return nil, err
	}
	return rows.Collect(cursor)
}

var sampleValues = []struct{ column, declared, values string }{
	{"I", "int", "0|1|-7|100|2147483647|-2147483648"},
	{"B", "bigint", "0|3|-1|4294967296|9223372036854775807"},
	{"M", "decimal(12,2)", "0|0.1|-2.5|1.05|33.33|9999999999.99"},
	{"W", "decimal(30,4)", "0|0.0001|-12.5|99999999999.9999|12345678901234567890.0001|-12345678901234567890"},
	{"S", "varchar(9)", "|a|A |ab|é|É|b!|1"},
}

// generator writes random expressions over the samples' columns.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand fills in a form, in which # is a number and ? a condition.
func (g generator) expand(form string, depth int) string {
	var sql strings.Builder
	for _, c := range form {
		switch {
		case c == '#' && depth == 0:
			sql.WriteString(g.pick("I", "B", "M", "M", "W", "2", "0.5", "1.25"))
		case c == '#':
			sql.WriteString(g.expand(g.pick("#", "(# + #)", "(# - #)", "(# * #)", "(# / #)", "(# % #)", "ABS(#)",
				"COALESCE(#, #)", "NULLIF(#, #)",
				"CASE WHEN ? THEN # ELSE # END", "CAST(# AS decimal(20,1))", "CAST(# AS bigint)", "ROUND(#, 1)"),
				depth-1))
		case c == '?':
			sql.WriteString(g.expand(g.pick("# < #", "# = #", "# >= #", "# IN (0, 1, 0.1, 2.5)", "# BETWEEN # AND #",
				"# IS NULL",
				"S = 'a'", "S < 'B'", "S IN ('É', 'ab ')", "S LIKE 'a%'", "NOT (S <> 'é' AND # > 0)"), depth))
		default:
			sql.WriteRune(c)
		}
	}
	return sql.String()
}

// sampleTable holds random rows, after a column of their indexes.
func sampleTable(s *session.Session, g generator) (*catalog.Table, [][]value.Value) {
	d, name := s.Scope.Settings.Dialect, s.Scope.Here()
	name.Object = "T"
	table := &catalog.Table{Name: name, Dialect: d, Columns: []catalog.Column{{Name: "ID", Type: types.Of(d).Int}}}
	data := make([][]value.Value, 12)
	for i := range data {
		data[i] = []value.Value{value.OfInt(int64(i))}
	}
	for _, sample := range sampleValues {
		column := catalog.Column{
			Name: sample.column, Type: must.Get(types.Parse(d, sample.declared)), Wide: sample.column == "W",
		}
		caster := must.Get(convert.Cast(types.Of(d).Text, column.Type, convert.Assign, s.Scope.Settings))
		for i := range data {
			v := value.Null
			if g.IntN(8) > 0 {
				v = must.Get(caster.Apply(value.OfText(g.pick(strings.Split(sample.values, "|")...))))
			}
			data[i] = append(data[i], v)
		}
		table.Columns = append(table.Columns, column)
	}
	must.Get(0, s.DB.CreateTable(table))
	for _, row := range data {
		must.Get(s.DB.Exec(context.Background(), "INSERT INTO "+table.SQL()+" VALUES (?, ?, ?, ?, ?, ?)", row...))
	}
	return table, data
}

func TestCompiledSQLAgreesWithTheEvaluator(t *testing.T) {
	for _, d := range dialect.All {
		s, g := openForQueries(t, d), generator{rand.New(rand.NewPCG(1, uint64(d)))}
		table, data := sampleTable(s, g)
		compared := 0
		for range 200 {
			text := g.expand("#", 1+g.IntN(3))
			bound := must.Get(query.Stored(s.Scope, table, text))
			show := func(v value.Value) string {
				if v.IsNull() {
					return "NULL"
				}
				return string(convert.ISO(bound.Type(), s.Scope.Settings)(nil, v))
			}
			for range 3 {
				i := g.IntN(len(data))
				want, wantErr := expr.Compile(bound)(data[i])
				got, err := runQuery(s, "SELECT "+g.pick(text, "DISTINCT "+text, "SUM("+text+")",
					"MAX("+text+")")+" FROM T WHERE ID = "+strconv.Itoa(i))
				switch {
				case err != nil && wantErr == nil && !want.IsNull() && !mayShortCircuit(data[i]):
					t.Errorf("%v: %s over %v failed: %v", d, text, data[i], err)
				case err == nil && wantErr != nil && !mayShortCircuit(data[i]):
					t.Errorf("%v: %s over %v gave %s, and should fail: %v", d, text, data[i], show(got[0][0]), wantErr)
				case err == nil && wantErr == nil:
					compared++
					if show(got[0][0]) != show(want) {
						t.Errorf("%v: %s over %v gave %s, want %s", d, text, data[i], show(got[0][0]), show(want))
					}
				}
			}
		}
		if compared < 300 {
			t.Errorf("%v: only %d results were compared", d, compared)
		}
	}
}

// mayShortCircuit reports whether a NULL may spare one side an operand that fails.
func mayShortCircuit(row []value.Value) bool {
	for _, v := range row {
		if v.IsNull() {
			return true
		}
	}
	return false
}

func TestLiteralsComeBackExactly(t *testing.T) {
	s, random := openForQueries(t, dialect.Snowflake), rand.New(rand.NewPCG(2, 0))
	values := []value.Value{
		value.OfInt(math.MinInt64), value.OfText("it's \x00 `{1}`"), value.OfBlob([]byte{}),
		value.OfBlob([]byte{0, 255}),
		value.OfReal(0), value.OfReal(0.1), value.OfReal(math.MaxFloat64), value.OfReal(-math.SmallestNonzeroFloat64),
		value.OfReal(math.Inf(-1)),
	}
	for range 500 {
		values = append(values, value.OfFloat(math.Float64frombits(random.Uint64())))
	}
	for _, v := range values {
		if got := must.Get(s.DB.Row(context.Background(), "SELECT "+sqlgen.Literal(v)))[0]; got != v {
			t.Errorf("%s gave %v, want %v", sqlgen.Literal(v), got, v)
		}
	}
}

func TestOpenQueriesKeepTheirOwnFunctions(t *testing.T) {
	s := openForQueries(t, dialect.Snowflake)
	var cursors []rows.Cursor
	for _, function := range []string{"REVERSE", "INITCAP"} {
		q := must.Get(grammar.ParseQuery(dialect.Snowflake,
			"SELECT "+function+"(column1) AS x FROM VALUES ('ab'), ('cd')"))
		_, cursor, err := run.OpenQuery(context.Background(), s, q)
		if err != nil {
			t.Fatal(err)
		}
		defer cursor.Close()
		cursors = append(cursors, cursor)
	}
	for i, want := range []string{"ba", "Ab", "dc", "Cd"} {
		if got := must.Get(cursors[i%2].Next())[0].Text(); got != want {
			t.Errorf("read %d gave %q, want %q", i, got, want)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	doubling := "SELECT column1 AS c0"
	for i := range 60 {
		doubling += ", c" + strconv.Itoa(i) + " + c" + strconv.Itoa(i) + " AS c" + strconv.Itoa(i+1)
	}
	s := openForQueries(t, dialect.Snowflake)
	for _, sql := range []string{doubling, "SELECT column1" + strings.Repeat(" + column1", 5000)} {
		if _, err := runQuery(s, sql+" FROM VALUES (1)"); !diag.OverLimit.Is(err) {
			t.Errorf("%.40s...: got %v, want a limit's refusal", sql, err)
		}
	}
	if got := must.Get(runQuery(s, "SELECT column1"+strings.Repeat(" + column1",
		1499)+" AS n FROM VALUES (1)"))[0][0]; got != value.OfInt(1500) {
		t.Errorf("a long sum gave %v", got)
	}
}

func TestALongResultIsReadAheadInOrderUntilCancelled(t *testing.T) {
	s := openForQueries(t, dialect.Snowflake)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	q := must.Get(grammar.ParseQuery(dialect.Snowflake,
		"SELECT SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 1000000000000))"))
	_, cursor, err := run.OpenQuery(ctx, s, q)
	if err != nil {
		t.Fatal(err)
	}
	const wanted = 100_000
	seen := int64(0)
	err = rows.Each(rows.Ahead(cursor), func(row []value.Value) error {
		if row[0] != value.OfInt(seen) {
			return errors.New("out of order")
		}
		seen++
		if seen == wanted {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || seen < wanted || s.DB.Reading() {
		t.Errorf("got %v after %d rows", err, seen)
	}
}
