//go:build unix

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"copyinto/grammar/must"
)

// laterFile is one that comes after the fix, with how the fixed script must end and the rows that it must leave.
type laterFile struct {
	text   string
	status int
	rows   string
}

const (
	bulkInsert   = "BULK INSERT t FROM 'in/a.csv' WITH (FIELDTERMINATOR = ','"
	oneBadValue  = "a,N/A\nb,N/A\nc,x\nd,5\ne,6\n"
	countedRows  = "a,5\nb,6\nc,7\n(3 rows)\n"
	totalledRows = "a,5\nb,6\nc,x\nd,1\ne,2\nTotal,14\n"
	twoBadValues = "a,5\nb,y\nc,z\n"
)

var (
	upToTwo = []laterFile{{twoBadValues, 0, "1"}, {twoBadValues + "d,w\n", 1, "0"}}
	// Only a footer may go, and a row of another width fails the load as it did before the fix.
	pastAFooter = []laterFile{
		{"a,5\n(2 rows),6\n(2 rows)\n", 0, "2"}, {"a,5\nb,6,7\n(2 rows)\n", 1, "0"}, {"a,5\n(no rows)\nb,6\n", 1, "0"},
	}
)

func TestAFixLosesNoMoreOfALaterFileThanItsStatementAllowed(t *testing.T) {
	for _, c := range []struct {
		name, dialect, load, today string
		// isWritten takes the script from --fix, and not from the report.
		isWritten bool
		later     []laterFile
	}{
		{"MAXERRORS", "sqlserver", bulkInsert + ", MAXERRORS = 2)", oneBadValue, true, upToTwo},
		{"the default", "sqlserver", bulkInsert + ")", oneBadValue, false, []laterFile{
			{oneBadValue, 1, "4"}, {"a,N/A\nb,5\n", 0, "2"},
		}},
		{"a footer", "sqlserver", bulkInsert + ")", countedRows, true, pastAFooter},
		{"a comment", "sqlserver", bulkInsert + ")", "a,5\n# a remark\nb,6\nc,7\nd,8\n", true, []laterFile{
			{"a,5\n# another\n#1,6\n", 0, "2"},
		}},
		{
			"a repeated header", "sqlserver", bulkInsert + ", MAXERRORS = 0)", "name,qty\na,5\nb,6\nname,qty\nc,7\n",
			true, []laterFile{{"name,qty\nname,5\nname,qty\nb,6\n", 0, "2"}},
		},
		{"MAXERRORS", "fabric", "COPY INTO t FROM 'in/a.csv' WITH (MAXERRORS = 2)", oneBadValue, true, upToTwo},
		{
			"MATCH_COLUMN_COUNT", "fabric", "COPY INTO t FROM 'in/a.csv' WITH (MATCH_COLUMN_COUNT = 'ON')",
			countedRows, true, pastAFooter,
		},
		{
			"MAXERRORS", "synapse",
			"COPY INTO t FROM 'in/a.csv' WITH (MAXERRORS = 2, CREDENTIAL = (IDENTITY = 'Managed Identity'))",
			oneBadValue, true, upToTwo,
		},
		{"a footer", "snowflake", "COPY INTO t FROM @s FORCE = TRUE", countedRows, true, pastAFooter},
		{
			"a count", "snowflake", "COPY INTO t FROM @s FORCE = TRUE ON_ERROR = SKIP_FILE_3", totalledRows, true,
			upToTwo,
		},
		{
			"a share", "snowflake", "COPY INTO t FROM @s FORCE = TRUE ON_ERROR = 'SKIP_FILE_40%'", totalledRows, true,
			[]laterFile{{twoBadValues + "d,1\ne,2\n", 1, "0"}, {"a,5\nb,y\nc,1\nd,1\ne,2\n", 0, "4"}},
		},
	} {
		t.Run(c.dialect+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorkplace(t)
			run := func(args ...string) *process {
				return w.command(append(args, "--dialect", c.dialect, "--mount", "@s=in")...)
			}
			w.write("in/a.csv", c.today)
			w.write("create.sql", "DROP TABLE IF EXISTS t; CREATE TABLE t (name varchar(20), qty int);")
			w.write("load.sql", c.load+";\n")
			doctor := []string{"doctor", "--format", "jsonl", "create.sql", "load.sql"}
			if c.isWritten {
				_ = run(append(doctor, "--fix")...).Run() // its status depends on the bad data that is left
				fixed := w.read("load.sql")
				_ = run(append(doctor, "--fix")...).Run()
				if again := w.read("load.sql"); again != fixed {
					t.Fatalf("a second --fix changes\n%s\ninto\n%s", fixed, again)
				}
			} else {
				var report struct {
					SQL string `json:"fixed_sql"`
				}
				must.Do(json.Unmarshal([]byte(w.expect(run(doctor...), 3)), &report))
				w.write("load.sql", report.SQL)
			}
			if script := w.read("load.sql"); !strings.Contains(script, "AS texts") {
				t.Fatalf("the fix has no query:\n%s", script)
			}
			for _, later := range c.later {
				w.write("in/a.csv", later.text)
				output := w.expect(run("--db", "a.db", "create.sql", "load.sql"), later.status)
				if later.status != 0 {
					wantIn(t, output, "The rows listed are bad data")
				}
				w.expectQuery("SELECT COUNT(*) FROM t", later.rows)
			}
		})
	}
}
