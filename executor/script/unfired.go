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

// onEvent lists a table's triggers on an event, which is "INSERT", "UPDATE" or "DELETE".
func (ts *triggerStore) onEvent(tableID int64, event string) ([]activeTrigger, error) {
	var active []activeTrigger
	for _, trigger := range ts.onTable(tableID) {
		d, err := detailsOf(trigger)
		if err != nil {
			return nil, err
		}
		if d.Disabled || ts.stack.frame.object == trigger.ID { // by default a trigger does not fire itself
			continue
		}
		r, err := ts.routines.routineOf(trigger, d.Definitions[0])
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
func (ts *triggerStore) beforeWrite(table *catalog.Table, event string) error {
	triggers, err := ts.onEvent(table.ID, event)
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
			ts.unfired = append(ts.unfired, text)
		}
	}
	return nil
}

// write is what a statement does to one table. columns are the positions of those that an UPDATE sets.
type write struct {
	table   *catalog.Table
	event   string
	columns []int
}

// Changing is beforeWrite for a table, and for those that its foreign keys pass the change on to.
func (in *Interpreter) Changing(table *catalog.Table, event string, columns []int) error {
	if len(in.s.Scope.Catalog.AllObjects(catalog.Trigger)) == 0 {
		return nil
	}
	writes := []write{{table, event, columns}}
	for i := 0; i < len(writes); i++ {
		if err := in.triggers.beforeWrite(writes[i].table, writes[i].event); err != nil {
			return err
		}
		for _, reference := range in.s.Scope.Catalog.References(writes[i].table.ID) {
			next, passed := writes[i].passOn(reference)
			if passed && !slices.ContainsFunc(writes, next.equals) {
				writes = append(writes, next)
			}
		}
	}
	return nil
}

func (w write) equals(other write) bool {
	return w.table.ID == other.table.ID && w.event == other.event && slices.Equal(w.columns, other.columns)
}

// passOn gives the write that a foreign key's action makes of one to its parent, if it makes any.
func (w write) passOn(reference catalog.Reference) (write, bool) {
	key, child := reference.Constraint, reference.Child
	isSet := func(column int) bool { return slices.Contains(w.columns, column) }
	update := write{child, "UPDATE", child.Positions(key.Columns)}
	switch {
	case !key.Enforced:
		return write{}, false
	case w.event == "DELETE" && key.OnDelete == catalog.Cascade:
		return write{table: child, event: "DELETE"}, true
	case w.event == "DELETE":
		return update, key.OnDelete != ""
	case w.event == "UPDATE":
		return update, key.OnUpdate != "" && slices.ContainsFunc(w.table.Positions(key.ReferencedColumns), isSet)
	}
	return write{}, false
}
