package check

import (
	"cmp"
	"context"
	"slices"

	"copyinto/executor/query"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	planner "copyinto/planner/query"
	"copyinto/planner/scope"
)

// findGaps binds each part of a statement that could not be planned whole, for the functions, types and clauses
// that would be refused whatever its tables hold.
func (c *Checker) findGaps(ctx context.Context, stmt grammar.Statement) {
	lenient := *c.s.Scope
	lenient.Warn = ignore
	lenient.Excuse = func(err error) {
		placed := *diag.From(err)
		placed.Source = cmp.Or(placed.Source, lenient.Source)
		placed.Notes = slices.Concat(placed.Notes, c.survey.Origin())
		c.addGap(placed.At(stmt.Span()))
	}
	relations := query.Relations(ctx, c.s)
	grammar.Walk(stmt, func(n grammar.Node) bool {
		switch n.(type) {
		case *grammar.Literal, *grammar.CreateProcedure, *grammar.CreateTask, *grammar.CreateTrigger:
			return false // a body is surveyed statement by statement
		}
		bound, err := bindPart(&lenient, relations, n)
		if err != nil {
			lenient.Excuse(err)
		}
		return !bound || err != nil
	})
}

// bindPart reports false for a node that only holds parts.
func bindPart(sc *scope.Scope, relations planner.Relations, n grammar.Node) (bound bool, err error) {
	switch n := n.(type) {
	case *grammar.Query:
		_, err = planner.Compile(sc, relations, n)
	case *grammar.TableRef:
		all := &grammar.Select{Items: []*grammar.SelectItem{{X: &grammar.Star{}}}, From: []*grammar.From{{Table: n}}}
		_, err = planner.Compile(sc, relations, &grammar.Query{Body: all})
	case *grammar.Type:
		_, err = planner.Type(sc, n)
	case grammar.Expr:
		_, _, err = planner.Expression(sc, relations, n, false)
	default:
		return false, nil
	}
	return true, err
}
