package script

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/scope"
)

// triggerStore knows which triggers a statement sets off.
type triggerStore struct {
	onSession
	stack    *callStack
	routines *routineStore
	// unfired holds the IDs of the DDL triggers that the run has said did not fire.
	unfired []int64
}

var (
	errNoSubject = diag.ServerKind(8197, 4, diag.ReachScope,
		"The object '{1}' does not exist or is invalid for this operation.")
	errSecondInsteadOf = diag.ServerKind(2111, 1, diag.ReachScope,
		"Cannot create trigger '{1}' on table '{2}' because an INSTEAD OF {3} trigger already exists on this object.")
	errTriggerOrder = &diag.Kind{
		Text: "sp_settriggerorder takes an AFTER trigger, 'First', 'Last' or 'None', and one of the trigger's events",
	}
	errOrderTaken = diag.ServerKind(15130, 1, diag.ReachStatement, "There already exists a '{1}' trigger for '{2}'.")
)

// triggerSubject is the table or the view that a trigger is on.
type triggerSubject struct {
	id      int64
	name    catalog.Name
	columns []catalog.Column
	isView  bool
}

func (ts *triggerStore) subject(parts ...string) (triggerSubject, error) {
	table, view, err := ts.s.Scope.Relation(parts...)
	switch {
	case err != nil:
		return triggerSubject{}, err
	case table != nil:
		return triggerSubject{table.ID, table.Name, table.Columns, false}, nil
	}
	return triggerSubject{view.ID, view.Name, view.Columns, true}, nil
}

// beside puts a trigger in its subject's schema.
func (s triggerSubject) beside(trigger *grammar.Name) *grammar.Name {
	name := *trigger
	name.Parts = []grammar.Ident{{Text: s.name.Database}, {Text: s.name.Schema}, trigger.Last()}
	return &name
}

func (in *Interpreter) createTrigger(ctx context.Context, stmt *grammar.CreateTrigger) (*session.Result, error) {
	subject, err := in.triggers.subject(in.s.Scope.Parts(stmt.Table)...)
	if err != nil {
		return nil, query.At(err, stmt.Table)
	}
	if err := in.triggers.checkRoom(subject, stmt); err != nil {
		return nil, query.At(err, stmt.Table)
	}
	defined, _, err := in.routines.definitionOf(in.frame.source, stmt)
	if err != nil {
		return nil, err
	}
	creation := stmt.Creation
	creation.Name = subject.beside(stmt.Name)
	trigger := &catalog.Object{Kind: catalog.Trigger, Table: subject.id}
	return in.store(ctx, stmt, &creation, details{Definitions: []definition{defined}}, trigger)
}

// checkRoom lets a view have only INSTEAD OF triggers, and nothing two of those for one event.
func (ts *triggerStore) checkRoom(subject triggerSubject, stmt *grammar.CreateTrigger) error {
	if !stmt.InsteadOf && subject.isView {
		return errNoSubject.New(stmt.Table.String())
	}
	for _, event := range stmt.Events {
		others, err := ts.onEvent(subject.id, event)
		if err != nil {
			return err
		}
		for _, other := range others {
			if stmt.InsteadOf && other.insteadOf && !strings.EqualFold(other.Name.Object, stmt.Name.Last().Text) {
				return errSecondInsteadOf.New(stmt.Name.Last().Text, stmt.Table.String(), event)
			}
		}
	}
	return nil
}

// activeTrigger is a trigger that a statement would set off.
type activeTrigger struct {
	*catalog.Object
	*routine
	insteadOf bool
	// rank is -1 for the first to fire, and 1 for the last.
	rank int
}

// onEvent lists, in the order of firing, the triggers that await an "INSERT", an "UPDATE" or a "DELETE".
func (ts *triggerStore) onEvent(id int64, event string) (active []activeTrigger, err error) {
	for _, trigger := range ts.s.Scope.Catalog.Triggers(id) {
		d, err := detailsOf(trigger)
		if err != nil {
			return nil, err
		}
		running := ts.stack.frame.triggerFrame()
		if d.Disabled || running != nil && running.object == trigger.ID { // a trigger does not fire itself
			continue
		}
		r, err := ts.routines.routineOf(trigger, d.Definitions[0])
		if err != nil {
			return nil, err
		}
		defined := r.statement.(*grammar.CreateTrigger)
		if slices.Contains(defined.Events, event) {
			active = append(active, activeTrigger{trigger, r, defined.InsteadOf, d.Ranks[event]})
		}
	}
	slices.SortStableFunc(active, func(a, b activeTrigger) int { return cmp.Compare(a.rank, b.rank) })
	return active, nil
}

// Awaiting implements scope.Triggers. What an INSTEAD OF trigger writes to its own table goes to the table itself.
func (ts *triggerStore) Awaiting(id int64, event string) (awaiting scope.Awaiting, err error) {
	triggers, err := ts.onEvent(id, event)
	for _, trigger := range triggers {
		awaiting.InsteadOf = awaiting.InsteadOf || trigger.insteadOf
		awaiting.After = awaiting.After || !trigger.insteadOf
	}
	if running := ts.stack.frame.triggerFrame(); running != nil && running.firing.InsteadOf {
		awaiting.InsteadOf = awaiting.InsteadOf && running.firing.Subject != id
	}
	return awaiting, err
}

func (ts *triggerStore) setMode(on *grammar.Name, mode *grammar.TriggerMode) error {
	if on == nil {
		return grammar.Syntax.New(";").WithHint("name the table with ON")
	}
	subject, err := ts.subject(ts.s.Scope.Parts(on)...)
	if err != nil {
		return query.At(err, on)
	}
	var triggers []*catalog.Object
	if mode.Names == nil {
		triggers = ts.s.Scope.Catalog.Triggers(subject.id)
	}
	for _, name := range mode.Names {
		trigger, err := ts.s.Scope.Object(catalog.Trigger, ts.s.Scope.Parts(subject.beside(name))...)
		if err != nil {
			return err
		}
		triggers = append(triggers, trigger)
	}
	return ts.enable(triggers, mode.Enabled)
}

func (ts *triggerStore) enable(triggers []*catalog.Object, enabled bool) error {
	for _, trigger := range triggers {
		if err := ts.routines.change(trigger, func(d *details) { d.Disabled = !enabled }); err != nil {
			return err
		}
	}
	return nil
}

// setOrder is sp_settriggerorder.
func (ts *triggerStore) setOrder(name, order, event string) error {
	parts, err := ts.s.Scope.Split(name)
	if err != nil {
		return err
	}
	trigger, err := ts.s.Scope.Object(catalog.Trigger, parts...)
	if err != nil {
		return err
	}
	event = strings.ToUpper(event)
	active, err := ts.onEvent(trigger.Table, event)
	if err != nil {
		return err
	}
	rank, isKnown := map[string]int{"FIRST": -1, "NONE": 0, "LAST": 1}[strings.ToUpper(order)]
	isOwn := func(other activeTrigger) bool { return other.ID == trigger.ID && !other.insteadOf }
	isRival := func(other activeTrigger) bool { return other.ID != trigger.ID && rank != 0 && other.rank == rank }
	switch {
	case !isKnown || !slices.ContainsFunc(active, isOwn):
		return errTriggerOrder.New()
	case slices.ContainsFunc(active, isRival):
		return errOrderTaken.New(order, event)
	}
	return ts.routines.change(trigger, func(d *details) {
		if d.Ranks == nil {
			d.Ranks = map[string]int{}
		}
		d.Ranks[event] = rank
	})
}

// Traits implements session.Triggers.
func (in *Interpreter) Traits(trigger *catalog.Object) (traits session.TriggerTraits, err error) {
	d, err := detailsOf(trigger)
	if err != nil {
		return traits, err
	}
	r, err := in.routines.read(trigger, d.Definitions[0])
	if err != nil {
		return traits, err
	}
	defined, isOnTable := r.statement.(*grammar.CreateTrigger)
	return session.TriggerTraits{Disabled: d.Disabled, InsteadOf: isOnTable && defined.InsteadOf}, nil
}
