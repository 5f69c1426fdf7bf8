package sqlite

import (
	"context"
	"slices"
	"strconv"
	"time"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

func alteredSetting(id int64) string { return "altered " + strconv.FormatInt(id, 10) }

// Touch notes that the open transaction changes a table's rows or definition. Its commit stores the time in whole
// seconds, so that most of a run of small commits have nothing more to write.
func (db *DB) Touch(t *catalog.Table) {
	if t.Temporary {
		return
	}
	db.noteChange()
	if t.Adopted || db.Clock == nil || !db.active || slices.Contains(db.touched, t.ID) {
		return
	}
	before := db.touched
	db.touched = append(before, t.ID)
	db.OnRollback(func() { db.touched = before })
	db.beforeCommit(func() error {
		if db.Catalog.Tables[t.ID] != nil {
			db.SetSetting(alteredSetting(t.ID), strconv.FormatInt(db.Clock().Unix(), 10))
		}
		return nil
	})
}

// Altered is when a change to a table was last committed, or else when it was made.
func (db *DB) Altered(t *catalog.Table) time.Time {
	seconds, err := strconv.ParseInt(db.Setting(alteredSetting(t.ID)), 10, 64)
	if altered := time.Unix(seconds, 0); err == nil && altered.After(t.Created) {
		return altered
	}
	return t.Created
}

func (db *DB) forgetAltered(t *catalog.Table) error {
	if db.Setting(alteredSetting(t.ID)) == "" {
		return nil
	}
	const remove = "DELETE FROM main._copyinto_settings WHERE name = ?"
	return db.Do(context.Background(), remove, value.OfText(alteredSetting(t.ID)))
}
