package main

import (
	"fmt"
	"strings"
	"testing"

	"copyinto/executor/files"
	"copyinto/executor/files/filestest"
	"copyinto/grammar/must"
	"copyinto/planner/plan"
	"copyinto/repl/client"
)

func upload(t *testing.T, server *filestest.Server, path, text string) {
	t.Helper()
	allow := files.Permissions{RemoteWrite: true, Delete: true}
	files := must.Get(files.New(files.Config{Allow: allow, Env: server.Env.Lookup}))
	defer files.Close()
	w := must.Get(files.Create(t.Context(), plan.Location{URL: plan.ParseURL(server.URL + path)}))
	defer w.Close()
	fmt.Fprint(w, text)
	must.Get(w.Commit(t.Context()))
}

func TestLoadsFromABucket(t *testing.T) {
	server, dir := filestest.S3(t), t.TempDir()
	upload(t, server, "/in/a.csv", strings.Repeat("1\n", 50000))
	upload(t, server, "/in/b.csv", "2\n")
	const load = "COPY INTO t FROM 's3://bucket/in/'; SELECT SUM(n) AS total FROM t;"
	reading := func(status int, sql string) (string, string) {
		return loadWith(t, server.Env, dir, status, "--allow", "remote-read", "--keep-going", "-c", sql)
	}

	_, messages := loadWith(t, server.Env, dir, client.StatusFailed, "-c", "CREATE TABLE t (n INT);"+load)
	wantIn(t, messages, "--mount 's3://bucket/in=DIR'")
	server.CutAfter(0)
	results, _ := reading(client.StatusFailed, load+"SELECT COUNT(*) AS kept FROM t;")
	wantIn(t, results, "KEPT\n0\n")
	server.CutAfter(30001)
	results, _ = reading(client.StatusDone, load)
	wantIn(t, results, "s3://bucket/in/a.csv,LOADED,50000", "TOTAL\n50002\n")

	upload(t, server, "/in/b.csv", "3\n")
	results, messages = reading(client.StatusDone, strings.Replace(load, ";", " PURGE = TRUE;", 1))
	wantIn(t, results+messages, "TOTAL\n50005\n", "--allow remote-write,delete")
	_, messages = reading(client.StatusFailed, "COPY INTO 's3://bucket/out/' FROM t;")
	wantIn(t, messages, "--allow remote-write")

	results, _ = loadWith(t, server.Env, dir, client.StatusDone, "--allow", "remote-read,remote-write", "-c", `
		COPY INTO 's3://bucket/out/' FROM t FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE;
		COPY INTO t FROM 's3://bucket/out/' FILE_FORMAT = (TYPE = PARQUET) MATCH_BY_COLUMN_NAME = CASE_SENSITIVE;
		SELECT SUM(n) AS total FROM t;`)
	wantIn(t, results, "TOTAL\n100010\n")
}

func TestErrorFileLoopOnAzurite(t *testing.T) {
	server, dir := filestest.Azure(t), t.TempDir()
	upload(t, server, "/yellow/tripdata.csv", "vendorID,passengerCount\n1,2\n2,N/A\n")
	fabric := func(status int, sql string) (string, string) {
		sql = strings.ReplaceAll(sql, "URL", server.URL+"/yellow")
		return loadWith(t, server.Env, dir, status,
			"--allow", "remote-read,remote-write", "-c", sql, "--dialect", "fabric")
	}
	_, messages := fabric(client.StatusFailed, `
		CREATE TABLE Trips (vendorID int NOT NULL, passengerCount int NOT NULL);
		COPY INTO Trips FROM 'URL/' WITH (FILE_TYPE = 'CSV');`)
	wantIn(t, messages, "Msg 13812", server.URL+"/yellow/tripdata.csv")
	results, _ := fabric(client.StatusDone, `
		COPY INTO Trips FROM 'URL/' WITH (FILE_TYPE = 'CSV', MAXERRORS = 10, ERRORFILE = 'URL/');
		SELECT ColumnName, Value, ErrorRowLocation FROM OPENROWSET(BULK 'URL/_rejectedrows/*/*/error.jsonl');
		CREATE TABLE Rejected AS SELECT * FROM OPENROWSET(BULK 'URL/_rejectedrows/*/*/row.csv');
		UPDATE Rejected SET C2 = '0' WHERE C2 = 'N/A';
		INSERT INTO Trips SELECT C1, C2 FROM Rejected WHERE C1 <> 'vendorID';
		SELECT * FROM Trips ORDER BY vendorID;`)
	wantIn(t, results, "vendorID,vendorID,0\npassengerCount,N/A,28\n", "vendorID,passengerCount\n1,2\n2,0\n")
}
