package server

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/repl/client"
)

// log is standard error, which all sessions share.
type log struct {
	mu  sync.Mutex
	out io.Writer
	// last is the heading under which the latest line stands.
	last *heading
}

// heading names the work that lines are about. source is nil for the session itself.
type heading struct{ source *diag.Source }

// sessionLog is one session's part of the log. It writes a heading wherever the subject changes.
type sessionLog struct {
	*log
	session *Session
	heading *heading
}

const headingWidth = 100

func (l *sessionLog) Write(lines []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last != l.heading {
		l.last = l.heading
		fmt.Fprintln(l.out, l.title())
	}
	return l.out.Write(lines)
}

func (l *sessionLog) title() string {
	title := fmt.Sprint("-- session ", l.session.Number)
	if l.heading.source == nil {
		return title
	}
	text := l.session.Secrets.MaskTyped(l.session.Dialect(), l.heading.source.Text)
	return title + ": " + diag.Escape(diag.Clip(strings.Join(strings.Fields(text), " "), headingWidth))
}

// Note writes a line of the server's own, such as why it dropped a connection. It must hold no secret.
func (s *Server) Note(text string) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.last = nil
	fmt.Fprintln(s.log.out, "note: "+diag.Escape(text))
}

// Guard turns a panic in a front end's work into an error, so that one request cannot end the server.
func (s *Server) Guard(work func() error) error { return executor.Guard(s.env, work) }

// logged is a client's receiver, whose warnings and notes the log gets as well.
type logged struct {
	session.Receiver
	guest *client.Guest
}

func (l logged) Note(text string) {
	l.guest.Console.Note(text)
	l.Receiver.Note(text)
}

func (l logged) Warn(warning *diag.Error, hazard bool) {
	l.guest.Console.Warn(warning, hazard)
	l.Receiver.Warn(warning, hazard)
}

func (l logged) Failure(err *diag.Error) {
	l.guest.Ran(err)
	l.Receiver.Failure(err)
}
