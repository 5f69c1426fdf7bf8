package run

import (
	"copyinto/executor/session"
	"copyinto/planner/plan"
	"copyinto/planner/tsql"
)

// unseenFiles takes every data file to be there, and reads none.
// A format file belongs to its script, and is read if it can be.
type unseenFiles struct{ real tsql.Files }

func (unseenFiles) Require(*plan.Load, plan.Location) error { return nil }

func (unseenFiles) Head(*plan.Load) ([]byte, error) { return nil, session.ErrUnknowable.New() }

func (unseenFiles) Describe(*plan.Load) error { return session.ErrUnknowable.New() }

func (u unseenFiles) FormatFile(location plan.Location) (string, error) {
	text, err := u.real.FormatFile(location)
	if err != nil {
		return "", session.ErrUnknowable.New()
	}
	return text, nil
}
