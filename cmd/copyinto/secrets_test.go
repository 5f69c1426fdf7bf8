package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"copyinto/executor/files/filestest"
	"copyinto/grammar/must"
	"copyinto/repl/client"
)

// secretScripts use a secret in every way that reaches storage, and in statements that fail.
var secretScripts = map[string]string{
	"snowflake": `
		CREATE TABLE t (n INT);
		CREATE STAGE s URL = 's3://bucket/in/' CREDENTIALS = (AWS_KEY_ID = 'AKIDEXAMPLE' AWS_SECRET_KEY = 'HUSH');
		ALTER STAGE s SET CREDENTIALS = (AWS_KEY_ID = 'AKIDEXAMPLE' AWS_SECRET_KEY = 'HUSH' AWS_TOKEN = 'HUSH');
		COPY INTO t FROM @s ON_ERROR = CONTINUE;
		EXPLAIN COPY INTO t FROM 's3://bucket/in/' CREDENTIALS = (AWS_KEY_ID = 'AKIDEXAMPLE' AWS_SECRET_KEY = 'HUSH');
		COPY INTO t FROM 's3://bucket/in/' CREDENTIALS = (AWS_KEY_ID = 'denied' AWS_SECRET_KEY = 'HUSH');
		COPY INTO t FROM 's3://bucket/in/'
			CREDENTIALS = (AWS_KEY_ID = 'AKIDEXAMPLE' AWS_SECRET_KEY = 'HUSH') FORCE = TRUE;
		COPY INTO t FROM 's3://bucket/in/' CREDENTIALS = (AWS_SECRET_KEY = 'HUSH') NO_SUCH_OPTION = 1;
		COPY INTO t FROM 's3://bucket/in/' CREDENTIALS = (AWS_SECRET_KEY = 'HUSH' ON_ERROR;
		CREATE STAGE signed URL = 'azure://a.blob.core.windows.net/c?sv=1&sig=HUSH';
		COPY INTO t FROM @signed ON_ERROR = CONTINUE;
		COPY INTO t FROM 'https://me:HUSH@a.blob.core.windows.net/c/a.csv' ON_ERROR = CONTINUE;
		CREATE PIPE p AS COPY INTO t FROM @s;
		EXECUTE IMMEDIATE $$ COPY INTO t FROM 's3://bucket/in/'
			CREDENTIALS = (AWS_KEY_ID = 'denied' AWS_SECRET_KEY = 'HUSH') $$;
		DESC STAGE s; DESC STAGE signed; SHOW STAGES; LIST @signed;
		SELECT * FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY());
		SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY;
		SELECT * FROM copyinto.loads; SELECT * FROM copyinto.rejects;`,
	"fabric": `
		CREATE TABLE t (n int);
		CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'HUSH';
		CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'SHARED ACCESS SIGNATURE', SECRET = 'sv=1&sig=HUSH';
		CREATE EXTERNAL DATA SOURCE d WITH (LOCATION = 'https://a.blob.core.windows.net/c?sig=HUSH', CREDENTIAL = c);
		BULK INSERT t FROM 'a.csv' WITH (DATA_SOURCE = 'd');
		GO
		COPY INTO t FROM 'https://a.blob.core.windows.net/c/a.csv?sig=HUSH' WITH (MAXERRORS = 1,
			CREDENTIAL = (IDENTITY = 'Shared Access Signature', SECRET = 'sig=HUSH'),
			ERRORFILE = 'https://a.blob.core.windows.net/c/errors?sig=HUSH');
		GO
		EXPLAIN COPY INTO t FROM 'https://a.blob.core.windows.net/c/*.csv?sig=HUSH'
			WITH (CREDENTIAL = (IDENTITY = 'Storage Account Key', SECRET = 'HUSH'));
		GO
		COPY INTO t FROM 'https://me:HUSH@a.blob.core.windows.net/c/absent.csv?sig=HUSH';
		GO
		SELECT r.filepath() FROM OPENROWSET(BULK 'https://a.blob.core.windows.net/c/*.csv?sig=HUSH') AS r;
		GO
		SELECT * FROM OPENROWSET(BULK 'https://a.blob.core.windows.net/c/a.unknown?sig=HUSH');
		GO
		SELECT * FROM sys.external_data_sources; SELECT * FROM copyinto.loads; SELECT * FROM copyinto.rejects;`,
}

func TestSecretsLeaveNoTrace(t *testing.T) {
	server := filestest.S3(t)
	upload(t, server, "/in/a.csv", "1\nbad\n")
	for dialect, script := range secretScripts {
		dir := t.TempDir()
		must.Do(os.WriteFile(filepath.Join(dir, "a.csv"), []byte("1\nbad\n"), 0o666))
		results, messages := loadWith(t, server.Env, dir, client.StatusFailed,
			"--dialect", dialect, "--keep-going", "--allow", "remote-read", "-c", script,
			"--mount", "https://a.blob.core.windows.net/c=.", "--mount", "azure://a.blob.core.windows.net/c=a.csv")
		wantIn(t, results, "conversion")
		for line := range strings.Lines(results + messages) {
			if strings.Contains(line, "HUSH") {
				t.Errorf("%s printed %s", dialect, line)
			}
		}
		wantNoSecretIn(t, dir)
	}
}

func wantNoSecretIn(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		if at := bytes.Index(data, []byte("HUSH")); at >= 0 {
			t.Errorf("%s holds %q", path, data[max(at-100, 0):at+len("HUSH")])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSecretOfACallerStoredBeforeItsCalleeLeavesNoTrace(t *testing.T) {
	for dialect, texts := range map[string]struct{ caller, callee string }{
		"sqlserver": {
			"CREATE PROC caller%d AS /*%s*/ EXEC dbo.callee 'HUSH'\nGO\n",
			"CREATE PROC callee @password varchar(9) AS RETURN",
		},
		"snowflake": {
			"CREATE PROCEDURE caller%d() RETURNS INT AS $$ BEGIN /*%s*/ CALL callee('HUSH'); END $$;\n",
			"CREATE PROCEDURE callee(password VARCHAR) RETURNS INT AS $$ BEGIN RETURN 1; END $$",
		},
	} {
		var callers strings.Builder
		for i := range 30 { // some share a page, and some overflow one
			fmt.Fprintf(&callers, texts.caller, i, strings.Repeat("-", 50*i*i))
		}
		for _, runs := range [][]string{{callers.String() + texts.callee}, {callers.String(), texts.callee}} {
			dir := t.TempDir()
			for _, script := range runs {
				loadIn(t, dir, 0, "--dialect", dialect, "-c", script)
			}
			wantNoSecretIn(t, dir)
		}
	}
}
