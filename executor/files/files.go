// Package files lists, reads and writes data files wherever they are: in an
// internal stage, a mounted or plain folder, or object storage.
package files

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"copyinto/executor/scratch"
)

// Permissions are what a run may do beyond reading local files and creating new ones.
type Permissions struct{ Delete, RemoteRead, RemoteWrite bool }

// ParsePermissions reads the words of --allow.
func ParsePermissions(words []string) (Permissions, error) {
	var p Permissions
	for _, word := range words {
		switch strings.ToLower(strings.TrimSpace(word)) {
		case "delete":
			p.Delete = true
		case "remote-read":
			p.RemoteRead = true
		case "remote-write":
			p.RemoteWrite = true
		default:
			return p, fmt.Errorf("unknown permission %q: use delete, remote-read or remote-write", word)
		}
	}
	return p, nil
}

// Config describes a run's view of the world.
type Config struct {
	// WorkDir is where relative paths start.
	WorkDir string
	// Database is the open database's file, and Home its own folder. No statement reaches either by a path.
	Database, Home string
	// Stages gives the folder in Home that holds the internal stages. Nil puts them in Home itself.
	Stages StageOwner
	// OnlyCopies is set where the database ends with the run. All its sessions have the same.
	OnlyCopies *OnlyCopies
	// Mounts are written PREFIX=DIR.
	Mounts []string
	Allow  Permissions
	// Env gives the home folder, proxies, and the endpoints and keys of object storage.
	Env Environment
	// Stdin is the file named "-".
	Stdin io.Reader
	// Overlay, when set, is a scratch folder that takes every write and delete.
	// Later reads see them, and no real folder or bucket changes.
	Overlay string
	// Scratch, when set, is a real folder that the overlay leaves alone, so writes below it are real.
	Scratch string
}

// StageOwner is a database, which keeps its stages apart from those of any other that has had its path.
type StageOwner interface {
	StageFolder() string
	// ClaimStageFolder must come before a write to the folder, whose name it may change.
	ClaimStageFolder() error
}

// Files resolves locations through mounts, under the run's permissions.
type Files struct {
	config Config
	mounts []mount
	// disk is local, under the overlay if there is one.
	disk  volume
	local disk
	// uncommitted counts each file's loads in the open transaction.
	uncommitted map[string]int
	// mountsOnly is set by Confine.
	mountsOnly bool

	mu        sync.Mutex
	remotes   map[string]volume
	transport *http.Transport
	layer     *layer
	// spools are the temporary copies of streams that can be read only once, by the stream's name.
	spools map[string]object
	copies []*scratch.File
}

// New checks the mounts. It changes no file.
func New(config Config) (*Files, error) {
	workDir, err := filepath.Abs(config.WorkDir)
	if err != nil {
		return nil, err
	}
	config.WorkDir = workDir
	f := &Files{config: config, remotes: map[string]volume{}, spools: map[string]object{}}
	f.uncommitted = map[string]int{}
	f.config.Home = f.absolute(config.Home)
	if config.Overlay != "" {
		f.layer = &layer{root: f.absolute(config.Overlay), removed: map[string]bool{}}
		if config.Scratch != "" {
			f.layer.exempt = f.absolute(config.Scratch) + "/"
		}
	}
	f.local.hidden = f.config.Home
	f.local.database, _ = os.Stat(config.Database) // where there is none, there is nothing to protect
	f.disk = f.overlaid("disk", f.local)
	for _, spec := range config.Mounts {
		if err := f.Mount(spec); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Close deletes the temporary copies of standard input and other streams, and drops connections.
func (f *Files) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	for _, copied := range f.copies {
		err = errors.Join(err, copied.Discard())
	}
	f.copies = nil
	clear(f.spools)
	if f.transport != nil {
		f.transport.CloseIdleConnections()
	}
	return err
}

// stageRoot is where a Location's Folder starts.
func (f *Files) stageRoot() string {
	if f.config.Stages == nil {
		return f.config.Home
	}
	return path.Join(f.config.Home, f.config.Stages.StageFolder())
}

// absolute gives a local path from the root, with forward slashes.
func (f *Files) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.config.WorkDir, path)
	}
	return filepath.ToSlash(filepath.Clean(path))
}
