package executor

import (
	"io/fs"
	"os"
	"path/filepath"
)

const homeSuffix = ".copyinto"

// homeOf is the own folder of a database that exists. It is beside the
// file that a symbolic link leads to, unless the link has such a folder itself.
func homeOf(database string) string {
	link, err := os.Lstat(database)
	if err != nil || link.Mode()&fs.ModeSymlink == 0 {
		return database + homeSuffix
	}
	if _, err := os.Stat(database + homeSuffix); err == nil {
		return database + homeSuffix
	}
	file, err := filepath.EvalSymlinks(database)
	if err != nil {
		return database + homeSuffix
	}
	return file + homeSuffix
}
