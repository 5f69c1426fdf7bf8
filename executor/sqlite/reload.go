package sqlite

import (
	"context"
	"errors"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// storedSchema mirrors what SQLite says of the file, so that another process's changes are noticed.
type storedSchema struct {
	// initialized is set once the file has copyinto's own tables.
	initialized bool
	// dataVersion is SQLite's count of other connections' commits; 0 before the first reading.
	dataVersion int64
	// schemaVersion is SQLite's as of the last reload. schemaChanged is set from when it moves until the next write.
	schemaVersion int64
	schemaChanged bool
	// names counts the uses of each SQLite name in the file and in temp, in lower case.
	names map[string]int
}

// Refresh brings the catalog up to date with other processes' commits, and saves
// the counters that a query has moved. Call it between statements; under the write lock it costs nothing.
func (db *DB) Refresh() error {
	if db.active || db.pinned {
		return nil
	}
	if !db.InTransaction() && db.collect() {
		if err := db.SavePending(); err != nil {
			return err
		}
	}
	if changed, _, err := db.changed(); !changed {
		return err
	}
	if err := db.run("BEGIN"); err != nil {
		return err
	}
	return errors.Join(db.reloadIfChanged(), db.run("COMMIT"))
}

func (db *DB) changed() (changed bool, version int64, err error) {
	version, err = db.integer("PRAGMA main.data_version")
	return err == nil && version != db.stored.dataVersion, version, err
}

func (db *DB) reloadIfChanged() error {
	changed, version, err := db.changed()
	if !changed {
		return err
	}
	schema, err := db.readSchema()
	if err != nil {
		return err
	}
	if err := db.readSettings(); err != nil {
		return err
	}
	fresh, err := db.readCatalog(schema)
	if err != nil {
		return err
	}
	for _, t := range db.Catalog.Tables {
		if t.Temporary {
			fresh.PutTable(t)
			db.stored.names[strings.ToLower(t.Storage)]++
		}
	}
	for _, o := range db.Catalog.Objects {
		if o.Temporary {
			fresh.PutObject(o)
		}
	}
	clear(db.derived)
	db.keyIndexes.forgetAll()
	*db.Catalog, db.stored.dataVersion = *fresh, version
	return nil
}

// relation is a table or view in SQLite's own schema.
type relation struct {
	sql  string
	view bool
}

// readSchema lists the file's tables and views by name, but for SQLite's and copyinto's own.
func (db *DB) readSchema() (map[string]relation, error) {
	version, err := db.integer("PRAGMA main.schema_version")
	if err != nil {
		return nil, err
	}
	if version != db.stored.schemaVersion {
		db.stored.schemaVersion, db.stored.schemaChanged = version, true
	}
	schema := map[string]relation{}
	db.stored.names, db.stored.initialized = map[string]int{}, false
	const query = "SELECT type, name, sql FROM main.sqlite_schema"
	return schema, db.Each(context.Background(), query, func(row []value.Value) error {
		kind, name := row[0].Text(), row[1].Text()
		db.stored.names[strings.ToLower(name)]++
		switch {
		case name == Prefix+"settings":
			db.stored.initialized = true
		case (kind == "table" || kind == "view") && !isReserved(name):
			schema[name] = relation{row[2].Text(), kind == "view"}
		}
		return nil
	})
}

// readCatalog leaves out a table that another program has dropped or replaced, and adopts whatever it does not know.
func (db *DB) readCatalog(schema map[string]relation) (*catalog.Catalog, error) {
	fresh, decoded := &catalog.Catalog{}, definitions{}
	read := func(row []value.Value) error {
		d, err := db.definitions.decode(catalog.Kind(row[0].Text()), row[1].Text())
		if err != nil {
			return err
		}
		decoded[row[1].Text()] = d
		switch {
		case d.object != nil:
			fresh.PutObject(d.object)
		case strings.Contains(schema[d.table.Storage].sql, ownMark):
			delete(schema, d.table.Storage)
			fresh.PutTable(d.table)
		}
		return nil
	}
	if db.stored.initialized {
		const query = "SELECT kind, definition FROM main._copyinto_catalog ORDER BY id DESC"
		err := db.Each(context.Background(), query, func(row []value.Value) error {
			if err := read(row); err != nil {
				return ErrDamaged.New(db.path, "its catalog cannot be read: "+err.Error())
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	db.definitions.latest.Store(&decoded)
	return fresh, db.adopt(fresh, schema)
}
