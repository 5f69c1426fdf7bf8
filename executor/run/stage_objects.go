package run

import (
	"context"
	"errors"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
)

func create(ctx context.Context, s *session.Session, stmt *grammar.CreateObject) (*session.Result, error) {
	base := catalog.Object{Kind: catalog.Kind(stmt.Kind)}
	var inherited map[string]string
	if stmt.Clone != nil {
		original, err := ddl.FindObject(s.Scope, catalog.Kind(stmt.Kind), stmt.Clone)
		if err != nil {
			return nil, err
		}
		base.SQL, base.Details, base.Comment = original.SQL, original.Details, original.Comment
		inherited = s.Credentials[original.ID]
	}
	old := ddl.Replaced(s.Scope, catalog.Kind(stmt.Kind), stmt.Name)
	if stmt.OrAlter && old != nil {
		base = *old
		base.SQL, base.Details, base.Comment = "", nil, ""
	}
	defined, err := snowflakePlanner(s).Define(base, stmt.Options)
	if err != nil {
		return nil, err
	}
	if defined.Credentials == nil {
		defined.Credentials = inherited
	}
	if defined.ID != 0 {
		return replace(s, defined)
	}
	result, err := CreateObject(ctx, s, &stmt.Creation, defined.Object)
	if err == nil {
		keepCredentials(s, defined)
	}
	if err == nil && defined.RefreshOnCreate && defined.ID != 0 {
		err = fillDirectory(ctx, s, defined.Object)
	}
	return result, err
}

// replace stores a changed object under its old ID, so that a stage keeps its files.
func replace(s *session.Session, changed snowflake.Object) (*session.Result, error) {
	if err := Define(s, func() error { return putAltered(s, changed.Object) }); err != nil {
		return nil, err
	}
	keepCredentials(s, changed)
	return s.Status(session.Executed), nil
}

// putAltered stores a changed copy of an object.
func putAltered(s *session.Session, changed *catalog.Object) error {
	changed.Altered = s.Scope.Now
	return s.DB.PutObject(changed)
}

func keepCredentials(s *session.Session, o snowflake.Object) {
	if o.Credentials != nil && o.ID != 0 {
		s.KeepCredentials(o.ID, o.Credentials)
	}
}

func alter(ctx context.Context, s *session.Session, stmt *grammar.AlterObject) (*session.Result, error) {
	object, err := ddl.FindObject(s.Scope, catalog.Kind(stmt.Kind), stmt.Name)
	switch {
	case err != nil && stmt.IfExists:
		return s.Status(session.Executed), nil
	case err != nil:
		return nil, err
	case object.Kind == catalog.Pipe:
		return alterPipe(ctx, s, object, stmt)
	case stmt.Action == "REFRESH" && object.Kind == catalog.Stage:
		return refreshStage(ctx, s, object, stmt.Options)
	case stmt.Action == "UNSET" && len(stmt.Options) == 1 && stmt.Options[0].Name == "COMMENT":
		changed := *object
		changed.Comment = ""
		return replace(s, snowflake.Object{Object: &changed})
	case stmt.Action != "SET":
		return nil, diag.NotSupported.New("ALTER " + string(stmt.Kind) + " ... " + stmt.Action)
	}
	changed, err := snowflakePlanner(s).Define(*object, stmt.Options)
	if err != nil {
		return nil, err
	}
	return replace(s, changed)
}

// dropTemporaryStages deletes the files of the session's temporary stages, and of its temporary tables' stages.
func dropTemporaryStages(ctx context.Context, s *session.Session) error {
	var err error
	for id, o := range s.DB.Catalog.Objects {
		if o.Temporary && o.Kind == catalog.Stage {
			err = errors.Join(err, s.Files.RemoveFolder(ctx, plan.StageFolder(id)))
		}
	}
	for id, t := range s.DB.Catalog.Tables {
		if t.Temporary {
			err = errors.Join(err, s.Files.RemoveFolder(ctx, plan.StageFolder(id)))
		}
	}
	return err
}

// isStaging reports whether a kind of object is one of those that Snowflake loads through.
func isStaging(kind grammar.Kind) bool {
	k := catalog.Kind(kind)
	return k == catalog.Stage || k == catalog.FileFormat || k == catalog.Pipe
}

func snowflakePlanner(s *session.Session) snowflake.Planner {
	return snowflake.Planner{Scope: s.Scope, Credentials: s.Credentials}
}
