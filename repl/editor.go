package repl

import (
	"context"
	"strings"
	"unicode"

	"github.com/peterh/liner"

	"copyinto/executor/files"
	"copyinto/repl/history"
)

// editor is the line editor, with a history that outlives it.
type editor struct {
	lines *liner.State
	file  history.File
	// cooked is the terminal's own mode, in which Ctrl-C is a signal; editing is liner's.
	cooked, editing liner.ModeApplier
	// onHistoryError is called at most once.
	onHistoryError func(error)
}

func openEditor(env files.Environment, complete liner.WordCompleter, onHistoryError func(error)) *editor {
	e := &editor{onHistoryError: onHistoryError}
	e.cooked, _ = liner.TerminalMode() // both ends are known to be terminals
	e.lines = liner.NewLiner()
	e.editing, _ = liner.TerminalMode()
	e.lines.SetCtrlCAborts(true)
	e.lines.SetMultiLineMode(true)
	e.lines.SetTabCompletionStyle(liner.TabPrints)
	e.lines.SetWordCompleter(complete)

	var entries []string
	var err error
	if e.file, err = history.Default(env); err == nil {
		entries, err = e.file.Load()
	}
	e.check(err)
	for _, entry := range entries {
		e.offer(entry)
	}
	return e
}

func (e *editor) check(historyErr error) {
	if historyErr != nil && e.onHistoryError != nil {
		e.onHistoryError(historyErr)
		e.onHistoryError = nil
	}
}

// offer makes an entry recallable, unless liner cannot take it: it edits one line only,
// and its Ctrl-R search panics on a match that follows non-ASCII text.
func (e *editor) offer(entry string) {
	if !strings.ContainsFunc(entry, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		e.lines.AppendHistory(entry)
	}
}

// remember lets an entry be recalled as typed, and stores its masked form.
func (e *editor) remember(typed, masked string) {
	if typed != "" {
		e.offer(typed)
		e.check(e.file.Append(masked))
	}
}

// read prompts for a line. It gives up when ctx ends, after which the editor can only be closed.
func (e *editor) read(ctx context.Context, prompt string) (string, error) {
	type reply struct {
		line string
		err  error
	}
	apply(e.editing)
	defer apply(e.cooked)
	replies := make(chan reply, 1)
	go func() {
		line, err := e.lines.Prompt(prompt)
		replies <- reply{line, err}
	}()
	select {
	case r := <-replies:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func apply(mode liner.ModeApplier) {
	if mode != nil {
		_ = mode.ApplyMode() // it fails only once the terminal is gone, which the next read reports
	}
}

func (e *editor) close() { _ = e.lines.Close() }
