package precheck

import (
	"slices"
	"testing"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

func TestBatchChecks(t *testing.T) {
	for text, want := range map[string][]int{
		"DECLARE @a INT = 1, @b INT = @a EXEC p @theirs = @b PRINT @@ERROR": nil,
		"CREATE PROCEDURE p @a INT AS WHILE @a = 1 BREAK RETURN 1":          nil,
		"PRINT @a PRINT @a DECLARE @b INT = @b":                             {137, 137},
		"INSERT INTO t VALUES (@a)":                                         {137},
		"DECLARE @a INT IF 1 = 1 DECLARE @A INT":                            {134},
		"BREAK CONTINUE":                                                    {135, 136},
		"a: a: GOTO b":                                                      {132, 133},
		"BEGIN TRY THROW END TRY BEGIN CATCH THROW END CATCH":               {10704},
		"RETURN 1": {178},
		"DECLARE @a INT SELECT @a = 1, 2 SELECT @a = 1 INTO t": {141, 141},
		"IF 1 = 1 CREATE PROCEDURE p AS PRINT 1":               {111},

		"CREATE TABLE #t (n INT) DROP TABLE #t CREATE TABLE [#T] (n INT)":          {2714},
		"IF 1 = 1 SELECT 1 n INTO #t ELSE SELECT 2 n INTO #t":                      {2714},
		"CREATE PROCEDURE p AS CREATE TABLE #t (n INT) SELECT 1 n INTO tempdb..#t": {2714},
		"CREATE TABLE t (n INT) DROP TABLE t SELECT 1 n INTO t":                    nil,
		"CREATE TABLE #t (n INT) EXEC('CREATE TABLE #t (n INT)')":                  nil,
	} {
		source := &diag.Source{Text: text}
		statements, err := grammar.Parse(dialect.SQLServer, source)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		found, _ := Check(dialect.SQLServer, source, statements)
		var got []int
		for _, err := range found {
			got = append(got, err.In(dialect.SQLServer).Code)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
