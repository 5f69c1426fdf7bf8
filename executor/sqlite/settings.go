package sqlite

import (
	"context"
	"crypto/rand"
	"maps"
	"strconv"

	"copyinto/planner/value"
)

// formatVersion is the version of what copyinto keeps in a database file.
const formatVersion = 1

// Prefix starts the name of everything in the file that is copyinto's own.
const Prefix = "_copyinto_"

const ownTables = `
CREATE TABLE IF NOT EXISTS main._copyinto_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS main._copyinto_catalog ` +
	`(id INTEGER PRIMARY KEY, kind TEXT NOT NULL, definition TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS main._copyinto_loads (id INTEGER PRIMARY KEY, rows INTEGER NOT NULL)`

const (
	formatSetting   = "format"
	identitySetting = "identity"
	lastIDSetting   = "last id"
	stagesSetting   = "stage folder"
)

// storedState mirrors what the file holds besides the catalog and the data.
type storedState struct {
	// initialized is set once the file has copyinto's own tables.
	initialized bool
	// dataVersion is SQLite's count of other connections' commits; 0 before the first reading.
	dataVersion int64
	// schemaVersion is SQLite's as of the last reload. schemaChanged is set from when it moves until the next write.
	schemaVersion int64
	schemaChanged bool
	settings      map[string]string
	// pending are settings that the next commit takes along. No rollback undoes them.
	pending map[string]string
	// names counts the uses of each SQLite name in the file and in temp, in lower case.
	names      map[string]int
	lastID     int64
	lastTempID int64
}

// Setting returns a small stored fact, such as the dialect last used, or "".
func (db *DB) Setting(name string) string {
	if text, ok := db.stored.pending[name]; ok {
		return text
	}
	return db.stored.settings[name]
}

// SetSetting stores a small fact with the next commit, or on Close. A file that copyinto has only read is not touched.
func (db *DB) SetSetting(name, text string) {
	if db.Setting(name) == text {
		return
	}
	if db.stored.pending == nil {
		db.stored.pending = map[string]string{}
	}
	db.stored.pending[name] = text
}

// Identity tells this database from an earlier one at the same path.
func (db *DB) Identity() (string, error) {
	if id := db.Setting(identitySetting); id != "" {
		return id, nil
	}
	err := db.AutoCommit(db.initialize)
	if ErrReadOnly.Is(err) {
		return "", nil // nothing has been kept for this database, and nothing can be
	}
	return db.Setting(identitySetting), err
}

// StageFolder names the folder, in the database's own, that holds its internal stages. It may be "".
func (db *DB) StageFolder() string {
	if db.Setting(identitySetting) == "" {
		return "unclaimed"
	}
	return db.Setting(stagesSetting)
}

// ClaimStageFolder makes StageFolder final.
func (db *DB) ClaimStageFolder() error {
	if db.Setting(identitySetting) != "" {
		return nil
	}
	return db.AutoCommit(db.initialize)
}

// initialize makes copyinto's own tables, at the first write that needs them.
func (db *DB) initialize() error {
	if db.stored.initialized {
		return nil
	}
	if err := db.Script(ownTables); err != nil {
		return err
	}
	db.stored.initialized = true
	db.OnRollback(func() { db.stored.initialized = false })
	db.SetSetting(formatSetting, strconv.Itoa(formatVersion))
	if db.Setting(identitySetting) == "" {
		identity := rand.Text()
		db.SetSetting(identitySetting, identity)
		db.SetSetting(stagesSetting, identity)
	}
	return nil
}

func (db *DB) hasPending() bool {
	db.counters.collect(db.SetSetting)
	return len(db.stored.pending) > 0 && db.Setting(identitySetting) != ""
}

// writePending runs just before a commit.
func (db *DB) writePending() error {
	if !db.hasPending() {
		return nil
	}
	if err := db.initialize(); err != nil {
		return err
	}
	for name, text := range db.stored.pending {
		const replace = "REPLACE INTO main._copyinto_settings VALUES (?, ?)"
		if err := db.Do(context.Background(), replace, value.OfText(name), value.OfText(text)); err != nil {
			return err
		}
	}
	settings, pending := db.stored.settings, db.stored.pending
	db.OnRollback(func() { db.stored.settings, db.stored.pending = settings, pending })
	db.stored.settings, db.stored.pending = maps.Clone(settings), nil
	maps.Copy(db.stored.settings, pending)
	return nil
}

// savePending commits what is pending, unless the file cannot be written just now.
func (db *DB) savePending() error {
	if !db.hasPending() {
		return nil
	}
	err := db.AutoCommit(func() error { return nil })
	if ErrReadOnly.Is(err) || ErrLocked.Is(err) || errMoved.Is(err) {
		return nil
	}
	return err
}

func (db *DB) readSettings() error {
	settings := map[string]string{}
	if db.stored.initialized {
		const query = "SELECT name, value FROM main._copyinto_settings"
		err := db.Each(context.Background(), query, func(row []value.Value) error {
			settings[row[0].Text()] = row[1].Text()
			return nil
		})
		if err != nil {
			return err
		}
		if version, err := strconv.Atoi(settings[formatSetting]); err != nil || version > formatVersion {
			return ErrNewerFormat.New(db.path, strconv.Quote(settings[formatSetting]), strconv.Itoa(formatVersion)).
				WithHint("install a newer copyinto")
		}
		delete(db.stored.pending, identitySetting)
		delete(db.stored.pending, stagesSetting)
	}
	db.stored.settings = settings
	lastID, _ := strconv.ParseInt(settings[lastIDSetting], 10, 64) // absent is 0
	db.stored.lastID = max(db.stored.lastID, lastID)
	if _, pending := db.stored.pending[lastIDSetting]; pending {
		db.stored.pending[lastIDSetting] = strconv.FormatInt(db.stored.lastID, 10)
	}
	db.counters.catchUp(settings, db.stored.pending)
	return nil
}
