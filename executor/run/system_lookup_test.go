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

func TestJoinedSystemViewsLoseNoRows(t *testing.T) {
	s := sessionAfter(t, dialect.SQLServer, "CREATE SCHEMA s",
		`CREATE TABLE a (id int CONSTRAINT pk PRIMARY KEY, n int);
		CREATE TABLE b (id int CONSTRAINT fk REFERENCES a); CREATE TABLE s.b (x int CONSTRAINT ck CHECK (x > 0))`)
	for _, join := range []string{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"} {
		for _, from := range []string{
			"sys.tables t # sys.objects o ON <o.parent_object_id = t.object_id>",
			"sys.objects o # sys.tables t ON <o.parent_object_id = t.object_id>",
			"sys.foreign_keys o # sys.tables t ON <t.object_id = o.referenced_object_id>",
			"sys.indexes o # sys.tables t ON <t.object_id = o.object_id>" +
				" # sys.columns c ON <c.object_id = t.object_id>",
		} {
			for _, filter := range []string{
				" WHERE <t.name = 'a'>", " WHERE <t.name = 'B'>", " WHERE <t.name = 'none'>", " WHERE <o.name = 'fk'>",
				" AND <t.name = 'a'>", " AND <o.name = 'pk'>",
			} {
				form := "SELECT t.object_id, o.name FROM " + strings.ReplaceAll(from, "#", join) + filter
				sql := strings.NewReplacer("<", "", ">", "").Replace(form)
				plain := strings.NewReplacer("<", "IIF(", ">", ", 1, 0) = 1").Replace(form)
				if got, want := sortedRows(s, sql), sortedRows(s, plain); !slices.Equal(got, want) {
					t.Errorf("%s gave %v, want %v", sql, got, want)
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
		SELECT @n = COUNT(*) FROM sys.columns c JOIN sys.tables t ON c.object_id = t.object_id
			LEFT JOIN sys.indexes i ON i.object_id = t.object_id JOIN sys.schemas s ON s.schema_id = t.schema_id
			WHERE t.name = @name AND s.name = 'dbo';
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
