package snowflake

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"copyinto/grammar/must"
)

// The real drivers are run as served commands, so each starts with the variables that keep it on loopback.

// installed is a path below the folder where .ci/run puts the drivers.
func installed(t *testing.T, path string) string {
	folder := os.Getenv("COPYINTO_DRIVERS")
	if _, err := os.Stat(filepath.Join(folder, path)); folder == "" || err != nil || testing.Short() {
		t.Skip("this needs the drivers in COPYINTO_DRIVERS, and no -short")
	}
	return filepath.Join(folder, path)
}

func testdata(path string) string { return must.Get(filepath.Abs(filepath.Join("testdata", path))) }

func quietly(command ...string) []string {
	return append([]string{"env", "AWS_EC2_METADATA_DISABLED=true", "no_proxy=*", "NO_PROXY=*"}, command...)
}

// drive runs a driver's tests. Some leave work undone on purpose, so want is 0 or the status of a --fail-on outcome.
func drive(t *testing.T, want int, command ...string) *fixture {
	f := serve(t, setup{command: quietly(command...)})
	if status := f.stop(); status != want {
		t.Fatalf("exit status %d, want %d:\n%s", status, want, &f.log)
	}
	f.expectLog("1 row rejected:", `"2`)
	return f
}

func TestPythonConnector(t *testing.T) {
	python := installed(t, "snowflake-python/bin/python")
	f := drive(t, 3, python, "-B", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", testdata("python"))
	f.expectLog("its client has gone", "failing because work was left out")
}

func TestNodeDriver(t *testing.T) {
	modules := installed(t, "snowflake-node/node_modules")
	drive(t, 0, "NODE_PATH="+modules, "node", "--test", testdata("node/driver.test.js"))
}

func TestGoDriver(t *testing.T) {
	installed(t, "")
	program := filepath.Join(t.TempDir(), "driver")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-o", program)
	build.Dir, build.Env = testdata("go"), append(os.Environ(), "GOFLAGS=")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	drive(t, 0, program)
}

func TestPythonClosingIsNotAskingHowAWriteEnded(t *testing.T) {
	t.Parallel()
	const program = `
import snowflake.connector
for value in "checked", "forgotten":
    with snowflake.connector.connect() as connection:
        cursor = connection.cursor()
        cursor.execute("CREATE OR REPLACE TABLE t (id INT)")
        id = cursor.execute_async(f"INSERT INTO t VALUES ('{value}')")["queryId"]
        cursor.execute("SELECT 'that has ended'")
        while value == "checked" and connection.is_still_running(connection.get_query_status(id)):
            pass
`
	f := serve(t, setup{command: quietly(installed(t, "snowflake-python/bin/python"), "-B", "-c", program)})
	status := f.stop()
	const unheard = "no client asked how it ended: Numeric value "
	if status != 3 || strings.Contains(f.log.String(), unheard+"'checked'") {
		t.Errorf("exit status %d:\n%s", status, &f.log)
	}
	f.expectLog(unheard + "'forgotten'")
}
