package sqlite

import (
	"context"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// SQLite's indexes ignore the case of ASCII letters only, and a collation of our own would
// keep other programs from using the file. So each key text with other letters is
// listed in a table of spellings under its folded form, and a key is looked up under each of its spellings.

// SpellingsTable is the unqualified name of the table of t's spellings.
func SpellingsTable(t *catalog.Table) string {
	if t.Temporary {
		return Prefix + "temporary_spellings"
	}
	return Prefix + "spellings"
}

// CreateSpellings makes the table of t's spellings, if it is missing.
func (db *DB) CreateSpellings(t *catalog.Table) error {
	return db.Do(context.Background(), "CREATE TABLE IF NOT EXISTS "+t.SQLiteSchema()+"."+SpellingsTable(t)+
		" (table_id INT, folding TEXT, folded TEXT, spelling TEXT, PRIMARY KEY (table_id, folding, folded, spelling)) WITHOUT ROWID")
}

func (db *DB) forgetSpellings(t *catalog.Table) error {
	exists, err := db.integer("SELECT count(*) FROM pragma_table_info(?)", value.OfText(SpellingsTable(t)))
	if exists == 0 {
		return err
	}
	return db.Do(context.Background(), "DELETE FROM "+SpellingsTable(t)+" WHERE table_id = ?", value.OfInt(t.ID))
}
