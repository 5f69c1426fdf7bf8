package wording

import (
	"slices"
	"testing"

	"copyinto/executor/files"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

func TestTSQLWordsEveryKindOfFault(t *testing.T) {
	for _, kind := range fault.Kinds {
		if serverMessages[kind] == nil {
			t.Errorf("SQL Server has no message for %v", kind)
		}
		if fabricMessages[kind].message == nil || FabricReason(kind) == "" {
			t.Errorf("Fabric has no message or no reason for %v", kind)
		}
	}
}

func TestServerChains(t *testing.T) {
	for _, c := range []struct {
		fault     fault.Fault
		maxErrors int64
		fatal     bool
		want      []int
	}{
		{fault.Fault{Kind: fault.Conversion}, 10, false, []int{4864, 4865, 7399, 7330}},
		{fault.Fault{Kind: fault.NotNull}, 0, false, []int{4869, 7399, 7330}},
		{fault.Fault{Kind: fault.Quoting, Detail: fault.QuoteInField}, 10, true, []int{4879, 7399, 7330}},
		{fault.Fault{Kind: fault.Quoting, Detail: fault.UnclosedQuote}, 10, true, []int{4832, 7399, 7330}},
		{fault.Fault{Kind: fault.Syntax, Detail: fault.RunawayField}, 10, true, []int{4866, 7301}},
		{fault.Fault{Kind: fault.Quoting, Detail: fault.InSkippedRecord}, 10, true, []int{7301}},
	} {
		p := &plan.Load{
			Statement: plan.BulkInsert,
			Dialect:   dialect.SQLServer,
			Policy:    plan.Policy{MaxRejects: c.maxErrors},
		}
		last := Abort(p, &files.File{URL: "a.csv"}, &fault.Reject{Record: 1, Faults: []fault.Fault{c.fault}}, c.fatal)
		var got []int
		for _, message := range append(last.Before, last) {
			got = append(got, message.In(dialect.SQLServer).Code)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.fault, got, c.want)
		}
	}
}
