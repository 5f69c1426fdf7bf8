package function

import (
	"slices"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/builtin"
)

func TestEveryFunctionIsTheVendors(t *testing.T) {
	// These are how the planner spells operators and other syntax.
	syntax := []string{"AT_TIME_ZONE", "IS_DISTINCT_FROM", "LIKE", "NEXTVAL", "NOT"}
	for _, d := range dialect.All {
		for _, name := range Names(d) {
			if !slices.Contains(syntax, name) && !builtin.Has(d, builtin.Function, name) {
				t.Errorf("%s has no function %s", d, name)
			}
		}
		for _, g := range generators {
			if g.in&(1<<d) != 0 && !builtin.Has(d, builtin.TableFunction, g.name) {
				t.Errorf("%s has no table function %s", d, g.name)
			}
		}
		for name, most := range longerForms[d] {
			if e := find(d, name); e == nil || e.arity.most >= most {
				t.Errorf("%s's %s lacks no argument", d, name)
			}
		}
	}
}
