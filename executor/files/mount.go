package files

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"copyinto/planner/plan"
)

// Mount is a local folder that stands in for a URL, a path or a stage.
type Mount struct{ Prefix, Dir string }

type mount struct {
	Mount
	// address has no final slash.
	address address
	folder  string
}

// Mount adds a mount written PREFIX=DIR, in place of any other with that prefix.
func (f *Files) Mount(spec string) error {
	prefix, dir := f.splitMount(spec)
	if prefix == "" || dir == "" {
		return fmt.Errorf("a mount is written PREFIX=DIR, not %q", plan.Public(spec))
	}
	from, to := plan.ParseURL(prefix), plan.ParseURL(dir)
	if to.IsRemote() {
		return fmt.Errorf("a mount's DIR is a local folder, not the URL %s", to)
	}
	folder := f.localAddress(to).cleaned().key
	m := mount{Mount: Mount{Prefix: from.String(), Dir: dir}, folder: strings.TrimSuffix(folder, "/")}
	switch {
	case strings.HasPrefix(prefix, "@"):
		m.address = parseStage(prefix)
	case from.IsRemote():
		m.address = remoteAddress(from)
	default:
		m.address = f.localAddress(from).cleaned()
	}
	m.address.key = strings.TrimRight(m.address.key, "/")
	f.mounts = slices.DeleteFunc(f.mounts, func(old mount) bool {
		return old.address.root == m.address.root && old.address.key == m.address.key
	})
	f.mounts = append(f.mounts, m)
	return nil
}

// splitMount cuts at the first = that leaves an existing folder, else at the last:
// both sides may hold one, as in year=2024.
func (f *Files) splitMount(spec string) (prefix, dir string) {
	for i := range len(spec) {
		if spec[i] != '=' {
			continue
		}
		prefix, dir = spec[:i], spec[i+1:]
		if _, err := os.Stat(f.absolute(dir)); err == nil {
			break
		}
	}
	return prefix, dir
}

// Mounts lists the mounts in the order they were added.
func (f *Files) Mounts() []Mount {
	mounts := make([]Mount, len(f.mounts))
	for i, m := range f.mounts {
		mounts[i] = m.Mount
	}
	return mounts
}

// sameRoot lets a stage's mount leave out the database, or the database and schema.
func (m mount) sameRoot(a address) bool {
	if a.root == m.address.root {
		return true
	}
	return a.isStage() && m.address.isStage() && strings.HasSuffix(a.root, "."+m.address.root[1:])
}

func (m mount) cutPrefix(a address, key, prefix string) (string, bool) {
	if !m.sameRoot(a) || len(key) < len(prefix) {
		return "", false
	}
	head := key[:len(prefix)]
	ignoreCase := a.windows || m.address.windows
	return key[len(prefix):], head == prefix || ignoreCase && strings.EqualFold(head, prefix)
}

// covers returns what follows the mount's prefix in a, by whole segments.
func (m mount) covers(a address) (rest string, ok bool) {
	rest, ok = m.cutPrefix(a, a.key, m.address.key)
	if !ok || rest == "" || m.address.key == "" && !a.isPath() {
		return rest, ok
	}
	return strings.CutPrefix(rest, "/")
}

// below returns what the mount's prefix adds to a, when a is a proper prefix of it.
func (m mount) below(a address) (extra string, ok bool) {
	extra, ok = m.cutPrefix(a, m.address.key, a.key)
	return extra, ok && extra != ""
}

// outranks prefers the longer prefix; among equals, the more fully named stage.
func (m mount) outranks(other *mount) bool {
	if len(m.address.key) != len(other.address.key) {
		return len(m.address.key) > len(other.address.key)
	}
	return len(m.address.root) > len(other.address.root)
}

// mountFor finds the best of the mounts that cover a.
func (f *Files) mountFor(a address) (best *mount, rest string) {
	for i := range f.mounts {
		m := &f.mounts[i]
		after, ok := m.covers(a)
		if ok && (best == nil || m.outranks(best)) {
			best, rest = m, after
		}
	}
	return best, rest
}

// matchCase respells the segments of rest as they are on disk, as Windows would find them.
func matchCase(folder, rest string) string {
	segments := strings.Split(rest, "/")
	for i, segment := range segments {
		if _, err := os.Lstat(folder + "/" + segment); err != nil {
			entries, _ := os.ReadDir(folder + "/") // an unreadable folder is reported when it is used
			at := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), segment) })
			if at < 0 {
				break
			}
			segments[i] = entries[at].Name()
		}
		folder += "/" + segments[i]
	}
	return strings.Join(segments, "/")
}
