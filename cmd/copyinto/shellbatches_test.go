//go:build unix

package main

import "testing"

func TestShellRunsNoPartOfABodyByItself(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	const prompt = "sqlserver> "
	term := w.openShell()
	term.press("", "snowflake> ")
	term.press("CREATE TABLE u (id int); INSERT INTO u VALUES (7);\r", "inserted", "snowflake> ")
	term.press("CREATE PROCEDURE p AS\r", "-> ")
	term.press("SET NOCOUNT ON;\r", "until a line that says GO", "-> ")
	term.press("TRUNCATE TABLE u;\r", "-> ")
	term.press("GO\r", prompt)

	term.press("CREATE PROCEDURE q AS\r", "-> ")
	term.press("PRINT '$(absent)';\r", "not defined", "-> ")
	term.press("TRUNCATE TABLE u;\r", "-> ")
	term.press("GO\r", prompt)
	term.press("EXEC q;\r", "Could not find stored procedure", prompt)

	term.press("IF 1 = 1 PRINT 'then' + 'ce';\r", "-> ")
	term.press("ELSE\r", "-> ")
	term.press("TRUNCATE TABLE u;\r", "-> ")
	term.press("GO\r", "thence", prompt)
	term.press("SELECT id * 6 FROM u;\r", " 42 |", prompt)
	term.press("EXEC p; SELECT CONCAT('left: ', COUNT(*)) FROM u;\r", "left: 0", prompt)
	term.press(keyCtrlD)
	w.expect(term.shell, 0)
}

func TestShellLoadsByTheRulesThatTheLoadShows(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("u.csv", "99999999999\n3.7\n7\n")
	term := w.openShell("--format", "json")
	term.press("", "snowflake> ")
	term.press("CREATE TABLE u (id int);\r", "successfully created", "snowflake> ")
	term.press("BULK INSERT u FROM 'u.csv';\r",
		"created again", "1 row loaded, 2 rejected", "(Msg 4864, 4867)", "sqlserver> ")
	term.press("SELECT NCHAR(155) AS c;\r", `{"c":"\u009b"}`, "sqlserver> ")
	term.press(keyCtrlD)
	w.expect(term.shell, 0)
}

func TestShellRunsNothingTwiceWhenItFindsTheDialect(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	term := w.openShell()
	term.press("", "snowflake> ")
	term.press("CREATE TABLE u (id int);\r", "successfully created", "snowflake> ")
	term.press("INSERT INTO u VALUES (21); SELECT\r", "inserted", "-> ")
	term.press("SUM(id) * 2 FROM dbo.u;\r", " 42 |", "sqlserver> ")
	term.press(keyCtrlD)
	w.expect(term.shell, 0)
}
