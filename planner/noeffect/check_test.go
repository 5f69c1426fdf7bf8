package noeffect

import (
	"os"
	"strings"
	"testing"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// Each file holds statements with a blank line after each, under a comment that says what becomes of them.
func TestVendorsStatementsAreAcceptedOrNotSupported(t *testing.T) {
	for d, file := range map[dialect.Dialect]string{dialect.Snowflake: "snowflake.sql", dialect.SQLServer: "tsql.sql"} {
		content, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		want := ""
		for text := range strings.SplitSeq(string(content), "\n\n") {
			if heading, isHeading := strings.CutPrefix(text, "-- "); isHeading {
				want = heading
			} else if got := outcome(d, text); got != want {
				t.Errorf("%s\ngot %s, want %s", text, got, want)
			}
		}
	}
}

func outcome(d dialect.Dialect, text string) string {
	statements, err := grammar.Parse(d, &diag.Source{Text: text})
	switch {
	case err != nil:
		return "the vendor's error"
	case len(statements) != 1:
		return "several statements"
	}
	_, unsupported := statements[0].(*grammar.Unsupported)
	refusal := Check(d, statements[0])
	switch {
	case unsupported, refusal != nil && refusal.Kind == diag.NotSupported:
		return "not supported"
	case refusal != nil:
		return "the vendor's error"
	}
	return "accepted"
}

// A row about a kind that the grammar does not know would never be reached.
func TestDeclaredKindsAreTheGrammars(t *testing.T) {
	for _, d := range dialect.All {
		for _, candidate := range vendors[d].kinds.patterns() {
			for first := range strings.SplitSeq(candidate.words[0], "|") {
				kind := strings.Join(append([]string{first}, candidate.words[1:]...), " ")
				kind, _, _ = strings.Cut(kind, "|")
				if got := outcome(d, "DROP "+kind+" x"); got != "accepted" {
					t.Errorf("%s: DROP %s: %s", d, kind, got)
				}
			}
		}
	}
}
