// Package repl is the interactive shell. Its sub-packages run scripts, show results and run golden-file tests.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/peterh/liner"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/repl/client"
)

const inputName = "<shell>"

type shell struct {
	*client.Client
	editor *editor
	// lines are those typed since the last complete statement.
	lines []string
	// toldOfGo is set once the user knows that those need a GO.
	toldOfGo bool
}

// Run reads and runs statements until the user leaves, and returns the exit status.
func Run(ctx context.Context, c *client.Client, banner string) int {
	// Ctrl-C ends a statement here, not the process.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer c.Watch(ctx)()
	s := &shell{Client: c}
	onHistoryError := func(err error) { c.Console.Note("history is not being kept: " + err.Error()) }
	s.editor = openEditor(c.Env(), s.complete, onHistoryError)
	defer s.editor.close()

	c.Console.Print(banner + ". Enter .help for help.")
	if c.Database.Temporary {
		c.Console.Print("This database is temporary; start with --db FILE to keep it.")
	}
	status := s.loop(ctx)
	if c.Session.DB.InTransaction() {
		c.Console.Note("the open transaction was rolled back")
	}
	return status
}

func (s *shell) loop(ctx context.Context) int {
	for {
		line, err := s.editor.read(ctx, s.prompt())
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			s.discard()
		case ctx.Err() != nil:
			return client.StatusInterrupted
		case errors.Is(err, io.EOF):
			s.Console.Print("")
			return client.StatusDone
		case err != nil:
			s.Console.Failure(diag.From(err))
			return client.StatusFailed
		case errors.Is(s.enter(ctx, line), client.ErrQuit):
			return client.StatusDone
		}
	}
}

var continuations = map[grammar.Open]string{
	grammar.OpenStatement: "-", grammar.OpenString: "'", grammar.OpenName: `"`, grammar.OpenComment: "/*",
}

// prompt names the dialect, with a star in a transaction, or shows what is still open.
func (s *shell) prompt() string {
	name := s.Session.Dialect().String()
	if s.Session.DB.InTransaction() {
		name += "*"
	}
	if mark, open := continuations[s.Splitter.Open()]; open {
		return fmt.Sprintf("%*s> ", len(name), mark)
	}
	return name + "> "
}

func (s *shell) discard() {
	s.Discard()
	s.lines, s.toldOfGo = nil, false
}

// enter takes one typed line, and runs whatever it completes.
func (s *shell) enter(ctx context.Context, line string) error {
	if len(s.lines) == 0 && strings.TrimSpace(line) == "" {
		return nil
	}
	word := strings.ToLower(strings.Trim(line, " ;"))
	if len(s.lines) == 0 && (word == "exit" || word == "quit" || word == "help") {
		line = "." + word
	}
	s.lines = append(s.lines, line)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	s.Session.ForgetStatement()
	err := s.feed(ctx)
	switch {
	case ctx.Err() != nil || s.Splitter.Open() == grammar.OpenNothing:
		s.remember()
		s.discard()
	case s.Splitter.AwaitsGo() && !s.toldOfGo && strings.HasSuffix(strings.TrimSpace(line), ";"):
		s.Console.Note("this batch goes on until a line that says GO")
		s.toldOfGo = true
	}
	if ctx.Err() != nil {
		s.SayInterrupted("\ncancelled")
		if s.Session.DB.InTransaction() {
			s.Console.Note("the transaction is still open")
		}
	} else {
		s.Summarize()
	}
	s.Session.Tally = session.Tally{}
	return err
}

// feed hands on the latest line. If that shows another dialect, what has not yet run is read again in it.
func (s *shell) feed(ctx context.Context) error {
	line, before := s.lines[len(s.lines)-1], s.Session.Dialect()
	unrun := s.Splitter.Pending() + line
	if strings.Contains(line, ";") || strings.EqualFold(strings.TrimSpace(line), "GO") {
		if err := s.Detect(unrun); err != nil {
			return err
		}
	}
	if s.Session.Dialect() == before {
		return s.Feed(ctx, inputName, len(s.lines), line)
	}
	s.Console.Note("switching to the " + s.Session.Dialect().String() + " dialect; .dialect changes it")
	s.Discard()
	for i, line := range strings.Split(unrun, "\n") {
		if err := s.Feed(ctx, inputName, i+1, line); err != nil {
			return err
		}
	}
	return nil
}

// remember adds the lines to the history. Only this session recalls them with their secrets.
func (s *shell) remember() {
	secrets, lines := &s.Session.Secrets, slices.Clone(s.lines)
	if line := strings.TrimSpace(lines[0]); len(lines) == 1 && isCommand(line) {
		s.editor.remember(line, secrets.MaskCommand(line))
		return
	}
	if last := len(lines) - 1; last > 0 && strings.EqualFold(strings.TrimSpace(lines[last]), "GO") {
		lines[last] = ";" // GO cannot share a line
	}
	lines = slices.DeleteFunc(lines, mayShowSecret)
	entry := grammar.Flatten(s.Session.Dialect(), strings.Join(lines, "\n"))
	s.editor.remember(entry, secrets.MaskTyped(s.Session.Dialect(), entry))
}

func isCommand(line string) bool { return strings.Contains(".:!", line[:1]) }

// mayShowSecret finds the commands that may stand amid a batch and hold one.
func mayShowSecret(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	return strings.HasPrefix(line, ":setvar ") || strings.HasPrefix(line, ":connect ")
}
