// Package snowflake speaks the HTTP protocol of Snowflake's drivers.
package snowflake

import (
	"context"
	"crypto/tls"
	"errors"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"copyinto/repl/server"
)

// protocol is the front end on one address.
type protocol struct {
	server   *server.Server
	endpoint server.Endpoint
	// certificate is nil for plain HTTP.
	certificate *server.Certificate
	connection  server.Connection
	patience    patience

	// work counts the logins that are under way, and the sessions that have yet to be closed.
	work sync.WaitGroup

	// mu guards what follows, and the fields of clients and queries that say so.
	mu sync.Mutex
	// clients and transfers are keyed by their secret tokens.
	clients   map[string]*client
	transfers map[string]*transfer
	links     map[net.Conn]*link
	kept      kept
	// unheard has the errors of failed writes that no client has yet been sent.
	unheard map[*query]string
	stopped bool
}

// patience says how long things are waited for.
type patience struct {
	// reply is how long a request waits for its statement. Python sends one again after a minute.
	reply time.Duration
	// stall is how long a request's body may stand still.
	stall time.Duration
	// absence is how long a client may have no connection before its session gives way to others.
	absence time.Duration
	// detached is how long a statement runs on for a client that is absent, and idle how long a session lasts unused.
	detached, idle time.Duration
}

var usualPatience = patience{
	reply: 45 * time.Second, stall: time.Minute, absence: 2 * time.Second, detached: time.Minute, idle: 4 * time.Hour,
}

// Start makes the front end ready. It speaks HTTPS beyond loopback, or where the user has given a certificate.
func Start(s *server.Server, endpoint server.Endpoint) (_ server.Protocol, err error) {
	p := &protocol{
		server: s, endpoint: endpoint, patience: usualPatience, kept: newKept(), unheard: map[*query]string{},
		clients: map[string]*client{}, transfers: map[string]*transfer{}, links: map[net.Conn]*link{},
	}
	if endpoint.Public || endpoint.OwnCertificate {
		p.certificate, err = s.Certificate()
		if err != nil {
			return nil, err
		}
	}
	return p, p.describeConnection()
}

func (p *protocol) scheme() string {
	if p.certificate != nil {
		return "https"
	}
	return "http"
}

func (p *protocol) Serve(ctx context.Context, listener net.Listener) error {
	if p.certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{p.certificate.Pair}})
	}
	// Idle connections are never closed, since they show that their client lives.
	web := &http.Server{
		Handler: p.guarded(p.routes()), ReadHeaderTimeout: p.patience.stall,
		ConnContext: p.linked, ConnState: p.followLink, ErrorLog: log.New(notes{p.server}, "", 0),
	}
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		p.watch(ctx)
		_ = web.Close() // nothing is left to tell the clients
	})
	err := web.Serve(listener)
	stop()
	watching.Wait()
	p.endAll()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (p *protocol) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /session/v1/login-request", p.answering(maxLoginBytes, p.logIn))
	mux.Handle("POST /session", p.inSession(p.logOut))
	mux.Handle("POST /session/heartbeat", p.inSession(func(*client, *http.Request) *reply { return succeeded(nil) }))
	mux.Handle("POST /telemetry/send", p.answering(maxLoginBytes, p.noteClosing))
	mux.Handle("POST /queries/v1/query-request", p.inSession(p.submit))
	mux.Handle("POST /queries/v1/abort-request", p.inSession(p.abortRequest))
	mux.Handle("POST /queries/{id}/abort-request", p.inSession(p.abortQuery))
	mux.Handle("GET /queries/{id}/result", p.inSession(p.resultOf))
	mux.Handle("GET /monitoring/queries/{id}", p.inSession(p.statusOf))
	mux.HandleFunc("GET /chunks/{token}/{index}", p.sendChunk)
	mux.HandleFunc("PUT /files/{token}/{naming}/{name}", p.receiveFile)
	mux.HandleFunc("GET /files/{token}/{index}/{name}", p.sendFile)
	return mux
}

// guarded keeps out web pages, which a browser lets reach loopback by a name of their own or with their own Origin.
func (p *protocol) guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Header["Origin"]) == 0 && p.isOwnHost(r.Host) {
			next.ServeHTTP(w, r)
			return
		}
		const refusal = "a request with an Origin, or with a Host that is not this server's, is refused"
		p.server.Note(refusal)
		http.Error(w, refusal, http.StatusMisdirectedRequest) // drivers try again after a 403
	})
}

func (p *protocol) isOwnHost(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	ip := net.ParseIP(strings.Trim(host, "[]"))
	switch {
	case strings.EqualFold(host, "localhost"), strings.EqualFold(host, p.endpoint.Host):
		return true
	case ip != nil:
		return ip.IsLoopback() || p.endpoint.Public
	}
	return p.certificate != nil && p.certificate.Pair.Leaf.VerifyHostname(host) == nil
}

// notes takes what net/http has to say, such as that a handshake failed.
type notes struct{ server *server.Server }

func (n notes) Write(line []byte) (int, error) {
	n.server.Note(strings.TrimSpace(string(line)))
	return len(line), nil
}
