//go:build unix

package main

import (
	"bytes"
	"testing"

	"copyinto/grammar/dialect"
)

// The SQL that --show-sql prints must load what the command itself does.
func TestShowSQLLoadsTheSameRows(t *testing.T) {
	t.Parallel()
	for name, file := range map[string]string{
		"plain":    "id,name,day\r\n1,\"Zoë, \"\"Z\"\"\",2026-01-31\r\n2,,2026-02-01\r\n",
		"european": "Title;;;\nid;price;day;path\n1;1.234,50;31.01.2026;C:\\\n2;0,25;01.02.2026;x\n",
		"tabs":     "1\t1/31/2026 10:00:00\n2\t2/1/2026 23:59:59\n",
	} {
		for _, d := range dialect.All {
			t.Run(name+"/"+d.String(), func(t *testing.T) {
				w := newWorkplace(t)
				w.write("a.csv", file)
				stdout := func(args ...string) string {
					var result bytes.Buffer
					p := w.command(append(args, "--dialect", d.String(), "--format", "csv")...)
					p.Stdout = &result
					w.expect(p, 0)
					return result.String()
				}
				stdout("load", "a.csv", "--table", "t", "--db", "direct.db")
				w.write("load.sql", stdout("load", "a.csv", "--table", "t", "--show-sql"))
				stdout("load.sql", "--db", "scripted.db", "--fail-on", "rejects,warnings")
				direct := stdout("--db", "direct.db", "-c", "SELECT * FROM t")
				scripted := stdout("--db", "scripted.db", "-c", "SELECT * FROM t")
				if direct != scripted || bytes.Count([]byte(direct), []byte("\n")) != 3 {
					t.Errorf("the command loaded\n%s\nand its SQL\n%s", direct, scripted)
				}
			})
		}
	}
}
