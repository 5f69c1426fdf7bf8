package sqlite

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// KeyHasher computes the keys of a table that no index of SQLite's can serve.
type KeyHasher struct {
	// Columns are the stored columns that the keys are computed from.
	Columns []int
	// Settings are those under which they are computed.
	Settings value.Settings
	// Hash gives a hash of each key of a row, which last until the next call.
	Hash func(row []value.Value) ([]uint64, error)
}

// keyIndex knows, by the hash of a computed key, every row that has had that key. Temporary triggers tell it of each
// row that is written. It forgets none, so a rollback leaves it right. It is dropped when its triggers are, when the
// table's definition changes, and when another connection commits.
type keyIndex struct {
	KeyHasher
	// first has the earliest row of each hash, and later any others.
	first map[uint64]int64
	later map[uint64][]int64
	// clashes are the hashes of several rows that have been written since ClashingRows.
	clashes map[uint64]bool
	// room is how many more entries it takes before it gives up, since most of them may then be of rows that are gone.
	room int
	row  []value.Value
}

// keyIndexes are by the IDs of their tables.
type keyIndexes struct {
	byTable map[int64]*keyIndex
	// scans counts the times that a table with no index has had to be read whole.
	scans map[int64]int
}

const (
	noteKeys = Prefix + "note_keys"
	// scansBeforeIndex spares a table that is written only a few times the memory and the triggers.
	scansBeforeIndex = 4
	spareKeyRoom     = 1024
	// mostKeyColumns is within SQLite's limit on a function's arguments.
	mostKeyColumns = 100
)

func (k *keyIndexes) forget(tableID int64) {
	delete(k.byTable, tableID)
	delete(k.scans, tableID)
}

func (k *keyIndexes) forgetAll() {
	clear(k.byTable)
	clear(k.scans)
}

// ClashingRows gives the ids of the rows that may share a computed key with one written since the last call.
// It returns false if any row may.
func (db *DB) ClashingRows(t *catalog.Table, settings value.Settings) (ids []int64, known bool) {
	index := db.keyIndexes.byTable[t.ID]
	if index == nil || index.Settings != settings {
		delete(db.keyIndexes.byTable, t.ID)
		return nil, false
	}
	for hash := range index.clashes {
		ids = append(append(ids, index.first[hash]), index.later[hash]...)
	}
	index.clashes = nil
	return ids, true
}

// NoteKeyScan follows a reading of a whole table that found its computed keys distinct.
// Once that has happened often, it indexes them for ClashingRows.
func (db *DB) NoteKeyScan(ctx context.Context, t *catalog.Table, hasher KeyHasher) error {
	db.keyIndexes.scans[t.ID]++
	if db.keyIndexes.scans[t.ID] < scansBeforeIndex || len(hasher.Columns) > mostKeyColumns {
		return db.setKeyTriggers(t, nil)
	}
	index := &keyIndex{
		KeyHasher: hasher, first: map[uint64]int64{}, later: map[uint64][]int64{},
		row: make([]value.Value, len(t.Columns)),
	}
	if err := db.Each(ctx, "SELECT "+index.fields(t, "t")+" FROM "+t.SQL()+" AS t", index.add); err != nil {
		return err
	}
	index.room = len(index.first) + spareKeyRoom
	if err := db.SetFunction(noteKeys, false, db.keyIndexes.note); err != nil {
		return err
	}
	body := " ON " + t.SQL() + " BEGIN SELECT " + noteKeys + "(" + strconv.FormatInt(t.ID, 10) + ", " +
		index.fields(t, "NEW") + "); END"
	err := db.setKeyTriggers(t, Triggers{
		OwnName("keys_inserted", t): "AFTER INSERT" + body,
		OwnName("keys_updated", t):  "AFTER UPDATE" + body,
	})
	if err != nil {
		return err
	}
	db.keyIndexes.byTable[t.ID] = index
	db.OnRollback(func() { db.keyIndexes.forget(t.ID) }) // rows that it never saw may come back
	return nil
}

func (db *DB) setKeyTriggers(t *catalog.Table, triggers Triggers) error {
	group := OwnName("keys", t)
	if !db.HasTriggers(group, triggers) {
		db.Drain()
	}
	return db.SetTriggers(group, triggers)
}

// fields is the SQL of what add takes: a row's id, and then its Columns.
func (x *keyIndex) fields(t *catalog.Table, alias string) string {
	fields := []string{alias + "." + catalog.RowID}
	for _, column := range x.Columns {
		fields = append(fields, t.Columns[column].SQL(alias))
	}
	return strings.Join(fields, ", ")
}

// note is the triggers' function. Where a key cannot be computed it drops the index, and leaves the error to a scan.
func (k *keyIndexes) note(args []value.Value) (value.Value, error) {
	tableID := args[0].Int()
	if index := k.byTable[tableID]; index != nil && (index.add(args[1:]) != nil || index.room < 0) {
		k.forget(tableID)
	}
	return value.Null, nil
}

func (x *keyIndex) add(fields []value.Value) error {
	id := fields[0].Int()
	for i, column := range x.Columns {
		x.row[column] = fields[1+i]
	}
	hashes, err := x.Hash(x.row)
	if err != nil {
		return err
	}
	for _, hash := range hashes {
		switch first, taken := x.first[hash]; {
		case !taken:
			x.first[hash] = id
			x.room--
		case first != id && !slices.Contains(x.later[hash], id):
			x.later[hash] = append(x.later[hash], id)
			x.room -= len(x.later[hash]) // each of them is read again at every clash
		}
		if x.later[hash] != nil {
			x.noteClash(hash)
		}
	}
	return nil
}

func (x *keyIndex) noteClash(hash uint64) {
	if x.clashes == nil {
		x.clashes = map[uint64]bool{}
	}
	x.clashes[hash] = true
}
