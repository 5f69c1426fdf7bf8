package run

import (
	"context"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
)

func createType(ctx context.Context, s *session.Session, stmt *grammar.CreateType) (*session.Result, error) {
	defined, err := ddl.UserType(s.Scope, stmt)
	if err != nil {
		return nil, err
	}
	return CreateObject(ctx, s, &stmt.Creation, defined)
}

var errNullType = diag.ServerKind(15085, 1, diag.ReachStatement,
	"Usage: sp_addtype name, 'data type' [,'NULL' | 'NOT NULL']")

// addType is sp_addtype.
func addType(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, "@typename", "@phystype", "@nulltype", "@owner")
	if err != nil {
		return nil, err
	}
	alias := &grammar.CreateType{Creation: grammar.Creation{Name: inDefaultSchema(s, args[0])}}
	switch strings.ToUpper(args[2]) {
	case "", "NULL":
	case "NOT NULL", "NONULL":
		alias.NotNull = true
	default:
		return nil, errNullType.New()
	}
	if alias.From, err = grammar.ParseType(s.Dialect(), args[1]); err != nil || args[0] == "" {
		return nil, errNullType.New()
	}
	if _, err := createType(ctx, s, alias); err != nil {
		// Its place would be in the argument's text.
		refusal := diag.From(err)
		refusal.Span = stmt.Span()
		return nil, refusal
	}
	return nil, nil
}

// dropType is sp_droptype.
func dropType(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, "@typename")
	if err != nil {
		return nil, err
	}
	names := []*grammar.Name{inDefaultSchema(s, args[0])}
	return drop(ctx, s, &grammar.Drop{Kind: grammar.Kind(catalog.Type), Names: names})
}

func inDefaultSchema(s *session.Session, name string) *grammar.Name {
	return &grammar.Name{Parts: []grammar.Ident{{Text: catalog.Home[s.Dialect()].Schema}, {Text: name}}}
}

// DeclareTable makes a table variable of a table type in the running frame. It starts with the rows of
// another variable of that type, unless that is nil.
func DeclareTable(ctx context.Context, s *session.Session, name string, of *catalog.Object, from *catalog.Table) error {
	full, err := s.Scope.Qualify(catalog.TableKind, name)
	if err != nil {
		return err
	}
	t := &catalog.Table{Name: full, Dialect: of.Dialect, Temporary: true, Frame: s.Scope.Frame, OfType: of.ID}
	t.Copy(of.Shape)
	return s.DB.Atomic(func() error {
		if err := s.DB.CreateTable(t); err != nil || from == nil {
			return err
		}
		return cloneRows(ctx, s, from, t)
	})
}
