package grammar

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

func TestSyntaxErrors(t *testing.T) {
	const sf, ts = dialect.Snowflake, dialect.SQLServer
	for _, c := range []struct {
		d          dialect.Dialect
		text       string
		code       int
		near, hint string
	}{
		{sf, "SELEC 1", 1003, "line 1 at position 0 unexpected 'SELEC'", "did you mean SELECT?"},
		{sf, "SELECT a FORM t", 1003, "position 14 unexpected 't'", "did you mean FROM?"},
		{sf, "SELECT a FROM t WHRE a = 1", 1003, "unexpected 'a'", "did you mean WHERE?"},
		{sf, "INSERT INTOO t VALUES (1)", 1003, "unexpected 't'", "did you mean INTO?"},
		{sf, "INSERT INTOO t VALUES (2)", 1003, "unexpected 't'", "did you mean INTO?"},
		{sf, "CREATE TABEL t (a INT)", 1003, "unexpected 'TABEL'", "did you mean TABLE?"},
		{sf, "DROP TABLE a\nDROP TABLE b", 1003, "line 2 at position 0 unexpected 'DROP'", "with a semicolon"},
		{sf, "SELECT a FROM t\nTRUNCATE TABLE b", 1003, "unexpected 'TABLE'", "before TRUNCATE with a semicolon"},
		{sf, "COPY INTO t FORCE = TRUE\nCOMMIT", 1003, "unexpected 'COMMIT'", "with a semicolon"},
		{sf, "BEGIN RETURN 1\nEND", 1003, "unexpected 'END'", "with a semicolon"},
		{sf, "BEGIN RETURN 1;", 1003, "unexpected '<EOF>'", "add the missing END"},
		{sf, "SELECT (1;", 1003, "unexpected ';'", "add the missing )"},
		{sf, "CREATE TABLE t (a INT,)", 1003, "unexpected ')'", "remove the comma"},
		{sf, "CREATE TABLE t (order INT, b INT)", 1003, "unexpected 'order'", `write "ORDER"`},
		{sf, `COPY INTO t ESCAPE = '\'`, 1003, "unexpected '<EOF>'", "a backslash escapes"},
		{sf, "SELECT 1;\nGO", 1003, "unexpected 'GO'", "--dialect sqlserver"},
		{ts, "SELECT * FROM", 102, "near 'FROM'", ""},
		{ts, "SELECT a, FROM t", 156, "near the keyword 'FROM'", "remove the comma"},
		{ts, "SELECT * FROM t LIMIT 5", 102, "near '5'", "SELECT TOP 5"},
		{ts, "BULK INSERT t FROM @f", 102, "near '@f'", "EXEC(@sql)"},
		{ts, "BULK INSERT t FROM 'a' WITH FIRSTROW = 2", 102, "near 'FIRSTROW'", ""},
		{ts, "SELECT 1\nGO;", 102, "near 'GO'", "line of its own"},
		{ts, "PRINT 1\nWITH c AS (SELECT 1 a) SELECT 1", 319, "'with'", "semicolon"},
		{ts, "SELECT 'abc", 105, "character string 'abc'", "close the quote"},
		{ts, "SELECT 1 /* /* */", 113, "Missing end comment mark", "*/"},
		{ts, "MERGE t USING s ON 1 = 1 WHEN MATCHED THEN DELETE", 10713, "semi-colon", "semicolon"},
		{ts, "CREATE TABLE IF NOT EXISTS t (a INT)", 156, "keyword 'IF'", "OBJECT_ID"},
		{ts, "CREATE LOGIN l WITH PASSWORD = 'hush", 105, "'****'", ""},
	} {
		_, err := Parse(c.d, &diag.Source{Text: c.text})
		if err == nil {
			t.Errorf("%q parsed", c.text)
			continue
		}
		e := diag.From(err)
		if w := e.In(c.d); w.Code != c.code || !strings.Contains(w.Text, c.near) || !strings.Contains(e.Hint, c.hint) {
			t.Errorf("%q: got %d %q, hint %q", c.text, w.Code, w.Text, e.Hint)
		}
	}
}

func TestAnErrorInABlockIsReportedOnce(t *testing.T) {
	for d, text := range map[dialect.Dialect]string{
		dialect.SQLServer: "BEGIN TRY IF 1 = 1 BEGIN SELECT , 1; END ELSE PRINT 1 END TRY BEGIN CATCH PRINT 1 END CATCH",
		dialect.Snowflake: "BEGIN IF (a) THEN SELECT , 1; END IF; END; SELECT 1",
	} {
		failures := 0
		for _, err := range Statements(d, &diag.Source{Text: text}) {
			if err != nil {
				failures++
			}
		}
		if failures != 1 {
			t.Errorf("%s: %d errors", d, failures)
		}
	}
}

func TestParsingGoesOnAfterAnError(t *testing.T) {
	var got []string
	for s, err := range Statements(dialect.SQLServer, &diag.Source{Text: "SELECT , 1\nPRINT 1\nDROP t; USE d"}) {
		got = append(got, fmt.Sprintf("%T %t", s, err != nil))
	}
	if want := "<nil> true,*grammar.Print false,<nil> true,*grammar.Use false"; strings.Join(got, ",") != want {
		t.Errorf("got %q", got)
	}
}

func TestNestingLimit(t *testing.T) {
	for _, shape := range [][4]string{
		{"SELECT ", "(", "1", ")"},
		{"SELECT ", "- ", "1", ""},
		{"SELECT 1 WHERE ", "NOT ", "1 = 1", ""},
		{"SELECT ", "", "a", " COLLATE c"},
		{"SELECT ", "f(", "1", ")"},
		{"SELECT ", "CASE WHEN 1 = 1 THEN ", "1", " END"},
		{"SELECT ", "(SELECT ", "1", ")"},
		{"", "SELECT * FROM (", "SELECT 1", ") t"},
		{"SELECT * FROM ", "(", "t", ")"},
		{"", "BEGIN ", "PRINT 1", " END"},
		{"", "IF 1 = 1 ", "PRINT 1", ""},
		{"", "WITH c AS (", "SELECT 1", ") SELECT 1"},
		{"", "EXPLAIN ", "PRINT 1", ""},
		{"BULK INSERT t FROM 'a' WITH ", "(a = ", "1", ")"},
	} {
		parse := func(depth int) error {
			text := shape[0] + strings.Repeat(shape[1], depth) + shape[2] + strings.Repeat(shape[3], depth)
			_, err := Parse(dialect.SQLServer, &diag.Source{Text: text})
			return err
		}
		if err := parse(MaxNesting); err != nil {
			t.Errorf("%q at the limit: %v", shape[1], err)
		}
		if err := parse(5000); !diag.OverLimit.Is(err) {
			t.Errorf("%q over the limit: %v", shape[1], err)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	list := func(tokens int) string { return "INSERT INTO t VALUES (1" + strings.Repeat(",1", (tokens-7)/2) + ")" }
	if _, err := Parse(dialect.Snowflake, &diag.Source{Text: list(MaxTokens)}); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, text := range []string{list(MaxTokens + 100), "SELECT '" + strings.Repeat("x", MaxBytes) + "'"} {
		if _, err := Parse(dialect.Snowflake, &diag.Source{Text: text}); !diag.OverLimit.Is(err) {
			t.Errorf("%d bytes: %v", len(text), err)
		}
	}
}

// Statements of every length meet the edge of the token window at every place.
func TestLongBatchParsesAsItsStatementsDo(t *testing.T) {
	windows = sync.Pool{New: windows.New} // an earlier test may have left a window that holds the whole batch
	var want []string
	for i := range 400 {
		columns := strings.Repeat(", a", i*i%97)
		want = append(want, "IF 1 = 1 SELECT ((SELECT 1"+columns+") UNION SELECT 2) x ELSE PRINT 1",
			fmt.Sprintf("INSERT INTO t (a) VALUES (%d)", i), fmt.Sprintf("INSERT INTO t (a) VALUES (%d), (0)", i))
	}
	source := &diag.Source{Text: strings.Join(want, "\n")}
	list, err := Parse(dialect.SQLServer, source)
	if err != nil || len(list) != len(want) {
		t.Fatalf("%d statements, %v", len(list), err)
	}
	for i, s := range list {
		if got := Text(source, s); got != want[i] {
			t.Fatalf("statement %d is %q", i, got)
		}
		checkSpans(t, s)
	}
}
