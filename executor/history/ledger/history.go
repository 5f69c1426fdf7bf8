package ledger

import (
	"database/sql"
	"strconv"
	"strings"
	"time"
)

// Filter selects loads. A zero field selects all.
type Filter struct {
	ID, TableID      int64
	QueryID, Session string
	Details          string
	// FirstID leaves out the loads before that one, and LastID those after.
	FirstID, LastID int64
	// Since keeps the loads that ended, or started, no earlier.
	Since time.Time
	// IntoTables leaves out the reads whose rows went to a query; Written leaves out dry runs.
	IntoTables, Written bool
	// Rejecting keeps the loads that rejected a row.
	Rejecting bool
	// WithFiles leaves out the loads that had no file to read.
	WithFiles bool
	// OfPipes leaves out the loads that a statement ran itself.
	OfPipes bool
	// Last keeps only the latest match.
	Last bool
}

// Loads returns the matching loads, oldest first, with their counts and statuses settled against the main file.
func (l *Ledger) Loads(filter Filter) ([]*Load, error) {
	if !l.exists() {
		return nil, nil
	}
	database, err := l.enter()
	if err != nil {
		return nil, err
	}
	clauses, args := filter.clauses(database)
	loads, err := selectAll(l.log, scanLoad, `SELECT id, query_id, session, statement, pipe, table_id, table_database,
		table_schema, table_name, dry_run, started, ended, error, details, columns FROM loads `+clauses, args...)
	if err != nil || len(loads) == 0 {
		return nil, l.failure(err)
	}
	// Commits are read before files: a load saves its files first, so every commit seen has them.
	commits, err := l.main.CommittedLoads(loads[0].ID)
	if err != nil {
		return nil, err
	}
	if err := l.attachFiles(loads); err != nil {
		return nil, l.failure(err)
	}
	for _, load := range loads {
		load.settle(commits)
	}
	return loads, nil
}

// Find returns the latest matching load, or nil.
func (l *Ledger) Find(filter Filter) (*Load, error) {
	filter.Last = true
	loads, err := l.Loads(filter)
	if len(loads) == 0 {
		return nil, err
	}
	return loads[0], nil
}

func (f Filter) clauses(database string) (string, []any) {
	conditions, args := []string{"database = ?"}, []any{database}
	add := func(wanted bool, condition string, arg ...any) {
		if wanted {
			conditions, args = append(conditions, condition), append(args, arg...)
		}
	}
	add(f.ID != 0, "id = ?", f.ID)
	add(f.FirstID != 0, "id >= ?", f.FirstID)
	add(f.LastID != 0, "id <= ?", f.LastID)
	add(f.TableID != 0, "table_id = ?", f.TableID)
	add(f.QueryID != "", "query_id = ?", f.QueryID)
	add(f.Session != "", "session = ?", f.Session)
	add(f.Details != "", "details = ?", f.Details)
	add(f.Since.After(time.Unix(0, 0)), "coalesce(ended, started) / 1000 >= ?", f.Since.UnixMicro())
	add(f.IntoTables, "table_id <> 0")
	add(f.Rejecting, "EXISTS (SELECT 1 FROM files WHERE load_id = id AND rejected > 0)")
	add(f.WithFiles, "EXISTS (SELECT 1 FROM files WHERE load_id = id AND status <> ?)", string(Skipped))
	add(f.OfPipes, "pipe <> ''")
	add(f.Written, "NOT dry_run")
	order := " ORDER BY id"
	if f.Last {
		order += " DESC LIMIT 1"
	}
	return "WHERE " + strings.Join(conditions, " AND ") + order, args
}

func scanLoad(row *sql.Rows) (*Load, error) {
	var load Load
	var started int64
	var columns decoder
	var ended sql.NullInt64
	err := row.Scan(&load.ID, &load.QueryID, &load.Session, &load.Statement, &load.Pipe,
		&load.TableID, &load.Table.Database, &load.Table.Schema, &load.Table.Object,
		&load.DryRun, &started, &ended, &load.Error, &load.Details, &columns.rest)
	load.Columns = columns.texts()
	load.Started = time.Unix(0, started).UTC()
	if ended.Valid {
		load.Ended = time.Unix(0, ended.Int64).UTC()
	}
	return &load, err
}

type storedFile struct {
	File
	loadID int64
	number int
}

// attachFiles reads the files of loads with one query.
func (l *Ledger) attachFiles(loads []*Load) error {
	byID, ids := make(map[int64]*Load, len(loads)), make([]string, len(loads))
	for i, load := range loads {
		byID[load.ID], ids[i] = load, strconv.FormatInt(load.ID, 10)
	}
	const query = `SELECT load_id, number, name, url, location, size, status, parsed, loaded, rejected,
		error_limit, error, error_line, error_character, error_column, charset, header FROM files
		WHERE load_id IN (SELECT value FROM json_each(?))`
	files, err := selectAll(l.log, scanFile, query, "["+strings.Join(ids, ",")+"]")
	for _, f := range files {
		byID[f.loadID].setFile(f.number, f.File)
	}
	return err
}

func scanFile(row *sql.Rows) (storedFile, error) {
	var f storedFile
	var header decoder
	first := &f.FirstError
	err := row.Scan(&f.loadID, &f.number, &f.Name, &f.URL, &f.Location, &f.Size,
		&f.Status, &f.Parsed, &f.Loaded, &f.Rejected, &f.ErrorLimit,
		&first.Message, &first.Line, &first.Character, &first.Column, &f.Charset, &header.rest)
	f.Header = header.texts()
	return f, err
}
