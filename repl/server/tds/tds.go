// Package tds lets the drivers of SQL Server, Fabric and Synapse connect. It speaks versions 7.3, 7.4 and 8.0 of
// their protocol, the Tabular Data Stream.
package tds

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"sync"
	"syscall"
	"time"

	"copyinto/grammar/dialect"
	"copyinto/repl/server"
)

type protocol struct {
	server      *server.Server
	endpoint    server.Endpoint
	certificate *server.Certificate
	dialect     dialect.Dialect
}

// Start makes the protocol ready.
func Start(s *server.Server, endpoint server.Endpoint) (server.Protocol, error) {
	p := &protocol{server: s, endpoint: endpoint, dialect: s.Dialect}
	if !p.dialect.IsTSQL() {
		p.dialect = dialect.SQLServer
	}
	var err error
	p.certificate, err = s.Certificate()
	return p, err
}

// Connection names the variables that FreeTDS and sqlcmd read.
func (p *protocol) Connection() server.Connection {
	host, port := p.endpoint.Host, strconv.Itoa(p.endpoint.Port)
	return server.Connection{
		Details: map[string]string{"dialect": p.dialect.String(), "certificate": p.certificate.File},
		Variables: map[string]string{
			"TDSHOST": host, "TDSPORT": port,
			"SQLCMDSERVER": host + "," + port, "SQLCMDUSER": "sa", "SQLCMDPASSWORD": p.server.Password,
			"COPYINTO_CERTIFICATE": p.certificate.File,
		},
	}
}

func (p *protocol) Serve(ctx context.Context, listener net.Listener) error {
	var connections sync.WaitGroup
	defer connections.Wait()
	serving, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(serving, func() { _ = listener.Close() }) // only to end the wait
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { p.serve(serving, socket) })
		case ctx.Err() != nil:
			return nil //nolint:nilerr // the listener was closed on purpose
		case errors.Is(err, syscall.EMFILE): // a flood of connections must not end the sessions that are open
			time.Sleep(100 * time.Millisecond)
		default:
			return err
		}
	}
}

func (p *protocol) tlsConfig() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{p.certificate.Pair}, MinVersion: tls.VersionTLS12}
}
