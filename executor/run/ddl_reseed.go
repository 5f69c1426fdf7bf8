package run

import (
	"context"
	"strconv"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

var (
	errNoTableToCheck = &diag.Kind{
		Presence: diag.AbsentObject,
		Text:     "table {1} does not exist",
		TSQL: diag.TSQL{
			Number: 2501, Level: 16, State: 45,
			Text: `Cannot find a table or object with the name "{1}". Check the system catalog.`,
		},
	}
	errNoIdentity = &diag.Kind{
		Text: "table {1} has no identity column",
		TSQL: diag.TSQL{Number: 7997, Level: 16, State: 1, Text: "'{1}' does not contain an identity column."},
	}
	errNullSeed = &diag.Kind{
		Text: "the new identity value is NULL",
		TSQL: diag.TSQL{Number: 2560, Level: 16, State: 9, Text: "Parameter 3 is incorrect for this DBCC statement."},
	}
)

func checkIdentity(ctx context.Context, s *session.Session, stmt *grammar.CheckIdent) (*session.Result, error) {
	return nil, Define(s, func() error {
		t, err := tableToCheck(s, stmt)
		if err != nil {
			return err
		}
		column := &t.Columns[t.IdentityColumn()]
		report := "Checking identity information: current identity value '" +
			shownIdentity(s.DB.Counter(column.Identity).Current()) + "'"
		if stmt.Seed != nil {
			err = reseed(s, t, stmt.Seed)
		} else {
			var furthest string
			furthest, err = passRows(ctx, s, t, bool(stmt.NoReseed))
			report += ", current column value '" + furthest + "'"
		}
		if err == nil && !stmt.Quiet {
			s.Out.Print(report + ".")
			s.Out.Print(consoleCompleted)
		}
		return err
	})
}

func shownIdentity(n int64, exists bool) string {
	if !exists {
		return "NULL"
	}
	return strconv.FormatInt(n, 10)
}

func tableToCheck(s *session.Session, stmt *grammar.CheckIdent) (*catalog.Table, error) {
	parts, err := nameToCheck(s, stmt)
	if err != nil {
		return nil, err
	}
	t, err := namedTable(s, parts)
	switch {
	case err != nil:
		return nil, err
	case t.IdentityColumn() < 0:
		return nil, errNoIdentity.New(t.Name.Object)
	}
	return t, nil
}

func nameToCheck(s *session.Session, stmt *grammar.CheckIdent) ([]string, error) {
	if stmt.Table != nil {
		return s.Scope.Parts(stmt.Table), nil
	}
	name, err := query.Constant(s.Scope, stmt.TableText)
	if err != nil {
		return nil, err
	}
	return s.Scope.Split(name.Value.Text())
}

// reseed makes the seed the next value of a table that has had no rows since it was made or
// truncated, and otherwise the latest.
func reseed(s *session.Session, t *catalog.Table, written grammar.Expr) error {
	t = t.Clone()
	column := &t.Columns[t.IdentityColumn()]
	seed, err := ddl.Constant(s.Scope, written, column.Type, convert.Assign)
	switch {
	case err != nil:
		return err
	case seed.Class() != value.IntClass:
		return errNullSeed.New().At(written.Span())
	}
	old := column.Identity
	_, used := s.DB.Counter(old).Current()
	column.Identity = &catalog.Identity{Start: old.Start, Step: old.Step, Shift: seed.Int() - old.Start}
	if err := s.DB.PutTable(t); err != nil {
		return err
	}
	if used {
		s.DB.Counter(column.Identity).Pass(seed.Int())
	}
	return nil
}

// passRows finds the furthest identity value in a table and, unless it is only to look, moves the counter on to it.
func passRows(ctx context.Context, s *session.Session, t *catalog.Table, onlyLook bool) (shown string, err error) {
	column, extreme := &t.Columns[t.IdentityColumn()], "max"
	if column.Identity.Step < 0 {
		extreme = "min"
	}
	row, err := s.DB.Row(ctx, "SELECT "+extreme+"("+column.SQL("t")+") FROM "+t.SQL()+" t")
	if err != nil {
		return "", err
	}
	exists := row[0].Class() == value.IntClass
	if exists && !onlyLook {
		s.DB.Counter(column.Identity).Pass(row[0].Int())
	}
	return shownIdentity(row[0].Int(), exists), nil
}
