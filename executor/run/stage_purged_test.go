package run_test

import (
	"os"
	"testing"

	"copyinto/executor/load"
	"copyinto/grammar/must"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
)

// A run purges after its commit, when the next may already have listed the file.
func TestALoadedFileThatIsPurgedAfterItWasListedIsPassedOver(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "a.csv", "1\n")
	c := connect(t, dir)
	c.run("CREATE TABLE t (n INT)", "COPY INTO t FROM 'in/a.csv'")
	p := &plan.Load{Target: c.Scope.FindTable(must.Get(c.Scope.ParseName(catalog.TableKind, "t")))}
	p.Stage.Remember = true
	p.Input.Locations = []plan.Location{{URL: plan.ParseURL("in/a.csv")}}
	listing := must.Get(c.Files.List(t.Context(), p.Input))
	if len(listing.Files) != 1 {
		t.Fatalf("listed %d files", len(listing.Files))
	}
	must.Do(os.Remove(path))
	selection, err := load.SelectFiles(t.Context(), c.Session.Session, p, listing.Files)
	if err != nil || len(selection.Files) > 0 {
		t.Errorf("got %+v and %v", selection, err)
	}
}
