// Package driver tries the server with Snowflake's Go driver. It is run by `copyinto serve --`.
package driver

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	sf "github.com/snowflakedb/gosnowflake/v2"
)

func TestMain(m *testing.M) {
	if os.Getenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION") != "true" || os.Getenv("SNOWFLAKE_HOST") != "127.0.0.1" {
		fmt.Println("run this through copyinto serve")
		os.Exit(2)
	}
	os.Exit(m.Run())
}

func dsn(t *testing.T, password string) string {
	return fmt.Sprintf("u:%s@127.0.0.1:%s/go/%s?account=a&protocol=http&disableOCSPChecks=true",
		password, os.Getenv("SNOWFLAKE_PORT"), t.Name())
}

type session struct {
	*testing.T
	*sql.DB
}

func connect(t *testing.T) session {
	db, err := sql.Open("snowflake", dsn(t, os.Getenv("SNOWFLAKE_PASSWORD")))
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return session{t, db}
}

func (s session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s session) exec(text string, args ...any) sql.Result {
	s.Helper()
	result, err := s.Exec(text, args...)
	s.check(err)
	return result
}

// table gives each row as its values' text, with | between them.
func (s session) table(ctx context.Context, text string, args ...any) (lines []string) {
	s.Helper()
	rows, err := s.QueryContext(ctx, text, args...)
	s.check(err)
	defer rows.Close()
	for more := true; more; more = rows.NextResultSet() {
		names, _ := rows.Columns()
		for rows.Next() {
			cells, into := make([]sql.NullString, len(names)), make([]any, len(names))
			for i := range cells {
				into[i] = &cells[i]
			}
			s.check(rows.Scan(into...))
			var line []string
			for _, cell := range cells {
				line = append(line, cell.String)
			}
			lines = append(lines, strings.Join(line, "|"))
		}
	}
	s.check(rows.Err())
	return lines
}

func (s session) expect(text string, want ...string) {
	s.Helper()
	if got := s.table(s.Context(), text); !reflect.DeepEqual(got, want) {
		s.Fatalf("%s gave %q, want %q", text, got, want)
	}
}

func TestEveryTypeBothWays(t *testing.T) {
	s := connect(t)
	s.exec(`CREATE TABLE t (i INT, n NUMBER(38,2), f FLOAT, s VARCHAR, b BOOLEAN, x BINARY, d DATE, c TIME,
		ntz TIMESTAMP_NTZ, ltz TIMESTAMP_LTZ, tz TIMESTAMP_TZ, v VARIANT)`)
	zoned := time.Date(1969, 7, 20, 20, 17, 40, 250_000_001, time.FixedZone("", 330*60))
	wall := time.Date(1969, 7, 20, 20, 17, 40, 250_000_001, time.UTC)
	const wide = "123456789012345678901234567890.12"
	s.exec("INSERT INTO t (i, n, f, s, b, d, c, ntz, ltz, tz, v) SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, PARSE_JSON(?)",
		int64(math.MinInt64), wide, 1.5, "é'\"\n", true, sf.DataTypeDate, wall,
		sf.DataTypeTime, wall, sf.DataTypeTimestampNtz, wall, sf.DataTypeTimestampLtz, zoned,
		sf.DataTypeTimestampTz, zoned, `{"a":[1]}`)
	s.exec("UPDATE t SET x = ?", sf.DataTypeBinary, []byte{0, 255}) // the driver reads no other mark after this one
	var (
		i                  int64
		n, text, v         string
		f                  float64
		b                  bool
		x                  []byte
		d, c, ntz, ltz, tz time.Time
	)
	s.check(s.QueryRow("SELECT * FROM t").Scan(&i, &n, &f, &text, &b, &x, &d, &c, &ntz, &ltz, &tz, &v))
	got := []any{
		i, n, f, text, b, x, d.Format(time.DateOnly), c.Format("15:04:05.999999999"), ntz.Equal(wall),
		ltz.Equal(zoned), tz.Format(time.RFC3339Nano), v,
	}
	want := []any{
		int64(math.MinInt64), wide, 1.5, "é'\"\n", true, []byte{0, 255}, "1969-07-20", "20:17:40.250000001", true,
		true, "1969-07-20T20:17:40.250000001+05:30", "{\n  \"a\": [\n    1\n  ]\n}",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	for scale, fraction := range []string{"", ".2", ".25", ".25", ".25", ".25", ".25", ".25", ".25", ".250000001"} {
		literal := "'1969-07-20 20:17:40" + fraction
		s.expect(fmt.Sprintf("SELECT %[1]s'::TIMESTAMP_NTZ(%[2]d), %[1]s +05:30'::TIMESTAMP_TZ(%[2]d)", literal, scale),
			"1969-07-20T20:17:40"+fraction+"Z|1969-07-20T20:17:40"+fraction+"+05:30")
	}
	s.exec("TRUNCATE TABLE t")
	s.exec("INSERT INTO t (i) VALUES (?)", nil)
	s.expect("SELECT * FROM t", strings.Repeat("|", 11))
}

func TestCountsAndArrays(t *testing.T) {
	s := connect(t)
	s.exec("CREATE TABLE t (id INT, name VARCHAR)")
	ids, idsErr := sf.Array(&[]int{1, 2, 3})
	names, namesErr := sf.Array(&[]string{"a", "b", "c"})
	s.check(errors.Join(idsErr, namesErr))
	if n, _ := s.exec("INSERT INTO t VALUES (?, ?)", ids, names).RowsAffected(); n != 3 {
		t.Errorf("%d rows were inserted", n)
	}
	if n, _ := s.exec("UPDATE t SET name = :name WHERE id > :low", sql.Named("low", 1), sql.Named("name", "z")).RowsAffected(); n != 2 {
		t.Errorf("%d rows were updated", n)
	}
	tx, err := s.Begin()
	s.check(err)
	_, err = tx.Exec("DELETE FROM t")
	s.check(errors.Join(err, tx.Rollback()))
	s.expect("SELECT * FROM t ORDER BY id", "1|a", "2|z", "3|z")
}

func TestErrors(t *testing.T) {
	_, err := connect(t).Exec("SELECT * FROM nowhere")
	var failure *sf.SnowflakeError
	if !errors.As(err, &failure) || failure.Number != 2003 || failure.SQLState != "42S02" || failure.QueryID == "" {
		t.Errorf("got %v", err)
	}
	db, _ := sql.Open("snowflake", dsn(t, "wrong"))
	if err := db.Ping(); !errors.As(err, &failure) || failure.Number != 390100 {
		t.Errorf("a wrong password gave %v", err)
	}
}

func TestPutCopyValidateGet(t *testing.T) {
	s, folder := connect(t), t.TempDir()
	s.check(os.WriteFile(filepath.Join(folder, "part_a.csv"), []byte("1\n2x\n"), 0o600))
	s.check(os.WriteFile(filepath.Join(folder, "part_b.csv"), []byte("3\n"), 0o600))
	s.exec("CREATE TABLE t (id INT)")
	s.exec("CREATE STAGE s")
	s.exec("PUT file://" + folder + "/part_*.csv @s/in")
	_, err := s.ExecContext(sf.WithFilePutStream(t.Context(), strings.NewReader("4\n")), "PUT file:///nowhere/c.csv @s/in AUTO_COMPRESS = FALSE")
	s.check(err)
	s.exec("LIST @s")
	s.expect(`SELECT "name" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))`, "s/in/c.csv", "s/in/part_a.csv.gz", "s/in/part_b.csv.gz")
	if files := s.table(t.Context(), "COPY INTO t FROM @s ON_ERROR = CONTINUE"); !strings.Contains(files[1], "PARTIALLY_LOADED|2|1|") {
		t.Errorf("COPY gave %q", files)
	}
	s.expect("SELECT code, line FROM TABLE(VALIDATE(t, JOB_ID => '_last'))", "100038|2")
	s.expect("SELECT id FROM t ORDER BY id", "1", "3", "4")

	s.exec("GET @s/in/c.csv file://" + folder)
	var streamed bytes.Buffer
	_, err = s.ExecContext(sf.WithFileGetStream(t.Context(), &streamed), "GET @s/in/c.csv file://"+folder)
	s.check(err)
	if saved, _ := os.ReadFile(filepath.Join(folder, "c.csv")); string(saved) != "4\n" || streamed.String() != "4\n" {
		t.Errorf("GET saved %q and streamed %q", saved, streamed.String())
	}
}

func TestChunks(t *testing.T) {
	s := connect(t)
	lines := s.table(t.Context(), "SELECT SEQ8(), REPEAT('x', 100) FROM TABLE(GENERATOR(ROWCOUNT => 60000))")
	for i, line := range lines {
		if !strings.HasPrefix(line, fmt.Sprint(i, "|x")) {
			t.Fatalf("row %d is %s", i, line)
		}
	}
	if len(lines) != 60000 {
		t.Errorf("got %d rows", len(lines))
	}
}

func TestSeveralStatementsAndAsync(t *testing.T) {
	s := connect(t)
	several := sf.WithMultiStatement(t.Context(), 2)
	if got := s.table(several, "SELECT 1; SELECT 'a', 'b'"); !reflect.DeepEqual(got, []string{"1", "a|b"}) {
		t.Errorf("got %q", got)
	}
	if got := s.table(sf.WithAsyncMode(t.Context()), "SELECT SYSTEM$WAIT(50, 'MILLISECONDS')"); got[0] != "waited 50 milliseconds" {
		t.Errorf("got %q", got)
	}
}

func TestCancel(t *testing.T) {
	s := connect(t)
	conn, err := s.Conn(t.Context())
	s.check(err)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := conn.ExecContext(ctx, "SELECT SYSTEM$WAIT(1, 'HOURS')"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	_, err = conn.ExecContext(t.Context(), "SELECT 1") // it would wait behind the other
	s.check(err)
}
