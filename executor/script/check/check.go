// Package check finds what a run of some scripts would refuse, whatever the data. It runs their definitions on an
// empty database, and only plans the rest. An object that is not in that database is one that it cannot know.
package check

import (
	"cmp"
	"context"
	"slices"

	"copyinto/executor/run"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/dml"
)

// Checker checks scripts, one batch after another.
type Checker struct {
	s      *session.Session
	runner *run.Runner
	// history is the one that a run would have.
	history session.History
	survey  *script.Survey
	inserts dml.Inserts
	// fault is a failure of the check's own database.
	fault error

	findings map[likeness][]*finding
	found    int
	mounts   []string
	// stages are those that the scripts create.
	stages []string
	// scripts holds the place of each script among those that have been read.
	scripts map[string]int

	// shown is the id of the last statement, if that was a SHOW or a DESCRIBE, whose result has a run's columns.
	shown string
	// unit names the script, or the body that no script runs, in which the statement in hand stands.
	unit string
	// unordered is set where the units may run in another order than they are read in.
	unordered bool
	// unsure is set once something that cannot be followed may have dropped an object.
	unsure  bool
	origins origins
	// builders holds, for each source that builds SQL from data, whether that may define a table.
	builders map[*diag.Source]bool
}

// New starts a check on a session whose database is empty and may be thrown away.
// unordered says that the scripts may run in another order than they are read in.
func New(s *session.Session, runner *run.Runner, unordered bool) *Checker {
	c := &Checker{s: s, runner: runner, history: s.History, unordered: unordered, findings: map[likeness][]*finding{}}
	c.scripts, c.origins, c.builders = map[string]int{}, origins{}, map[*diag.Source]bool{}
	c.survey = script.NewSurvey(s, c, c)
	s.Out, s.Scope.Warn = session.Silence{}, ignore
	s.WithoutData, s.History = true, c
	return c
}

// Read checks a Snowflake statement or a T-SQL batch.
func (c *Checker) Read(ctx context.Context, source *diag.Source) error {
	c.unit = source.Name
	c.placeOf(source)
	statements, whole := c.readText(source, 0)
	if whole {
		return c.survey.Read(ctx, source, statements)
	}
	c.forgetMentioned(ctx, source.Text)
	c.s.Scope.Source = source
	for _, stmt := range statements {
		c.findGaps(ctx, stmt)
	}
	return ctx.Err()
}

// placeOf numbers the scripts as they are met.
func (c *Checker) placeOf(source *diag.Source) int {
	if _, known := c.scripts[source.Name]; !known {
		c.scripts[source.Name] = len(c.scripts)
	}
	return c.scripts[source.Name]
}

// Entering implements script.Observer.
func (c *Checker) Entering(body *diag.Source) {
	c.unit, c.unordered = (&diag.Error{Source: body}).Place(), true
}

// Report is all that a check found.
type Report struct {
	// Findings are in the order of the scripts.
	Findings []Finding
	// Mounts are the flags that the scripts' locations need.
	Mounts []string
	// Unread holds the places of the dynamic SQL that could not be checked.
	Unread []string
}

// Finish checks the routines that no script ran, and gives the report.
func (c *Checker) Finish(ctx context.Context) (Report, error) {
	err := c.survey.Finish(ctx)
	slices.Sort(c.mounts)
	return Report{c.sortedFindings(), slices.Compact(c.mounts), c.survey.Unread}, cmp.Or(err, c.fault)
}
