// Package history keeps the shell's history file: one Go-quoted entry a line, readable by its owner only.
// liner's own file stops loading at the first long line, and is written only at exit.
package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"copyinto/executor/files"
)

const (
	// kept is how many entries survive a trim, which happens at twice as many.
	kept = 1000
	// longestEntry leaves pasted data dumps out.
	longestEntry = 16 << 10
)

// File is the path of a history file.
type File string

// Default is $COPYINTO_HISTORY, or a file in the user's home.
func Default(env files.Environment) (File, error) {
	if path := env.Get("COPYINTO_HISTORY"); path != "" {
		return File(path), nil
	}
	if env.Home() == "" {
		return "", errors.New("$HOME is not defined")
	}
	return File(filepath.Join(env.Home(), ".copyinto_history")), nil
}

// Load returns the entries, oldest first.
func (f File) Load() ([]string, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lines := strings.SplitAfter(string(data), "\n")
	if len(lines) > 2*kept {
		lines = lines[len(lines)-kept:]
		err = os.WriteFile(string(f), []byte(strings.Join(lines, "")), 0o600)
	}
	var entries []string
	for _, line := range lines {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Append adds an entry at once, so that it survives a crash. The caller masks secrets.
func (f File) Append(entry string) error {
	if len(entry) > longestEntry {
		return nil
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strconv.Quote(entry) + "\n")
	return errors.Join(err, file.Close())
}
