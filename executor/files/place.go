package files

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"copyinto/planner/plan"
)

// place is a resolved location: a key in a volume, and the names that the user knows it by.
type place struct {
	volume volume
	key    string
	// address is what mounts were compared with.
	address address
	mount   *mount
	// root is the folder on disk of the stage or mount, if any.
	root string
	// url, name and path become a File's URL, Name and Path.
	url, name, path string
	// own is set inside an internal stage; remote, in real object storage.
	own, remote bool
	// top is set on the folder of a stage or mount, whose neighbours a prefix must not reach.
	top bool
	// literal is set on a key with an empty or "." segment, which is text in a bucket and never matches on disk.
	literal bool
}

// extend appends text to the key and to every name.
func (p place) extend(text string) place {
	p.key += text
	p.address.key += text
	p.url += text
	p.name += text
	p.path += text
	p.top = p.top && text == ""
	return p
}

// asFolder ends the key and every name with a slash, unless it is empty.
func (p place) asFolder() place {
	for _, text := range []*string{&p.key, &p.address.key, &p.url, &p.name, &p.path} {
		*text = joinKey(*text, "")
	}
	return p
}

// locate names a location and finds its folder on disk. It leaves the volume nil for one that is elsewhere.
func (f *Files) locate(loc plan.Location) (place, error) {
	p := f.named(loc)
	if climbs(loc.Path) || (!p.address.isPath() && climbs(p.address.key)) {
		return p, Escapes.New(p.url)
	}
	inStage := address{root: loc.Stage, key: loc.Path}
	if m, _ := f.mountFor(inStage); loc.Stage != "" && m != nil {
		p.address = inStage
	}
	if p.address.isPath() {
		written, _ := f.mountFor(p.address)
		p.address = p.address.cleaned()
		if m, _ := f.mountFor(p.address); written != nil && m == nil {
			return p, Escapes.New(p.url)
		}
	}
	m, rest := f.mountFor(p.address)
	switch {
	case m != nil:
		f.mountAt(&p, m, rest)
	case loc.Folder != "":
		f.placeIn(&p, path.Join(f.stageRoot(), loc.Folder), loc.Path)
		p.own = true
	case p.address.isPath() && f.mountsOnly:
		return p, errOutsideMounts.New(p.url).WithHint("start the server with " + p.mountFlag())
	case p.address.isPath() && (runtime.GOOS == "windows" || !isWindowsPath(p.address.key)):
		p.volume, p.key = f.disk, p.address.key
		if p.address.windows && !isWindowsPath(p.key) {
			p.key = "/" + matchCase("", p.key[1:])
		}
		if loc.Stage != "" {
			p.root = f.localAddress(loc.URL).cleaned().key
			p.top = loc.Path == ""
		}
	}
	return p, nil
}

// named gives a location its address and its names.
func (f *Files) named(loc plan.Location) place {
	p := place{path: loc.Path, name: loc.Path}
	if loc.URL.IsZero() && loc.Stage != "" {
		p.address = address{root: loc.Stage, key: loc.Path}
		p.url = loc.Stage + "/" + loc.Path
		return p
	}
	u := loc.URL
	name := loc.Path
	if loc.Stage == "" && !u.IsZero() {
		name = strings.TrimLeft(name, "/")
	}
	if loc.Stage == "" && u.IsWeb() && strings.Contains(name, "?") {
		// A signature may follow the path that is given with a data source.
		var query string
		name, query, _ = strings.Cut(name, "?")
		u = u.WithQuery(query)
		p.path, _, _ = strings.Cut(p.path, "?")
	}
	if loc.Path != "" {
		if u.IsRemote() && u.Path == "" {
			u.Path = "/"
		}
		u.Path = joinKey(u.Path, name)
	}
	p.url = u.String()
	if u.IsRemote() {
		p.address = remoteAddress(u)
		_, p.name = p.address.inContainer()
		return p
	}
	p.address = f.localAddress(u)
	if loc.Stage == "" {
		p.name = p.url
	}
	return p
}

func (f *Files) mountAt(p *place, m *mount, rest string) {
	if p.address.windows || m.address.windows {
		p.address.windows = true
		rest = matchCase(m.folder, rest)
	}
	p.mount = m
	f.placeIn(p, m.folder, rest)
}

func (f *Files) placeIn(p *place, folder, rest string) {
	p.volume = f.disk
	p.root, p.key = folder, folder
	p.top = rest == ""
	if rest != "" {
		p.key += "/" + rest
		segments := strings.Split(rest, "/")
		folders := segments[:len(segments)-1]
		p.literal = slices.Contains(folders, "") || slices.Contains(folders, ".")
	}
}

// resolve is locate, and then connects to a remote location if the run may read or write there.
func (f *Files) resolve(loc plan.Location, writing bool) (place, error) {
	p, err := f.locate(loc)
	if writing && p.own && f.config.Stages != nil {
		if err := f.config.Stages.ClaimStageFolder(); err != nil {
			return p, err
		}
		return f.locate(loc)
	}
	if err != nil || p.volume != nil {
		return p, err
	}
	allow, permission := f.config.Allow.RemoteRead, "remote-read"
	if writing {
		allow, permission = f.config.Allow.RemoteWrite, "remote-write"
	}
	switch {
	case p.address.isPath() && !writing:
		p.volume, p.literal = f.disk, true
		return p, nil
	case p.address.isStage():
		return p, NoStage.New(loc.Stage[1:]).WithHint("create the stage, or add " + p.mountFlag())
	case p.address.isPath():
		return p, NotMounted.New(p.url).WithHint("add " + p.mountFlag())
	case !allow && writing && f.config.Allow.RemoteRead:
		return p, NotAllowed.New(p.url, "write to").WithHint("add --allow remote-write, or " + p.mountFlag())
	case !allow:
		hint := "add " + p.mountFlag() + ", or --allow " + permission + " to use the network"
		return p, NotMounted.New(p.url).WithHint(hint)
	}
	p.remote = true
	p.volume, p.key, err = f.connect(p.address, loc)
	if err != nil {
		return p, p.failure("reach", err)
	}
	p.top = p.key == ""
	return p, nil
}

// MountNeeded returns the flag that a location on another machine needs, such as
// --mount 's3://bucket/in=DIR', or "" when it is local or mounted. It reads no data file.
func (f *Files) MountNeeded(loc plan.Location) string {
	p, err := f.locate(loc)
	if err != nil || p.volume != nil {
		return ""
	}
	return p.mountFlag()
}

// mountFlag suggests a mount for the deepest folder that the place spells out.
func (p place) mountFlag() string {
	prefix := strings.TrimPrefix(p.url, "file://")
	if i := strings.IndexByte(prefix, '*'); i >= 0 {
		prefix = prefix[:i] + "."
	}
	cut := strings.LastIndexAny(prefix, `/\`)
	if cut >= len(p.address.root) && (strings.Contains(prefix[cut:], ".") || cut == len(prefix)-1) {
		prefix = prefix[:cut]
	}
	if p.address.isStage() {
		prefix = p.address.root
	}
	return "--mount '" + prefix + "=DIR'"
}

// absenceHint says what to do about a place that held nothing, when the cause is its mount or the lack of one.
func (p place) absenceHint() string {
	if p.mount == nil {
		if p.address.isPath() && p.literal {
			return "add " + p.mountFlag()
		}
		return ""
	}
	if _, err := os.Stat(p.mount.folder); err != nil {
		return "'" + p.mount.Prefix + "' is mounted on '" + p.mount.Dir + "', which does not exist"
	}
	if rest := strings.TrimPrefix(p.key, p.mount.folder); rest != "" && rest != "/" {
		return "through its mount, that is '" + joinKey(p.mount.Dir, rest[1:]) + "'"
	}
	return ""
}
