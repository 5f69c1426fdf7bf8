package ddl

import (
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/scope"
)

var errOtherKind = &diag.Kind{
	Presence:  diag.TakenName,
	Text:      "{1} already exists, as a {2}",
	Snowflake: diag.Compilation(1998, "42710", "Object '{1}' already exists as {2}"),
	TSQL: diag.TSQL{Number: 2714, Level: 16, State: 6,
		Text: "There is already an object named '{1}' in the database.", Reach: diag.ReachBatch},
}

// Name completes a written name, for an object that need not exist.
func Name(sc *scope.Scope, kind catalog.Kind, written *grammar.Name) (catalog.Name, error) {
	name, err := sc.Qualify(kind, sc.Parts(written)...)
	return name, query.At(err, written)
}

// FindTable returns the table of a written name.
func FindTable(sc *scope.Scope, written *grammar.Name) (*catalog.Table, error) {
	t, err := sc.Table(sc.Parts(written)...)
	return t, query.At(err, written)
}

// FindObject returns the object of a written name.
func FindObject(sc *scope.Scope, kind catalog.Kind, written *grammar.Name) (*catalog.Object, error) {
	o, err := sc.Object(kind, sc.Parts(written)...)
	return o, query.At(err, written)
}

// Replaced returns the object that a CREATE would replace, or nil. A bad name is left for that statement to report.
func Replaced(sc *scope.Scope, kind catalog.Kind, written *grammar.Name) *catalog.Object {
	name, err := sc.Qualify(kind, sc.Parts(written)...)
	if err != nil {
		return nil
	}
	return sc.FindObject(kind, name)
}

// Missing is the error for an object that does not exist, where T-SQL has a wording for the statement.
// In it {1} is the kind, {2} the name as written and {5} its last part.
func Missing(sc *scope.Scope, kind catalog.Kind, written *grammar.Name, tsql diag.TSQL) *diag.Error {
	if _, err := Name(sc, kind, written); err != nil {
		return diag.From(err)
	}
	err := sc.NotFound(kind, sc.Parts(written)...).At(written.Span())
	if diag.NotSupported.Is(err) {
		return err
	}
	reworded := *err.Kind
	reworded.TSQL = tsql
	err.Kind, err.Args = &reworded, append(err.Args, written.Last().Text)
	return err
}

// Existing returns the object that has a name, or nil. It does not follow synonyms.
func Existing(sc *scope.Scope, kind catalog.Kind, name catalog.Name) *catalog.Object {
	d := sc.Settings.Dialect
	o := sc.Catalog.Object(d, kind, name)
	if o == nil && isFixed(sc, kind, name) {
		return &catalog.Object{Kind: kind, Name: name, Dialect: d}
	}
	return o
}

// CheckOtherKinds refuses a name that an object of another kind has.
func CheckOtherKinds(sc *scope.Scope, kind catalog.Kind, name catalog.Name) error {
	d, shares, holder := sc.Settings.Dialect, false, catalog.Kind("")
	for _, other := range RulesOf(sc).SharingNames {
		switch {
		case other == kind:
			shares = true
		case other == catalog.TableKind && sc.Catalog.PermanentTable(d, name) != nil:
			holder = other
		case sc.Catalog.Object(d, other, name) != nil:
			holder = other
		}
	}
	if shares && holder != "" {
		return errOtherKind.New(name.Object, string(holder))
	}
	return nil
}

func isGlobal(t *catalog.Table) bool { return strings.HasPrefix(t.Name.Object, "##") }

// Rivals returns the tables whose name a new one would take. A temporary table may hide a permanent one, and a
// procedure's #temp table its caller's. A permanent table that replaces takes the place of a temporary one too.
func Rivals(sc *scope.Scope, t *catalog.Table, replacing bool) []*catalog.Table {
	d := sc.Settings.Dialect
	name := t.NameIn(d)
	var rivals []*catalog.Table
	if permanent := sc.Catalog.PermanentTable(d, name); permanent != nil && !t.Temporary {
		rivals = append(rivals, permanent)
	}
	if visible := sc.Catalog.Table(d, name); visible != nil && visible.Temporary && (t.Temporary || replacing) {
		if ofCaller := sc.IsLocal(name) && !isGlobal(visible) && visible.Frame != t.Frame; !ofCaller {
			rivals = append(rivals, visible)
		}
	}
	return rivals
}
