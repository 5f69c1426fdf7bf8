package ledger

import (
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// Recording is the ledger's entry for a load that is running. Its calls go in this order:
// File and Reject as the load reads; Save before every commit; End once, whatever happened.
type Recording struct {
	// Load is the entry so far, as recorded and not as settled against the main file.
	Load *Load
	// Origin, unless nil, is kept by End.
	Origin *Origin

	ledger  *Ledger
	plan    *plan.Load
	changed map[int]bool
	rejects *rejectWriter
}

// Begin logs the start of a load and gives it an id. It fills in what the plan says:
// the statement, the table, the columns and whether it is a dry run.
func (l *Ledger) Begin(p *plan.Load, load Load) (*Recording, error) {
	load.Statement, load.DryRun = p.Statement, p.DryRun
	if p.Target != nil {
		load.TableID, load.Table = p.Target.ID, p.Target.Name
	}
	for _, c := range RecordColumns(p) {
		load.Columns = append(load.Columns, c.Name)
	}
	database, err := l.enter()
	if err != nil {
		return nil, err
	}
	if l.copy != nil && p.Target != nil && !p.DryRun {
		return nil, errReadOnly.New(l.home) // its rejected rows would end with the run
	}
	// A log that was deleted must not hand out an id that the main file already counts as committed.
	floor, err := l.main.LastLoad()
	if err != nil {
		return nil, err
	}
	result, err := l.log.Exec(`INSERT INTO loads
		VALUES (max(?, (SELECT coalesce(max(id), 0) FROM loads)) + 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, '', ?, ?)`,
		floor, database, load.QueryID, load.Session, load.Statement, load.Pipe, load.TableID,
		load.Table.Database, load.Table.Schema, load.Table.Object, load.DryRun, load.Started.UnixNano(), load.Details,
		appendTexts(nil, load.Columns))
	if err == nil {
		load.ID, err = result.LastInsertId()
	}
	if err != nil {
		return nil, l.failure(err)
	}
	return &Recording{Load: &load, ledger: l, plan: p, changed: map[int]bool{}}, nil
}

// File records, or updates, the load's file at index. It does no I/O.
func (r *Recording) File(index int, file File) {
	if file.Status == "" {
		file.Status = Unfinished
	}
	r.Load.setFile(index, file)
	r.changed[index] = true
}

// Reject appends a record to the load's rejected-row file. It keeps no reference to the record.
func (r *Recording) Reject(reject *fault.Reject) error { return r.keep(rejectFrame, reject) }

// Ignored keeps a row that loads, with the faults that were ignored in it.
func (r *Recording) Ignored(row *fault.Reject) error { return r.keep(ignoredFrame, row) }

func (r *Recording) keep(frameType byte, reject *fault.Reject) error {
	if r.rejects == nil {
		w, err := createRejects(r.ledger.rejectsPath(r.Load.ID), r.plan, !r.ledger.Temporary)
		if err != nil {
			return rejectsFailure(err)
		}
		r.rejects = w
	}
	return rejectsFailure(r.rejects.write(frameType, reject))
}

// Save writes out all that has been recorded. Rejected rows reach the disk, since after
// the commit they may be all that is left of their records.
func (r *Recording) Save() error {
	if r.rejects == nil || !r.rejects.unsynced || !r.rejects.durable {
		if err := r.flush(); err != nil {
			return err
		}
		return r.ledger.failure(transact(r.ledger.log, r.writeFiles))
	}
	if err := r.rejects.sync(); err != nil {
		return rejectsFailure(err)
	}
	return r.ledger.failure(r.ledger.transactDurably(r.writeFiles))
}

// End closes the entry. failure is the statement's error, or nil.
func (r *Recording) End(now time.Time, failure error) error {
	var closed error
	if r.rejects != nil {
		closed = rejectsFailure(r.rejects.close())
		r.rejects = nil
	}
	r.Load.Ended = now
	if failure != nil {
		r.Load.Error = failure.Error()
	}
	return errors.Join(closed, r.ledger.failure(transact(r.ledger.log, func(tx *sql.Tx) error {
		if err := r.writeFiles(tx); err != nil {
			return err
		}
		if err := r.writeOrigin(tx); err != nil {
			return err
		}
		_, err := tx.Exec("UPDATE loads SET ended = ?, error = ?, details = ? WHERE id = ?",
			now.UnixNano(), r.Load.Error, r.Load.Details, r.Load.ID)
		return err
	})))
}

// RejectsAfter reads back the rejected rows that came after those of an earlier
// reader, which has read to its end, or with nil all of them. It returns nil when there are none.
func (r *Recording) RejectsAfter(earlier *Rejects) (*Rejects, error) {
	if earlier != nil && earlier.total == r.Load.Rejected() {
		return nil, nil
	}
	if err := r.flush(); err != nil {
		return nil, err
	}
	rejects, err := r.ledger.Rejects(r.Load)
	if rejects == nil || earlier == nil {
		return rejects, err
	}
	if err := rejects.resume(earlier); err != nil {
		return nil, errors.Join(err, rejects.Close())
	}
	return rejects, nil
}

func (r *Recording) flush() error {
	if r.rejects == nil {
		return nil
	}
	return rejectsFailure(r.rejects.flush())
}

// filesPerStatement shares out what a statement costs in database/sql and the driver.
const filesPerStatement = 32

func (r *Recording) writeFiles(tx *sql.Tx) (err error) {
	const row = "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"
	var insert *sql.Stmt // the transaction's end closes it
	var args []any
	for indexes := range slices.Chunk(slices.Sorted(maps.Keys(r.changed)), filesPerStatement) {
		if insert == nil || len(indexes) < filesPerStatement {
			rows := row + strings.Repeat(","+row, len(indexes)-1)
			if insert, err = tx.Prepare("INSERT OR REPLACE INTO files VALUES " + rows); err != nil {
				return err
			}
		}
		args = args[:0]
		for _, index := range indexes {
			f := &r.Load.Files[index]
			first := f.FirstError
			args = append(args, r.Load.ID, int64(index), f.Name, f.URL, f.Location, f.Size,
				string(f.Status), f.Parsed, f.Loaded, f.Rejected, f.ErrorLimit,
				first.Message, first.Line, first.Character, first.Column, f.Charset, appendTexts(nil, f.Header))
		}
		// Unlike Exec, a query binds all its values in one call into C.
		if err := insert.QueryRow(args...).Scan(); !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	r.changed = map[int]bool{}
	return nil
}

// Forget removes all trace of loads that were undone, and are about to be run again.
func (l *Ledger) Forget(loadIDs []int64) error {
	for _, id := range loadIDs {
		if err := os.Remove(l.rejectsPath(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		err := transact(l.log, func(tx *sql.Tx) error {
			_, err := tx.Exec("DELETE FROM files WHERE load_id = ?; DELETE FROM loads WHERE id = ?", id, id)
			return err
		})
		if err != nil {
			return l.failure(err)
		}
	}
	return nil
}
