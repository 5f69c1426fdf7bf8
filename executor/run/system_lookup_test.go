package run_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
	"copyinto/planner/value"
)

func TestASystemViewFindsByAValueTheRowsThatItLists(t *testing.T) {
	s := sessionAfter(t, dialect.SQLServer, "CREATE SCHEMA s",
		`CREATE TABLE t (id int IDENTITY CONSTRAINT pk PRIMARY KEY, n int CONSTRAINT df DEFAULT 1 INDEX ix, c AS n + 1);
		CREATE TABLE s.T (id int CONSTRAINT fk REFERENCES t CONSTRAINT ck CHECK (id > 0)); CREATE TABLE [u ] (a int);
		CREATE TABLE #x (a int CONSTRAINT px PRIMARY KEY); CREATE SEQUENCE q; CREATE SYNONYM y FOR t`,
		"CREATE VIEW v AS SELECT id FROM t", "CREATE PROCEDURE p AS RETURN",
		"CREATE TRIGGER g ON t AFTER INSERT AS RETURN")
	for view, columns := range map[string]string{
		"sys.objects": "name object_id parent_object_id", "sys.tables": "name object_id", "sys.views": "name",
		"sys.triggers": "name parent_id", "sys.indexes": "name object_id", "sys.columns": "name object_id",
		"sys.foreign_keys": "name object_id parent_object_id referenced_object_id", "sys.partitions": "object_id",
		"sys.default_constraints": "name object_id parent_object_id", "sys.index_columns": "object_id",
		"sys.foreign_key_columns": "constraint_object_id parent_object_id", "sys.sql_modules": "object_id",
		"sysobjects": "name id parent_obj", "syscolumns": "id", "INFORMATION_SCHEMA.COLUMNS": "TABLE_NAME",
		"INFORMATION_SCHEMA.TABLES": "TABLE_NAME", "INFORMATION_SCHEMA.ROUTINES": "ROUTINE_NAME",
		"INFORMATION_SCHEMA.TABLE_CONSTRAINTS": "TABLE_NAME CONSTRAINT_NAME",
		"INFORMATION_SCHEMA.KEY_COLUMN_USAGE":  "TABLE_NAME CONSTRAINT_NAME",
	} {
		for column := range strings.FieldsSeq(columns) {
			values := fmt.Sprintf("SELECT TOP 16 %s FROM %s WHERE %[1]s IS NOT NULL", column, view)
			for _, row := range must.Get(runQuery(s.Session, values)) {
				wanted := fmt.Sprint(row[0].Int())
				if row[0].Class() == value.TextClass {
					wanted = "N'" + strings.ToUpper(row[0].Text()) + "  '"
				}
				start, condition := "SELECT * FROM "+view+" WHERE ", column+" = "+wanted
				got, want := sortedRows(s, start+condition), sortedRows(s, start+"IIF("+condition+", 1, 0) = 1")
				if got == nil || !slices.Equal(got, want) {
					t.Errorf("%s where %s = %s has %v, want %v", view, column, wanted, got, want)
				}
			}
		}
	}
}

func TestAskingAfterOneObjectDoesNotListTheOthers(t *testing.T) {
	const questions = `DECLARE @name sysname = 't1', @n int;
		SELECT @n = COUNT(*) FROM sys.objects WHERE name = @name AND type = 'U';
		SELECT @n = COUNT(*) FROM INFORMATION_SCHEMA.COLUMNS WHERE COLUMN_NAME = 'a' AND TABLE_NAME = @name;
		IF EXISTS (SELECT 1 FROM sys.columns WHERE object_id = OBJECT_ID(N'dbo.' + @name)) SET @n = 0;
		IF EXISTS (SELECT 1 FROM sys.objects WHERE OBJECT_ID('missing') = object_id) SET @n = 0`
	allocated := func(tables int) uint64 {
		var script strings.Builder
		for i := range tables {
			fmt.Fprintf(&script, "CREATE TABLE t%d (a int PRIMARY KEY, b int, c int);", i)
		}
		return allocatedBy(t, sessionAfter(t, dialect.SQLServer, script.String(), questions), questions)
	}
	if few, many := allocated(2), allocated(150); many > few+few/5 {
		t.Errorf("the questions allocate %d bytes beside 2 tables, and %d beside 150", few, many)
	}
}
