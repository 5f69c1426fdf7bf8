package snowflake

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"copyinto/grammar/must"
	"copyinto/repl/server/snowflake/snowflaketest"
)

// post gives the status and the body of the answer to a login's path.
func (f *fixture) post(body []byte, change func(*http.Request)) string {
	path := f.url + "/session/v1/login-request"
	request := must.Get(http.NewRequestWithContext(f.Context(), http.MethodPost, path, bytes.NewReader(body)))
	change(request)
	c := snowflaketest.New(f.url)
	defer c.Kill()
	response := must.Get(c.HTTP.Do(request))
	defer response.Body.Close()
	return response.Status + " " + string(must.Get(io.ReadAll(response.Body)))
}

func TestRequestsThatAreRefused(t *testing.T) {
	f := serve(t, setup{})
	login := []byte(`{"data": {"PASSWORD": "` + password + `"}}`)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must.Get(zipper.Write(bytes.Repeat([]byte(" "), 2*maxLoginBytes)))
	must.Do(zipper.Close())
	unchanged, asZipped := func(*http.Request) {}, func(r *http.Request) { r.Header.Set("Content-Encoding", "gzip") }
	for _, c := range []struct {
		body   []byte
		change func(*http.Request)
		want   string
	}{
		{login, func(r *http.Request) { r.Host = "localhost:1" }, `"success":true`},
		{login, func(r *http.Request) { r.Host = "page.example" }, "421"},
		{login, func(r *http.Request) { r.Host = "localhost.example" }, "421"},
		{login, func(r *http.Request) { r.Header.Set("Origin", "null") }, "421"},
		{[]byte(`{"data": {}}`), unchanged, "390100"},
		{[]byte(`{"data": {"AUTHENTICATOR": "SNOWFLAKE_JWT", "TOKEN": "x"}}`), unchanged, "key pair"},
		{[]byte(`{"data": 1`), unchanged, "cannot be read"},
		{login, asZipped, "cannot be read"},
		{zipped.Bytes(), asZipped, "exceeds the limit of 1.0 MiB"},
	} {
		if got := f.post(c.body, c.change); !strings.Contains(got, c.want) {
			t.Errorf("%.40q got %.200s, want %s", c.body, got, c.want)
		}
	}
	refusal(t, "390111")(snowflaketest.New(f.url).Run(t.Context(), "SELECT 1"))
}

func TestAPublicAddressSpeaksOnlyTLS(t *testing.T) {
	f := serve(t, setup{public: true})
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(must.Get(os.ReadFile(f.certificate)))
	u := user{snowflaketest.New(f.url), t}
	u.HTTP.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: trusted}
	must.Do(u.LogIn(t.Context(), password, ""))
	must.Do(u.Put(t.Context(), "a.csv", "@~", strings.NewReader("7")))
	u.expect("SELECT $1 FROM @~", "7")
	if snowflaketest.New(strings.Replace(f.url, "https:", "http:", 1)).LogIn(t.Context(), password, "") == nil {
		t.Error("a login without TLS was taken")
	}
}

func TestOnlyMountsAndStagesAreReached(t *testing.T) {
	f, outside := serve(t, setup{}), filepath.ToSlash(t.TempDir())
	must.Do(os.WriteFile(filepath.Join(f.dir, "in.csv"), []byte("1"), 0o600))
	must.Do(os.WriteFile(outside+"/out.sql", []byte("SELECT 1"), 0o600))
	u := f.logIn()
	u.run("CREATE TABLE t (a VARCHAR)", "CREATE STAGE outside URL = 'file://"+outside+"'")
	u.run("CREATE STAGE own", "COPY INTO t FROM 's3://bucket/in.csv'")
	for _, sql := range []string{
		"COPY INTO t FROM 'file://" + outside + "/out.sql'", "LIST @outside", "COPY INTO @outside/new FROM t",
		"EXECUTE IMMEDIATE FROM @outside/out.sql", "COPY FILES INTO @own FROM @outside", "REMOVE @outside",
		"EXECUTE IMMEDIATE 'PUT file://" + outside + "/out.sql @~'", "COPY INTO t FROM 'file://in.csv'",
	} {
		refusal(t, "outside the mounts")(u.Run(t.Context(), sql))
	}
	refusal(t, "")(u.Run(t.Context(), "COPY INTO t FROM 's3://bucket/../"+filepath.Base(outside)+"/out.sql'"))
	const overwrite = "COPY INTO 's3://bucket/in.csv' FROM t SINGLE = TRUE OVERWRITE = TRUE"
	refusal(t, "--allow delete")(u.Run(t.Context(), overwrite))
	u.run("PUT file://" + outside + "/out.sql @~") // the driver reads the file, and the server does not
	u.expect("LIST @~", "")
	u.expect("SELECT a FROM t", "1")
}

func TestUploads(t *testing.T) {
	f := serve(t, setup{patience: func(p *patience) { p.stall = 500 * time.Millisecond }})
	u := f.logIn()
	url := u.run("PUT file:///a.csv @~/in").Data.StageInfo.PresignedURL
	send := func(url string, body io.Reader) error {
		return u.Send(t.Context(), http.MethodPut, url, body, io.Discard)
	}
	stalled, unblock := io.Pipe()
	time.AfterFunc(2*time.Second, func() { unblock.CloseWithError(io.ErrClosedPipe) })
	for what, err := range map[string]error{
		"another token": send(strings.Replace(url, "/files/", "/files/A", 1), strings.NewReader("1")),
		"a path":        send(strings.Replace(url, "a.csv", "..%2Fa.csv", 1), strings.NewReader("1")),
		"a parent":      send(strings.Replace(url, "a.csv", "%2E%2E", 1), strings.NewReader("1")),
		"half a body":   send(url, io.MultiReader(strings.NewReader("1"), iotest.ErrReader(errors.New("cut")))),
		"a stall":       send(url, io.MultiReader(strings.NewReader("1"), stalled)),
	} {
		if err == nil {
			t.Errorf("an upload with %s was taken", what)
		}
	}
	u.expect("LIST @~", "")
	must.Do(send(url, strings.NewReader("1")))
	u.expect("SELECT METADATA$FILENAME, $1 FROM @~", "in/a.csv,1")
	must.Do(u.LogOut(t.Context()))
	if snowflaketest.New(f.url).Send(t.Context(), http.MethodPut, url, nil, io.Discard) == nil {
		t.Error("an upload outlived its session")
	}
}

func TestASkippedFileThatDiffersIsWorkLeftOut(t *testing.T) {
	for again, want := range map[string]int{"1": 0, "2": 3} {
		f := serve(t, setup{})
		u := f.logIn()
		must.Do(u.Put(t.Context(), "a.csv", "@~", strings.NewReader("1")))
		must.Do(u.Put(t.Context(), "a.csv", "@~", strings.NewReader(again)))
		u.expect("SELECT $1 FROM @~", "1")
		if status := f.stop(); status != want {
			t.Errorf("exit status %d, want %d:\n%s", status, want, &f.log)
		}
		f.expectLog("a.csv is already staged")
	}
}

func TestAClientThatHasGoneGivesWay(t *testing.T) {
	f := serve(t, setup{sessions: 2, patience: func(p *patience) { p.absence = 16 * time.Millisecond }})
	other, absent := f.logIn(), f.logIn()
	refusal(t, "limit of 2 sessions")(nil, snowflaketest.New(f.url).LogIn(t.Context(), password, ""))

	// A driver that only closes its connections keeps its transaction while nobody waits for it.
	absent.run("CREATE TABLE t (id INT)", "BEGIN", "INSERT INTO t VALUES (1)")
	absent.HTTP.CloseIdleConnections()
	time.Sleep(100 * time.Millisecond)
	absent.expect("SELECT id FROM t", "1")

	absent.HTTP.CloseIdleConnections()
	other.run("INSERT INTO t VALUES (2)")
	other.expect("SELECT id FROM t", "2")
	refusal(t, "390111")(absent.Run(t.Context(), "COMMIT"))

	var third user
	f.await("a place", func() bool {
		third = user{snowflaketest.New(f.url), t}
		return third.LogIn(t.Context(), password, "") == nil
	})
	third.Kill()
	f.await("its place", func() bool { return snowflaketest.New(f.url).LogIn(t.Context(), password, "") == nil })
	other.expect("SELECT 1", "1")
	if status := f.stop(); status != 3 {
		t.Errorf("exit status %d", status)
	}
	f.expectLog("session 2 is ended: its client has gone", "rolled back", "--fail-on incomplete")
}

func TestAStatementDoesNotOutliveItsClientOrTheServer(t *testing.T) {
	f := serve(t, setup{patience: func(p *patience) {
		p.reply, p.absence, p.detached = 10*time.Millisecond, 16*time.Millisecond, 16*time.Millisecond
	}})
	gone, stays := f.logIn(), f.logIn()
	gone.run("CREATE TABLE t (a VARCHAR)")
	result := must.Get(gone.submit(object{"sqlText": "INSERT INTO t " + endless})).Data.GetResultURL
	gone.Kill()
	f.await("the end", func() bool {
		reply, _ := stays.Call(t.Context(), result, nil)
		return reply.Code == "000604"
	})
	must.Get(stays.submit(object{"sqlText": endless, "asyncExec": true}))
	if status := f.stop(); status != 3 {
		t.Errorf("exit status %d", status)
	}
	f.expectLog("in the middle of a statement", "a statement was stopped by the end of its session")
}

func TestAWriteThatFailsUnheardIsWorkLeftOut(t *testing.T) {
	const bad, unheard = "INSERT INTO t VALUES ('x')", "no client asked how it ended: Numeric value 'x'"
	for name, c := range map[string]struct {
		sql       string
		isFetched bool
		status    int
		log       string
	}{
		"a failed write":     {bad, false, 3, unheard},
		"a failed query":     {"SELECT 'x'::INT", false, 0, ""},
		"its result fetched": {bad, true, 0, "asynchronous statement of session 1 failed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, setup{})
			u := f.logIn()
			u.run("CREATE TABLE t (id INT)")
			id := must.Get(u.submit(object{"sqlText": c.sql, "asyncExec": true})).Data.QueryID
			if c.log != "" {
				f.await("the failure", func() bool { return strings.Contains(f.log.String(), "failed: Numeric") })
			}
			u.run("SELECT 1")
			if c.isFetched {
				refusal(t, "100038")(u.Call(t.Context(), "/queries/"+id+"/result", nil))
			}
			if status := f.stop(); status != c.status {
				t.Errorf("exit status %d, want %d:\n%s", status, c.status, &f.log)
			}
			f.expectLog(c.log)
		})
	}
}

func TestAWriteThatNeverStartsIsWorkLeftOut(t *testing.T) {
	const write = "INSERT INTO t VALUES (1)"
	for _, requests := range [][]string{{endless, write}, {endless + "; " + write}} {
		f := serve(t, setup{})
		u := f.logIn()
		u.run("CREATE TABLE t (id INT)", "ALTER SESSION SET MULTI_STATEMENT_COUNT = 0")
		for _, sql := range requests {
			must.Get(u.submit(object{"sqlText": sql, "asyncExec": true}))
		}
		if status := f.stop(); status != 3 {
			t.Errorf("%q: exit status %d", requests, status)
		}
		f.expectLog("a statement was stopped by the end of its session")
	}
}

func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		`{"sqlText": "SELECT ?, :a", "bindings": {"1": {"type": "DATE", "value": "1"}, "a": {"type": "FIXED"}}}`,
		`{"sqlText": "INSERT INTO t VALUES (?)", "bindings": {"1": {"type": "TEXT", "value": ["1", null, 2]}}}`,
		`{"sqlText": "SELECT 1; SELECT ?", "parameters": {"MULTI_STATEMENT_COUNT": 0}, "describeOnly": true}`,
		`{"sqlText": "PUT 'file://a*' @~"}`, `{"sqlText": "GET @~ file://a"}`, `{"bindings": {"": null}}`, `null`,
	} {
		f.Add([]byte(seed))
	}
	u := serve(f, setup{}).logIn()
	u.run("CREATE TABLE t (a VARCHAR)", "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1")
	f.Fuzz(func(t *testing.T, body []byte) {
		var answer bytes.Buffer
		err := u.Send(t.Context(), http.MethodPost, u.URL+"/queries/v1/query-request", bytes.NewReader(body), &answer)
		if text := answer.String(); err != nil || strings.Contains(text, `"code":"000603"`) ||
			strings.HasPrefix(text, `{"success":false,"code":null`) {
			t.Errorf("got %v, %s", err, text)
		}
	})
}
