package golden

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"copyinto/repl/client"
)

// cat stands in for copyinto: it prints the file that it is given.
func cat(_ context.Context, args []string, process client.Process) int {
	data, err := os.ReadFile(process.Path(args[0]))
	if err != nil {
		return 1
	}
	fmt.Fprintf(process.Stdout, "%q\n", data)
	return 0
}

func writeArchive(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "a.txtar")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestArchiveWithoutWantFailsUntilUpdated(t *testing.T) {
	path := writeArchive(t, "-- script.sql.quoted --\n\"a\\r\" * 2\n")
	if got := (Runner{Program: cat}).Run(t.Context(), path); !strings.Contains(got.Failure, "no want") {
		t.Fatalf("before the update: %+v", got)
	}
	if got := (Runner{Program: cat, Update: true}).Run(t.Context(), path); got.Failure != "" || !got.Updated {
		t.Fatalf("the update: %+v", got)
	}
	if text, _ := os.ReadFile(path); !strings.HasSuffix(string(text), "-- want --\n\"a\\ra\\r\"\n") {
		t.Fatalf("the archive is now:\n%s", text)
	}
	if got := (Runner{Program: cat}).Run(t.Context(), path); got.Failure != "" {
		t.Fatalf("after the update: %+v", got)
	}
}

func TestMismatchIsADiffInBothReports(t *testing.T) {
	archive := writeArchive(t, "-- script.sql --\n<new>\n-- want --\nold\n")
	outcomes := Runner{Program: cat}.RunAll(t.Context(), []string{archive})
	var text strings.Builder
	failed := Report(&text, outcomes)
	if failed != 1 || !strings.Contains(text.String(), "-old\n    +\"<new>\\n\"\n0 passed, 1 failed") {
		t.Errorf("%d failed:\n%s", failed, &text)
	}
	xml, err := JUnit(outcomes)
	if err != nil || !strings.Contains(string(xml), `failures="1"`) || !strings.Contains(string(xml), "&lt;new&gt;") {
		t.Errorf("%v:\n%s", err, xml)
	}
}

func TestArchiveCannotWriteOutsideItsFolder(t *testing.T) {
	got := Runner{Program: cat}.Run(t.Context(), writeArchive(t, "-- script.sql --\n-- ../x --\n"))
	if !strings.Contains(got.Failure, "leaves the test's folder") {
		t.Errorf("got %+v", got)
	}
}
