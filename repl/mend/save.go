package mend

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

var (
	errChanged  = errors.New("it has changed since it was read")
	errReadOnly = errors.New("it is read-only")
)

// Save writes files that have been edited. Each is written beside itself first, and none is replaced until all have
// been, so a full disk or a crash leaves every script whole. A symbolic link stays one.
func Save(files []*File) error {
	drafts := make([]draft, len(files))
	defer func() {
		for _, d := range drafts {
			if d.temporary != "" {
				_ = os.Remove(d.temporary) // it is gone if it was renamed
			}
		}
	}()
	for i, f := range files {
		if err := drafts[i].write(f); err != nil {
			return fmt.Errorf("no script was changed, since %s cannot be written: %w", f.Name, withoutPath(err))
		}
	}
	for i, d := range drafts {
		if err := os.Rename(d.temporary, d.target); err != nil {
			return fmt.Errorf("%s cannot be replaced: %w", files[i].Name, err)
		}
	}
	return nil
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// draft is a new file that is to replace its target.
type draft struct{ temporary, target string }

func (d *draft) write(f *File) (err error) {
	data, err := f.encoding.NewEncoder().Bytes([]byte(f.Text))
	if err != nil {
		return err
	}
	if d.target, err = filepath.EvalSymlinks(f.Path); err != nil {
		return err
	}
	info, err := os.Stat(d.target)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return errReadOnly
	}
	if err := checkUnchanged(d.target, f.saved); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(d.target), ".copyinto-fix-*")
	if err != nil {
		return err
	}
	d.temporary = file.Name()
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := keepIdentity(file, info); err != nil {
		return err
	}
	if err := file.Chmod(info.Mode()); err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Sync()
}

// checkUnchanged opens the file for writing, since a rename would not ask whether this user may write to it.
func checkUnchanged(path string, saved []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	var now bytes.Buffer
	if _, err := now.ReadFrom(file); err != nil {
		return err
	}
	if !bytes.Equal(now.Bytes(), saved) {
		return errChanged
	}
	return nil
}
