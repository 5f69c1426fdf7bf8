package run

import (
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

var errSequenceEnded = &diag.Kind{
	Text: "sequence {1} has no more values",
	TSQL: diag.TSQL{Number: 11728, Level: 16, State: 1, Text: "The sequence object '{1}' has reached its minimum or maximum value. Restart the sequence object to allow new values to be generated."},
}

// provideCounters answers the functions that read identities and sequences, and lets queries
// inspect other programs' tables.
func provideCounters(s *session.Session) {
	s.Scope.Inspect = func(t *catalog.Table) (*catalog.Table, error) { return s.DB.Inspect(t) }
	s.Scope.Provide("NEXTVAL", func(args []value.Value) (value.Value, error) { return nextValue(s, args[0].Text()) })
	s.Scope.Provide("SCOPE_IDENTITY", func([]value.Value) (value.Value, error) { return s.DB.LastIdentity, nil })
	s.Scope.Provide("IDENT_CURRENT", func(args []value.Value) (value.Value, error) {
		return currentIdentity(s, args[0].Text()), nil
	})
}

func nextValue(s *session.Session, written string) (value.Value, error) {
	parts, err := s.Scope.Split(written)
	if err != nil {
		return value.Null, err
	}
	sequence, err := s.Scope.Object(catalog.Sequence, parts...)
	if err != nil {
		return value.Null, err
	}
	n, err := s.DB.Counter(sequence.Sequence).Next()
	if err != nil {
		return value.Null, errSequenceEnded.New(sequence.Name.Object)
	}
	return value.OfInt(n), nil
}

// currentIdentity is NULL for anything but the name of a table that has an identity.
func currentIdentity(s *session.Session, written string) value.Value {
	name, err := s.Scope.ParseName(catalog.TableKind, written)
	if err != nil {
		return value.Null
	}
	t := s.Scope.FindTable(name)
	if t == nil || t.IdentityColumn() < 0 {
		return value.Null
	}
	current, _ := s.DB.Counter(t.Columns[t.IdentityColumn()].Identity).Current()
	return value.OfInt(current)
}
