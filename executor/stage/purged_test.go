package stage_test

import (
	"os"
	"testing"

	"copyinto/executor/loaded"
	"copyinto/executor/must"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
)

// A run purges after its commit, when the next may already have listed the file.
func TestALoadedFileThatIsPurgedAfterItWasListedIsPassedOver(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "a.csv", "1\n")
	c := connect(t, dir)
	c.run("CREATE TABLE t (n INT)", "COPY INTO t FROM 'in/a.csv'")
	load := &plan.Load{Target: c.Scope.FindTable(must.Get(c.Scope.ParseName(catalog.TableKind, "t")))}
	load.Stage.Remember = true
	load.Input.Locations = []plan.Location{{URL: "in/a.csv"}}
	listing := must.Get(c.Files.List(t.Context(), load.Input))
	if len(listing.Files) != 1 {
		t.Fatalf("listed %d files", len(listing.Files))
	}
	must.Do(os.Remove(path))
	selection, err := loaded.Select(t.Context(), c.Session, load, listing.Files)
	if err != nil || len(selection.Files) > 0 {
		t.Errorf("got %+v and %v", selection, err)
	}
}
