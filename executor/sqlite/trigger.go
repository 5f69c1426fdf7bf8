package sqlite

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/catalog"
)

// Triggers are temporary triggers by name, each with the SQL that follows its name.
type Triggers map[string]string

// OwnName names something of copyinto's that belongs to one table.
func OwnName(purpose string, t *catalog.Table) string {
	return Prefix + purpose + "_" + strconv.FormatUint(uint64(uint32(t.ID)), 16)
}

// HasTriggers reports whether a named group of temporary triggers is exactly these.
func (db *DB) HasTriggers(group string, wanted Triggers) bool {
	return maps.Equal(db.triggers[group], wanted)
}

// SetTriggers makes a named group of temporary triggers exactly these.
func (db *DB) SetTriggers(group string, wanted Triggers) error {
	if db.HasTriggers(group, wanted) {
		return nil
	}
	current := db.triggers[group]
	for name, sql := range current {
		if wanted[name] != sql {
			if err := db.Script("DROP TRIGGER IF EXISTS temp." + name); err != nil {
				return err
			}
		}
	}
	for name, sql := range wanted {
		if current[name] != sql {
			if err := db.Script("CREATE TEMP TRIGGER " + name + " " + sql); err != nil {
				return err
			}
		}
	}
	db.triggers[group] = wanted
	db.OnRollback(func() { db.triggers[group] = current })
	return nil
}

// dropStaleTriggers removes every temporary trigger once another process has changed the schema. A trigger goes
// by its table's name, which may now be another table's. DROP TRIGGER cannot see one whose table is gone.
func (db *DB) dropStaleTriggers() error {
	stale := db.triggers
	if !db.stored.schemaChanged {
		return nil
	}
	db.stored.schemaChanged, db.triggers = false, map[string]Triggers{}
	db.OnRollback(func() { db.stored.schemaChanged, db.triggers = true, stale })
	if len(stale) == 0 {
		return nil
	}
	return db.Script(`PRAGMA writable_schema = ON;
		DELETE FROM temp.sqlite_schema WHERE type = 'trigger' AND name NOT GLOB '` + catalog.TrackingPrefix + `*';
		PRAGMA writable_schema = RESET`)
}

// dropTriggersFor is DropTriggers before t is dropped or emptied. It spares them where t is a temporary table that
// has nothing to do with any, as procedures and the user's triggers drop such tables at every call.
func (db *DB) dropTriggersFor(t *catalog.Table) error {
	isForeignKey := func(c catalog.Constraint) bool { return c.Kind == catalog.ForeignKey }
	if !t.Temporary || slices.ContainsFunc(t.Constraints, isForeignKey) {
		return db.DropTriggers()
	}
	name := catalog.Quote(t.Storage)
	for _, group := range db.triggers {
		for _, sql := range group {
			if strings.Contains(sql, name) {
				return db.DropTriggers()
			}
		}
	}
	return nil
}

// DropTriggers removes every temporary trigger, before a change to a table that any of them may name.
func (db *DB) DropTriggers() error {
	db.keyIndexes.forgetAll()
	for group := range db.triggers {
		if err := db.SetTriggers(group, nil); err != nil {
			return err
		}
	}
	return nil
}
