package types_test

import (
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/builtin"
	"copyinto/planner/value/types"
)

func TestEveryTypeIsTheVendors(t *testing.T) {
	for _, d := range dialect.All {
		for _, name := range types.Names(d) {
			if !builtin.Has(d, builtin.Type, strings.Fields(name)[0]) {
				t.Errorf("%s has no type %s", d, name)
			}
		}
	}
}
