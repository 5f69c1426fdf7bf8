//go:build !unix

package mend

import (
	"io/fs"
	"os"
)

// keepIdentity has nothing to do where a new file takes its rights from its folder.
func keepIdentity(*os.File, fs.FileInfo) error { return nil }
