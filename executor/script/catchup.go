package script

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"copyinto/executor/history/ledger"
	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
)

var errCatchUpInTransaction = &diag.Kind{
	Text: "cannot catch up inside a transaction: pipes and tasks commit their own work",
}

// What starts a graph in the background, in Snowflake's words.
const (
	bySchedule = "SCHEDULE"
	byStream   = "TRIGGER"
)

// catchUpName is that of the sources which a catch-up writes for itself.
const catchUpName = "catch-up"

// catchUp is one pass over the work that Snowflake does in the background.
type catchUp struct {
	*Interpreter
	// settled are the IDs of the roots that have run, and of the objects that have failed or stopped.
	settled map[int64]bool
	// inspected are the IDs of the pipes and the tables that it has looked at.
	inspected map[int64]bool

	files, rows, tasksRun, refreshes, failures int64
}

// catchUp goes round until no graph is left to run, since one's work may be another's input. As in Snowflake, a
// failure stops nothing else. It is shown, and counts for the exit status.
func (in *Interpreter) catchUp(ctx context.Context) (*session.Result, error) {
	if in.survey != nil {
		in.survey.observer.Unseen(ctx, nil)
		return nil, nil
	}
	if in.s.DB.InTransaction() {
		return nil, errCatchUpInTransaction.New().WithHint("COMMIT first")
	}
	release, err := in.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	c := &catchUp{Interpreter: in, settled: map[int64]bool{}, inspected: map[int64]bool{}}
	for ran := true; ran; {
		if err := c.loadPipes(ctx); err != nil {
			return nil, err
		}
		if err := c.registerFiles(ctx); err != nil {
			return nil, err
		}
		if err := c.refreshTables(ctx); err != nil {
			return nil, err
		}
		if ran, err = c.runDueGraphs(ctx); err != nil {
			return nil, err
		}
	}
	if err := c.skipOtherGraphs(ctx); err != nil {
		return nil, err
	}
	run.NoteResumedAlerts(c.s)
	columns := snowflake.Columns("files:number rows_loaded:number tasks:number dynamic_tables:number failures:number")
	return session.Table(columns, []value.Value{
		value.OfInt(c.files), value.OfInt(c.rows), value.OfInt(c.tasksRun),
		value.OfInt(c.refreshes), value.OfInt(c.failures),
	}), nil
}

// unsettled lists the objects of a kind that may still have work, the oldest first.
func (c *catchUp) unsettled(kind catalog.Kind) []*catalog.Object {
	objects := c.s.Scope.Catalog.AllObjects(kind)
	objects = slices.DeleteFunc(objects, func(o *catalog.Object) bool { return c.settled[o.ID] })
	slices.SortFunc(objects, func(a, b *catalog.Object) int { return cmp.Compare(a.ID, b.ID) })
	return objects
}

// survive shows the failure of an object's work, if there is one. It returns only what must end the catch-up.
func (c *catchUp) survive(ctx context.Context, object *catalog.Object, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	c.settled[object.ID] = true
	c.failures++
	c.show(c.failureOf(ctx, c.frame.statement, err))
	return nil
}

// onBehalfOf runs work in the background of an object, in a frame whose source is the statement that would ask for it.
func (c *catchUp) onBehalfOf(ctx context.Context, object *catalog.Object, work func() error) error {
	f := &frame{home: &home{object: object, inSchema: true}, procedure: object.Name.Object}
	name := c.at(f.home).s.Scope.Identifier(object.Name.Object)
	f.source = &diag.Source{Name: catchUpName, Text: "ALTER " + string(object.Kind) + " " + name + " REFRESH"}
	return c.survive(ctx, object, c.inBackground(ctx, f, nil, func() error {
		list, err := c.compile(ctx)
		if err != nil {
			return err
		}
		f.statement = list[0]
		c.s.Scope.Now = c.s.Clock()
		if err := work(); err != nil {
			return c.failureOf(ctx, list[0], err)
		}
		return nil
	}))
}

func (c *catchUp) loadPipes(ctx context.Context) error {
	for _, pipe := range c.unsettled(catalog.Pipe) {
		if err := c.onBehalfOf(ctx, pipe, func() error { return c.loadPipe(ctx, pipe) }); err != nil {
			return err
		}
	}
	return nil
}

// loadPipe runs a pipe only if files wait for it, so that an idle one leaves nothing in the history.
func (c *catchUp) loadPipe(ctx context.Context, pipe *catalog.Object) error {
	status, err := run.InspectPipe(ctx, c.s, pipe)
	isFirstLook := !c.inspected[pipe.ID]
	c.inspected[pipe.ID] = true
	subject := "pipe " + pipe.Name.Object
	switch {
	case err != nil:
		return err
	case status.Paused:
		if isFirstLook && len(status.Waiting) > 0 {
			c.s.Out.Note(subject + " is paused, with " + session.Count(int64(len(status.Waiting)), "file") + " waiting")
		}
		return nil
	case status.Fault != nil, status.Unlisted != nil:
		return cmp.Or(status.Fault, status.Unlisted)
	case len(status.Waiting) > 0:
		return c.refreshPipe(ctx, subject)
	case isFirstLook && status.NoFiles != "":
		c.s.Out.Note(subject + " is idle: " + status.NoFiles)
	case isFirstLook:
		run.WarnOfChangedFiles(c.s, pipe, status.Changed)
	}
	return nil
}

func (c *catchUp) refreshPipe(ctx context.Context, subject string) error {
	result, err := c.execute(ctx, c.frame.statement)
	if err != nil {
		return err
	}
	sent, err := collect(result)
	if err != nil || sent.count() == 0 {
		return err
	}
	files := int64(sent.count())
	c.files, c.rows = c.files+files, c.rows+result.Affected
	c.s.Out.Note(fmt.Sprintf("%s loaded %s from %s", subject,
		session.Count(result.Affected, "row"), session.Count(files, "file")))
	return nil
}

// registerFiles refreshes the directory tables and the external tables that have AUTO_REFRESH.
func (c *catchUp) registerFiles(ctx context.Context) error {
	for _, owner := range append(c.unsettled(catalog.Stage), c.unsettled(catalog.ExternalTable)...) {
		if !(snowflake.Planner{Scope: c.s.Scope}).RefreshesItself(owner) {
			continue
		}
		err := c.onBehalfOf(ctx, owner, func() error {
			changed, err := run.RefreshFiles(ctx, c.s, owner)
			if err == nil && changed > 0 {
				subject := strings.ToLower(string(owner.Kind)) + " " + owner.Name.Object
				c.s.Out.Note(subject + " registered changes to " + session.Count(int64(changed), "file"))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// refreshTables refreshes the dynamic tables that have a lag of their own, and those that they read.
func (c *catchUp) refreshTables(ctx context.Context) error {
	r := run.NewRefresher(run.BySchedule)
	var downstream []*catalog.Table
	for _, t := range c.s.Scope.Catalog.AllTables() {
		switch {
		case t.Dynamic == nil, t.Dynamic.IsManual(), t.Dynamic.Suspended, c.settled[t.ID]:
		case t.Dynamic.Is("TARGET_LAG", "DOWNSTREAM"):
			downstream = append(downstream, t)
		default:
			object := &catalog.Object{ID: t.ID, Kind: catalog.DynamicTable, Name: t.Name, Dialect: t.Dialect}
			if err := c.onBehalfOf(ctx, object, func() error { return r.Refresh(ctx, c.s, t) }); err != nil {
				return err
			}
		}
	}
	for _, id := range r.Failed() {
		c.settled[id] = true
	}
	for _, refresh := range r.Changed {
		c.refreshes++
		c.s.Out.Note(fmt.Sprintf("dynamic table %s gained %s and lost %s", refresh.Name.Object,
			session.Count(refresh.Inserted, "row"), session.Count(refresh.Deleted, "row")))
	}
	for _, t := range downstream {
		if !r.Reached(t) && !c.inspected[t.ID] {
			c.s.Out.Note("dynamic table " + t.Name.Object +
				" was not refreshed: its lag is DOWNSTREAM, and no table asked for it")
		}
		c.inspected[t.ID] = true
	}
	return nil
}

// pendingGraph prepares the run of a task that is a resumed root, and returns nil for any other.
func (c *catchUp) pendingGraph(listed *catalog.Object) (*graphRun, error) {
	object := c.s.Scope.Catalog.Objects[listed.ID] // a task may have changed it
	if object == nil {
		return nil, nil
	}
	t, _, err := c.tasks.graphOf(object)
	var trigger string
	switch {
	case err != nil, t.Suspended, !t.IsRoot():
		return nil, err
	case t.Options["SCHEDULE"] != "":
		trigger = bySchedule
	case t.Condition != "":
		trigger = byStream
	default:
		return nil, nil
	}
	g, err := c.newGraphRun(object, trigger)
	if err != nil {
		return nil, err
	}
	return g, c.keepProgress(g)
}

// runDueGraphs runs the graphs whose conditions hold, and reports whether there were any.
func (c *catchUp) runDueGraphs(ctx context.Context) (ran bool, _ error) {
	for _, root := range c.unsettled(catalog.Task) {
		g, err := c.pendingGraph(root)
		if err == nil && g != nil && (g.isSequel || c.mayRun(ctx, g)) {
			ran, err = true, c.runWhole(ctx, g)
		}
		if err := c.survive(ctx, root, err); err != nil {
			return ran, err
		}
	}
	return ran, nil
}

// mayRun is also true for a condition that fails, so that the run logs its error.
func (c *catchUp) mayRun(ctx context.Context, g *graphRun) bool {
	holds, err := c.taskHolds(ctx, &taskRun{Task: g.order[0], graph: g})
	return holds || err != nil
}

// skipOtherGraphs gives the scheduled graphs whose conditions never held their turn. The history shows it skipped.
func (c *catchUp) skipOtherGraphs(ctx context.Context) error {
	for _, root := range c.unsettled(catalog.Task) {
		g, err := c.pendingGraph(root)
		if err == nil && g != nil && g.trigger == bySchedule {
			err = c.runWhole(ctx, g)
		}
		if err := c.survive(ctx, root, err); err != nil {
			return err
		}
	}
	return nil
}

func (c *catchUp) runWhole(ctx context.Context, g *graphRun) error {
	if g.isSequel {
		c.s.Out.Note("the last run of task " + g.Root.Object + "'s graph was cut short, and goes on where it stopped")
	}
	endedBefore := maps.Clone(g.ended)
	err := c.runGraph(ctx, g)
	if err == nil {
		err = c.forgetProgress(g)
	}
	// What has arrived since a graph was cut short needs a run of its own.
	c.settled[g.RootID] = !g.isSequel || g.order[0].Condition == "" || len(g.failures) > 0
	for _, t := range g.schema.Dependents(g.order[0]) {
		run := g.ended[t.Name.Object]
		if run != endedBefore[t.Name.Object] && run.State == ledger.RunSucceeded {
			c.tasksRun++
			c.s.Out.Note("task " + t.Name.Object + " ran")
		}
	}
	for _, failed := range g.failures {
		c.failures++
		c.show(failed)
	}
	return err
}
