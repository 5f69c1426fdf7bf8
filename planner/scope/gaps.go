package scope

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/builtin"
	"copyinto/planner/catalog"
	"copyinto/planner/types"
	"copyinto/planner/value"
)

// definedKinds are the last words of the kinds that a CREATE gives a name to.
var definedKinds = []string{
	"TABLE", "VIEW", "STREAM", "FUNCTION", "AGGREGATE", "TYPE", "PROCEDURE", "PROC",
	"SEQUENCE", "SYNONYM", "STAGE", "FORMAT", "PIPE", "TASK",
}

// Refuse remembers the name that a CREATE would have defined, had it been supported.
// It ignores text that starts with any other statement.
func (s *Scope) Refuse(text string) {
	const longestKind = 7 // CREATE OR REPLACE LOCAL TEMPORARY SECURE VIEW
	const longestOpening = 16 << 10
	tokens := grammar.Tokens(s.Settings.Dialect, text[:min(len(text), longestOpening)])
	is := func(i int, word string) bool { return i < len(tokens) && strings.EqualFold(tokens[i].Text, word) }
	at := slices.IndexFunc(tokens, func(t grammar.Token) bool {
		return slices.Contains(definedKinds, strings.ToUpper(t.Text))
	})
	if !is(0, "CREATE") || at < 0 || at >= longestKind {
		return
	}
	at++
	if is(at, "IF") {
		at += len([]string{"IF", "NOT", "EXISTS"})
	}
	for is(at+1, ".") {
		at += 2
	}
	if at >= len(tokens) {
		return
	}
	if s.refused == nil {
		s.refused = map[string]bool{}
	}
	s.refused[strings.ToUpper(strings.Trim(tokens[at].Text, `"[]`))] = true
}

// Refused is the error for a name whose definition was not supported, and nil for any other.
func (s *Scope) Refused(parts ...string) *diag.Error {
	if !s.refused[strings.ToUpper(parts[len(parts)-1])] {
		return nil
	}
	return diag.NotSupported.New(strings.Join(parts, ".") + ", whose definition was refused earlier,")
}

// gap is the error for a missing name that the server would have found, and nil for any other.
func (s *Scope) gap(kind catalog.Kind, name catalog.Name, written []string) *diag.Error {
	has := func(class builtin.Class) bool {
		return builtin.Has(s.Settings.Dialect, class, name.Database, name.Schema, name.Object)
	}
	switch {
	case kind == catalog.Database, kind == catalog.Schema:
		return nil
	case kind == catalog.TableKind && (has(builtin.View) || has(builtin.Table)):
		return diag.NotSupported.New(strings.Join(written, "."))
	}
	return s.Refused(written...)
}

// ResolveType gives a declared type, which may be an alias whose definition was refused.
func (s *Scope) ResolveType(spec types.Spec) (value.Type, error) {
	t, err := types.Resolve(s.Settings.Dialect, spec)
	if refusal := s.Refused(spec.Name); err != nil && refusal != nil {
		return t, refusal
	}
	return t, err
}
