package snowflake

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"copyinto/grammar/must"
	cli "copyinto/repl/client"
	"copyinto/repl/server"
	"copyinto/repl/server/snowflake/snowflaketest"
)

type object = snowflaketest.Object

const password = "open sesame"

// setup is how a test's server differs from the usual.
type setup struct {
	patience func(*patience)
	sessions int
	// command is run as after --. Without one the server lasts as long as the test.
	command []string
	public  bool
}

// fixture is a server on loopback, in the test's process.
type fixture struct {
	testing.TB
	dir string
	// url, certificate and log are what it has written.
	url, certificate string
	log              syncBuffer
	// stop ends it, and gives the exit status.
	stop func() int
}

type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func serve(t testing.TB, how setup) *fixture {
	f := &fixture{TB: t, dir: t.TempDir()}
	start := func(s *server.Server, endpoint server.Endpoint) (server.Protocol, error) {
		endpoint.Public = how.public // the rules of such an address, on loopback
		started, err := Start(s, endpoint)
		if how.patience != nil {
			how.patience(&started.(*protocol).patience)
		}
		return started, err
	}
	config := server.Config{
		FrontEnds: []server.FrontEnd{{Name: "snowflake", Address: "0", Start: start}},
		Password:  password, MaxSessions: cmp.Or(how.sessions, 100),
	}
	announced, stdout := io.Pipe()
	process := cli.Process{Dir: f.dir, Stdout: stdout, Stderr: &f.log}
	if how.command != nil {
		process.Stdout = &f.log
	}
	options := cli.Options{Shared: true, Mounts: []string{"s3://bucket=."}, FailOn: []string{"empty", "incomplete"}}

	ctx, cancel := context.WithCancel(context.Background())
	listening, c := must.Get(server.Listen(ctx, config)), must.Get(cli.Open(ctx, options, process))
	host, _ := c.Host(ctx, nil)
	status := make(chan int, 1)
	go func() { status <- listening.Run(ctx, c, host, process, how.command) }()
	f.stop = sync.OnceValue(func() int {
		if how.command == nil {
			cancel()
		}
		defer cancel()
		defer func() { must.Do(errors.Join(c.Close(), listening.Close())) }()
		return <-status
	})
	t.Cleanup(func() { f.stop() })
	if how.command == nil {
		var line struct {
			Snowflake struct{ URL, Certificate string }
		}
		must.Do(json.Unmarshal(must.Get(bufio.NewReader(announced).ReadBytes('\n')), &line))
		f.url, f.certificate = line.Snowflake.URL, line.Snowflake.Certificate
	}
	return f
}

func (f *fixture) expectLog(fragments ...string) {
	f.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(f.log.String(), fragment) {
			f.Errorf("the log lacks %q:\n%s", fragment, &f.log)
		}
	}
}

// user is a client that fails its test.
type user struct {
	*snowflaketest.Client
	t testing.TB
}

func (f *fixture) logIn() user {
	f.Helper()
	u := user{snowflaketest.New(f.url), f.TB}
	f.Cleanup(u.Kill)
	if err := u.LogIn(f.Context(), password, ""); err != nil {
		f.Fatal(err)
	}
	return u
}

// run gives the last statement's reply.
func (u user) run(statements ...string) (reply *snowflaketest.Reply) {
	u.t.Helper()
	for _, sql := range statements {
		var err error
		if reply, err = u.Run(u.t.Context(), sql); err != nil {
			u.t.Fatalf("%s: %v", sql, err)
		}
	}
	return reply
}

func (u user) expect(sql, want string) {
	u.t.Helper()
	if got := u.run(sql).Text(); got != want {
		u.t.Errorf("%s gave %q, want %q", sql, got, want)
	}
}

func (u user) submit(request object) (*snowflaketest.Reply, error) {
	return u.Submit(u.t.Context(), "", request)
}

// refusal checks the error of a call, which it takes with the call's other result.
func refusal(t *testing.T, fragment string) func(*snowflaketest.Reply, error) {
	return func(_ *snowflaketest.Reply, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got the error %v, want %q", err, fragment)
		}
	}
}

// await polls until a condition holds. Its deadline only keeps a broken test from hanging.
func (f *fixture) await(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}
