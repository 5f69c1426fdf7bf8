package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// Finding is a fault in a script, or something about it that deserves a warning.
type Finding struct {
	*diag.Error
	IsError bool
	// InScript is its place or, where that is in built SQL, the statement that runs it.
	InScript session.Site
}

type finding struct {
	Finding
	// script and at say where it is shown among the others.
	script int
	at     diag.Position
	// restsOn names the tables whose definitions it would not hold without.
	restsOn []string
	// order is its place among all findings as they were made.
	order int
	// hasMore is set on the last of those that are alike, when others were left out.
	hasMore bool
}

// mostAlike is how many findings with the same words one script gets.
const mostAlike = 20

// likeness is what such findings share.
type likeness struct{ script, text string }

// add keeps an error that has its place, unless it has been found before. What a server runs is no fault of the script.
func (c *Checker) add(err *diag.Error, isError bool, restsOn []string) {
	source, span := c.survey.InScript(err)
	key := likeness{source.Name, err.Error()}
	alike := c.findings[key]
	if len(alike) == mostAlike && alike[mostAlike-1].hasMore {
		return
	}
	found := Finding{err, isError && err.Kind != diag.NotSupported, session.Site{Source: source, Span: span}}
	f := &finding{Finding: found, restsOn: restsOn, order: c.found}
	f.script, f.at = c.placeOf(source), source.ScriptPosition(span.Start)
	switch {
	case slices.ContainsFunc(alike, func(old *finding) bool { return old.at == f.at }):
	case len(alike) == mostAlike:
		last := alike[mostAlike-1]
		last.hasMore = true
		last.Notes = append(slices.Clip(last.Notes), "this script has more of the same, which are left out")
	default:
		c.findings[key] = append(alike, f)
		c.found++
	}
}

// sortedFindings lists, in the order of the scripts, the findings that hold whatever that order is.
func (c *Checker) sortedFindings() (list []Finding) {
	all := slices.Concat(slices.Collect(maps.Values(c.findings))...)
	slices.SortFunc(all, func(a, b *finding) int {
		return cmp.Or(a.script-b.script, a.at.Line-b.at.Line, a.at.Column-b.at.Column, a.order-b.order)
	})
	for _, f := range all {
		if !c.origins.isAmbiguous(f.restsOn) {
			list = append(list, f.Finding)
		}
	}
	return list
}

// headBytes is enough of a statement to hold the name of what it defines.
const headBytes = 200

// Refused implements script.Observer. It keeps the errors that no data and no unknown object could cure.
func (c *Checker) Refused(ctx context.Context, stmt grammar.Statement, err *diag.Error, certainty script.Certainty) {
	switch {
	case c.addGap(err):
	case c.unsure && isCall(stmt) && !isCompilationError(err.Kind): // its procedure may have been replaced unseen
	case c.holds(err, certainty):
		c.add(err, true, c.restsOn(stmt))
	}
	if unsupported, ok := stmt.(*grammar.Unsupported); ok {
		c.forgetMentioned(ctx, diag.Clip(grammar.Text(c.s.Scope.Source, unsupported), headBytes))
	}
	if stmt != nil {
		c.findGaps(ctx, stmt)
	}
}

func (c *Checker) holds(err *diag.Error, certainty script.Certainty) bool {
	switch {
	case err.Kind.Presence == diag.AbsentObject:
		return false
	case err.Kind.Presence == diag.TakenName:
		return certainty == script.Certain && !c.unsure && !c.unordered
	case certainty == script.Typed:
		return isCompilationError(err.Kind)
	}
	return certainty == script.Certain
}

func isCall(stmt grammar.Statement) bool {
	switch stmt.(type) {
	case *grammar.Exec, *grammar.CallProcedure:
		return true
	}
	return false
}

// isCompilationError reports whether a server finds the fault before it looks at any value.
func isCompilationError(kind *diag.Kind) bool {
	reach := kind.TSQL.Reach
	return reach == diag.ReachScope || reach == diag.ReachCompile ||
		strings.HasPrefix(kind.Snowflake.Text, "SQL compilation error")
}

// definable says what a name that the vendor lacks may still be, where another script or tool defines it.
var definable = dialect.Table[map[diag.Presence]string]{
	dialect.Snowflake: {diag.AbsentTableFunction: "table function", diag.AbsentFunction: "function"},
	dialect.SQLServer: {diag.AbsentTableFunction: "table function", diag.AbsentType: "type"},
	dialect.Fabric:    {diag.AbsentTableFunction: "table function", diag.AbsentType: "type"},
	dialect.Synapse:   {diag.AbsentTableFunction: "table function", diag.AbsentType: "type"},
}

var (
	warnUndefinable = &diag.Kind{Text: "{1} is not a built-in {2}, and a user-defined one is not supported"}
	warnNotDefined  = &diag.Kind{Text: "{1} is not a built-in {2}, and no script has defined it"}
	warnUndefined   = dialect.Table[*diag.Kind]{
		dialect.Snowflake: warnNotDefined,
		dialect.SQLServer: warnUndefinable,
		dialect.Fabric:    warnUndefinable,
		dialect.Synapse:   warnUndefinable,
	}
)

// isGap reports whether an error is about what neither a table nor a value could supply.
func isGap(err *diag.Error) bool {
	builtIn := []diag.Presence{diag.AbsentFunction, diag.AbsentTableFunction, diag.AbsentType}
	return err.Kind == diag.NotSupported || slices.Contains(builtIn, err.Kind.Presence)
}

// addGap keeps an error if it is a gap, and reports whether it was.
func (c *Checker) addGap(err *diag.Error) bool {
	if !isGap(err) {
		return false
	}
	if what := definable[c.s.Scope.Settings.Dialect][err.Kind.Presence]; what != "" {
		reworded := *err
		reworded.Kind, reworded.Args = warnUndefined[c.s.Dialect()], []string{err.Args[0], what}
		if err.Kind.Presence == diag.AbsentType {
			reworded.Kind = warnNotDefined
		}
		c.add(&reworded, false, nil)
		return true
	}
	c.add(err, true, nil)
	return true
}
