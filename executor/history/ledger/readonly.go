package ledger

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mattn/go-sqlite3"

	"copyinto/executor/scratch"
	"copyinto/grammar/diag"
)

var errReadOnly = &diag.Kind{Text: "the load history in {1} cannot be written: the file or its folder is read-only"}

func isReadOnly(err error) bool {
	if e, ok := errors.AsType[sqlite3.Error](err); ok {
		return e.Code == sqlite3.ErrReadonly || e.Code == sqlite3.ErrCantOpen && isReadOnly(e.SystemErrno)
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// connectToCopy goes on with a temporary copy of a log that cannot be written, which SQLite
// cannot even read in place. Queries then work as ever, and what they log ends with the run.
func (l *Ledger) connectToCopy() error {
	folder, err := scratch.NewFolder()
	if err != nil {
		return err
	}
	for _, name := range []string{logName, logName + "-wal"} {
		if err := copyIfPresent(filepath.Join(l.home, name), filepath.Join(folder.Path(), name)); err != nil {
			return errors.Join(err, folder.Discard())
		}
	}
	l.copy, l.dir, l.Temporary = folder, folder.Path(), true
	return l.connectInPlace()
}

func copyIfPresent(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// openRejects finds a load's rejected rows, which are not copied with the log.
func (l *Ledger) openRejects(loadID int64) (*os.File, error) {
	file, err := os.Open(l.rejectsPath(loadID))
	if errors.Is(err, fs.ErrNotExist) && l.copy != nil {
		return os.Open(filepath.Join(l.home, rejectsFolder, rejectsName(loadID)))
	}
	return file, err
}
