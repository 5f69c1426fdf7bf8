package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"copyinto/grammar/must"
	"copyinto/repl/client"
)

// plantedScripts spell a secret in every way that the rule knows, in statements that work and in ones that fail.
// Each secret has HUSH on both sides of whatever might cut it in two.
var plantedScripts = map[string]string{
	"snowflake": `
		CREATE TABLE t (n INT COMMENT 'https://me:HUSH01@host/a') COMMENT = 'PASSWORD: https://host/a?sig=HUSH02';
		CREATE PROCEDURE p(path STRING, secret STRING DEFAULT 'HUSH03') RETURNS INT
		AS $$ BEGIN RETURN secret::INT; END $$;
		CALL p('a');
		CALL p(path => 'a', secret => 'HUSH04');
		CALL p('a', 'HUSH05');
		CALL p('a', 'HUSH06', 'surplus');
		CALL p('a', 'HUSH07' oops);
		CALL public.p('a', 'HUSH' || '08HUSH');
		EXECUTE IMMEDIATE 'CALL p(''a'', ''HUSH09'')';
		CREATE TASK k AS CALL p('a', 'HUSH10');
		CREATE PROCEDURE q() RETURNS INT AS $$ BEGIN LET k := 'HUSH11'; CALL p('a', :k); END $$;
		CALL q(); EXECUTE TASK k;
		CREATE PROCEDURE js() RETURNS INT LANGUAGE JAVASCRIPT AS $$ var password = "HUSH12"; $$;
		SET (n, api_key) = (1, 'HUSH13');
		SELECT $api_key::INT;
		SHOW VARIABLES;
		SET k = 'HUSH14';
		!define db_password=HUSH15
		!print &db_password
		CREATE PROCEDURE v() RETURNS STRING AS $$ BEGIN RETURN '&db_password'; END $$;
		SELECT '&given_secret'::INT;
		COPY INTO t FROM 's3://HUSH:HUSH/HUSH@bucket/a.csv' ON_ERROR = CONTINUE;
		COPY INTO t FROM 's3://HUSH:HUSH@HUSH/HUSH?HUSH:HUSH@bucket/a.csv' FORCE = TRUE;
		EXPLAIN COPY INTO t FROM 's3://HUSH:HUSH HUSH/HUSH@bucket/a.csv';
		COPY INTO t FROM 's3://HUSH:HUSH/HUSH@elsewhere/a.csv';
		COPY INTO t FROM 'ftp://HUSH:HUSH/HUSH@elsewhere/a.csv';
		COPY INTO 's3://HUSH:HUSH/HUSH@bucket/out/' FROM t;
		CREATE STAGE s URL = 's3://HUSH:HUSH/HUSH@bucket/' COMMENT = 's3://HUSH:HUSH/HUSH@bucket/';
		CREATE PIPE pipe AS COPY INTO t FROM @s;
		CREATE VIEW w AS SELECT 'https://me:HUSH16@host' AS u;
		ALTER TABLE t ADD COLUMN u STRING DEFAULT 'https://me:HUSH17@host';
		COMMENT ON TABLE t IS 'https://me:HUSH18@host';
		CREATE STORAGE INTEGRATION i TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'S3' ENABLED = TRUE
		STORAGE_ALLOWED_LOCATIONS = ('s3://HUSH:HUSH/HUSH@b/');
		CREATE API INTEGRATION a API_PROVIDER = aws_api_gateway API_KEY = 'HUSH19' ENABLED = TRUE;
		CREATE SECRET z TYPE = PASSWORD USERNAME = 'me' PASSWORD = 'HUSH20';
		CREATE USER me PASSWORD = HUSH21;
		ALTER SESSION SET QUERY_TAG = 'https://me:HUSH22@host';
		PUT 'https://me:HUSH23@host/a.csv' @~;
		EXEC p @AccountKey='HUSH24';
		.mount s3://HUSH:HUSH/HUSH@other=.
		.mount
		.read https://me:HUSH25@host/a.sql
		.schema
		LIST @s; DESC STAGE s; DESC PIPE pipe; DESC INTEGRATION i; DESC INTEGRATION a; DESC TABLE t; DESC TASK k;
		SHOW STAGES; SHOW TABLES; SHOW TASKS; SHOW PROCEDURES; SHOW INTEGRATIONS; SHOW PIPES;
		SELECT * FROM INFORMATION_SCHEMA.PROCEDURES;
		SELECT * FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY());
		SELECT * FROM copyinto.loads; SELECT * FROM copyinto.rejects;`,
	"sqlserver": `
		CREATE TABLE t (n int);
		GO
		CREATE PROCEDURE p @path varchar(99) = 'a', @AccountKey varchar(99) = 'HUSH01' AS
		PRINT 'key: ' + @AccountKey;
		SELECT CAST(@AccountKey AS int);
		GO
		EXEC p;
		EXEC p @AccountKey='HUSH02';
		EXEC dbo.p 'a', N'HUSH03';
		EXEC p 'a', HUSH04;
		EXEC p 'a', 'HUSH05' 'HUSH05';
		GO
		SELECT * FROM absent; EXEC p 'a', 'HUSH06';
		GO
		CREATE PROCEDURE q AS EXEC p 'a', 'HUSH07';
		DECLARE @k varchar(99) = 'HUSH08';
		EXEC('CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = ''x'', SECRET = ''' + @k + '''');
		GO
		EXEC q;
		EXEC sp_executesql N'RAISERROR(@pwd, 16, 1)', N'@pwd varchar(99)', 'HUSH09';
		EXEC sp_addlinkedsrvlogin 's', 'false', NULL, 'me', 'HUSH10';
		GO
		:setvar SasToken HUSH11
		:connect server -U me -P HUSH12
		CREATE PROCEDURE v AS PRINT '$(SasToken) $(given_secret)';
		GO
		EXEC v;
		SELECT '$(SasToken)' oops oops;
		GO
		SELECT * FROM OPENROWSET('MSOLEDBSQL', 'Server=s;Uid=me;Pwd=HUSH13', 'SELECT 1');
		GO
		CREATE EXTERNAL DATA SOURCE d WITH (LOCATION = 's3://HUSH:HUSH/HUSH@bucket');
		BULK INSERT t FROM 'a.csv' WITH (DATA_SOURCE = 'd', ROWTERMINATOR = '0x0a');
		BULK INSERT t FROM 'absent.csv?sv=1&sig=HUSH14' WITH (DATA_SOURCE = 'd');
		GO
		BULK INSERT t FROM 'absent.csv?sv=1&sig=HUSH15';
		GO
		BULK INSERT t FROM 's3://HUSH:HUSH/HUSH@bucket/a.csv'
		WITH (ERRORFILE = 's3://HUSH:HUSH/HUSH@bucket/bad', ROWTERMINATOR = '0x0a');
		GO
		CREATE VIEW w AS SELECT * FROM OPENROWSET(BULK 's3://HUSH:HUSH/HUSH@bucket/a.csv', SINGLE_CLOB) AS f;
		GO
		SELECT * FROM w;
		SELECT * FROM sys.sql_modules; SELECT * FROM sys.external_data_sources;
		SELECT * FROM copyinto.loads; SELECT * FROM copyinto.rejects;`,
}

var plantedFlags = []string{"--db", "test.db", "--mount", "s3://bucket=in", "--var", "given_secret=HUSH99"}

// allOutput runs the program in a folder, and returns all that it wrote, whatever its exit status.
func allOutput(t *testing.T, dir, stdin string, args ...string) string {
	var output bytes.Buffer
	run(t.Context(), args, client.Process{
		Dir: dir, Stdin: strings.NewReader(stdin), Stdout: &output, Stderr: &output,
		Clock: time.Now, NewID: uuid.NewString,
	})
	return output.String()
}

func writeIn(dir, name, text string) {
	path := filepath.Join(dir, name)
	must.Do(os.MkdirAll(filepath.Dir(path), 0o777))
	must.Do(os.WriteFile(path, []byte(text), 0o666))
}

func TestPlantedSecretsAreNeitherStoredNorShown(t *testing.T) {
	for dialect, script := range plantedScripts {
		dir := t.TempDir()
		writeIn(dir, "in/a.csv", "1\nbad\n")
		flags := append([]string{"--dialect", dialect, "--keep-going"}, plantedFlags...)
		for _, command := range []string{"check", "doctor", "doctor --format json", "run --format csv"} {
			output := allOutput(t, dir, script, append(strings.Fields(command), flags...)...)
			wantIn(t, output, "******")
			for line := range strings.Lines(output) {
				if strings.Contains(line, "HUSH") {
					t.Errorf("%s in %s printed %s", command, dialect, line)
				}
			}
		}
		wantIn(t, allOutput(t, dir, "SELECT message FROM copyinto.rejects", flags...), `"bad"`)
		wantNoSecretIn(t, dir)
	}
}

func TestLoadAndTestShowNoSecret(t *testing.T) {
	dir, archives := t.TempDir(), t.TempDir()
	writeIn(dir, "in/a.csv", "n\n1\n")
	const flags = "-- flags --\n--dialect sqlserver --keep-going\n"
	writeIn(archives, "a.txtar", flags+"-- script.sql --\n"+plantedScripts["sqlserver"]+"\n-- want --\n")
	load := append([]string{"load", "s3://HUSH:HUSH/HUSH@bucket/a.csv", "--table", "t"}, plantedFlags...)
	output := allOutput(t, dir, "", append(load, "--show-sql")...) + allOutput(t, dir, "", load...) +
		allOutput(t, dir, "", "test", "--junit", filepath.Join(dir, "report.xml"), archives) +
		allOutput(t, dir, "", "s3://HUSH:HUSH/HUSH@bucket/a.sql") +
		allOutput(t, dir, "", "--var", "https://me:HUSH@host")
	wantIn(t, output, "s3://bucket/a.csv", "0 passed, 1 failed")
	if strings.Contains(output, "HUSH") {
		t.Errorf("printed:\n%s", output)
	}
	wantNoSecretIn(t, dir)
}

func TestControlBytesAreSpelledOut(t *testing.T) {
	const escape = "\x1b[2J\a\u009b\u202e"
	dir := t.TempDir()
	name := "a" + escape + ".csv"
	writeIn(dir, name, "id,na"+escape+"me\n1,x"+escape+"\nb"+escape+",y\n")
	writeIn(dir, "keys.json", `{"a\u001b":1}`+"\n")
	script := "CREATE TABLE t (id int, name varchar(2));\nGO\n" +
		"PRINT '" + escape + "'; SELECT 1 AS [" + escape + "], '" + escape + "';\nGO\n" +
		"BULK INSERT t FROM '" + name + "' WITH (FORMAT = 'CSV', ROWTERMINATOR = '0x0a');\nGO\n" +
		".rejects\n.why\nSELECT " + escape + " FROM;\n"
	writeIn(dir, "s"+escape+".sql", script)
	writeIn(dir, "t"+escape+".txtar", "-- script.sql --\n"+script+"-- want --\n")
	for _, args := range [][]string{
		{"load", name, "--table", "t"},
		{"load", name, "--table", "t", "--show-sql"},
		{"load", name, "--table", "t", "--show-sql", "--dialect", "sqlserver", "--delimiter", "\x1b"},
		{"load", "keys.json", "--table", "t", "--show-sql"},
		{"--keep-going", "s" + escape + ".sql"},
		{"check", "s" + escape + ".sql"},
		{"doctor", "s" + escape + ".sql"},
		{"doctor", "--format", "sarif", "s" + escape + ".sql"},
		{"test", dir},
		{"--" + escape},
	} {
		output := allOutput(t, dir, "", args...)
		isEncoded := slices.Contains(args, "sarif") && strings.Contains(output, `\u001b`)
		if output == "" || isEncoded || strings.ContainsAny(output, "\x1b\a\u009b\u202e") {
			t.Errorf("%q printed %q", args, output)
		}
	}
}
