package client

import (
	"os"
	"strings"
	"testing"
)

func TestManualGivesEachSnowSQLOptionItsEffect(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, option := range snowSQLOptions {
		_, rest, listed := strings.Cut(string(manual), "| `"+name)
		if !listed {
			_, rest, listed = strings.Cut(string(manual), ", `"+name)
		}
		row, _, _ := strings.Cut(rest, "\n")
		if !listed || !strings.Contains(row, option.noEffect) {
			t.Errorf("docs/cli.md does not list %s with %q", name, option.noEffect)
		}
	}
}
