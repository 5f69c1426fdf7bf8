package files

import (
	"path"
	"path/filepath"
	"strings"

	"copyinto/grammar/diag"
)

var errLinkEscapes = &diag.Kind{Text: "cannot {2} '{1}': a symbolic link leads it out of its stage or mount"}

var errOutsideMounts = &diag.Kind{
	Text: "'{1}' is outside the mounts, and a client reaches no other path of the server's", Gap: true,
}

// Confine keeps the session from every local file but those of mounts and internal stages.
func (f *Files) Confine() { f.mountsOnly, f.config.Stdin = true, nil }

// confined refuses a change to a file whose folder really lies outside its stage or mount.
// A link to a file is no such case, since it is the link that is replaced or removed.
func (p place) confined(action string) error {
	root := strings.TrimSuffix(p.root, "/") + "/"
	if p.root == "" || !strings.HasPrefix(p.key, root) {
		return nil
	}
	if !strings.HasPrefix(realPath(path.Dir(p.key)), realPath(path.Clean(root))) {
		return errLinkEscapes.New(p.url, action).WithHint("mount the folder that the link leads to")
	}
	return nil
}

// realPath resolves the links in as much of a folder's path as exists, and ends it with a slash.
func realPath(folder string) string {
	resolved, err := filepath.EvalSymlinks(folder)
	if parent := path.Dir(folder); err != nil && parent != folder {
		return realPath(parent) + path.Base(folder) + "/"
	}
	return strings.TrimSuffix(filepath.ToSlash(resolved), "/") + "/"
}
