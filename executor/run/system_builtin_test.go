package run

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/builtin"
	"copyinto/planner/scope"
)

func TestEveryColumnIsTheVendors(t *testing.T) {
	for d, least := range map[dialect.Dialect]int{dialect.Snowflake: 7, dialect.SQLServer: 50} {
		db := must.Get(sqlite.OpenTemporary(filepath.Join(t.TempDir(), "test.db")))
		t.Cleanup(func() { _ = db.Close() })
		s := &session.Session{State: new(session.State), DB: db, Scope: &scope.Scope{Catalog: db.Catalog}}
		if err := s.Scope.Start(d, "", ""); err != nil {
			t.Fatal(err)
		}
		supported := 0
		for _, view := range builtin.Names(d, builtin.View) {
			source, _ := systemRelation(t.Context(), s, session.Request{
				Name: strings.Split(strings.ToUpper(view), "."),
			})
			if source == nil {
				continue
			}
			supported++
			for _, c := range source.Columns {
				if !builtin.HasColumn(d, source.Imitates, c.Name) {
					t.Errorf("%s's %s has no column %s", d, view, c.Name)
				}
			}
		}
		if supported < least {
			t.Errorf("%s: only %d views answer", d, supported)
		}
	}
}

func TestEveryViewIsTheVendors(t *testing.T) {
	views := slices.Collect(maps.Keys(objectViews))
	for _, view := range slices.AppendSeq(views, maps.Keys(declaredViews)) {
		if !builtin.Has(dialect.SQLServer, builtin.View, "sys", view) {
			t.Errorf("there is no sys.%s", view)
		}
	}
}
