package tds

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"strconv"
	"sync"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/repl/client"
	"copyinto/repl/server"
)

const password = "sesame"

// transcript is what a server and its command have written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// served is a server on a temporary database.
type served struct {
	dialect dialect.Dialect
	mounts  []string
	failOn  []string
	// isPublic makes it behave as beyond loopback, where it does not listen.
	isPublic bool
	log      transcript
}

// run serves until the command ends, or with none until ctx does.
func (s *served) run(ctx context.Context, dir string, stdout io.Writer, command ...string) int {
	frontEnd := server.FrontEnd{Name: "tds", Address: "0"}
	frontEnd.Start = func(core *server.Server, endpoint server.Endpoint) (server.Protocol, error) {
		endpoint.Public = s.isPublic
		return Start(core, endpoint)
	}
	config := server.Config{FrontEnds: []server.FrontEnd{frontEnd}, Password: password, MaxSessions: 20}
	listening := must.Get(server.Listen(ctx, config))
	defer listening.Close()
	options := client.Options{Dialect: &s.dialect, Mounts: s.mounts, FailOn: s.failOn, Format: "csv", Shared: true}
	process := client.Process{Dir: dir, Stdout: stdout, Stderr: &s.log}
	c := must.Get(client.Open(ctx, options, process))
	defer c.Close()
	host, _ := c.Host(ctx, c.Run(ctx, nil))
	return listening.Run(ctx, c, host, process, command)
}

// listen serves until the test ends, and gives the address.
func (s *served) listen(t testing.TB) string {
	ctx, stop := context.WithCancel(context.Background())
	announced, stdout := io.Pipe()
	var running sync.WaitGroup
	dir := t.TempDir()
	running.Go(func() { s.run(ctx, dir, stdout) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	var line struct {
		TDS struct {
			Host string
			Port int
		}
	}
	must.Do(json.NewDecoder(announced).Decode(&line))
	return net.JoinHostPort(line.TDS.Host, strconv.Itoa(line.TDS.Port))
}
