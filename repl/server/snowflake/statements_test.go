package snowflake

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"copyinto/grammar/must"
	"copyinto/repl/server/snowflake/snowflaketest"
)

const endless = "SELECT SYSTEM$WAIT(1, 'HOURS')"

func TestValuesInJSON(t *testing.T) {
	u := serve(t, setup{}).logIn()
	for expression, want := range map[string]string{
		"-12.3::NUMBER(5,2)":    "-12.30",
		"'-inf'::FLOAT":         "-inf",
		"TRUE, FALSE, NULL":     "1,0,",
		"X'00ff'":               "00FF",
		"'1969-12-30'::DATE":    "-2",
		"'00:01:01.5'::TIME(3)": "61.500",
		"'1969-12-31 23:59:58.75'::TIMESTAMP_NTZ(2)":         "-1.25",
		"'1969-12-31 23:59:59.5'::TIMESTAMP_NTZ(1)":          "-0.5",
		"'1970-01-01 01:00:01 +01:00'::TIMESTAMP_LTZ(0)":     "1",
		"'1970-01-01 00:00:00 -01:30'::TIMESTAMP_TZ(0)":      "5400 1350",
		"'9999-12-31 23:59:59.999999999'::TIMESTAMP_NTZ":     "253402300799.999999999",
		"ARRAY_CONSTRUCT('<', '2024-01-02'::DATE), 'a\"\\n'": "[\n  \"<\",\n  \"2024-01-02\"\n],a\"\n",
	} {
		u.expect("SELECT "+expression, want)
	}
}

func bound(typeName string, value any) object { return object{"type": typeName, "value": value} }

func TestBoundValues(t *testing.T) {
	u := serve(t, setup{}).logIn()
	for _, c := range []struct{ typeName, text, want string }{
		{"FIXED", "-0.50", "-0.5"},
		{"FIXED", "1E+3", "1000"},
		{"DATE", "-86400000", "1969-12-31"},
		{"TIME", "3661000000000", "01:01:01"},
		{"TIMESTAMP_NTZ", "-1250000000", "1969-12-31 23:59:58.750"},
		{"TIMESTAMP_NTZ", "253402300799000000000", "9999-12-31 23:59:59.000"},
		{"TIMESTAMP_TZ", "0 1770", "1970-01-01 05:30:00.000 +0530"},
		{"VARIANT", `{"b": 1, "a": 2}`, `{"a":2,"b":1}`},
		{"TEXT", "'); DROP TABLE t; --", "'); DROP TABLE t; --"},
		{"FIXED", "$1", ""}, {"FIXED", "1x", ""}, {"FIXED", "", ""}, {"REAL", "x", ""}, {"BINARY", "0", ""},
		{"DATE", "1e99", ""}, {"DATE", strings.Repeat("9", 30), ""}, {"TIMESTAMP_TZ", "0 9999", ""},
		{"OBJECT", "[]", ""}, {"VECTOR", "1", ""},
	} {
		bindings := object{"1": bound(c.typeName, c.text)}
		reply, err := u.submit(object{"sqlText": "SELECT ?::VARCHAR", "bindings": bindings})
		if c.want == "" {
			refusal(t, "is not a valid "+c.typeName)(reply, err)
		} else if err != nil || reply.Text() != c.want {
			t.Errorf("%v gave %v, %v", c, reply, err)
		}
	}
}

func TestArraysAreOneStatement(t *testing.T) {
	u := serve(t, setup{}).logIn()
	u.run("CREATE TABLE t (id INT NOT NULL, note VARCHAR)", "INSERT INTO t VALUES (-1, 'old')")
	ids := make([]any, 2*batchValues+1)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	write := func(sql string, ids ...any) (*snowflaketest.Reply, error) {
		return u.submit(object{"sqlText": sql, "bindings": object{"1": bound("FIXED", ids), "2": bound("TEXT", "x")}})
	}
	for sql, want := range map[string]string{
		"INSERT OVERWRITE INTO t VALUES (?, ?)":                "8001",
		"INSERT OVERWRITE INTO t VALUES (:1, :2 || '')":        "8001",
		"INSERT OVERWRITE INTO t (note, id) VALUES (:2, :1)":   "8001",
		"INSERT OVERWRITE INTO t SELECT ?, LOWER(?) WHERE 1=1": "8001",
	} {
		if got := must.Get(write(sql, ids...)).Text(); got != want {
			t.Errorf("%s gave %s", sql, got)
		}
		u.expect("SELECT COUNT(DISTINCT id), SUM(id), MIN(note), MAX(note) FROM t", "8001,32004000,x,x")
	}

	u.run("BEGIN", "DELETE FROM t WHERE id > 2")
	refusal(t, "100072")(write("INSERT INTO t VALUES (?, ?)", append(ids, nil)...))
	if got := must.Get(write("DELETE FROM t WHERE id = ? AND note = ?", "0", "1", "7")).Text(); got != "2" {
		t.Errorf("DELETE gave %s", got)
	}
	u.run("COMMIT")
	u.expect("SELECT id FROM t", "2")

	refusal(t, "not supported")(write("SELECT ?, ?", "1", "2"))
	ragged := object{"1": bound("FIXED", []string{"1"}), "2": bound("TEXT", []string{"a", "b"})}
	refusal(t, "differ in length")(u.submit(object{"sqlText": "INSERT INTO t VALUES (?, ?)", "bindings": ragged}))
}

func TestALongStatementIsPolledAndRunsOnce(t *testing.T) {
	f := serve(t, setup{patience: func(p *patience) { p.reply = 20 * time.Millisecond }})
	holder, u := f.logIn(), f.logIn()
	holder.run("CREATE TABLE t (id INT)", "BEGIN", "INSERT INTO t VALUES (1)")
	request := object{"sqlText": "INSERT INTO t VALUES (2)"}
	first, again := must.Get(u.Submit(t.Context(), "id", request)), must.Get(u.Submit(t.Context(), "id", request))
	if first.Code != "333333" || again.Data.QueryID != first.Data.QueryID {
		t.Fatalf("got %+v, then %+v", first, again)
	}
	holder.run("COMMIT")
	f.await("the result", func() bool {
		return must.Get(u.Call(t.Context(), first.Data.GetResultURL, nil)).Text() == "1"
	})
	if late := must.Get(u.Submit(t.Context(), "id", request)); late.Text() != "1" {
		t.Errorf("got %+v", late)
	}
	u.expect("SELECT id FROM t ORDER BY id", "1;2")
}

func TestCancellingWhatWaits(t *testing.T) {
	f := serve(t, setup{})
	holder, u := f.logIn(), f.logIn()
	holder.run("CREATE TABLE t (id INT)", "BEGIN", "INSERT INTO t VALUES (1)")
	var results []string
	for _, id := range []string{"for the lock", "for its turn"} {
		request := object{"sqlText": "INSERT INTO t VALUES (2)", "asyncExec": true}
		results = append(results, must.Get(u.Submit(t.Context(), url.QueryEscape(id), request)).Data.GetResultURL)
	}
	for i, id := range slices.Backward([]string{"for the lock", "for its turn"}) {
		must.Get(u.Call(t.Context(), "/queries/v1/abort-request", object{"requestId": id}))
		refusal(t, "000604")(u.Call(t.Context(), results[i], nil))
	}
	refusal(t, "000605")(u.Call(t.Context(), "/queries/v1/abort-request", object{"requestId": "for the lock"}))
	holder.run("COMMIT")
	u.expect("SELECT id FROM t", "1")

	must.Get(holder.submit(object{"sqlText": endless, "asyncExec": true}))
	u.expect(fmt.Sprintf("SELECT SYSTEM$ABORT_SESSION(%d)", holder.Session), "session [1] terminated.")
	refusal(t, "390111")(holder.Run(t.Context(), "SELECT 1"))
}

func TestARequestsParametersLastForItAlone(t *testing.T) {
	u := serve(t, setup{}).logIn()
	const sql = "SELECT '1970-01-01'::TIMESTAMP_LTZ(0)"
	if got := must.Get(u.submit(object{"sqlText": sql, "parameters": object{"timezone": "UTC"}})).Text(); got != "0" {
		t.Errorf("got %s", got)
	}
	u.expect(sql, "28800")
	refusal(t, "not supported")(u.submit(object{"sqlText": sql, "parameters": object{"JSON_INDENT": 0}}))
}

func TestOldResultsGoButNotForSmallOnes(t *testing.T) {
	u := serve(t, setup{}).logIn()
	large := u.run("SELECT SEQ8() FROM TABLE(GENERATOR(ROWCOUNT => 50000))")
	request := object{"sqlText": "SELECT REPEAT('x', 250000)"}
	must.Get(u.Submit(t.Context(), "first", request))
	for range keptInMemory / 250000 {
		must.Do(u.Send(t.Context(), http.MethodPost, u.URL+"/queries/v1/query-request",
			bytes.NewReader(must.Get(json.Marshal(request))), io.Discard))
	}
	refusal(t, "has run, and its result is no longer kept")(u.Submit(t.Context(), "first", request))

	var chunk bytes.Buffer
	must.Do(u.Send(t.Context(), http.MethodGet, large.Data.Chunks[0].URL, nil, &chunk))
	next := fmt.Sprintf(`["%d"],`, len(large.Data.Rowset))
	if text := chunk.String(); !strings.HasPrefix(text, next) || !strings.HasSuffix(text, `,["49999"]`) {
		t.Errorf("the chunk is %.50s", text)
	}
}

func TestTheLogTellsOfLoadsAndHoldsNoSecret(t *testing.T) {
	f := serve(t, setup{})
	must.Do(os.WriteFile(filepath.Join(f.dir, "a.csv"), []byte("1;x\n2;y\n"), 0o600))
	u := f.logIn()
	u.run("CREATE TABLE t (id INT, name VARCHAR)")
	const load = "COPY INTO t FROM 's3://bucket/a.csv' CREDENTIALS = (AWS_KEY_ID = 'k' AWS_SECRET_KEY = 'HUSH')"
	refusal(t, "100080")(u.Run(t.Context(), load))
	refusal(t, "002003")(u.Run(t.Context(), "DESCRIBE TABLE probed"))
	u.run(load + " ON_ERROR = CONTINUE")
	_, err := u.Run(t.Context(), load+" nonsense")
	if status := f.stop(); status != 3 {
		t.Errorf("exit status %d", status)
	}
	f.expectLog("-- session 1: COPY INTO t FROM", "FIELD_DELIMITER = ';'", "2 rows rejected", "--fail-on empty")
	if said := f.log.String() + err.Error(); strings.Contains(said, "HUSH") || strings.Contains(said, "PROBED") {
		t.Errorf("too much is said:\n%s", said)
	}
}
