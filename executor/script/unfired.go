package script

import (
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
)

// Only AFTER INSERT triggers fire. The others are stored, so that a script that never sets one off runs in full.

// activeTrigger is a trigger that a statement would set off.
type activeTrigger struct {
	*catalog.Object
	*routine
	insteadOf bool
}

// triggersFor lists a table's triggers on an event, which is "INSERT", "UPDATE" or "DELETE".
func (in *Interpreter) triggersFor(tableID int64, event string) ([]activeTrigger, error) {
	var active []activeTrigger
	for _, trigger := range in.triggersOf(tableID) {
		d, err := detailsOf(trigger)
		if err != nil {
			return nil, err
		}
		if d.Disabled || in.frame.object == trigger.ID { // by default a trigger does not fire itself
			continue
		}
		r, err := in.routineOf(trigger, d.Definitions[0])
		if err != nil {
			return nil, err
		}
		if defined := r.statement.(*grammar.CreateTrigger); slices.Contains(defined.Events, event) {
			active = append(active, activeTrigger{trigger, r, defined.InsteadOf})
		}
	}
	return active, nil
}

// beforeWrite refuses a write that a trigger would replace, and notes the triggers that would follow it and cannot.
func (in *Interpreter) beforeWrite(table *catalog.Table, event string) error {
	triggers, err := in.triggersFor(table.ID, event)
	if err != nil {
		return err
	}
	for _, trigger := range triggers {
		name := trigger.Name.Object
		if trigger.insteadOf {
			hint := "DISABLE TRIGGER " + name + " ON " + table.Name.Object + " lets the statement run as written"
			return diag.NotSupported.New("firing the INSTEAD OF trigger " + name).WithHint(hint)
		}
		if event != "INSERT" {
			text := "the trigger " + name + " did not fire, since " + event + " triggers are not supported"
			in.unfired = append(in.unfired, text)
		}
	}
	return nil
}

// beforeChange is beforeWrite for a table and, after a DELETE, for those that its foreign keys pass it on to.
func (in *Interpreter) beforeChange(table *catalog.Table, event string) error {
	if err := in.beforeWrite(table, event); err != nil || event != "DELETE" {
		return err
	}
	deleted := []int64{table.ID}
	for i := 0; i < len(deleted); i++ {
		for _, child := range in.s.Scope.Catalog.References(deleted[i]) {
			var err error
			switch action := child.Constraint.OnDelete; {
			case !child.Constraint.Enforced || action == "":
			case action != catalog.Cascade:
				err = in.beforeWrite(child.Child, "UPDATE")
			case !slices.Contains(deleted, child.Child.ID):
				deleted = append(deleted, child.Child.ID)
				err = in.beforeWrite(child.Child, "DELETE")
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
