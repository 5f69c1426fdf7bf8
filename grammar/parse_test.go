package grammar

import (
	"os"
	"strings"
	"testing"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// samples reads a file of sources that blank lines separate.
func samples(t testing.TB, name string) []string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n\n")
}

var sampleFiles = map[dialect.Dialect]string{dialect.Snowflake: "snowflake.sql", dialect.Fabric: "tsql.sql"}

// Each sample holds one statement a line, apart from lines that are indented.
func TestSamplesParseIntoTheirStatements(t *testing.T) {
	for d, file := range sampleFiles {
		for _, text := range samples(t, file) {
			want := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n ", "\x00"), "\n")
			source := &diag.Source{Text: text}
			i := 0
			for s, err := range Statements(d, source) {
				if err != nil {
					t.Errorf("%s: %v\n%s", d, err, strings.Split(text, "\n")[diag.From(err).Position().Line-1])
					break
				}
				got := strings.ReplaceAll(text[s.Span().Start:s.Span().End], "\n ", "\x00")
				if i >= len(want) || got != strings.TrimSuffix(want[i], ";") {
					t.Errorf("%s: statement %d is %T %q", d, i+1, s, got)
					break
				}
				checkSpans(t, s)
				i++
			}
		}
	}
}

func checkSpans(t *testing.T, s Statement) {
	Walk(s, func(n Node) bool {
		span := n.Span()
		outside := span.Start < s.Span().Start || span.End > s.Span().End
		if span.Start > span.End || !span.IsZero() && outside {
			t.Errorf("%T has the span %v in a %T at %v", n, span, s, s.Span())
		}
		return true
	})
}
