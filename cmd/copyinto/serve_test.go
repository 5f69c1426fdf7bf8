//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"copyinto/grammar/must"
	"copyinto/repl/server/snowflake/snowflaketest"
)

// served is a `copyinto serve` that has said where it listens.
type served struct {
	*process
	Password  string
	Snowflake struct{ URL string }
}

func (w *workplace) serve(args ...string) *served {
	w.Helper()
	s := &served{process: w.command(append([]string{"serve", "--snowflake", "0"}, args...)...)}
	s.Stdout = nil
	announced := must.Get(s.StdoutPipe())
	must.Do(s.Start())
	line, _ := bufio.NewReader(announced).ReadBytes('\n')
	if err := json.Unmarshal(line, s); err != nil {
		_ = s.Wait()
		w.Fatalf("the server wrote %q, and:\n%s", line, &s.output)
	}
	return s
}

func TestServeUntilASignal(t *testing.T) {
	w := newWorkplace(t)
	w.write("create.sql", createNumbered)
	w.write("data/a.csv", numbered(1, 10, 5))
	s := w.serve("--db", "a.db", "--mount", "@s=data", "--fail-on", "rejects", "create.sql")
	c := snowflaketest.New(s.Snowflake.URL)
	must.Do(c.LogIn(t.Context(), s.Password, ""))
	for _, sql := range []string{"COPY INTO t FROM @s ON_ERROR = CONTINUE", "BEGIN", "DELETE FROM t"} {
		must.Get(c.Run(t.Context(), sql))
	}
	must.Do(s.Process.Signal(syscall.SIGTERM))
	w.expect(s.process, 3, `"x5" is not a number`, "which was rolled back", "--fail-on rejects")
	w.expectQuery("SELECT COUNT(*) FROM t", "8")
	w.expectNoTemporaryFiles()
}

func TestServeACommand(t *testing.T) {
	w := newWorkplace(t)
	const show = `echo "$SNOWFLAKE_DISABLE_PLATFORM_DETECTION $1"; cat "$SNOWFLAKE_HOME/connections.toml"; exit 7`
	p := w.command("serve", "-c", "SELECT 'first'", "--", "/bin/sh", "-c", show, "sh", "--help")
	p.Env = append(p.Env, `COPYINTO_PASSWORD=a"b`)
	output := w.expect(p, 7, "first", "true --help", `password = "a\"b"`, `host = "127.0.0.1"`)
	if strings.Contains(output, `{"`) {
		t.Errorf("the line of JSON is there:\n%s", output)
	}
	w.expect(w.command("serve", "--", "/bin/sh", "-c", "kill -9 $$"), 137)
	w.expect(w.command("serve", "--", "./absent"), 1, "cannot run the command")
	output = w.expect(w.command("serve", "-c", "SELECT 1 / 0", "--", "/bin/echo", "ran"), 1)
	if strings.Contains(output, "ran") {
		t.Errorf("the command ran after a script had failed:\n%s", output)
	}

	p = w.command("serve", "--", "/bin/sh", "-c", "touch started; exec sleep 600")
	must.Do(p.Start())
	w.await("the command", func() bool { return len(must.Get(filepath.Glob(w.path("started")))) > 0 })
	must.Do(p.Process.Signal(syscall.SIGTERM))
	w.expect(p, 130)
	w.expectNoTemporaryFiles()
}

func TestServeRefusesWrongUsage(t *testing.T) {
	w := newWorkplace(t)
	w.expect(w.command("serve", "--snowflake", "0.0.0.0:0"), 2, "needs a password of your own")
	w.expect(w.command("serve", "--snowflake", "127.0.0.1:99999"), 2, "write a port, or HOST:PORT")
	w.expect(w.command("serve", "--tls-cert", "absent.pem", "--tls-key", "absent.pem"), 2, "certificate cannot be used")
	w.expect(w.command("serve", "--"), 2, "a command must follow")
	w.expectNoTemporaryFiles()
}

// TestServeGuide runs the examples that need Python's connector.
func TestServeGuide(t *testing.T) {
	programs := filepath.Join(os.Getenv("COPYINTO_DRIVERS"), "snowflake-python", "bin")
	if _, err := os.Stat(programs); err != nil || testing.Short() {
		t.Skip("this needs the drivers in COPYINTO_DRIVERS, and no -short")
	}
	for name, own := range map[string]string{"docs/serve.md": "1 passed", "README.md": "--fail-on rejects"} {
		w := newWorkplace(t)
		page := w.writeFilesOf(name)
		example := regexp.MustCompile("(?s)```sh\ncopyinto (.*?)\n```.*?```text\n(.*?)```").FindStringSubmatch(page)
		p := w.command(strings.Fields(example[1])...)
		p.Env = append(p.Env, "PATH="+programs, "AWS_EC2_METADATA_DISABLED=true")
		p.Env = append(p.Env, "SNOWFLAKE_CONNECTIONS=[other]") // the server's own connection must take its place
		w.expect(p, 3, own, example[2])
	}
}
