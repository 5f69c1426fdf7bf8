package run

import (
	"context"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/noeffect"
)

type systemProcedure func(context.Context, *session.Session, *grammar.Exec) (*session.Result, error)

// systemProcedureOf returns nil for a procedure that is not known.
func systemProcedureOf(stmt *grammar.Exec) systemProcedure {
	if stmt.Procedure == nil || len(stmt.Procedure.Parts) == 0 {
		return nil
	}
	switch name := strings.ToLower(stmt.Procedure.Last().Text); {
	case name == "sp_rename":
		return rename
	case name == "sp_addtype":
		return addType
	case name == "sp_droptype":
		return dropType
	case name == "sp_addextendedproperty", name == "sp_updateextendedproperty", name == "sp_dropextendedproperty":
		return changeLabel
	case name == "sp_send_dbmail":
		return showDatabaseMail
	case name == "sp_configure":
		return configure
	case name == "sp_dboption":
		return setDatabaseOption
	case noeffect.SystemProcedures.Ignores(name):
		return func(context.Context, *session.Session, *grammar.Exec) (*session.Result, error) { return nil, nil }
	}
	return nil
}

var errArguments = &diag.Kind{Text: "{1} takes {2}"}

func configure(_ context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, "@configname", "@configvalue")
	if err != nil {
		return nil, err
	}
	return nil, setServerOption(args[0], args[1])
}

func setDatabaseOption(_ context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, "@dbname", "@optname", "@optvalue")
	if err != nil {
		return nil, err
	}
	return nil, setServerOption(args[1], args[2])
}

func setServerOption(name, setting string) error {
	switch {
	case setting == "":
		return diag.NotSupported.New("listing the server's options")
	case !noeffect.ServerOptions.Ignores(name):
		return diag.NotSupported.New("the option '" + name + "'")
	}
	return nil
}

func rename(ctx context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, "@objname", "@newname", "@objtype")
	if err != nil {
		return nil, err
	}
	if args[0] == "" || args[1] == "" {
		return nil, errArguments.New("sp_rename", "@objname, @newname and, if need be, @objtype")
	}
	return nil, renameByProcedure(ctx, s, args[0], args[1], args[2])
}
