package server

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// PasswordVariable holds a password of the user's own.
const PasswordVariable = "COPYINTO_PASSWORD" //nolint:gosec // it is only the name

const loopback = "127.0.0.1"

// Endpoint is where a front end listens.
type Endpoint struct {
	// Host is how a client on this machine reaches it.
	Host string
	Port int
	// Public is set beyond loopback, where a front end must refuse whatever does not come through TLS.
	Public bool
	// OwnCertificate is set where the user has given one.
	OwnCertificate bool
}

// Address is HOST:PORT.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, strconv.Itoa(e.Port)) }

type listener struct {
	FrontEnd
	socket   net.Listener
	endpoint Endpoint
	protocol Protocol
}

func (s *Server) bindAll(ctx context.Context) error {
	for _, frontEnd := range s.config.FrontEnds {
		if err := s.bind(ctx, frontEnd); err != nil {
			return fmt.Errorf("--%s %s: %w", frontEnd.Name, frontEnd.Address, err)
		}
	}
	if s.config.CertificateFile == "" {
		return nil
	}
	_, err := s.Certificate()
	return err
}

func (s *Server) bind(ctx context.Context, frontEnd FrontEnd) error {
	written := frontEnd.Address
	if !strings.Contains(written, ":") {
		written = net.JoinHostPort(loopback, written)
	}
	address, err := net.ResolveTCPAddr("tcp", written)
	if err != nil {
		return fmt.Errorf("write a port, or HOST:PORT: %w", err)
	}
	endpoint := Endpoint{Public: !address.IP.IsLoopback(), OwnCertificate: s.config.CertificateFile != ""}
	if endpoint.Public && s.config.Password == "" {
		return fmt.Errorf("an address beyond loopback needs a password of your own in %s", PasswordVariable)
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return err
	}
	endpoint.Host, _, _ = net.SplitHostPort(written)
	if address.IP == nil || address.IP.IsUnspecified() {
		endpoint.Host = loopback
	}
	endpoint.Port = socket.Addr().(*net.TCPAddr).Port
	s.listeners = append(s.listeners, &listener{FrontEnd: frontEnd, socket: socket, endpoint: endpoint})
	return nil
}
