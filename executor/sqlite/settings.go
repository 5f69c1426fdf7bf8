package sqlite

import (
	"context"
	"crypto/rand"
	"maps"
	"strconv"

	"copyinto/planner/value"
)

// formatVersion is the version of what copyinto keeps in a database file. Each version only adds to the one before,
// so a file keeps its own until a definition is stored in it, which an older release might misread.
const formatVersion = 2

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

// settings are the small facts that the file holds, such as its identity and the ids that are used up.
type settings struct {
	saved map[string]string
	// pending are those that the next commit takes along. No rollback undoes them.
	pending    map[string]string
	lastID     int64
	lastTempID int64
}

// Setting returns a small stored fact, such as the dialect last used, or "".
func (s *settings) Setting(name string) string {
	if text, ok := s.pending[name]; ok {
		return text
	}
	return s.saved[name]
}

// SetSetting stores a small fact with the next commit, or on Close. A file that copyinto has only read is not touched.
func (s *settings) SetSetting(name, text string) {
	if s.Setting(name) == text {
		return
	}
	if s.pending == nil {
		s.pending = map[string]string{}
	}
	s.pending[name] = text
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
func (s *settings) StageFolder() string {
	if s.Setting(identitySetting) == "" {
		return "unclaimed"
	}
	return s.Setting(stagesSetting)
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

// stampFormat gives an older file the current version, together with the change that needs it.
func (db *DB) stampFormat() error {
	current := strconv.Itoa(formatVersion)
	if db.Setting(formatSetting) == current {
		return nil
	}
	const update = "UPDATE main._copyinto_settings SET value = ? WHERE name = '" + formatSetting + "'"
	return db.Do(context.Background(), update, value.OfText(current))
}

func (db *DB) hasPending() bool {
	db.collect()
	return len(db.pending) > 0 && db.Setting(identitySetting) != ""
}

// writePending runs just before a commit.
func (db *DB) writePending() error {
	if !db.hasPending() {
		return nil
	}
	if err := db.initialize(); err != nil {
		return err
	}
	for name, text := range db.pending {
		const replace = "REPLACE INTO main._copyinto_settings VALUES (?, ?)"
		if err := db.Do(context.Background(), replace, value.OfText(name), value.OfText(text)); err != nil {
			return err
		}
	}
	saved, pending := db.saved, db.pending
	db.OnRollback(func() { db.saved, db.pending = saved, pending })
	db.saved, db.pending = maps.Clone(saved), nil
	maps.Copy(db.saved, pending)
	return nil
}

// SavePending commits what is pending, unless the file cannot be written just now.
func (db *DB) SavePending() error {
	if !db.hasPending() {
		return nil
	}
	db.hurried = true
	err := db.AutoCommit(func() error { return nil })
	db.hurried = false
	if ErrReadOnly.Is(err) || ErrLocked.Is(err) || ErrHeld.Is(err) || errMoved.Is(err) {
		return nil
	}
	return err
}

func (db *DB) readSettings() error {
	saved := map[string]string{}
	if db.stored.initialized {
		const query = "SELECT name, value FROM main._copyinto_settings"
		err := db.Each(context.Background(), query, func(row []value.Value) error {
			saved[row[0].Text()] = row[1].Text()
			return nil
		})
		if err != nil {
			return err
		}
		if version, err := strconv.Atoi(saved[formatSetting]); err != nil || version > formatVersion {
			return ErrNewerFormat.New(db.path, strconv.Quote(saved[formatSetting]), strconv.Itoa(formatVersion)).
				WithHint("install a newer copyinto")
		}
		delete(db.pending, identitySetting)
		delete(db.pending, stagesSetting)
	}
	db.saved = saved
	lastID, _ := strconv.ParseInt(saved[lastIDSetting], 10, 64) // absent is 0
	db.lastID = max(db.lastID, lastID)
	if _, pending := db.pending[lastIDSetting]; pending {
		db.pending[lastIDSetting] = strconv.FormatInt(db.lastID, 10)
	}
	db.catchUp()
	return nil
}
