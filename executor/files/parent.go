package files

import (
	"os"
	"path"

	"copyinto/planner/plan"
)

// LacksFolder reports whether a file's path leads through a folder that does not exist.
// Object storage has no folders, and a mount stands for one that the server has.
func (f *Files) LacksFolder(loc plan.Location) bool {
	p, err := f.locate(loc)
	if err != nil || p.volume == nil || !p.address.isPath() || path.Dir(p.key) == p.root {
		return false
	}
	_, err = os.Stat(path.Dir(p.key))
	return isAbsent(err)
}
