package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/sqlite/pages"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Spool is a temporary table that holds a statement's rows, in columns c1, c2, ... with no affinity.
type Spool struct {
	db *DB
	// schema is SQLite's database that holds the table.
	schema, name string
	width        int
	// offered counts the rows so far. From leastPaged on they go by way of a scratch file, as pending.
	offered int
	bytes   int
	pending *pages.Table
	scratch *Scratch
	// bound are the values of the rows that do not.
	bound []value.Value
}

const (
	// BulkSize is how many bytes of rows repay the making of a scratch file.
	BulkSize = 128 << 10
	// leastPaged is the same in rows, for a spool's, which are mostly narrow.
	leastPaged = 1000
)

// NewSpool makes an empty spool, which must be released. A name must not be used for both a spool and Stream.
func (db *DB) NewSpool(name string, width int) (*Spool, error) {
	s := &Spool{db: db, schema: "temp", name: name, width: max(width, 1)}
	return s, s.create(s.definition())
}

// lookups is a temporary database for the spools that are read in random order. Its small pages make a miss cheap,
// and in a cache of their own no rows that the query writes can push them out.
const lookups = "lookups"

// NewLookupSpool is NewSpool for one that will have an index.
func (db *DB) NewLookupSpool(name string, width int) (*Spool, error) {
	if !db.exposed.hasLookups {
		// SQLite would take the last size that it was given for that of every later file.
		const attach = "ATTACH '' AS %[1]s; PRAGMA %[1]s.page_size = 4096; PRAGMA %[1]s.cache_size = -%d; " +
			"PRAGMA temp.page_size = %d"
		if err := db.run(fmt.Sprintf(attach, lookups, QueryCache, PageSize)); err != nil {
			return nil, err
		}
		db.exposed.hasLookups = true
	}
	s := &Spool{db: db, schema: lookups, name: name, width: max(width, 1)}
	return s, s.create(s.definition())
}

func (s *Spool) create(definition string) error {
	err := s.db.Script("DROP TABLE IF EXISTS " + s.SQL() + "; CREATE TABLE " + s.SQL() + " (" + definition + ")")
	if err == nil {
		delete(s.db.exposed.abandoned, s.SQL())
	}
	return err
}

// SpoolQuery stores the rows of a query, which has so many columns, in a new spool.
func (db *DB) SpoolQuery(ctx context.Context, name string, width int, query string) (*Spool, error) {
	s := &Spool{db: db, schema: "temp", name: name, width: width}
	if err := s.create(numberedColumns(width)); err != nil {
		return nil, err
	}
	stored, err := db.Exec(ctx, "INSERT INTO "+s.SQL()+" "+query)
	if err != nil {
		_ = s.Release() // the first failure is the one to report
		return nil, err
	}
	s.offered = int(stored)
	return s, nil
}

// Spool reads a source once, into a new spool.
func (db *DB) Spool(ctx context.Context, name string, source *rows.Source) (*Spool, error) {
	s, err := db.NewSpool(name, len(source.Columns))
	if err != nil {
		return nil, err
	}
	cursor, err := source.Open(ctx)
	if err == nil {
		err = s.Fill(ctx, cursor)
	}
	if err != nil {
		_ = s.Release() // the first failure is the one to report
		return nil, err
	}
	return s, nil
}

// definition may add columns that stay NULL, so that spools share the few scratch files that a transaction can have.
func (s *Spool) definition() string {
	for _, usual := range []int{16, 128} {
		if s.width <= usual {
			return numberedColumns(usual)
		}
	}
	return numberedColumns(s.width)
}

// Len is the number of rows that were written.
func (s *Spool) Len() int { return s.offered }

// Size is about the number of bytes that Write has taken.
func (s *Spool) Size() int { return s.bytes }

// SQL names the table.
func (s *Spool) SQL() string { return s.schema + "." + s.name }

// Columns lists the columns, each after a qualifier such as "p.".
func (s *Spool) Columns(qualifier string) string {
	return qualifier + strings.ReplaceAll(numberedColumns(s.width), " ", " "+qualifier)
}

// Table describes a spool that is not for lookups to a scan.
func (s *Spool) Table() *catalog.Table {
	t := &catalog.Table{Temporary: true, Storage: s.name, Columns: make([]catalog.Column, s.width)}
	for i := range t.Columns {
		t.Columns[i].Storage = "c" + strconv.Itoa(i+1)
	}
	return t
}

// Release drops the table.
func (s *Spool) Release() error {
	err := s.db.dropTemporary(s.SQL())
	if err == nil && s.schema == lookups && s.db.conn != nil {
		err = s.db.run("PRAGMA shrink_memory") // or its cache would stay full
	}
	return err
}

// Fill adds a cursor's rows, flushes them, and closes the cursor.
func (s *Spool) Fill(ctx context.Context, cursor rows.Cursor) error {
	var records pages.Records
	err := rows.Each(cursor, func(row []value.Value) error {
		if len(row) == 0 {
			row = []value.Value{value.Null}
		}
		records.Add(value.GridOf(row[:s.width]))
		if records.Size(0, records.Len()) < BulkSize {
			return nil
		}
		defer records.Reset()
		return cmp.Or(s.Write(&records), ctx.Err())
	})
	if err == nil {
		err = s.Write(&records)
	}
	if err != nil {
		return err
	}
	return s.Flush()
}

// Write adds some rows, the last of which may wait for Flush.
func (s *Spool) Write(records *pages.Records) error {
	s.offered += records.Len()
	s.bytes += records.Size(0, records.Len())
	if s.offered >= leastPaged && s.scratch == nil {
		s.scratch, s.pending = s.db.Scratch(s.definition()), new(pages.Table)
	}
	for next := 0; next < records.Len(); {
		n, err := s.writeSome(records, next)
		if err != nil {
			return err
		}
		next += n
	}
	return nil
}

func (s *Spool) writeSome(records *pages.Records, from int) (int, error) {
	isLong := func(row int) bool { return len(records.At(row)) > pages.MaxRecord }
	if s.scratch != nil && !isLong(from) {
		if n := s.pending.AddRun(records, from, records.Len()); n > 0 {
			return n, nil
		}
		if s.pending.Add(int64(s.pending.Len()), records.At(from)) {
			return 1, nil
		}
		return 0, s.Flush()
	}
	if err := s.Flush(); err != nil {
		return 0, err
	}
	s.bound = s.bound[:0]
	to := from
	for ; to < records.Len() && (s.scratch == nil || isLong(to)); to++ {
		s.bound = pages.Decode(s.bound, records.At(to))
	}
	return to - from, s.db.InsertAll(s.SQL()+" ("+s.Columns("")+")", s.width, s.bound)
}

// Flush puts every row that was written into the table.
func (s *Spool) Flush() error {
	if s.scratch == nil || s.pending.Len() == 0 {
		return nil
	}
	defer s.pending.Reset()
	return s.db.CopyRows("INSERT INTO "+s.SQL(), s.scratch, s.pending)
}

// OutgrowsCache reports whether so many lookups in random order would miss that it is quicker to sort them.
func (s *Spool) OutgrowsCache() bool { return s.bytes>>10 > int(QueryCache)*3/2 }

// Index makes an index on some columns, from 0.
// That of a narrow or a large spool has all its columns, so that a lookup reads nothing else.
func (s *Spool) Index(ctx context.Context, columns []int) error {
	const narrow = 4
	isCovering := s.width <= narrow || s.OutgrowsCache()
	for column := 0; isCovering && column < s.width; column++ {
		if !slices.Contains(columns, column) {
			columns = append(slices.Clip(columns), column)
		}
	}
	create := fmt.Sprintf("CREATE INDEX %s_key ON %s (%s)", s.SQL(), s.name, columnNames(columns))
	restoreCache, restoreThreads := s.db.UseSmallCache(), s.db.SortInParallel()
	return cmp.Or(s.db.Do(ctx, create), restoreCache(), restoreThreads())
}

// Sorted copies the rows to a new spool, in the order of some columns, from 0. Ties are in no fixed order.
func (s *Spool) Sorted(ctx context.Context, name string, columns ...int) (*Spool, error) {
	restoreCache, restoreThreads := s.db.UseSmallCache(), s.db.SortInParallel()
	query := "SELECT " + s.Columns("") + " FROM " + s.SQL() + " ORDER BY " + columnNames(columns)
	sorted, err := s.db.SpoolQuery(ctx, name, s.width, query)
	return sorted, cmp.Or(err, restoreCache(), restoreThreads())
}

func columnNames(columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = "c" + strconv.Itoa(column+1)
	}
	return strings.Join(names, ", ")
}
