package function

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/value/types"
)

var update = flag.Bool("update", false, "rewrite the list of functions in the manual")

const (
	manualPath = "../../../docs/functions.md"
	listHeader = "## List of functions\n"
)

// functionList is the manual's last section.
func functionList() string {
	var out strings.Builder
	out.WriteString(listHeader + "\n† marks what may be used in a transforming `COPY` without a warning.\n\n")
	out.WriteString("| Group | Every dialect | Snowflake only | SQL Server and Fabric only |\n|---|---|---|---|\n")
	for _, g := range groups() {
		in, marks := map[string]dialects{}, map[string]string{}
		var names []string
		for _, e := range g.entries {
			for name := range strings.FieldsSeq(e.names) {
				in[name] |= e.in
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
				if e.inCopy && e.in&snowflake != 0 {
					marks[name] = "†"
				}
			}
		}
		cells := map[dialects][]string{}
		speller := strings.NewReplacer("|", `\|`,
			"IS_DISTINCT_FROM", "IS DISTINCT FROM", "AT_TIME_ZONE", "AT TIME ZONE")
		for _, name := range names {
			spelled := speller.Replace(name)
			cells[in[name]] = append(cells[in[name]], "`"+spelled+"`"+marks[name])
		}
		cell := func(d dialects) string { return strings.Join(cells[d], " ") }
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", g.title, cell(all), cell(snowflake), cell(tsql))
	}
	return out.String()
}

func TestManualListsEveryFunctionAndType(t *testing.T) {
	page, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), listHeader)
	want := prose + functionList()
	if *update {
		if err := os.WriteFile(manualPath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("the manual's list of functions is out of date: run go test ./planner/expr/function -run Manual -update")
	}
	upper := strings.ToUpper(prose)
	for _, d := range dialect.All {
		for _, name := range types.Names(d) {
			if !strings.Contains(upper, "`"+name+"`") && !strings.Contains(upper, "`"+name+"(") {
				t.Errorf("the manual lacks the type %s", name)
			}
		}
	}
}

func TestNoNameHasTwoEntries(t *testing.T) {
	seen := map[string]dialects{}
	for _, g := range groups() {
		for _, e := range g.entries {
			for name := range strings.FieldsSeq(e.names) {
				if seen[name]&e.in != 0 {
					t.Errorf("%s has two entries", name)
				}
				seen[name] |= e.in
			}
		}
	}
}
