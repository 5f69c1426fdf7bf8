package run

import (
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/snowflake"
)

// RouteStage returns the action for a statement of this package, and nil for any other.
// DROP and RENAME are the same for every kind of object, and are not here.
func RouteStage(stmt grammar.Statement) session.Action {
	switch stmt := stmt.(type) {
	case *grammar.CopyInto:
		return session.Bind(copyInto, stmt)
	case *grammar.Unload:
		return session.Bind(unload, stmt)
	case *grammar.Put:
		return session.Bind(put, stmt)
	case *grammar.Get:
		return session.Bind(get, stmt)
	case *grammar.List:
		return session.Bind(listFiles, stmt)
	case *grammar.Remove:
		return session.Bind(remove, stmt)
	case *grammar.CreatePipe:
		return session.Bind(createPipe, stmt)
	case *grammar.CreateTable:
		if stmt.Template != nil {
			return session.Bind(createFromTemplate, stmt)
		}
	case *grammar.CreateObject:
		if isOurs(stmt.Kind) {
			return session.Bind(create, stmt)
		}
	case *grammar.AlterObject:
		if isOurs(stmt.Kind) && stmt.Action != "" {
			return session.Bind(alter, stmt)
		}
	case *grammar.Describe:
		if isOurs(stmt.Kind) || describesTableStage(stmt) {
			return session.Bind(describeStaging, stmt)
		}
	case *grammar.Show:
		if listings[stmt.Kind].kind != "" {
			return session.Bind(showStaging, stmt)
		}
	}
	return nil
}

func isOurs(kind grammar.Kind) bool {
	k := catalog.Kind(kind)
	return k == catalog.Stage || k == catalog.FileFormat || k == catalog.Pipe
}

func snowflakePlanner(s *session.Session) snowflake.Planner {
	return snowflake.Planner{Scope: s.Scope, Credentials: s.Credentials}
}
