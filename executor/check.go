package executor

import (
	"slices"

	"copyinto/executor/script/check"
	"copyinto/planner/snowflake"
	"copyinto/planner/tsql"
)

// NewChecker turns the session over to a check of scripts. Its database must be empty, and temporary.
// unordered says that the scripts may run in another order than they are read in.
func (e *Executor) NewChecker(unordered bool) *check.Checker {
	return check.New(e.Session, check.Runner{Run: e.dispatch, PlanLoad: e.planLoad, Relation: e.relation}, unordered)
}

// OptionNames lists the options that a statement may have, given its words in upper case.
func (e *Executor) OptionNames(words []string) []string {
	takesOptions := func(word string) bool {
		return slices.Contains([]string{"COPY", "BULK", "STAGE", "FORMAT", "PUT", "GET", "LIST"}, word)
	}
	if !slices.ContainsFunc(words, takesOptions) {
		return nil
	}
	return append(snowflake.OptionNames(e.Dialect()), tsql.OptionNames(e.Dialect())...)
}
