// Package ledger keeps what must outlive a rollback: the log of loads and queries, and rejected-row files.
//
// The log is a second SQLite file with its own connection. It says what each load read; whether
// the rows were kept is known only to the main file, which records a load's id in the same
// transaction as its rows. A load's status derives from both, so no crash can set them at odds.
package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"copyinto/executor/scratch"
)

// Database is what the ledger asks of the main file.
type Database interface {
	// Identity tells this database from an earlier one at the same path, whose folder may remain.
	Identity() (string, error)
	// LastLoad is the highest committed load id, or 0.
	LastLoad() (int64, error)
	// CommittedLoads gives the number of rows that each load has committed, by id, from firstID on.
	CommittedLoads(firstID int64) (map[int64]int64, error)
}

// Ledger is the log and the rejected-row files of one database. It is not safe for concurrent use,
// but several processes may each have one on the same folder.
type Ledger struct {
	// Temporary is set when the folder will not outlive the process, so nothing need reach the disk.
	Temporary bool
	// Shared is set when other sessions will read the log after this one has closed, even a temporary one.
	Shared bool

	// home is the database's own folder. dir is the same, unless the log is being used from a copy.
	home, dir string
	copy      *scratch.Folder
	main      Database
	log       *sql.DB
	pending   queryBatch
	// writing stores the batch before the pending one.
	writing chan error
}

// Open returns the ledger in dir, the database's own folder. Nothing is read or created until it is needed.
func Open(dir string, main Database) *Ledger { return &Ledger{home: dir, dir: dir, main: main} }

// makeFolder creates the database's own folder if it is absent.
func (l *Ledger) makeFolder() error {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	// Rejected rows are the user's data, and must not reach a repository by accident.
	ignore := filepath.Join(l.dir, ".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 { // a full disk leaves it empty
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// Clear deletes the rejected-row files, and returns the bytes freed. The log keeps its counts.
// The files of another database that has had this path stay.
func (l *Ledger) Clear() (int64, error) {
	folder := filepath.Join(l.home, rejectsFolder)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	others, err := l.othersRejects()
	if err != nil {
		return 0, err
	}
	var freed int64
	for _, entry := range entries {
		if others[entry.Name()] {
			continue
		}
		if info, err := entry.Info(); err == nil {
			freed += info.Size()
		}
		if err := os.Remove(filepath.Join(folder, entry.Name())); err != nil {
			return freed, err
		}
	}
	return freed, nil
}

// othersRejects names the rejected-row files that other databases' loads may have left.
func (l *Ledger) othersRejects() (map[string]bool, error) {
	database, err := l.enter()
	if err != nil {
		return nil, err
	}
	scanID := func(row *sql.Rows) (id int64, err error) {
		err = row.Scan(&id)
		return id, err
	}
	ids, err := selectAll(l.log, scanID, "SELECT id FROM loads WHERE database <> ?", database)
	names := map[string]bool{}
	for _, id := range ids {
		names[rejectsName(id)] = true
	}
	return names, l.failure(err)
}

// Close writes the queries that are still in memory, and closes the log. Call it before closing the main file.
func (l *Ledger) Close() error {
	var err error
	if (!l.Temporary || l.Shared) && len(l.pending.encoded) > 0 && (l.pending.changedData || l.exists()) {
		err = l.connectInPlace()
		if err == nil {
			err = l.flushQueries()
		}
		if errReadOnly.Is(err) {
			err = nil // a run that only reads is no failure for going unlogged
		}
	}
	err = errors.Join(err, l.awaitQueries())
	if l.log != nil {
		err = errors.Join(err, l.log.Close())
		l.log = nil
	}
	if l.copy != nil {
		err = errors.Join(err, l.copy.Discard())
	}
	return err
}

const rejectsFolder = "rejects"

func rejectsName(loadID int64) string { return fmt.Sprintf("%d.rejects", loadID) }

func (l *Ledger) rejectsPath(loadID int64) string {
	return filepath.Join(l.dir, rejectsFolder, rejectsName(loadID))
}
