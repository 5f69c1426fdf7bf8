package sink

import (
	"context"
	"math"
	"strconv"
	"sync"

	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/pages"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// pagedRows are rows laid out for a scratch file.
type pagedRows struct {
	rows    *pages.Table
	scratch *sqlite.Scratch
	// lastID is the row id of the last of them.
	lastID int64
	// columns are the scratch table's definitions: plain, and with the row key as the row id.
	plainColumns, keyedColumns string
}

var pageBuffers = sync.Pool{New: func() any { return new(pages.Table) }}

func (p *pagedRows) pending() bool { return p.rows != nil && p.rows.Len() > 0 }

func (p *pagedRows) release() {
	if p.rows != nil {
		p.rows.Reset()
		pageBuffers.Put(p.rows)
		p.rows = nil
	}
}

// scratchColumns defines a table that SQLite sees as the twin of t. Names do
// not matter to it, and plain ones let tables of the same types share a file.
func scratchColumns(t *catalog.Table, rowKey int) string {
	twin := t.Clone()
	for i := range twin.Columns {
		twin.Columns[i].Storage = "c" + strconv.Itoa(i)
	}
	return sqlite.ColumnDefinitions(twin, rowKey)
}

// mostDecodedFields is the width up to which SQLite decodes a record sooner than it seeks a row id that it is given.
const mostDecodedFields = 5

// numbersRows reports whether a tracked table's rows get their ids here, so that SQLite need not decode them.
func (s *Sink) numbersRows() bool { return s.table.Tracking != 0 && len(s.stored) > mostDecodedFields }

// writePaged writes some rows by way of a scratch file, or none if the first cannot go that way.
func (s *Sink) writePaged(b *Batch, from, to int) (int, error) {
	if s.paged.rows == nil {
		s.paged.rows = pageBuffers.Get().(*pages.Table)
		s.paged.plainColumns = scratchColumns(s.table, -1)
		keyed := s.table
		if s.numbersRows() {
			keyed = sqlite.Exposed(keyed) // a record may end before the row id's field
		}
		s.paged.keyedColumns = scratchColumns(keyed, keyed.RowKey())
	}
	safe, err := s.cannotBeRefused(b, from, to)
	switch {
	case err != nil:
		return 0, err
	case safe:
		return s.gather(b, from, to)
	}
	if err := s.copyPages(); err != nil {
		return 0, err
	}
	return s.insertPages(b, from, to)
}

// cannotBeRefused reports whether rows may wait for later ones, as no constraint could stop them. That is
// so when the table has none, or only a row key and the rows' keys rise from above those that it holds.
func (s *Sink) cannotBeRefused(b *Batch, from, to int) (bool, error) {
	switch {
	case len(s.foreignKeys) > 0 && !s.options.SkipForeignKeys, len(s.keys) > 1:
		return false, nil
	case s.rowKeyField < 0:
		return len(s.keys) == 0, nil
	}
	last := s.paged.lastID
	if !s.paged.pending() {
		highest, err := s.db.Row(context.Background(), "SELECT max("+catalog.RowID+") FROM "+s.table.SQL())
		if err != nil {
			return false, err
		}
		last = highest[0].Int()
		if highest[0].IsNull() {
			last = math.MinInt64
		}
	}
	for row := from; row < to; row++ {
		key := s.valueOf(b, row, s.rowKeyField)
		if key.Class() != value.IntClass || key.Int() <= last {
			return false, nil
		}
		last = key.Int()
	}
	return true, nil
}

// gather lays out rows that cannot be refused, and has SQLite copy them each time that the file is full.
func (s *Sink) gather(b *Batch, from, to int) (int, error) {
	p := &s.paged
	p.scratch = s.db.Scratch(p.keyedColumns)
	if p.scratch == nil {
		s.bulkSize = math.MaxInt
		return 0, nil
	}
	asEncoded := s.rowKeyField < 0 && len(s.identityFields) == 0
	numbered := s.numbersRows()
	if numbered && !p.pending() {
		latest, err := s.db.LatestVersion(s.table)
		if err != nil {
			return 0, err
		}
		p.lastID = latest.Row
	}
	for row := from; row < to; row++ {
		if asEncoded && !numbered {
			row += p.rows.AddRun(&b.records, row, to)
			if row == to {
				break
			}
		}
		record, id := b.record(row), int64(p.rows.Len())
		if !asEncoded {
			record = s.completed(b, row, s.rowKeyField)
		}
		if len(record) > pages.MaxRecord {
			return row - from, nil
		}
		if s.rowKeyField >= 0 {
			id = s.valueOf(b, row, s.rowKeyField).Int()
		} else if numbered {
			id = p.lastID + 1
		}
		if !p.rows.Add(id, record) {
			if err := s.copyPages(); err != nil {
				return row - from, err
			}
			row-- // it opens the next file
			continue
		}
		p.lastID = id
	}
	return to - from, nil
}

// completed is a row's record with its generated values. A field that is the row id is NULL in a record.
func (s *Sink) completed(b *Batch, row, rowIDField int) []byte {
	record := b.record(row)
	replace := func(field int, v value.Value) {
		s.spliced[0], s.spliced[1] = pages.Replace(s.spliced[1][:0], record, field, v), s.spliced[0]
		record = s.spliced[0]
	}
	for i, generated := range s.generated(b, row) {
		if field := s.identityFields[i]; !generated.IsNull() && field != rowIDField {
			replace(field, generated)
		}
	}
	if rowIDField >= 0 {
		replace(rowIDField, value.Null)
	}
	return record
}

// copyPages moves the gathered rows into the table. In exactly this form, and
// between twin tables, SQLite copies the records without decoding them.
func (s *Sink) copyPages() error {
	if !s.paged.pending() {
		return nil
	}
	cache := sqlite.AppendCache
	if s.db.Cache() == sqlite.KeyCache || s.hasPlainIndex && !s.indexesDropped || s.db.Reading() {
		cache = s.db.Cache()
	}
	insert := "INSERT INTO " + s.table.SQL()
	if s.table.Tracking != 0 && !s.numbersRows() {
		insert = s.insert
	}
	return s.explained(s.fromScratch(insert, cache))
}

// explained words a refusal where none was foreseen.
func (s *Sink) explained(err error) error {
	if refused := refusalOf(err); refused != nil {
		return foreignViolation(s.table, refused).Err
	}
	return err
}

// insertPages writes a file's worth of rows that may be refused. If one is, it returns how many came before.
func (s *Sink) insertPages(b *Batch, from, to int) (int, error) {
	p := &s.paged
	p.scratch = s.db.Scratch(p.plainColumns)
	if p.scratch == nil {
		s.bulkSize = math.MaxInt
		return 0, nil
	}
	for row := from; row < to; row++ {
		if record := s.completed(b, row, -1); len(record) > pages.MaxRecord || !p.rows.Add(int64(row), record) {
			break
		}
	}
	n := p.rows.Len()
	if n == 0 {
		return 0, nil
	}
	if err := s.fromScratch(s.insert, sqlite.KeyCache); err != nil {
		return s.rowsBefore(err)
	}
	return n, nil
}

func (s *Sink) fromScratch(insert string, cache sqlite.Cache) error {
	p := &s.paged
	defer p.rows.Reset()
	if err := s.db.SetCache(cache); err != nil {
		return err
	}
	err := s.db.CopyRows(insert, p.scratch, p.rows)
	if cache == sqlite.AppendCache { // pages of an index are written again and again
		s.db.Appended(pages.FileSize)
	}
	return err
}
