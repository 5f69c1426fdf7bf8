package grammar

import (
	"strings"
	"testing"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// In these samples every secret is spelled hush, and nothing else is hidden.
func TestMask(t *testing.T) {
	for d, samples := range map[dialect.Dialect][]string{
		dialect.Snowflake: {
			`CREATE STAGE s URL='s3://b' CREDENTIALS=(AWS_KEY_ID='hush' aws_secret_key = $$hush$$ AWS_ROLE='r') COMMENT='c'`,
			`COPY INTO t CREDENTIALS=(AWS_SECRTE='hush' AZURE_SAS_TOKEN="hush" AWS_TOKEN=hush) ENCRYPTION=(TYPE='x' MASTER_KEY='hush')`,
			`COPY INTO t CREDENTIALS=(AWS_KEY_ID 'hush' AWS_SECRET_KEY='hush`,
			`CREATE USER u PASSWORD='hush'; UPDATE u SET password = 'seen' WHERE secret = 'seen'`,
			`EXECUTE IMMEDIATE $$ COPY INTO t CREDENTIALS=(AWS_TOKEN='hush') $$`,
			`AS $$ EXECUTE IMMEDIATE 'a\n\u00e9 CREDENTIALS=(AWS_TOKEN=\'hush\' AWS_KEY_ID=''hush'')' $$`,
			`s := 'CREDENTIALS=(AWS_KEY_ID=''' || k || ''' AWS_SECRET_KEY=''hush'')'`,
			"SELECT 1 -- don't use CREDENTIALS=(AWS_TOKEN=\n-- AWS_SECRET_KEY='hush'\n/* PASSWORD = 'hush' */",
			`SET my_secret = 'hush'; SET a = 'seen'; BEGIN LET db_password VARCHAR(9) := 'hush'`,
			`CREATE USER u PassWord 'hush'`,
			`CREATE USER IF NOT EXISTS u PASSWORD = hush MUST_CHANGE_PASSWORD = TRUE RSA_PUBLIC_KEY = 'seen'`,
			`CREATE STORAGE INTEGRATION i API_KEY = 'hush' OAUTH_TOKEN_ENDPOINT = 'seen'`,
			`CALL p(secret => 'hush', sort_key => 'seen', aws_region => 'seen', secret_name => 'seen', token => ',')`,
			`CREATE PROCEDURE p(a STRING DEFAULT 'seen', db_pwd VARCHAR(9) DEFAULT 'hush') RETURNS TABLE() AS DECLARE sas STRING DEFAULT 'hush'`,
			`CREATE GIT REPOSITORY r GIT_CREDENTIALS = seen SECRET = seen`,
			`SET (a, my_password) = ('seen', 'hush')`,
			`BEGIN LET k := 'hush'; LET d := 'seen'; EXECUTE IMMEDIATE 'CREDENTIALS=(AWS_TOKEN=''' || :k || ''') ' || d`,
			`CREATE TABLE t (id INT IDENTITY, password TEXT DEFAULT 'seen' CHECK (password = 'seen'))`,
			`CREATE VIEW v AS SELECT 'https://host/a?sortkey=seen', 'http://host:9000/a@b.csv' FROM t WHERE credential = 'a' AND secret = 'seen'`,
			`CREATE PROCEDURE p() RETURNS INT LANGUAGE JAVASCRIPT AS $$ var password = "hush"; var a = 'seen' $$`,
			`SELECT 'https://hush@host/a?page=2', 'abfss://c@host/a'`,
		},
		dialect.SQLServer: {
			`CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'SHARED ACCESS SIGNATURE', SECRET = N'hush'`,
			`CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'hush' CREATE LOGIN l WITH PASSWORD = 'hush' SELECT 1 WHERE password = 'seen'`,
			`EXEC('COPY INTO t FROM ''a'' WITH (CREDENTIAL = (IDENTITY = ''' + @i + ''', SECRET = ''hush''))')`,
			`SET @sql = 'WITH (CREDENTIAL = (IDENTITY = ''x'', SECRET = ''' + @s + '''))'`,
			`DECLARE @sas_token VARCHAR(99) = 'hush', @token CHAR(1) = ','`,
			`EXEC sp_addlinkedsrvlogin @rmtuser = 'u', @rmtpassword = 'hush'`,
			`EXEC sp_addlinkedsrvlogin 'seen', 'false', NULL, 'seen', 'hush' EXEC p @pwd = hush, @a = seen`,
			`EXEC sp_executesql @sql, N'@a int, @StorageKey nvarchar(9)', 1, N'hush'`,
			`CREATE PROC p @SortKey sysname = 'seen', @KeyColumn sysname = 'seen', @AccountKey AS varchar(max) = 'hush' AS RETURN`,
			`EXEC p @AccountKey = '42', @UsePassword = 'Y', @Secretary = 'seen', @Kansas = 'seen', @key = 'seen'`,
			`SET @password = 'hush' + 'hush' SET @pwd = CONCAT('hush', @a) SET @secret = REPLACE(@secret, 'seen', '') SET @sas = '?' + @sas`,
			`DECLARE @FirstPass char(4) = 'seen', @DbPass char(4) = 'hush', @ResetPassword char(1) = 'Y'`,
			`EXEC p @PasswordResetStatus = 'seen', @sas_source = 'seen', @MaskSecrets = 'false'`,
			`SELECT @password = v FROM config WHERE @password IS NULL AND name = 'seen'`,
			`DECLARE @k varchar(9) = 'hush', @j varchar(9) = 'hush' EXEC('CREDENTIAL = (SECRET = ''' + @k + ''', SECRET = ' + QUOTENAME(@j, '''') + ')')`,
			`CREATE TABLE t (a int ENCRYPTED WITH (COLUMN_ENCRYPTION_KEY = [seen])) SET @PasswordOfAccount = 'hush'`,
			`EXEC('ALTER LOGIN l WITH PASSWORD = ''' + 'hush' + '''')`,
			`SELECT * FROM OPENROWSET('MSOLEDBSQL', 'Server=seen;Uid=seen;Pwd=hush;', 'SELECT 1')`,
			`PRINT 'abs://seen@a.blob.core.windows.net' + 'adls://seen@a' + 'https://a/c?sv=1&sig=' + @s + 'https://%s:%s@a'`,
		},
	} {
		for _, text := range samples {
			if got, want := Mask(d, text), strings.ReplaceAll(text, "hush", "****"); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		}
	}
}

func TestMaskHidesListsOfKeys(t *testing.T) {
	for text, want := range map[string]string{
		`FROM 'https://a/c.csv?sv=1&sig=x' WITH`: `FROM 'https://a/c.csv?**********' WITH`,
		`FROM ''https://a?X-Amz-Signature=x''`:   `FROM ''https://a?*****************''`,
		`CREDENTIALS = 'a=b' CREDENTIALS 'c'`:    `CREDENTIALS = '***' CREDENTIALS '*'`,
		`PRINT 'sv=1&sig=x'`:                     `PRINT '**********'`,
	} {
		if got := Mask(dialect.SQLServer, text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCutUser(t *testing.T) {
	for text, want := range map[string]string{
		"KEY:SE/CRET@b/x":          "KEY:SE/CRET",
		"KEY:12/CRET@b/x":          "KEY:12/CRET",
		"KEY:S@E:C/R?E@b/x":        "KEY:S@E:C/R?E",
		"me:p?w@host.org/x?sig=1":  "me:p?w",
		"me@a.org:pw@host.org/x":   "me@a.org:pw",
		"me:pw@host.org/a@b/x.csv": "me:pw",
		"me:pw@bucket/a@b.csv":     "me:pw",
		"token@host:8080/a@b":      "token",
		"host:9000/bucket/a@b.csv": "",
		"[::1]:9000/a@b.csv":       "",
		"bucket/12:30/a@b.csv":     "",
		"host?mail=a@b":            "",
	} {
		if user, _ := CutUser("s3", text); user != want {
			t.Errorf("the user of %s is %q, want %q", text, user, want)
		}
	}
}

func TestArgumentsAreMaskedByTheirParameter(t *testing.T) {
	definitions := map[string][]string{
		"dbo.p": {`CREATE PROC p @path varchar(9), @n decimal(9, 2), @SasToken varchar(9) AS RETURN`},
		"q":     {`CREATE PROC q @path varchar(9), @k varchar(9) AS EXEC dbo.p @path, 1, @k`},
	}
	secrets := Secrets{Definitions: func(name string) []string { return definitions[name] }}
	for _, text := range []string{
		`EXEC dbo.p 'seen', 1, 'hush' PRINT 'seen'`,
		`dbo.p 'seen', 1, hush`,
		`EXECUTE @status = q N'seen', N'hush'; EXEC q @k = 'hush', @path = 'seen'`,
		`EXEC('EXEC q ''seen'', ''hush''') -- EXEC q 'seen', 'hush'`,
		`EXEC dbo.p @SasToken = 'hush', @n = 1, @path = 'seen'`,
		`EXEC other 'seen', 'seen', 'seen'`,
	} {
		source := diag.Source{Text: text}
		secrets.Find(dialect.SQLServer, &source)
		if got, want := source.Masked(), strings.ReplaceAll(text, "hush", "****"); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestHistoryHidesWhatMayBeASecret(t *testing.T) {
	for d, samples := range map[dialect.Dialect][]string{
		dialect.Snowflake: {
			`SET k = 'hush'`, `SET (k, n) = ('hush', 7)`, `CALL unknown('hush', 1)`, `EXEC p @AccountKey='hush'`,
			`UPDATE users SET password = 'hush', name = 'seen'`, `COPY INTO t FROM @s PATTERN = 'seen'`,
			`EXECUTE IMMEDIATE 'SELECT 1'`, `CALL SYSTEM$WAIT(1, 'seen')`,
		},
		dialect.SQLServer: {
			`DECLARE @k varchar(9) = 'hush' IF @k = 'seen' PRINT 'seen'`, `EXEC sp_rename 'seen', 'seen'`,
			`EXEC p @path = 'seen', @token = 'hush'`, `BULK INSERT t FROM 'seen' WITH (FORMAT = 'seen')`,
		},
	} {
		for _, text := range samples {
			if got, want := new(Secrets).MaskTyped(d, text), strings.ReplaceAll(text, "hush", "****"); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		}
	}
}

func TestFlatten(t *testing.T) {
	got := Flatten(dialect.Snowflake, "ALTER USER u -- why\n  SET PASSWORD='x' /* ; */;")
	if want := "ALTER USER u SET PASSWORD='x' ;"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
