package sqlite

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// newID numbers a table, an object or a counter. Temporary ones are negative and
// start at random, so that they differ from run to run without a write to the file.
func (s *settings) newID(temporary bool) int64 {
	if temporary {
		if s.lastTempID == 0 {
			s.lastTempID = math.MinInt32 + rand.Int64N(math.MaxInt32/4*3)
		}
		s.lastTempID++
		return s.lastTempID
	}
	s.lastID++
	s.SetSetting(lastIDSetting, strconv.FormatInt(s.lastID, 10))
	return s.lastID
}

// PutObject adds an object, giving it an ID, or replaces the one that has its ID. The database
// and schema that hold it come into being if they are new. The object must not be changed afterwards.
func (db *DB) PutObject(o *catalog.Object) error {
	return db.Atomic(func() error {
		if o.ID == 0 {
			o.ID = db.newID(o.Temporary)
		}
		o.Sequence = db.startCounter(o.Sequence, o.Temporary)
		if err := db.settle(o); err != nil {
			return err
		}
		if old := db.Catalog.Objects[o.ID]; old != nil && old.Sequence != nil && *old.Sequence != *o.Sequence {
			if err := db.dropCounter(old.Sequence); err != nil {
				return err
			}
		}
		db.remember(o.ID)
		db.Catalog.PutObject(o)
		return db.save(o.ID, o.Kind, o)
	})
}

// settle creates the schema or database that holds o, unless it exists, and respells o's name to match it.
func (db *DB) settle(o *catalog.Object) error {
	place := &catalog.Object{Kind: catalog.Schema, Name: o.Name.OfSchema(), Dialect: o.Dialect, Created: o.Created}
	switch {
	case o.Kind == catalog.Database || o.Temporary || o.Name.Database == "":
		return nil
	case o.Kind == catalog.Schema || o.Name.Schema == "":
		place.Kind, place.Name = catalog.Database, o.Name.OfDatabase()
	}
	if known := db.Catalog.Object(o.Dialect, place.Kind, place.Name); known != nil {
		place = known
	} else if err := db.PutObject(place); err != nil {
		return err
	}
	if place.Dialect == o.Dialect {
		o.Name.Database = place.Name.Database
		if place.Kind == catalog.Schema {
			o.Name.Schema = place.Name.Schema
		}
	}
	return nil
}

// DropObject removes an object, and nothing that is in it.
func (db *DB) DropObject(o *catalog.Object) error {
	return db.Atomic(func() error {
		if err := db.dropCounter(o.Sequence); err != nil {
			return err
		}
		if err := db.dropOffsets(o); err != nil {
			return err
		}
		return db.forget(o.ID)
	})
}

// PutTable replaces a table's description with one that needs no change in SQLite, such as a new default or comment.
func (db *DB) PutTable(t *catalog.Table) error {
	return db.Atomic(func() error { return db.putTable(t) })
}

func (db *DB) putTable(t *catalog.Table) error {
	for i := range t.Columns {
		t.Columns[i].Identity = db.startCounter(t.Columns[i].Identity, t.Temporary)
	}
	if old := db.Catalog.Tables[t.ID]; old != nil {
		if err := db.dropCounters(old, t.Columns); err != nil {
			return err
		}
	}
	db.remember(t.ID)
	db.Touch(t)
	db.Catalog.PutTable(t)
	if t.Adopted {
		return nil
	}
	return db.save(t.ID, catalog.TableKind, t)
}

// dropCounters drops the counters of a table that none of the kept columns uses.
func (db *DB) dropCounters(t *catalog.Table, kept []catalog.Column) error {
	for _, column := range t.Columns {
		sharesCounter := func(c catalog.Column) bool { return c.Identity != nil && *c.Identity == *column.Identity }
		if column.Identity == nil || slices.ContainsFunc(kept, sharesCounter) {
			continue
		}
		if err := db.dropCounter(column.Identity); err != nil {
			return err
		}
	}
	return nil
}

// MarkWide notes that a column of a table holds a decimal as text.
func (db *DB) MarkWide(tableID int64, column int) error {
	t := db.Catalog.Tables[tableID]
	if t.Columns[column].Wide {
		return nil
	}
	if t.Adopted {
		return errTooWide.New(t.Columns[column].Name, t.Name.Object)
	}
	t = t.Clone()
	t.Columns[column].Wide = true
	return db.PutTable(t)
}

// Derived returns what derive makes of a table, and keeps it until the catalog next changes.
func Derived[T any](db *DB, t *catalog.Table, derive func() (T, error)) (T, error) {
	if known, ok := db.derived[t].(T); ok {
		return known, nil
	}
	made, err := derive()
	if err == nil {
		db.derived[t] = made
	}
	return made, err
}

// remember arranges for a rollback to restore the catalog's entry as it is now.
func (db *DB) remember(id int64) {
	table, object := db.Catalog.Tables[id], db.Catalog.Objects[id]
	if id >= 0 {
		db.noteChange()
	}
	clear(db.derived)
	db.keyIndexes.forget(id)
	db.OnRollback(func() {
		clear(db.derived)
		switch {
		case table != nil:
			db.Catalog.PutTable(table)
		case object != nil:
			db.Catalog.PutObject(object)
		default:
			db.Catalog.Delete(id)
		}
	})
}

func (db *DB) save(id int64, kind catalog.Kind, entry any) error {
	if id < 0 {
		return nil
	}
	definition, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if err := db.initialize(); err != nil {
		return err
	}
	if err := db.stampFormat(); err != nil {
		return err
	}
	// A text may be found to hold a secret after it was stored, so no old copy is to stay in the file's free space.
	if err := db.run("PRAGMA main.secure_delete = ON"); err != nil {
		return err
	}
	err = db.Do(context.Background(), "REPLACE INTO main._copyinto_catalog VALUES (?, ?, ?)",
		value.OfInt(id), value.OfText(string(kind)), value.OfText(string(definition)))
	return cmp.Or(err, db.run("PRAGMA main.secure_delete = OFF"))
}

func (db *DB) forget(id int64) error {
	db.remember(id)
	db.Catalog.Delete(id)
	if id < 0 || !db.stored.initialized {
		return nil
	}
	return db.Do(context.Background(), "DELETE FROM main._copyinto_catalog WHERE id = ?", value.OfInt(id))
}
