//go:build unix

package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"copyinto/grammar/must"
)

func TestSARIFIsValid(t *testing.T) {
	t.Parallel()
	path := os.Getenv("COPYINTO_SARIF_SCHEMA")
	if path == "" {
		t.Skip("COPYINTO_SARIF_SCHEMA does not name the published schema")
	}
	compiler := jsonschema.NewCompiler() // it loads local files only
	compiler.AssertFormat()
	schema := must.Get(compiler.Compile(path))
	w := newWorkplace(t)
	w.write("a.csv", "id\n1\n{2}\n")
	w.write("sound.sql", "SELECT 1;")
	w.write("my scripts/lö#ad.sql", `CREATE TABLE t (id int);
		EXEC('BULK INSERT t FROM ' + '''a.csv''');
		BULK INSERT t FROM 'a.csv' WITH (DATAFILETYPE = 'native');
		GO
		BULK INSERT t FROM 'a.csv' WITH (FIELDTERMINATER = ',');`)
	for _, command := range []string{"check", "doctor"} {
		for script, findings := range map[string]bool{"sound.sql": false, "my scripts/lö#ad.sql": true} {
			args := []string{command, "--format", "sarif", script}
			if findings {
				args = append(args, "-c", "SELECT $(undefined)")
			}
			var log bytes.Buffer
			p := w.command(args...)
			p.Stdout = &log
			_ = p.Run()
			if strings.Contains(log.String(), `"uri": "my%20scripts/l%C3%B6%23ad.sql"`) != findings {
				t.Errorf("%s %s gave:\n%s", command, script, &log)
			}
			if err := schema.Validate(must.Get(jsonschema.UnmarshalJSON(&log))); err != nil {
				t.Errorf("%s %s: %v", command, script, err)
			}
		}
	}
}
