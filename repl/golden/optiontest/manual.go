// Package optiontest keeps the manual's tables of options equal to the planner's.
package optiontest

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"copyinto/planner/plan/option"
)

var update = flag.Bool("update", false, "rewrite the option tables in the manual")

const tableHead = "| Option | Takes | Default | Effect |\n|---|---|---|---|\n"

var cell = strings.NewReplacer("|", `\|`).Replace

// Manual checks the first table of options after a heading of a page or, under -update, rewrites it.
func Manual[T any](t *testing.T, page, heading string, table *option.Table[T]) {
	t.Helper()
	check(t, page, heading, tableHead+rows(table))
}

func check(t *testing.T, page, heading, table string) {
	t.Helper()
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	_, section, hasHeading := strings.Cut(string(content), "# "+heading+"\n")
	start := strings.Index(section, "| Option |")
	if !hasHeading || start < 0 {
		t.Fatalf("%s has no table of options under %q", page, heading)
	}
	after := section[start:]
	before := string(content[:len(content)-len(after)])
	for strings.HasPrefix(after, "|") {
		_, after, _ = strings.Cut(after, "\n")
	}
	switch want := before + table + after; {
	case want == string(content):
	case !*update:
		t.Errorf("the table under %q in %s is stale: run this test with -update", heading, page)
	default:
		if err := os.WriteFile(page, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func rows[T any](table *option.Table[T]) string {
	var out strings.Builder
	for _, e := range table.Entries {
		out.WriteString(line("`"+e.Name+"`", e.Takes.Description, byDefault(&e), effect(&e)))
	}
	return out.String()
}

func line(cells ...string) string {
	var out strings.Builder
	for _, text := range cells {
		fmt.Fprintf(&out, "| %s ", cell(text))
	}
	return out.String() + "|\n"
}

func byDefault[T any](e *option.Entry[T]) string {
	switch {
	case e.Default != "":
		return "`" + e.Default + "`"
	case e.Otherwise != "":
		return "`" + e.Otherwise + "`"
	}
	return ""
}

func effect[T any](e *option.Entry[T]) string {
	switch {
	case e.NotSupported != "":
		return "**Not supported:** " + e.NotSupported
	case e.NoEffect != "":
		return "**No effect:** " + e.NoEffect
	}
	return e.Doc
}
