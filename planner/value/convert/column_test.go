package convert

import (
	"math/rand/v2"
	"slices"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func TestColumnParserAgreesWithParser(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var data []byte
	spans := make([]Span, 20_000)
	for i := range spans {
		spans[i].Start = int32(len(data))
		if r.IntN(4) == 0 {
			data = append(data, '-')
		}
		for range r.IntN(11) {
			const alphabet = "0000000011223344556677889999999999999999....-/: \xb5"
			data = append(data, alphabet[r.IntN(len(alphabet))])
		}
		spans[i].End = int32(len(data))
	}
	names := []string{
		"smallint", "int", "bigint", "float", "money", "smallmoney", "decimal(5,2)", "decimal(3,3)",
		"decimal(38,10)",
	}
	for _, name := range names {
		typ, err := types.Parse(dialect.SQLServer, name)
		if err != nil {
			t.Fatal(err)
		}
		for _, rules := range []Rules{Snowflake, BulkInsert, FabricCopy, {Lossless: true}} {
			parser, err := NewParser(typ, value.Settings{Dialect: dialect.SQLServer}, rules)
			if err != nil {
				t.Fatal(err)
			}
			values := make([]value.Value, len(spans))
			parsed := Column{Data: data, Spans: spans, Step: 1, Left: make([]int32, len(spans))}
			checked := Column{Data: data, Spans: spans, Step: 1, Left: make([]int32, len(spans))}
			NewColumnParser(typ, rules).Parse(&parsed, values, 1)
			NewColumnParser(typ, rules).Check(&checked)
			rest := parsed.Left
			if len(rest) == len(spans) && !rules.Lossless || !slices.Equal(rest, checked.Left) {
				t.Fatalf("%s: nothing was converted, or checking differs from converting", name)
			}
			for i, span := range spans {
				text := string(data[span.Start:span.End])
				want, outcome := parser.Parse(text, new([]byte))
				_, left := slices.BinarySearch(rest, int32(i))
				if !left && (values[i] != want || outcome != Outcome{}) {
					t.Fatalf("%q as %s: got %v, want %v with %v", text, name, values[i], want, outcome)
				}
			}
		}
	}
}
