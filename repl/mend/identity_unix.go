//go:build unix

package mend

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

var errHardLink = errors.New("it has a second hard link, which would keep the old text; --diff prints the edits")

// keepIdentity gives a new file the owner and the group of the one that it replaces.
func keepIdentity(file *os.File, old fs.FileInfo) error {
	stat := old.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 {
		return errHardLink
	}
	return file.Chown(int(stat.Uid), int(stat.Gid))
}
