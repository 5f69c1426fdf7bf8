package snowflake

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"copyinto/executor/run"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/repl/server"
)

type loginRequest struct {
	Data struct {
		User     string `json:"LOGIN_NAME"`
		Password string `json:"PASSWORD"`
		// Token carries the password under an authenticator such as OAuth.
		Token         string            `json:"TOKEN"`
		Authenticator string            `json:"AUTHENTICATOR"`
		Driver        string            `json:"CLIENT_APP_ID"`
		Parameters    map[string]scalar `json:"SESSION_PARAMETERS"`
	} `json:"data"`
}

type loginData struct {
	Token          string      `json:"token"`
	MasterToken    string      `json:"masterToken"`
	Validity       int         `json:"validityInSeconds"`
	MasterValidity int         `json:"masterValidityInSeconds"`
	SessionID      int64       `json:"sessionId"`
	Info           sessionInfo `json:"sessionInfo"`
	Parameters     []parameter `json:"parameters"`
}

type sessionInfo struct {
	Database  string  `json:"databaseName"`
	Schema    string  `json:"schemaName"`
	Warehouse *string `json:"warehouseName"`
	Role      *string `json:"roleName"`
}

func (p *protocol) logIn(r *http.Request) *reply {
	request, err := decode[loginRequest](r)
	if err != nil {
		return refused(err)
	}
	if !p.server.Admits(cmp.Or(request.Data.Password, request.Data.Token)) {
		if strings.EqualFold(request.Data.Authenticator, "SNOWFLAKE_JWT") {
			return refused(diag.NotSupported.New("logging in with a key pair").WithHint("give the server's password"))
		}
		return refused(errPassword.New())
	}
	if !p.beginLogin() {
		return refused(errNoSession.New())
	}
	defer p.work.Done()
	engine, err := p.openSession()
	if err != nil {
		return refused(err)
	}
	c := &client{
		engine: engine, token: rand.Text(), driver: request.Data.Driver, origin: p.scheme() + "://" + r.Host,
		requests: map[string]*query{}, pending: map[*query]bool{},
	}
	c.ctx, c.stop = context.WithCancel(context.Background())
	p.provideFunctions(c, engine)
	err = p.server.Guard(func() error { return c.settleIn(&request, r.URL.Query()) })
	data := loginData{
		Token: c.token, MasterToken: c.token, SessionID: engine.Number,
		Validity: int(p.patience.idle.Seconds()), MasterValidity: int(p.patience.idle.Seconds()),
		Info: infoOf(engine), Parameters: append(parametersOf(engine), c.driverParameters()...),
	}
	if err == nil {
		err = p.admit(c, r)
	}
	if err != nil {
		c.stop()
		return refused(errors.Join(err, engine.Close()))
	}
	return succeeded(data)
}

// beginLogin keeps the database open until the caller is done with work. It reports whether the server still runs.
func (p *protocol) beginLogin() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.stopped {
		p.work.Add(1)
	}
	return !p.stopped
}

// openSession takes the place of a client that has gone, if there is no other.
func (p *protocol) openSession() (*server.Session, error) {
	for { // another login may take the place that this one has made
		engine, err := p.server.OpenSession(dialect.Snowflake)
		if !server.ErrTooManySessions.Is(err) || !p.endLongestAbsent() {
			return engine, err
		}
	}
}

// settleIn applies what a login asks for. As with --database, its names need not exist yet.
func (c *client) settleIn(request *loginRequest, names url.Values) error {
	sc := c.engine.Scope
	sc.Database = cmp.Or(c.identifier(names.Get("databaseName")), sc.Database)
	sc.Schema = cmp.Or(c.identifier(names.Get("schemaName")), sc.Schema)
	c.engine.User = c.identifier(request.Data.User)
	run.SetInUse(c.engine.Session.Session, "WAREHOUSE", c.identifier(names.Get("warehouse")))
	run.SetInUse(c.engine.Session.Session, "ROLE", c.identifier(names.Get("roleName")))
	for name, setting := range request.Data.Parameters {
		if err := c.engine.Interpreter.SetParameter(strings.ToUpper(name), setting.text); err != nil {
			return err
		}
	}
	return nil
}

// identifier reads a name as SQL would. One that would need quotes there needs none here.
func (c *client) identifier(typed string) string {
	if parts, err := c.engine.Scope.Split(typed); err == nil && len(parts) == 1 {
		return parts[0]
	}
	return strings.ToUpper(typed)
}

func infoOf(engine *server.Session) sessionInfo {
	inUse := func(kind string) *string {
		if name := run.InUse(engine.Session.Session, kind); name != "" {
			return &name
		}
		return nil
	}
	return sessionInfo{engine.Scope.Database, engine.Scope.Schema, inUse("WAREHOUSE"), inUse("ROLE")}
}

func (p *protocol) logOut(c *client, r *http.Request) *reply {
	if r.URL.Query().Get("delete") == "true" {
		p.end(c)
	}
	return succeeded(nil)
}
