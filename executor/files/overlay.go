package files

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"copyinto/executor/scratch"
)

// layer is the scratch folder of a run that changes nothing real, and what that run believes it deleted.
type layer struct {
	root string
	// exempt is the prefix of the local keys that are really written, or "".
	exempt  string
	mu      sync.Mutex
	removed map[string]bool
}

// overlay reads through to a real volume, and keeps its changes in a layer.
type overlay struct {
	*layer
	real    volume
	scratch disk
	// folder mirrors the real volume's keys.
	folder string
}

func (f *Files) overlaid(name string, real volume) volume {
	if f.layer == nil {
		return real
	}
	folder := f.layer.root + "/" + url.QueryEscape(name)
	return &overlay{layer: f.layer, real: real, scratch: disk{hidden: f.layer.root}, folder: folder}
}

// mirror spells a key so that any file system can hold it; a drive's colon is the obstacle.
func (o *overlay) mirror(key string) string {
	return o.folder + "/_" + strings.ReplaceAll(key, ":", "\uF03A")
}

func (o *overlay) unmirror(key string) string {
	return strings.ReplaceAll(key[len(o.mirror("")):], "\uF03A", ":")
}

func (o *overlay) passes(key string) bool {
	_, local := o.real.(disk)
	return local && o.exempt != "" && strings.HasPrefix(key, o.exempt)
}

// shadowed reports whether the real file has been removed or replaced.
func (o *overlay) shadowed(key string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.removed[o.mirror(key)]
}

func (o *overlay) shadow(key string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.removed[o.mirror(key)] = true
}

func (o *overlay) list(ctx context.Context, prefix string, wanted func(string) bool) ([]object, error) {
	found, err := o.real.list(ctx, prefix, func(key string) bool { return key != o.root+"/" && wanted(key) })
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(real object) bool { return o.shadowed(real.key) })
	written, err := o.scratch.list(ctx, o.mirror(prefix), func(key string) bool { return wanted(o.unmirror(key)) })
	for _, w := range written {
		w.key, w.overlaid = o.unmirror(w.key), true
		found = append(found, w)
	}
	return found, err
}

func (o *overlay) stat(ctx context.Context, key string) (object, error) {
	if !o.shadowed(key) {
		return o.real.stat(ctx, key)
	}
	written, err := o.scratch.stat(ctx, o.mirror(key))
	written.key, written.overlaid = key, true
	return written, err
}

func (o *overlay) open(ctx context.Context, file object) (Reader, error) {
	if !file.overlaid {
		return o.real.open(ctx, file)
	}
	file.key = o.mirror(file.key)
	return o.scratch.open(ctx, file)
}

func (o *overlay) draft(key string) (*scratch.File, error) {
	if o.passes(key) {
		return o.real.draft(key)
	}
	if err := os.MkdirAll(o.root, 0o700); err != nil {
		return nil, err
	}
	return o.scratch.draft(o.mirror(key))
}

func (o *overlay) publish(ctx context.Context, draft *os.File, key string, replace bool) error {
	if o.passes(key) {
		return o.real.publish(ctx, draft, key, replace)
	}
	if _, err := o.stat(ctx, key); err == nil && !replace {
		return fs.ErrExist
	}
	if err := o.scratch.publish(ctx, draft, o.mirror(key), true); err != nil {
		return err
	}
	o.shadow(key)
	return nil
}

func (o *overlay) remove(ctx context.Context, key string) error {
	if o.passes(key) {
		return o.real.remove(ctx, key)
	}
	o.shadow(key)
	if err := o.scratch.remove(ctx, o.mirror(key)); !isAbsent(err) {
		return err
	}
	return nil
}
