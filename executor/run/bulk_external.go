package run

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/tsql"
)

var errExternalExists = &diag.Kind{
	TSQL: diag.TSQL{Number: 46502, Level: 16, State: 1, Text: "Type with name '{1}' already exists."},
}

var errCredentialExists = &diag.Kind{
	TSQL: diag.TSQL{Number: 15530, Level: 16, State: 1, Text: `The credential with name "{1}" already exists.`},
}

func createExternal(_ context.Context, s *session.Session, stmt *grammar.CreateObject) (*session.Result, error) {
	kind := catalog.Kind(stmt.Kind)
	name, err := s.Scope.Qualify(kind, stmt.Name.String())
	if err != nil {
		return nil, err
	}
	var details tsql.External
	if findings := details.Configure(s.Scope, kind, stmt.Options, true); len(findings) > 0 {
		return nil, findings[0]
	}
	return nil, s.DB.Atomic(func() error {
		if s.Scope.FindObject(kind, name) == nil {
			created := catalog.Object{Kind: kind, Name: name, Dialect: s.Scope.Settings.Dialect, Created: s.Scope.Now}
			return putExternal(s, created, details)
		}
		exists := errExternalExists
		if kind == catalog.Credential {
			exists = errCredentialExists
		}
		return exists.New(name.Object).At(stmt.Name.Span()).
			WithHint("DROP or ALTER the " + strings.ToLower(string(kind)) + " instead")
	})
}

func alterExternal(_ context.Context, s *session.Session, stmt *grammar.AlterObject) (*session.Result, error) {
	return nil, s.DB.Atomic(func() error {
		object, err := s.Scope.Object(catalog.Kind(stmt.Kind), stmt.Name.String())
		if err != nil {
			return diag.From(err).At(stmt.Name.Span())
		}
		details := tsql.Details(object)
		if findings := details.Configure(s.Scope, object.Kind, stmt.Options, false); len(findings) > 0 {
			return findings[0]
		}
		return putExternal(s, *object, details)
	})
}

// putExternal puts an object in the catalog, and its secrets in the session only.
func putExternal(s *session.Session, object catalog.Object, details tsql.External) error {
	var err error
	if object.Details, err = json.Marshal(details); err != nil {
		return err
	}
	if err := s.DB.PutObject(&object); err != nil {
		return err
	}
	before, secrets := s.Credentials[object.ID], map[string]string{}
	if object.Kind != catalog.Credential {
		// ALTER of a credential with no SECRET clears it; that of a data source keeps what it does not name.
		maps.Copy(secrets, before)
	}
	maps.Copy(secrets, details.Secrets)
	s.KeepCredentials(object.ID, secrets)
	return nil
}
