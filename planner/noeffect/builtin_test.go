package noeffect

import (
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/planner/builtin"
)

func TestEveryProcedureIsTheVendors(t *testing.T) {
	for _, p := range SystemProcedures.patterns() {
		has := func(schema string) bool { return builtin.Has(dialect.SQLServer, builtin.Procedure, schema, p.words[0]) }
		if !has("sys") && !has("dbo") {
			t.Errorf("there is no procedure %s", p.words[0])
		}
	}
}
