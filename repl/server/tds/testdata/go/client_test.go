// Package client tries Microsoft's Go driver against the server that its environment names.
package client

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/golang-sql/civil"
	mssql "github.com/microsoft/go-mssqldb"
)

func open(t *testing.T, options string) *sql.DB {
	db, err := sql.Open("sqlserver", fmt.Sprintf("server=%s;port=%s;user id=ada;password=%s;dial timeout=120;%s",
		os.Getenv("TDSHOST"), os.Getenv("TDSPORT"), os.Getenv("COPYINTO_PASSWORD"), options))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, db *sql.DB, sql string, args ...any) {
	t.Helper()
	_, err := db.Exec(sql, args...)
	check(t, err)
}

// expect compares the first column of a query.
func expect(t *testing.T, db *sql.DB, query string, want ...any) {
	t.Helper()
	rows, err := db.Query(query)
	check(t, err)
	var got []any
	for rows.Next() {
		var v any
		check(t, rows.Scan(&v))
		if moment, isTime := v.(time.Time); isTime {
			v = moment.Format(time.RFC3339Nano)
		}
		got = append(got, v)
	}
	check(t, rows.Err())
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s gave %.200v, not %.200v", query, got, want)
	}
}

func bulkCopy(t *testing.T, db *sql.DB, table string, options mssql.BulkOptions, columns []string, rows ...[]any) error {
	tx, err := db.Begin()
	check(t, err)
	defer tx.Rollback()
	statement, err := tx.Prepare(mssql.CopyIn(table, options, columns...))
	check(t, err)
	for _, row := range append(rows, nil) {
		if _, err := statement.Exec(row...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func hasNumber(err error, number int32) bool {
	refusal, _ := errors.AsType[mssql.Error](err)
	for _, message := range refusal.All {
		if message.Number == number {
			return true
		}
	}
	return false
}

func TestTypes(t *testing.T) {
	db := open(t, "")
	moment := time.Date(2024, 2, 29, 23, 59, 58, 123456700, time.FixedZone("", -(3*60+30)*60))
	wall := time.Date(2024, 2, 29, 23, 59, 0, 0, time.UTC)
	long := strings.Repeat("茶🙂", 30000)
	id := mssql.UniqueIdentifier{0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88, 0x99, 0xAA, 0xBB, 0xCC, 0xDD, 0xEE, 0xFF}
	sentID := []byte{0x33, 0x22, 0x11, 0x00, 0x55, 0x44, 0x77, 0x66, 0x88, 0x99, 0xAA, 0xBB, 0xCC, 0xDD, 0xEE, 0xFF}
	for _, sample := range []struct {
		declared, literal string
		// copied is nil for a type that the driver cannot copy.
		parameter, copied, want any
	}{
		{"bit", "1", true, true, true},
		{"tinyint", "255", 255, 255, int64(255)},
		{"smallint", "-2", int16(-2), -2, int64(-2)},
		{"int", "-3", int32(-3), -3, int64(-3)},
		{"bigint", "-9223372036854775807", -9223372036854775807, -9223372036854775807, int64(-9223372036854775807)},
		{"real", "1.5", float32(1.5), 1.5, 1.5},
		{"float", "1e300", 1e300, 1e300, 1e300},
		{"decimal(38,2)", "-123456789012345678901234567890.10", "-123456789012345678901234567890.1",
			"-123456789012345678901234567890.1", []byte("-123456789012345678901234567890.10")},
		{"money", "5000000.5", "5000000.5", "5000000.5", []byte("5000000.5000")},
		{"smallmoney", "-1.5", -1.5, "-1.5", []byte("-1.5000")},
		{"date", "'2024-02-29'", civil.DateOf(wall), wall, "2024-02-29T00:00:00Z"},
		{"time", "'23:59:58.1234567'", civil.TimeOf(moment), moment, "0001-01-01T23:59:58.1234567Z"},
		{"datetime", "'2024-02-29 23:59'", mssql.DateTime1(wall), wall, "2024-02-29T23:59:00Z"},
		{"smalldatetime", "'2024-02-29 23:59'", wall, wall, "2024-02-29T23:59:00Z"},
		{"datetime2", "'2024-02-29 23:59:58.1234567'", civil.DateTimeOf(moment), moment, "2024-02-29T23:59:58.1234567Z"},
		{"datetimeoffset", "'2024-02-29 23:59:58.1234567 -03:30'", moment, moment, "2024-02-29T23:59:58.1234567-03:30"},
		{"uniqueidentifier", "'00112233-4455-6677-8899-AABBCCDDEEFF'", id, sentID, sentID},
		{"char(3)", "'a'", mssql.VarChar("a"), "a", "a  "},
		{"varchar(9)", "'café'", "café", "café", "café"},
		{"varchar(9) COLLATE Latin1_General_100_BIN2_UTF8", "N'茶'", "茶", "茶", "茶"},
		{"varchar(max)", "''", mssql.VarCharMax(""), "", ""},
		{"text", "'old'", "old", "old", "old"},
		{"nchar(2)", "N'茶'", "茶", "茶", "茶 "},
		{"nvarchar(max)", "N'" + long + "'", long, long, long},
		{"xml", "'<a/>'", "<a/>", nil, "<a/>"},
		{"sql_variant", "CAST(7 AS smallint)", 7, nil, int64(7)},
		{"binary(2)", "0x01", []byte{1}, []byte{1}, []byte{1, 0}},
		{"varbinary(max)", "0x00FF", []byte{0, 255}, []byte{0, 255}, []byte{0, 255}},
	} {
		t.Run(sample.declared, func(t *testing.T) {
			run(t, db, "DROP TABLE IF EXISTS sample; CREATE TABLE sample (n int IDENTITY, v "+sample.declared+")")
			run(t, db, "INSERT INTO sample VALUES ("+sample.literal+"); INSERT INTO sample VALUES (@p1)", sample.parameter)
			want := []any{sample.want, sample.want}
			if sample.copied != nil {
				check(t, bulkCopy(t, db, "sample", mssql.BulkOptions{}, []string{"v"}, []any{sample.copied}, []any{nil}))
				want = append(want, sample.want, nil)
			}
			expect(t, db, "SELECT v FROM sample ORDER BY n", want...)
		})
	}
}

func TestEncryption(t *testing.T) {
	trusting := ";certificate=" + os.Getenv("COPYINTO_CERTIFICATE")
	for _, options := range []string{"encrypt=disable", "encrypt=true" + trusting, "encrypt=strict" + trusting} {
		expect(t, open(t, options), "SELECT 1", int64(1))
	}
	if err := open(t, "encrypt=true").Ping(); err == nil {
		t.Error("a certificate that nobody has signed was trusted")
	}
}

func TestProcedure(t *testing.T) {
	db := open(t, "")
	run(t, db, "CREATE PROCEDURE halve @n int OUTPUT, @note nvarchar(9) OUTPUT AS BEGIN SELECT @n /= 2, @note = N'茶'; RETURN 3 END")
	n, note, status := 84, "", mssql.ReturnStatus(0)
	run(t, db, "halve", sql.Named("note", sql.Out{Dest: &note}), sql.Named("n", sql.Out{Dest: &n}), &status)
	if n != 42 || note != "茶" || status != 3 {
		t.Errorf("got %d, %q and the status %d", n, note, status)
	}
	if _, err := db.Exec("absent"); !hasNumber(err, 2812) {
		t.Errorf("got %v", err)
	}
}

func TestRollback(t *testing.T) {
	db := open(t, "")
	run(t, db, "CREATE TABLE undone (n int)")
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	check(t, err)
	result, err := tx.Exec("INSERT INTO undone VALUES (@p1), (@p2)", 1, nil)
	check(t, err)
	if count, _ := result.RowsAffected(); count != 2 {
		t.Errorf("%d rows were affected", count)
	}
	check(t, tx.Rollback())
	expect(t, db, "SELECT count(*) FROM undone", int64(0))
}

func TestCancel(t *testing.T) {
	db := open(t, "")
	run(t, db, "CREATE TABLE endless (n int)")
	ctx, stop := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer stop()
	_, err := db.ExecContext(ctx, "INSERT INTO endless SELECT 1 FROM GENERATE_SERIES(1, 99999) a, GENERATE_SERIES(1, 99999) b")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	expect(t, db, "SELECT count(*) FROM endless", int64(0))
}

func TestBulkCopy(t *testing.T) {
	db := open(t, "")
	run(t, db, "CREATE TABLE copied (id int PRIMARY KEY, name varchar(3), price decimal(3,1)); CREATE TABLE fired (n int)")
	run(t, db, "CREATE TRIGGER counting ON copied AFTER INSERT AS INSERT INTO fired SELECT count(*) FROM inserted")
	columns, sound := []string{"id", "name", "price"}, []any{1, "a", "1.5"}
	for number, bad := range map[int32][]any{4815: {2, "long", "1"}, 9803: {2, "b", "100"}, 515: {nil, "b", "1"}, 2627: sound} {
		if err := bulkCopy(t, db, "copied", mssql.BulkOptions{}, columns, sound, bad); !hasNumber(err, number) {
			t.Errorf("%v gave %v, not error %d", bad, err, number)
		}
	}
	expect(t, db, "SELECT kind + ' ' + raw FROM copyinto.rejects ORDER BY 1",
		`not_null {"id":null,"name":"b","price":1.0}`, `overflow {"id":2,"name":"b","price":100.0}`,
		`truncation {"id":2,"name":"long","price":1.0}`, `unique {"id":1,"name":"a","price":1.5}`)
	check(t, bulkCopy(t, db, "copied", mssql.BulkOptions{}, columns, sound))
	check(t, bulkCopy(t, db, "copied", mssql.BulkOptions{FireTriggers: true}, columns, []any{2, "b", "1"}, []any{3, "c", "1"}))
	expect(t, db, "SELECT n FROM fired", int64(2))
}
