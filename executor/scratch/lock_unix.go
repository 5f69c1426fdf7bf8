//go:build unix

package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// lock is a flock, which the system gives up when its process dies.
type lock struct{ file *os.File }

func (l lock) release() { _ = l.file.Close() }

func acquire(path string, how int) (lock, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return lock{}, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), how)
	}
	return lock{file}, err
}

// claim cannot fail: on a file system without these locks, no sweep gets one either.
func claim(path string) lock {
	l, _ := acquire(path, syscall.LOCK_EX)
	return l
}

// sweep removes what this user's dead processes left in a folder. What it cannot remove is no reason to fail.
func sweep(folder string) {
	dir, err := os.Open(folder)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if IsName(name) {
			removeIfAbandoned(filepath.Join(folder, name))
		}
	}
}

func removeIfAbandoned(path string) {
	if info, err := os.Lstat(path); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return
	}
	l, err := acquire(path, syscall.LOCK_EX|syscall.LOCK_NB)
	defer l.release()
	if err == nil {
		_ = os.RemoveAll(path)
	}
}
