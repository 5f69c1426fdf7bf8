package run

import (
	"context"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/snowflake"
)

func createExternalTable(
	ctx context.Context, s *session.Session, stmt *grammar.CreateExternalTable,
) (*session.Result, error) {
	if ddl.RulesOf(s.Scope).HasPolyBase {
		return createTSQLExternalTable(ctx, s, stmt)
	}
	var template []snowflake.TemplateColumn
	if stmt.Template != nil {
		var err error
		if template, err = queryTemplate(ctx, s, stmt.Template); err != nil {
			return nil, err
		}
	}
	table, refresh, err := snowflakePlanner(s).CreateExternalTable(stmt, template)
	if err != nil {
		return nil, err
	}
	return define(s, func() (string, error) {
		status, err := putObject(ctx, s, &stmt.Creation, table)
		if err != nil || table.ID == 0 {
			return status, err
		}
		if refresh {
			_, err = RefreshFiles(ctx, s, table)
		}
		return ddl.Created(catalog.TableKind, table.Name.Object), err
	})
}

func registerFiles(ctx context.Context, s *session.Session, stmt *grammar.RegisterFiles) (*session.Result, error) {
	table, err := ddl.FindObject(s.Scope, catalog.ExternalTable, stmt.Name)
	switch {
	case err != nil && stmt.IfExists:
		return s.Status(session.Executed), nil
	case err != nil:
		return nil, err
	}
	planned, err := snowflakePlanner(s).RegisterFiles(table, stmt)
	if err != nil {
		return nil, err
	}
	return registerAndReport(ctx, s, planned)
}

func setExternalTable(s *session.Session, stmt *grammar.AlterObject) (*session.Result, error) {
	return define(s, func() (string, error) {
		table, err := ddl.FindObject(s.Scope, catalog.ExternalTable, stmt.Name)
		switch {
		case err != nil && stmt.IfExists:
			return session.Executed, nil
		case err != nil:
			return "", err
		case stmt.Action != "SET":
			return "", diag.NotSupported.New("ALTER EXTERNAL TABLE ... " + stmt.Action)
		}
		changed, err := snowflakePlanner(s).SetExternalTable(*table, stmt.Options)
		if err != nil {
			return "", err
		}
		return session.Executed, putAltered(s, changed)
	})
}

// externalTableNamed returns nil unless the name is an external table's, which no temporary table hides.
func externalTableNamed(s *session.Session, written *grammar.Name) *catalog.Object {
	_, object := s.Scope.FindRelation(s.Scope.Parts(written)...) // the statement itself reports a wrong name
	if object == nil || object.Kind != catalog.ExternalTable {
		return nil
	}
	return object
}

// alterExternalTable is ALTER TABLE, which changes an external table's columns too.
func alterExternalTable(s *session.Session, table *catalog.Object, stmt *grammar.AlterTable) error {
	if table.IsPolyBase() && stmt.RenameTo == nil {
		return errFixedTable.New(table.Name.Object).WithHint("drop it and create it again")
	}
	if stmt.RenameTo != nil {
		to, err := ddl.Name(s.Scope, catalog.TableKind, stmt.RenameTo)
		if err != nil {
			return err
		}
		return renameObject(s, table, to)
	}
	changed, err := snowflakePlanner(s).AlterExternalTable(*table, stmt)
	if err != nil {
		return err
	}
	return putAltered(s, changed)
}
