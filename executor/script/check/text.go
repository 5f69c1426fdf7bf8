package check

import (
	"cmp"
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/redirect"
	"copyinto/planner/precheck"
	"copyinto/planner/snowflake"
	"copyinto/planner/tsql"
)

var warnNotPortable = &diag.Kind{Text: "this clause is copyinto's own, and no server accepts it"}

// deepestEmbedding bounds SQL within strings within SQL.
const deepestEmbedding = 8

// readText parses a source, and finds all the faults that need no catalog: of syntax, of variables and of options.
func (c *Checker) readText(source *diag.Source, depth int) (statements []grammar.Statement, whole bool) {
	d := c.s.Scope.Settings.Dialect
	c.s.Secrets.Find(d, source)
	whole = true
	for stmt, err := range grammar.Statements(d, source) {
		if err != nil {
			c.addIn(source, nil, true, diag.From(err))
			whole = false
		} else {
			statements = append(statements, stmt)
		}
	}
	if whole && depth == 0 { // a statement that did not parse, or an outer source, may declare what the rest uses
		errs, warnings := precheck.Check(d, source, statements)
		c.addIn(source, nil, true, errs...)
		c.addIn(source, nil, false, warnings...)
	}
	for _, stmt := range statements {
		c.readStatement(source, stmt, depth)
	}
	return statements, whole
}

func (c *Checker) readStatement(source *diag.Source, stmt grammar.Statement, depth int) {
	sc := *c.s.Scope
	sc.Source = source
	sc.Warn = func(warning *diag.Error) { c.addIn(source, stmt, false, warning) }
	c.addIn(source, stmt, true, tsql.Check(&sc, stmt)...)
	c.noteMounts(tsql.Locations(&sc, stmt))
	grammar.Walk(stmt, func(node grammar.Node) bool {
		if inner, ok := node.(grammar.Statement); ok {
			findings, locations := snowflake.Check(&sc, inner)
			c.addIn(source, node, true, findings...)
			c.noteMounts(locations)
		}
		if call, ok := node.(*grammar.Call); ok {
			c.addIn(source, node, false, refusedChoice(&sc, call))
		}
		if clause, ok := node.(*grammar.Redirect); ok {
			c.addIn(source, node, true, redirect.Check(clause))
			c.addIn(source, node, false, warnNotPortable.New())
		}
		c.addIn(source, node, false, precheck.Unsupported(node))
		if embedded := precheck.Embedded(source, node); embedded != nil && depth < deepestEmbedding {
			c.readText(embedded, depth+1)
		}
		return true
	})
}

// addIn keeps each error that is not nil. Those that have no place get that of the node, if there is one.
func (c *Checker) addIn(source *diag.Source, at grammar.Node, isError bool, errs ...*diag.Error) {
	for _, err := range errs {
		if err == nil {
			continue
		}
		err.Source = cmp.Or(err.Source, source)
		if at != nil {
			err = err.At(at.Span())
		}
		if !c.addGap(err) {
			c.add(err, isError, nil)
		}
	}
}

func (c *Checker) noteMounts(locations []plan.Location) {
	for _, location := range locations {
		if location.Stage != "" && (!location.URL.IsZero() || location.Folder != "") {
			c.stages = append(c.stages, location.Stage)
		} else if slices.Contains(c.stages, location.Stage) {
			continue
		}
		if flag := c.s.Files.MountNeeded(location); flag != "" {
			c.mounts = append(c.mounts, flag)
		}
	}
}
