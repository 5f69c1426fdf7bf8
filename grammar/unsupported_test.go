package grammar

import (
	"os"
	"strings"
	"testing"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// Each line of the files holds the start of a name for the syntax, a colon and a statement.
func TestUnsupportedSyntaxRefusesOnlyItsOwnStatement(t *testing.T) {
	for _, language := range []struct {
		d                   dialect.Dialect
		file, before, after string
	}{
		{dialect.SQLServer, "tsql_unsupported.txt", "BEGIN PRINT 1 ", " SELECT 2 END"},
		{dialect.Snowflake, "snowflake_unsupported.txt", "BEGIN SELECT 1; ", "; SELECT 2; END"},
	} {
		text, err := os.ReadFile("testdata/" + language.file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			what, sql, _ := strings.Cut(strings.TrimSpace(line), ": ")
			source := &diag.Source{Text: language.before + sql + language.after}
			list, err := Parse(language.d, source)
			if err != nil {
				t.Errorf("%s: %v", sql, err)
				continue
			}
			block, ok := list[0].(*Block)
			if !ok || len(block.Body.Statements) != 3 {
				t.Errorf("%s: it took its neighbours with it", sql)
				continue
			}
			refused, ok := block.Body.Statements[1].(*Unsupported)
			if !ok || !strings.HasPrefix(refused.What, what) || Text(source, refused) != strings.TrimPrefix(sql, ";") {
				t.Errorf("%s: got %+v", sql, block.Body.Statements[1])
			}
		}
	}
}

func TestMistakesBesideUnsupportedSyntaxAreSyntaxErrors(t *testing.T) {
	for d, samples := range map[dialect.Dialect][]string{
		dialect.SQLServer: {
			"SELECT a FROM t FOR XML", "SELECT a FROM t FOR JSON RAW", "SELECT a FROM t TABLESAMPLE (1) WHERE",
			"SELECT a FROM t TABLESAMPLE (1", "SELECT 1 FROM @schema.t", "SELECT user.name",
			"SELECT a FROM t SAMPLE (1)", "CREATE TABLE t AS", "CREATE TABLE t IF NOT EXISTS (a int)", "WAITFOR (1)",
			"SELECT CURRENT OF c", "SELECT a FROM t WHERE a = b(+)", "SELECT 1 FROM OPENROWSET(BULKK 'a') r",
			"CREATE TABLE t (a int NULL REFERENCES)", "CREATE TABLE t (a int, FOREIGN KEY (a))", "EXEC ('a', 1)",
			"CREATE TABLE t (a varchar())", "SELECT 1 > > 2", "SELECT {d 1}", "EXTERNAL NAME a.b.c",
		},
		dialect.Snowflake: {
			"SELECT a FROM t FOR XML AUTO", "SELECT a, ALL FROM t", "SELECT a FROM t START WITH a = 1", "SELECT a -> b",
			"SELECT a FROM t SAMPLE", "SELECT a FROM t SAMPLE (1) WHERE", "SELECT 1 left FROM t left", "SELECT 1 > = 2",
			"SELECT x::ARRAY()", "BEGIN SELECT 1 END;", "AWAIT", "ASYNC SELECT 1", "CREATE TABLE t",
		},
	} {
		for _, text := range samples {
			_, err := Parse(d, &diag.Source{Text: text})
			if !Syntax.Is(err) && !syntaxAtKeyword.Is(err) {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
}

func TestALoneExpressionIsRefusedAtOnce(t *testing.T) {
	if _, err := ParseExpr(dialect.Snowflake, "x::ARRAY(INT)"); !diag.NotSupported.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestQuotedTextKeepsABackslashBeforeALineBreak(t *testing.T) {
	for _, text := range []string{"a\\\nb", "a\\\r\nb", "\\\\\n\n'\\", "\\\r"} {
		x, err := ParseExpr(dialect.SQLServer, Quote(dialect.SQLServer, text))
		if literal, ok := x.(*Literal); !ok || literal.Text != text {
			t.Errorf("%q came back as %+v, %v", text, x, err)
		}
	}
}
