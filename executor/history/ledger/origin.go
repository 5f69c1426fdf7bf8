package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"

	"copyinto/grammar/diag"
)

// Origin is what it takes to examine a load again in a later run.
type Origin struct {
	// Statement is the one that ran the load, with its secrets masked.
	Statement                 diag.Source
	Dialect, Database, Schema string
	// These are the session's settings that decide how values are read.
	DateOrder, DateFormat, TimeFormat, TimestampFormat, BinaryFormat string `json:",omitempty"`
	// Stamp changes with the size or the time of any file that the load reached.
	Stamp string
}

// The table is made by its first row, so that a log which has none keeps its version.
const insertOrigin = `CREATE TABLE IF NOT EXISTS origins (load_id INTEGER PRIMARY KEY, origin TEXT NOT NULL);
	INSERT OR REPLACE INTO origins VALUES (?, ?)`

func (r *Recording) writeOrigin(tx *sql.Tx) error {
	if r.Origin == nil {
		return nil
	}
	encoded, err := json.Marshal(r.Origin)
	if err != nil {
		return err
	}
	_, err = tx.Exec(insertOrigin, r.Load.ID, string(encoded))
	return err
}

// Origin returns nil for a load that has none.
func (l *Ledger) Origin(load *Load) (*Origin, error) {
	var encoded string
	err := l.log.QueryRow("SELECT name FROM sqlite_schema WHERE name = 'origins'").Scan(new(string))
	if err == nil {
		err = l.log.QueryRow("SELECT origin FROM origins WHERE load_id = ?", load.ID).Scan(&encoded)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, l.failure(err)
	}
	var origin Origin
	return &origin, l.failure(json.Unmarshal([]byte(encoded), &origin))
}
