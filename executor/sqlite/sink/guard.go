package sink

import (
	"strconv"

	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
)

// Temporary triggers guard what SQLite's indexes cannot. Its own foreign keys
// would not do: they name no constraint, and cannot be switched inside a transaction.

// guardChoice is what decides a table's insert triggers.
type guardChoice struct{ foreignKeys, rowByRow, spellings bool }

// raised is the message with which a trigger refuses a row for the table's constraint at this index.
func raised(index int) string { return "copyinto constraint " + strconv.Itoa(index) }

func refuseWhen(condition string, index int) string {
	return "SELECT RAISE(FAIL, '" + raised(index) + "') WHERE " + condition + "; "
}

// guard installs the triggers for the next rows, of which some have keys beyond ASCII if unicode is set.
func (s *Sink) guard(unicode bool) error {
	choice := guardChoice{!s.options.SkipForeignKeys && !s.careful, s.options.RowByRow, unicode || s.spelled}
	s.spelled = choice.spellings // once needed they stay, as changing triggers is slow
	triggers, known := s.guards[choice]
	if !known {
		triggers = s.insertTriggers(choice)
		s.guards[choice] = triggers
	}
	if len(triggers) > 0 && !s.db.HasTriggers(s.guardGroup, triggers) {
		s.db.Drain()
		if err := s.provide(s.db); err != nil {
			return err
		}
	}
	return s.db.SetTriggers(s.guardGroup, triggers)
}

// provide makes the functions and tables that the table's triggers use.
func (d *target) provide(db *sqlite.DB) error {
	for _, key := range d.keys {
		if err := provideFolding(db, d.table, key.Columns); err != nil {
			return err
		}
	}
	for _, key := range d.foreignKeys {
		if err := key.provide(db); err != nil {
			return err
		}
	}
	return nil
}

func (d *target) insertTriggers(choice guardChoice) sqlite.Triggers {
	t := d.table
	var checks, notes string
	for i := range t.Constraints {
		c := &t.Constraints[i]
		if len(foldedColumns(t, c)) == 0 {
			continue
		}
		values := operands(t, "NEW.", c.Columns)
		unsure := mayHaveSpellings(t, c.Columns, values)
		if !choice.spellings && unsure != "1" {
			continue
		}
		repeated := lookup{t, c, c.Columns, values}.query(true)
		checks += refuseWhen(unsure+" AND "+sqlite.FilterSQL(t, c, "NEW.")+" AND "+repeated, i)
		for _, column := range foldedColumns(t, c) {
			notes += noteSpelling(t, column, "NEW."+catalog.Quote(t.Columns[column].Storage), "") + "; "
		}
	}
	for _, key := range d.foreignKeys {
		switch values := operands(t, "NEW.", key.Columns); {
		case !choice.foreignKeys:
		case !key.isRecursive():
			checks += refuseWhen(key.isOrphan(values), key.index)
		case choice.rowByRow:
			own := operands(t, "NEW.", key.ReferencedColumns)
			notOwnParent := "(" + list(key.folds(values)) + ") IS NOT (" + list(key.folds(own)) + ")"
			checks += refuseWhen(key.isOrphan(values)+" AND "+notOwnParent, key.index)
		default:
			notes += key.logChild()
		}
	}
	if checks+notes == "" {
		return nil
	}
	return sqlite.Triggers{d.guardGroup: "BEFORE INSERT ON " + t.SQL() + " BEGIN " + checks + notes + "END"}
}
