package session_test

import (
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"copyinto/executor"
	"copyinto/executor/script"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func texts(values ...string) []script.Binding {
	bindings := make([]script.Binding, len(values))
	for i, text := range values {
		bindings[i].Datum = scope.Datum{Type: types.Of(dialect.Snowflake).Text, Value: value.OfText(text)}
	}
	return bindings
}

// These are the statements of the Python connector's write_pandas, when it replaces a table.
func TestWritePandasBindsItsNames(t *testing.T) {
	const comment, stage = " /* Python:snowflake.connector.pandas_tools.write_pandas() */ ", `@"Temp stage"`
	dir := t.TempDir()
	c := connect(t, openTemporary(t, dir), dialect.Snowflake)
	c.run(`CREATE TABLE "Frame" (old INT)`)
	c.run(`COPY INTO @~/file0.txt FROM (SELECT 1.5::FLOAT AS "a b", 'x' AS "C" UNION ALL SELECT 2.5, NULL)
		FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE SINGLE = TRUE`)
	c.run("GET ? ?", texts("@~/file0.txt", "file://"+filepath.ToSlash(dir))...)

	c.run("CREATE TEMP STAGE"+comment+"identifier(?) FILE_FORMAT=(TYPE=PARQUET COMPRESSION=gzip BINARY_AS_TEXT=FALSE)",
		texts(stage[1:])...)
	c.run("PUT"+comment+"'file://file0.txt' ? parallel=4 source_compression=auto_detect", texts(stage)...)
	c.run("CREATE TEMP FILE FORMAT"+comment+"identifier(?) TYPE=PARQUET COMPRESSION=auto", texts(`"Temp format"`)...)
	c.run("SELECT COLUMN_NAME, TYPE FROM table(infer_schema(location=>?, file_format=>?))",
		texts(stage, `"Temp format"`)...)
	if len(c.rows) != 2 || c.rows[0][0].Text() != "a b" || c.rows[0][1].Text() != "REAL" ||
		c.rows[1][1].Text() != "TEXT" {
		t.Fatalf("inferred %v", c.rows)
	}
	c.run(`CREATE TABLE IF NOT EXISTS identifier(?) ("a b" REAL, "C" TEXT)`+comment, texts(`"next"`)...)
	c.run("TRUNCATE TABLE identifier(?)"+comment, texts(`"next"`)...)
	c.run(`COPY INTO identifier(?)`+comment+`("a b","C") FROM (SELECT $1:"a b"::REAL,$1:"C"::TEXT FROM '`+stage+`')
		FILE_FORMAT=(TYPE=PARQUET USE_VECTORIZED_SCANNER=False COMPRESSION=auto BINARY_AS_TEXT=FALSE )
		PURGE=TRUE ON_ERROR=?`, texts(`"next"`, "abort_statement")...)
	if len(c.rows) != 1 || c.rows[0][1].Text() != "LOADED" || c.rows[0][3].Int() != 2 {
		t.Fatalf("COPY gave %v", c.rows)
	}
	c.run("DROP TABLE IF EXISTS identifier(?)"+comment, texts(`"Frame"`)...)
	c.run("ALTER TABLE identifier(?) RENAME TO identifier(?)"+comment, texts(`"next"`, `"Frame"`)...)
	c.expect(41, `SELECT (SUM("a b") * 10 + COUNT("C"))::INT FROM "Frame"`)
	if c.run("LIST :1", texts(stage)...); len(c.rows) != 0 {
		t.Errorf("PURGE left %v", c.rows)
	}

	// A bound value stays one name or one location.
	for sql, bound := range map[string]string{
		"DROP TABLE identifier(?)": `x; DROP TABLE "Frame"`, "LIST ?": `@~; DROP TABLE "Frame"`,
	} {
		if c.try(t.Context(), sql, texts(bound)...) == nil {
			t.Errorf("%s took %s", sql, bound)
		}
	}
	c.expect(2, `SELECT COUNT(*) FROM "Frame"`)
}

func TestLastAlteredFollowsCommittedChanges(t *testing.T) {
	var now atomic.Int64
	clock := func() time.Time { return time.Unix(now.Load(), 0) }
	db := must.Get(executor.Open(t.Context(), "", executor.Config{Clock: clock, Shared: true}))
	defer db.Close()
	writer, reader := connect(t, db, dialect.Snowflake), connect(t, db, dialect.Snowflake)
	want := 0
	for i, step := range []struct {
		sql     string
		changes bool
	}{
		{"CREATE TABLE t (n INT); CREATE TABLE other (n INT)", true},
		{"INSERT INTO t VALUES (1)", true},
		{"INSERT INTO t VALUES (1)", true},
		{"INSERT INTO other SELECT * FROM t; COPY INTO @%t FROM t", false},
		{"UPDATE t SET n = 2", true},
		{"BEGIN; DELETE FROM t; ROLLBACK", false},
		{"BEGIN; DELETE FROM t", false},
		{"COMMIT", true},
		{"COPY INTO t", true},
		{"MERGE INTO t USING other ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (3)", true},
		{"TRUNCATE TABLE t", true},
		{"ALTER TABLE t ADD COLUMN m INT", true},
	} {
		now.Store(int64(1000 + i))
		writer.run(step.sql)
		if step.changes {
			want = 1000 + i
		}
		reader.expect(want,
			"SELECT DATE_PART(EPOCH_SECOND, last_altered) FROM information_schema.tables WHERE table_name = 'T' -- "+step.sql)
	}
}
