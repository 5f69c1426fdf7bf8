package optiontest

import (
	"testing"

	"copyinto/planner/plan/option"
)

func TestBarsInACellAreEscaped(t *testing.T) {
	entry := option.Entry[struct{}]{Name: "SEPARATOR", Takes: option.Text, Default: "'|'", Doc: "Ends a field"}
	table := &option.Table[struct{}]{Entries: []option.Entry[struct{}]{entry}}
	if got, want := rows(table), "| `SEPARATOR` | a quoted string | `'\\|'` | Ends a field |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMatrixHasARowForEachMeaning(t *testing.T) {
	type entries = []option.Entry[struct{}]
	first := &option.Table[struct{}]{Entries: entries{
		{Name: "OUT", Takes: option.Text, Doc: "A file"},
		{Name: "END", Takes: option.Text, Default: "','", Doc: "Ends a field"},
	}}
	second := &option.Table[struct{}]{Entries: entries{
		{Name: "END", Takes: option.Text, NoEffect: "it is fixed"},
		{Name: "OUT", Takes: option.Text, Doc: "A folder"},
	}}
	want := "| Option | A | B | Takes | Effect |\n|---|---|---|---|---|\n" +
		"| `END` | `','` | **No effect:** it is fixed | a quoted string | Ends a field |\n" +
		"| `OUT` | ✓ |  | a quoted string | A file |\n" +
		"| `OUT` |  | ✓ | a quoted string | A folder |\n"
	if got := matrix([]Column{ColumnOf("A", first), ColumnOf("B", second)}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
