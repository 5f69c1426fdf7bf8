package script

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/noeffect"
)

func (in *Interpreter) createTask(ctx context.Context, stmt *grammar.CreateTask) (*session.Result, error) {
	if err := in.resolveNamesIn(stmt.Name); err != nil {
		return nil, err
	}
	defined, _, err := in.definitionOf(stmt)
	if err != nil {
		return nil, err
	}
	after, err := in.taskNames(stmt.After)
	if err != nil {
		return nil, err
	}
	d := details{Definitions: []definition{defined}, Disabled: true, After: after}
	if _, err := in.rootAmong(stmt.Options); err != nil {
		return nil, err
	}
	task := &catalog.Object{Kind: catalog.Task}
	task.Comment, _ = ddl.Comment(stmt.Options)
	return in.store(ctx, stmt, &stmt.Creation, d, task)
}

// rootAmong follows the option FINALIZE to its task. It gives nil without the option, and no name to unset it.
func (in *Interpreter) rootAmong(options []*grammar.Option) (*catalog.Name, error) {
	i := slices.IndexFunc(options, func(o *grammar.Option) bool { return o.Name == "FINALIZE" })
	if i < 0 {
		return nil, nil
	}
	written := options[i].Value
	if written == nil {
		return &catalog.Name{}, nil
	}
	name, err := written.Name, error(nil)
	if name == nil {
		name, err = grammar.ParseName(in.dialect(), written.Text)
	}
	if err != nil {
		return nil, err
	}
	root, err := in.s.Scope.Object(catalog.Task, in.s.Scope.Parts(name)...)
	if err != nil {
		return nil, diag.From(err).At(written.Span())
	}
	return new(root.Name), nil
}

// finalizes reports whether a task runs at the end of root's graph.
func (in *Interpreter) finalizes(task *catalog.Object, d details, root *catalog.Object) bool {
	named := d.Finalizes
	if named == nil && grammar.Mentions(task.SQL, "FINALIZE") {
		_ = in.visiting(task, true, func() error { // one whose root has been dropped finalizes nothing
			r, err := parseRoutine(task.Dialect, &d.Definitions[0].Source)
			if err == nil {
				named, err = in.rootAmong(r.statement.(*grammar.CreateTask).Options)
			}
			return err
		})
	}
	return named != nil && *named == root.Name
}

func (in *Interpreter) taskNames(written []*grammar.Name) (names []catalog.Name, err error) {
	for _, name := range written {
		task, err := ddl.FindObject(in.s.Scope, catalog.Task, name)
		if err != nil {
			return nil, err
		}
		names = append(names, task.Name)
	}
	return names, nil
}

// alterTask resumes or suspends a task, or sets or unsets its options.
func (in *Interpreter) alterTask(stmt *grammar.AlterObject) (*session.Result, error) {
	return in.changeTask(stmt.Name, stmt.IfExists, func(task *catalog.Object, d *details) error {
		if stmt.Action == "RESUME" || stmt.Action == "SUSPEND" {
			d.Disabled = stmt.Action == "SUSPEND"
		}
		if slices.ContainsFunc(stmt.Options, func(o *grammar.Option) bool { return o.Name == "COMMENT" }) {
			task.Comment, _ = ddl.Comment(stmt.Options)
		}
		altered := map[string]string{}
		maps.Copy(altered, d.Altered)
		maps.Copy(altered, parametersAmong(stmt.Options))
		d.Altered = altered
		root, err := in.rootAmong(stmt.Options)
		d.Finalizes = cmp.Or(root, d.Finalizes)
		return err
	})
}

func (in *Interpreter) linkTask(stmt *grammar.LinkTask) (*session.Result, error) {
	parents, err := in.taskNames(stmt.After)
	if err != nil {
		return nil, err
	}
	return in.changeTask(stmt.Name, stmt.IfExists, func(_ *catalog.Object, d *details) error {
		d.After = slices.DeleteFunc(d.After, func(old catalog.Name) bool { return slices.Contains(parents, old) })
		if !stmt.Remove {
			d.After = append(d.After, parents...)
		}
		return nil
	})
}

func (in *Interpreter) changeTask(
	name *grammar.Name, ifExists bool, edit func(*catalog.Object, *details) error,
) (*session.Result, error) {
	err := run.Define(in.s, func() error {
		old, err := in.object(catalog.Task, name)
		switch {
		case err != nil, old == nil && ifExists:
			return err
		case old == nil:
			return in.s.Scope.NotFound(catalog.Task, in.s.Scope.Parts(name)...)
		}
		d, err := detailsOf(old)
		if err != nil {
			return err
		}
		task := *old
		if err := edit(&task, &d); err != nil {
			return err
		}
		return in.change(&task, func(stored *details) { *stored = d })
	})
	return in.s.Status(session.Executed), err
}

// executeTask runs a task's graph, and then its finalizer, whether or not the graph failed.
func (in *Interpreter) executeTask(ctx context.Context, stmt *grammar.ExecuteTask) (*session.Result, error) {
	root, err := ddl.FindObject(in.s.Scope, catalog.Task, stmt.Name)
	if err != nil {
		return nil, err
	}
	rootRan, err := in.runGraph(ctx, root)
	if rootRan && ctx.Err() == nil {
		err = cmp.Or(err, in.finalize(ctx, root))
	}
	if err != nil {
		return nil, err
	}
	return in.s.Status("Task " + root.Name.Object + " is scheduled to run immediately."), nil
}

// runGraph runs a task, and then each resumed task whose predecessors have all run.
func (in *Interpreter) runGraph(ctx context.Context, root *catalog.Object) (rootRan bool, err error) {
	started, finished := map[catalog.Name]bool{}, map[catalog.Name]bool{}
	for next := root; next != nil && err == nil; {
		started[next.Name] = true
		finished[next.Name], err = in.runTask(ctx, next)
		if cause := causeOf(err); cause != nil && !in.stopsRun(cause) {
			finder := in.newLoadFinder()
			finder.searchTasksAfter(next)
			in.skipLoads(cause, finder.found)
		}
		if err == nil {
			in.notePassedTasks(next, finished[next.Name])
			next, err = in.readyTask(started, finished)
		}
	}
	return finished[root.Name], err
}

func (in *Interpreter) finalize(ctx context.Context, root *catalog.Object) error {
	for _, task := range in.s.Scope.Catalog.AllObjects(catalog.Task) {
		d, err := detailsOf(task)
		if err == nil && !d.Disabled && in.finalizes(task, d, root) {
			_, err = in.runTask(ctx, task)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// notePassedTasks says where a graph stops short at a task, as it would in Snowflake.
func (in *Interpreter) notePassedTasks(task *catalog.Object, ran bool) {
	if !ran {
		in.s.Out.Note("task " + task.Name.Object + " did not run, since its WHEN does not hold")
		return
	}
	for _, child := range in.tasksAfter(task, true) {
		in.s.Out.Note("task " + child.Name.Object +
			" did not run, since it is suspended; ALTER TASK ... RESUME lets it")
	}
}

// tasksAfter lists the suspended or the resumed tasks that follow one.
func (in *Interpreter) tasksAfter(parent *catalog.Object, suspended bool) []*catalog.Object {
	return slices.DeleteFunc(in.s.Scope.Catalog.AllObjects(catalog.Task), func(task *catalog.Object) bool {
		d, err := detailsOf(task)
		return err != nil || d.Disabled != suspended || !slices.Contains(d.After, parent.Name)
	})
}

func (in *Interpreter) readyTask(started, finished map[catalog.Name]bool) (*catalog.Object, error) {
	for _, task := range in.s.Scope.Catalog.AllObjects(catalog.Task) {
		d, err := detailsOf(task)
		if err != nil {
			return nil, err
		}
		waits := slices.ContainsFunc(d.After, func(parent catalog.Name) bool { return !finished[parent] })
		if len(d.After) > 0 && !waits && !d.Disabled && !started[task.Name] {
			return task, nil
		}
	}
	return nil, nil
}

// runTask reports false when the task's condition kept it from running.
func (in *Interpreter) runTask(ctx context.Context, task *catalog.Object) (ran bool, err error) {
	d, err := detailsOf(task)
	if err != nil {
		return false, err
	}
	r, err := in.routineOf(task, d.Definitions[0])
	if err != nil {
		return false, err
	}
	f := &frame{source: r.source, procedure: task.Name.Object, scripting: true}
	defer in.saveSettings()()
	err = in.visiting(task, true, func() error {
		return in.within(ctx, f, func() (err error) {
			definition := r.statement.(*grammar.CreateTask)
			ran = true
			if definition.When != nil {
				ran, _, err = in.decide(ctx, definition.When)
			}
			if err == nil {
				err = in.setTaskParameters(definition.Options, d.Altered)
			}
			if err != nil {
				return in.failureOf(ctx, definition, err)
			}
			if ran {
				_, err = in.runRoutine(ctx, r)
			}
			return err
		})
	})
	return ran, err
}

// setTaskParameters applies the session parameters that a task was created with, as ALTER TASK has left them.
func (in *Interpreter) setTaskParameters(options []*grammar.Option, altered map[string]string) error {
	parameters := parametersAmong(options)
	maps.Copy(parameters, altered)
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		text := parameters[name]
		if text == "" || name == "AUTOCOMMIT" { // a task's can only be TRUE
			continue
		}
		if err := in.applyParameter(name, text); err != nil {
			return err
		}
	}
	return nil
}

// parametersAmong picks the session parameters that have an effect from a task's options.
func parametersAmong(options []*grammar.Option) map[string]string {
	parameters := map[string]string{}
	for _, option := range options {
		if noeffect.SessionParameters.ActsOn(option.Name) {
			parameters[option.Name] = cmp.Or(option.Value, new(grammar.Value)).Text
		}
	}
	return parameters
}
