package wording

import (
	"testing"

	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value/types"
)

func TestSnowflakeWordsEveryFault(t *testing.T) {
	for _, kind := range fault.Kinds {
		entry, listed := snowflakeFaults[kind]
		if !listed {
			t.Errorf("no wording for %s", kind)
			continue
		}
		p := &plan.Load{
			Format:  plan.Format{Type: plan.Delimited},
			Columns: []plan.Column{{Name: "V", Type: types.Variant}},
		}
		r := &fault.Reject{
			Line: 2, Row: 2, Raw: []byte("{\n"), Faults: []fault.Fault{{Kind: kind, Field: 1, Column: 1, Value: "{"}},
		}
		if e := Snowflake(p, r); e.Text == "" || e.State == "" || entry.category == "" {
			t.Errorf("%s: incomplete wording %+v", kind, e)
		}
	}
}
