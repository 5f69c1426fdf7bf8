// Package scratch makes files and folders that last no longer than their process.
//
// A kill gives no chance to remove them. So each is locked while it is in use, and
// a process that first puts one in a folder removes those there that nobody has locked.
package scratch

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	prefix = ".copyinto-temporary-"
	// randomLetters are those of rand.Text, of which a name takes randomLength.
	randomLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	randomLength  = 26
)

// IsName reports whether this package makes names like this one.
func IsName(name string) bool {
	random, ok := strings.CutPrefix(name, prefix)
	return ok && len(random) == randomLength && strings.Trim(random, randomLetters) == ""
}

// swept holds the folders that this process has cleared.
var swept sync.Map

// inUse holds the paths that this process has made and not removed.
var inUse sync.Map

// DiscardAll removes all that this process has made, for one that is about to exit in the middle of its work.
func DiscardAll() {
	for path := range inUse.Range {
		_ = os.RemoveAll(path.(string)) // a later run clears what is left
	}
}

// entry is a file or a folder, and the lock that shows it to be in use.
type entry struct {
	// path is "" once it is removed, which RemoveAll takes for nothing to do.
	path string
	lock lock
}

func newEntry(folder string, create func(path string) error) (entry, error) {
	if _, done := swept.LoadOrStore(folder, true); !done {
		sweep(folder)
	}
	for {
		path := filepath.Join(folder, prefix+rand.Text()[:randomLength])
		if err := create(path); err != nil {
			return entry{}, err
		}
		// Until it is locked, another process's sweep may take it.
		e := entry{path, claim(path)}
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			inUse.Store(path, true)
			return e, nil
		}
		e.lock.release()
	}
}

func (e *entry) remove() error {
	if err := os.RemoveAll(e.path); err != nil {
		return err
	}
	inUse.Delete(e.path)
	e.lock.release()
	*e = entry{}
	return nil
}

// Exclusively runs work while no other process does so for the same file, where the system has such locks.
func Exclusively(path string, work func() error) error {
	defer claim(path).release()
	return work()
}

// Folder is a private folder under the system's temporary one.
type Folder struct{ entry }

// NewFolder makes an empty folder.
func NewFolder() (*Folder, error) {
	e, err := newEntry(os.TempDir(), func(path string) error { return os.Mkdir(path, 0o700) })
	return &Folder{e}, err
}

// Path is where the folder is.
func (f *Folder) Path() string { return f.path }

// Discard removes the folder and all that is in it. It may be called twice.
func (f *Folder) Discard() error { return f.remove() }

// File is open for reading and writing. It stays in use after Close, until Discard.
type File struct {
	*os.File
	entry
}

// NewFile makes a private file in the system's temporary folder.
func NewFile() (*File, error) { return NewFileIn(os.TempDir(), 0o600) }

// NewFileIn makes a file in a given folder, from where it can be renamed.
func NewFileIn(folder string, mode fs.FileMode) (*File, error) {
	f := &File{}
	var err error
	f.entry, err = newEntry(folder, func(path string) (err error) {
		_ = f.Close() // an earlier attempt's, if any
		f.File, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	return f, err
}

// Unlink takes away the open file's name where the system allows it, so that a kill leaves nothing to clear.
func (f *File) Unlink() { _ = f.remove() }

// Discard closes and removes the file. It may be called twice.
func (f *File) Discard() error {
	_ = f.Close() // nothing in it is needed
	return f.remove()
}
