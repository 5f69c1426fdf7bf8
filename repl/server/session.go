package server

import (
	"context"
	"strconv"

	"copyinto/executor"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/repl/client"
)

// ErrTooManySessions takes the limit.
var ErrTooManySessions = &diag.Kind{Text: "the server already has its limit of {1} sessions", Gap: true}

// Session is a client's session. Its SQL reaches mounts and internal stages, and no other local path.
// One goroutine uses it at a time.
type Session struct {
	*executor.Session

	server *Server
	log    sessionLog
	// guest is nil once the session is closed.
	guest *client.Guest
}

// OpenSession opens a session for a client that has been admitted. The caller sets its User, and must Close it.
func (s *Server) OpenSession(d dialect.Dialect) (*Session, error) {
	number, err := s.enter()
	if err != nil {
		return nil, err
	}
	opened, err := s.database.NewSession(d)
	if err != nil {
		s.leave()
		return nil, err
	}
	opened.Files.Confine()
	opened.Interpreter.KeepGoing = true // as the vendor's server does
	opened.Number = number              // the scripts' session is not counted
	session := &Session{Session: opened, server: s}
	session.log = sessionLog{log: &s.log, session: session, heading: &heading{}}
	session.guest = s.host.Guest(opened, &session.log)
	return session, nil
}

func (s *Server) enter() (number int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open >= s.config.MaxSessions {
		return 0, ErrTooManySessions.New(strconv.Itoa(s.open)).WithHint("close some, or raise --max-sessions")
	}
	s.open++
	s.opened++
	return s.opened, nil
}

func (s *Server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
}

// Run is the executor's Run, and also logs the statement's warnings, notes, rejects and hints.
func (s *Session) Run(
	ctx context.Context, sql executor.Statement, args []script.Binding, receiver session.Receiver,
) error {
	return s.Logging(sql.Source, receiver, func(receiver session.Receiver) error {
		return s.Session.Run(ctx, sql, args, receiver)
	})
}

// Logging logs other work as Run does a statement. source is the SQL that asked for it.
func (s *Session) Logging(source *diag.Source, receiver session.Receiver, work func(session.Receiver) error) error {
	s.log.heading = &heading{source}
	err := s.server.Guard(func() error { return work(logged{receiver, s.guest}) })
	s.guest.Ran(err)
	return err
}

// Hazard logs one that lies in how the driver sends some SQL.
func (s *Session) Hazard(source *diag.Source, hazard *diag.Error) {
	s.log.heading = &heading{source}
	s.guest.Console.Warn(hazard, true)
}

// Abandon counts a transaction as left open, although the driver rolled it back on its way out.
func (s *Session) Abandon(loads []session.Site) {
	s.log.heading = &heading{}
	s.guest.Abandon(loads)
}

// Close rolls back an open transaction, and counts the session's outcomes. Closing twice is harmless.
func (s *Session) Close() error {
	if s.guest == nil {
		return nil
	}
	defer s.server.leave()
	s.log.heading = &heading{}
	s.guest.Leave()
	s.guest = nil
	return s.Session.Close()
}
