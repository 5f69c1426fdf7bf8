package builtin

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
)

func TestHas(t *testing.T) {
	for _, c := range []struct {
		dialect dialect.Dialect
		class   Class
		name    string
		want    bool
	}{
		{dialect.SQLServer, View, "sales.SYS.Objects", true},
		{dialect.SQLServer, View, "sales.dbo.objects", false},
		{dialect.SQLServer, Table, "msdb.dbo.sysjobs", true},
		{dialect.SQLServer, Table, "sales.dbo.sysjobs", false},
		{dialect.Fabric, View, "dw.queryinsights.long_running_queries", true},
		{dialect.Snowflake, View, "SNOWFLAKE.ACCOUNT_USAGE.PIPES", true},
		{dialect.Snowflake, View, "DB.SNOWFLAKE.ORDERS", false},
		{dialect.Snowflake, Function, "system$wait", true},
		{dialect.Snowflake, Function, "ST_SCHEMA.F", false},
		{dialect.Snowflake, Variable, "@@DBTS", false},
	} {
		if got := Has(c.dialect, c.class, strings.Split(c.name, ".")...); got != c.want {
			t.Errorf("%s %s %s: got %v", c.dialect, c.class, c.name, got)
		}
	}
}

func TestListsAreSound(t *testing.T) {
	names, err := fs.Glob(files, "*/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range names {
		seen := map[string]bool{}
		for _, word := range words(file) {
			if _, err := path.Match(word, ""); err != nil {
				t.Errorf("%s: %s: %v", file, word, err)
			}
			if seen[strings.ToUpper(word)] && path.Base(file) != "columns.txt" {
				t.Errorf("%s has %s twice", file, word)
			}
			seen[strings.ToUpper(word)] = true
		}
	}
}
