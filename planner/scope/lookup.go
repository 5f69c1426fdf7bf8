package scope

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

// The arguments of these kinds are the kind in lower case, the name as written,
// Snowflake's word for the kind, and the name as Snowflake shows it.
var (
	// ErrNoTable is a table or view that does not exist.
	ErrNoTable = &diag.Kind{
		Presence:  diag.AbsentObject,
		Text:      "{1} {2} does not exist",
		Snowflake: diag.Snowflake{Code: 2003, State: "42S02", Text: snowflakeMissing},
		TSQL: diag.TSQL{Number: 208, Level: 16, State: 1,
			Text: "Invalid object name '{2}'.", Reach: diag.ReachScope},
	}
	// errNoObject is any other object that does not exist.
	errNoObject = &diag.Kind{
		Presence:  diag.AbsentObject,
		Text:      "{1} {2} does not exist",
		Snowflake: diag.Snowflake{Code: 2003, State: "02000", Text: snowflakeMissing},
		TSQL: diag.TSQL{Number: 208, Level: 16, State: 1,
			Text: "Invalid object name '{2}'.", Reach: diag.ReachScope},
	}
	// ErrReadOnly is an external table in the place of one that has rows of its own. It takes the name alone.
	ErrReadOnly = &diag.Kind{
		Text:      "{1} is an external table, which has no rows of its own",
		Snowflake: diag.Snowflake{Text: "SQL compilation error:\nOperation not supported on external table '{1}'."},
		TSQL:      diag.Server(46519, 16, diag.ReachScope, "DML Operations are not supported with external tables."),
	}
	errNoTableVariable = &diag.Kind{
		Text: "table variable {2} is not declared",
		TSQL: diag.TSQL{Number: 1087, Level: 15, State: 2,
			Text: `Must declare the table variable "{2}".`, Reach: diag.ReachScope},
	}
)

const snowflakeMissing = "SQL compilation error:\n{3} '{4}' does not exist or not authorized."

// These kinds take the kind in lower case, and the name's last part.
var (
	// errExists is a name that is taken.
	errExists = &diag.Kind{
		Presence:  diag.TakenName,
		Text:      "{1} {2} already exists",
		Snowflake: snowflakeExists,
		TSQL: diag.TSQL{Number: 2714, Level: 16, State: 6,
			Text: "There is already an object named '{2}' in the database.", Reach: diag.ReachBatch},
	}
	errDatabaseExists = &diag.Kind{
		Presence:  diag.TakenName,
		Text:      "{1} {2} already exists",
		Snowflake: snowflakeExists,
		TSQL: diag.TSQL{Number: 1801, Level: 16, State: 3,
			Text: "Database '{2}' already exists. Choose a different database name."},
	}
	snowflakeExists = diag.Compilation(2002, "42710", "Object '{2}' already exists.")
)

// FindTable returns the table that the statement can see under this name, or nil.
func (s *Scope) FindTable(name catalog.Name) *catalog.Table {
	if s.Function != nil {
		if own := s.Function.Tables[strings.ToUpper(name.Object)]; own != nil {
			return own.Table
		}
	}
	t := s.Catalog.Table(s.Settings.Dialect, name)
	if t == nil {
		t = s.Catalog.Table(s.Settings.Dialect, s.BehindSynonym(name))
	}
	if t != nil && t.IsVariable() && t.Frame != s.Frame {
		return nil
	}
	return t
}

// FindObject returns the object of this kind and name, or nil.
func (s *Scope) FindObject(kind catalog.Kind, name catalog.Name) *catalog.Object {
	if kind == catalog.View || kind == catalog.Procedure {
		name = s.BehindSynonym(name)
	}
	return s.Catalog.Object(s.Settings.Dialect, kind, name)
}

// BehindSynonym gives what a name stands for, which is itself unless it is a synonym's.
func (s *Scope) BehindSynonym(name catalog.Name) catalog.Name {
	if synonym := s.Catalog.Object(s.Settings.Dialect, catalog.Synonym, name); synonym != nil {
		return synonym.Target
	}
	return name
}

// Table returns the table that folded parts name, or the vendor's error.
func (s *Scope) Table(parts ...string) (*catalog.Table, error) {
	name, err := s.qualifyRelation(parts)
	if err != nil {
		return nil, err
	}
	if t := s.FindTable(name); t != nil {
		return t, nil
	}
	missing := s.NotFound(catalog.TableKind, parts...)
	if s.FindObject(catalog.View, name) != nil {
		missing.Hint = s.Spell(name) + " is a view: name a table"
	}
	return nil, missing
}

// Object returns the object that folded parts name, or the vendor's error.
func (s *Scope) Object(kind catalog.Kind, parts ...string) (*catalog.Object, error) {
	name, err := s.Qualify(kind, parts...)
	if err != nil {
		return nil, err
	}
	if o := s.FindObject(kind, name); o != nil {
		return o, nil
	}
	return nil, s.NotFound(kind, parts...)
}

// Relation returns either the table or the view that folded parts name, or the vendor's error.
func (s *Scope) Relation(parts ...string) (*catalog.Table, *catalog.Object, error) {
	name, err := s.qualifyRelation(parts)
	if err != nil {
		return nil, nil, err
	}
	if t, view := s.findRelation(name); t != nil || view != nil {
		return t, view, nil
	}
	missing := s.NotFound(catalog.TableKind, parts...)
	if ErrNoTable.Is(missing) {
		missing.Args[2] = "Object"
	}
	return nil, nil, missing
}

// FindRelation is Relation where a missing name is no error, and so needs no search of the catalog for a hint.
func (s *Scope) FindRelation(parts ...string) (*catalog.Table, *catalog.Object) {
	name, err := s.qualifyRelation(parts)
	if err != nil {
		return nil, nil
	}
	return s.findRelation(name)
}

func (s *Scope) findRelation(name catalog.Name) (*catalog.Table, *catalog.Object) {
	if t := s.FindTable(name); t != nil {
		return t, nil
	}
	if view := s.FindObject(catalog.View, name); view != nil {
		return nil, view
	}
	return nil, s.FindObject(catalog.ExternalTable, name)
}

// Readable is Relation for a query, which will read the table's rows. It gives a stream in place of a view. For any
// other name it gives nothing, as FindRelation does.
func (s *Scope) Readable(parts ...string) (*catalog.Table, *catalog.Object, error) {
	name, err := s.qualifyRelation(parts)
	if err != nil {
		return nil, nil, nil //nolint:nilerr // Relation reports a bad name
	}
	t, view := s.findRelation(name)
	switch {
	case t != nil && s.Inspect != nil:
		t, err = s.Inspect(t)
	case t == nil && view == nil:
		view = s.FindObject(catalog.Stream, name)
	}
	return t, view, err
}

func (s *Scope) qualifyRelation(parts []string) (catalog.Name, error) {
	name, err := s.Qualify(catalog.TableKind, parts...)
	if len(parts) == 1 && s.ModuleSchema != "" {
		own := catalog.Name{Database: name.Database, Schema: s.ModuleSchema, Object: name.Object}
		if s.FindTable(own) != nil || s.FindObject(catalog.View, own) != nil ||
			s.FindObject(catalog.ExternalTable, own) != nil {
			return own, err
		}
	}
	return name, err
}

// NotFound is the vendor's error for a name that nothing of this kind has, with the nearest name that something has.
func (s *Scope) NotFound(kind catalog.Kind, parts ...string) *diag.Error {
	written := strings.Join(parts, ".")
	name, err := s.Qualify(kind, parts...)
	if err != nil {
		return diag.From(err)
	}
	if gap := s.gap(kind, name, parts); gap != nil {
		return gap
	}
	if kind == catalog.TableKind && s.FindObject(catalog.ExternalTable, name) != nil {
		return ErrReadOnly.New(name.Object)
	}
	cause, shown := errNoObject, name.String()
	switch {
	case kind == catalog.TableKind && s.IsLocal(name) && name.Object[0] == '@' && !s.isOfUnknownType(name.Object):
		cause = errNoTableVariable
	case kind == catalog.TableKind:
		cause = ErrNoTable
	}
	if len(parts) == 1 && (kind == catalog.TableKind || kind == catalog.FileFormat) {
		shown = written
	}
	return cause.New(strings.ToLower(string(kind)), written, Noun(kind), shown).WithHint(s.suggest(kind, name))
}

// isOfUnknownType reports whether a variable is declared, with a type that may be a table's for all that is known.
func (s *Scope) isOfUnknownType(variable string) bool {
	if s.Variables == nil {
		return false
	}
	held, declared := s.Variables.Lookup(variable)
	return declared && held.Type.Kind == value.Unknown
}

// Exists is the vendor's error for a name that is taken.
func Exists(kind catalog.Kind, name catalog.Name) *diag.Error {
	cause := errExists
	if kind == catalog.Database {
		cause = errDatabaseExists
	}
	return cause.New(strings.ToLower(string(kind)), name.Last())
}

// Noun is a kind as it opens a sentence, such as "File format".
func Noun(kind catalog.Kind) string { return string(kind[:1]) + strings.ToLower(string(kind[1:])) }

// suggest compares last parts only, so that the right name in another schema is found.
func (s *Scope) suggest(kind catalog.Kind, missing catalog.Name) string {
	var names []catalog.Name
	if kind == catalog.TableKind {
		for _, t := range s.Catalog.AllTables() {
			if !t.IsVariable() || t.Frame == s.Frame {
				names = append(names, t.NameIn(s.Settings.Dialect))
			}
		}
		kind = catalog.View
	}
	for _, o := range s.Catalog.AllObjects(kind) {
		names = append(names, o.NameIn(s.Settings.Dialect))
	}
	known := make([]string, len(names))
	for i, name := range names {
		known[i] = name.Last()
	}
	meant, nearest := diag.Nearest(missing.Last(), known), ""
	for _, name := range names {
		if name.Last() != meant {
			continue
		}
		if spelled := s.Spell(name); nearest == "" || len(spelled) < len(nearest) {
			nearest = spelled
		}
	}
	if nearest == "" {
		return ""
	}
	return "did you mean " + nearest + "?"
}
