// Package server lets the vendors' drivers connect. It holds what the protocols share: addresses, the password,
// the certificate, sessions and their log. Each protocol is a package below it.
package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"

	"golang.org/x/sync/errgroup"

	"copyinto/executor"
	"copyinto/executor/files"
	"copyinto/executor/scratch"
	"copyinto/grammar/dialect"
	"copyinto/repl/client"
)

// FrontEnd is a protocol that a server can speak.
type FrontEnd struct {
	// Name is that of its flag, and its key in the JSON line.
	Name string
	// Address is HOST:PORT, or a port of 127.0.0.1. Port 0 is any that is free.
	Address string
	// Start makes the protocol ready for an address that is already bound.
	Start func(*Server, Endpoint) (Protocol, error)
}

// Protocol is a front end that is ready.
type Protocol interface {
	// Connection tells how a client reaches it.
	Connection() Connection
	// Serve answers clients until ctx ends. It then closes the listener and its sessions, and returns nil.
	Serve(ctx context.Context, listener net.Listener) error
}

// Connection is what a client must know.
type Connection struct {
	// Details go into the JSON line, beside the host and the port.
	Details map[string]string
	// Variables go into the environment of a served command.
	Variables map[string]string
}

// Config is what the user has chosen.
type Config struct {
	FrontEnds []FrontEnd
	// Password is "" for a random one.
	Password string
	// CertificateFile and KeyFile are in PEM. Without them a certificate is made for the run.
	CertificateFile, KeyFile string
	MaxSessions              int
}

// Server is one database, served on some addresses. It is safe for concurrent use.
type Server struct {
	// Password is for Connection. Admits checks one.
	Password string
	// Dialect is that of --dialect, else of the scripts, else of the database. It is set before any FrontEnd starts.
	Dialect dialect.Dialect

	config    Config
	folder    *scratch.Folder
	listeners []*listener
	// certificate is loaded or made at its first use.
	certificate func() (*Certificate, error)

	database *executor.Database
	host     *client.Host
	log      log
	env      files.Environment

	mu sync.Mutex
	// open counts the sessions that are, and opened all that have been.
	open   int
	opened int64
}

// Listen binds the addresses, so that a mistake in them shows before any script has run. Close must be called.
func Listen(ctx context.Context, config Config) (_ *Server, err error) {
	s := &Server{config: config, Password: config.Password}
	if s.Password == "" {
		s.Password = rand.Text()
	}
	s.certificate = sync.OnceValues(s.findCertificate)
	s.folder, err = scratch.NewFolder()
	if err != nil {
		return nil, err
	}
	if err := s.bindAll(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// start makes the front ends ready to serve a run's database. What they have to say goes to stderr.
func (s *Server) start(c *client.Client, host *client.Host, stderr io.Writer) (err error) {
	s.database, s.Dialect, s.host = c.Database, c.Session.Dialect(), host
	s.log.out, s.env = stderr, c.Env()
	for _, l := range s.listeners {
		l.protocol, err = l.Start(s, l.endpoint)
		if err != nil {
			return err
		}
	}
	return nil
}

// serve answers clients until ctx ends or a front end fails. Every session is closed when it returns.
func (s *Server) serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, l := range s.listeners {
		group.Go(func() error { return l.protocol.Serve(ctx, l.socket) })
	}
	<-ctx.Done()
	return group.Wait()
}

// Close frees the addresses, and removes the server's folder.
func (s *Server) Close() error {
	for _, l := range s.listeners {
		_ = l.socket.Close() // its protocol has, if it was served
	}
	return s.folder.Discard()
}

// Folder is private to the user, and lasts as long as the server.
func (s *Server) Folder() string { return s.folder.Path() }

// WritersWait reports whether any session is waiting for another to finish writing.
func (s *Server) WritersWait() bool { return s.database.WritersWait() }

// Admits reports whether a password is the server's. It takes as long for any wrong one.
func (s *Server) Admits(password string) bool {
	given, own := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(s.Password))
	return subtle.ConstantTimeCompare(given[:], own[:]) == 1
}

// Certificate is the server's identity in TLS.
type Certificate struct {
	Pair tls.Certificate
	// File holds it in PEM without its key, for clients to trust.
	File string
}

// Certificate is the user's, or else one that is made for the run when it is first asked for.
func (s *Server) Certificate() (*Certificate, error) { return s.certificate() }
