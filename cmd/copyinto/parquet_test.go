package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"copyinto/grammar/must"
	"copyinto/repl/client"
)

// TestParquetFilesOfOtherTools loads the Apache Parquet project's files, unloads them, and lets DuckDB compare the two.
func TestParquetFilesOfOtherTools(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(repository, "../shared/formats/parquet/*.parquet"))
	if _, err := exec.LookPath("duckdb"); err != nil || len(paths) == 0 {
		t.Skip("this needs duckdb on the PATH, and the files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir := t.TempDir()
			path, _ = filepath.Abs(path)
			// The vectorized scanner reads INT96 as TIMESTAMP_LTZ, which cannot be unloaded to Parquet.
			scanner := "USE_VECTORIZED_SCANNER = TRUE"
			if name := filepath.Base(path); strings.HasPrefix(name, "alltypes_") || strings.HasPrefix(name, "int96_") {
				scanner = "USE_LOGICAL_TYPE = TRUE BINARY_AS_TEXT = FALSE"
			}
			loadIn(t, dir, client.StatusDone, "--dialect", "snowflake",
				"--mount", "@in="+path, "--mount", "@out=.", "-c", `
				ALTER SESSION SET TIMEZONE = 'UTC';
				CREATE FILE FORMAT p TYPE = PARQUET `+scanner+`;
				CREATE TABLE t USING TEMPLATE (SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*))
					FROM TABLE(INFER_SCHEMA(LOCATION => '@in', FILE_FORMAT => 'p')));
				COPY INTO t FROM @in FILE_FORMAT = p MATCH_BY_COLUMN_NAME = CASE_SENSITIVE;
				COPY INTO @out/t.parquet FROM t FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE SINGLE = TRUE;`)
			got, want := rowsInDuckDB(t, filepath.Join(dir, "t.parquet")), rowsInDuckDB(t, path)
			// Spark meant the last value as the year 290000, and DuckDB overflows on it.
			if strings.Contains(path, "int96_from_spark") {
				want[len(want)-1] = `{"a":"290000-12-30 23:00:00"}`
			}
			if len(want) == 0 || strings.Join(got, "\n") != strings.Join(want, "\n") {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

// rowsInDuckDB gives each row as JSON with sorted keys, and an instant as its wall clock in UTC.
func rowsInDuckDB(t *testing.T, path string) (rows []string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "duckdb", "-list", "-noheader", "-c",
		"SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'; SELECT to_json(t) FROM '"+path+"' t").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), `+00"`, `"`)) {
		var row any
		must.Do(json.Unmarshal([]byte(line), &row))
		sorted, _ := json.Marshal(row)
		rows = append(rows, string(sorted))
	}
	return rows
}
