package run

import (
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// The faults of a call. The first argument is the procedure's name.
var (
	ErrMissingArgument = &diag.Kind{
		Text: "procedure {1} needs a value for {2}",
		TSQL: diag.Server(201, 4, diag.ReachStatement,
			"Procedure or function '{1}' expects parameter '{2}', which was not supplied."),
	}
	ErrSurplusArguments = &diag.Kind{
		Text: "procedure {1} is given too many arguments",
		TSQL: diag.Server(8144, 2, diag.ReachStatement, "Procedure or function {1} has too many arguments specified."),
	}
	errNoParameter = &diag.Kind{
		Text: "procedure {1} has no parameter {2}",
		TSQL: diag.Server(8145, 2, diag.ReachStatement, "{2} is not a parameter for procedure {1}."),
	}
	errRepeatedArgument = &diag.Kind{
		Text: "procedure {1} is given {2} twice",
		TSQL: diag.Server(8143, 1, diag.ReachStatement, "Parameter '{2}' was supplied multiple times."),
	}
	errNotOutput = diag.ServerKind(8162, 2, diag.ReachStatement,
		`The formal parameter "{2}" was not declared as an OUTPUT parameter, but the actual parameter passed in requested output.`)
)

// Parameter is what a procedure declares.
type Parameter struct {
	Name             string
	Optional, Output bool
}

// Passed is how a call gives an argument. Name is "" for one that goes by its place.
type Passed struct {
	Name string
	// Default is the keyword DEFAULT.
	Default, Output bool
}

// Match gives the index of each parameter's argument, or -1 where it takes its default.
// It is the one rule for the user's procedures and the server's.
func Match(procedure string, parameters []Parameter, args []Passed) ([]int, error) {
	if len(args) > len(parameters) {
		return nil, ErrSurplusArguments.New(procedure)
	}
	matched := slices.Repeat([]int{-1}, len(parameters))
	for n, arg := range args {
		i := n
		isNamed := func(p Parameter) bool { return strings.EqualFold(p.Name, arg.Name) }
		if arg.Name != "" && !isNamed(parameters[n]) { // drivers name thousands, in order
			i = slices.IndexFunc(parameters, isNamed)
		}
		switch {
		case i < 0:
			return nil, errNoParameter.New(procedure, arg.Name)
		case matched[i] >= 0:
			return nil, errRepeatedArgument.New(procedure, parameters[i].Name)
		case arg.Output && !parameters[i].Output:
			return nil, errNotOutput.New(procedure, parameters[i].Name)
		case !arg.Default:
			matched[i] = n
		}
	}
	for i, p := range parameters {
		if matched[i] < 0 && !p.Optional {
			return nil, ErrMissingArgument.New(procedure, p.Name)
		}
	}
	return matched, nil
}

// Arguments gives a system procedure a value for each of its parameters, of which the first few are needed.
// One that is left out is NULL.
func Arguments(s *session.Session, stmt *grammar.Exec, needed int, names ...string) ([]scope.Datum, error) {
	parameters := make([]Parameter, len(names))
	for i, name := range names {
		parameters[i] = Parameter{Name: name, Optional: i >= needed, Output: true}
	}
	passed := make([]Passed, len(stmt.Args))
	for i, arg := range stmt.Args {
		_, passed[i].Default = arg.Value.(*grammar.Default)
		if arg.Name != nil {
			passed[i].Name = arg.Name.Name
		}
	}
	matched, err := Match(stmt.Procedure.Last().Text, parameters, passed)
	if err != nil {
		return nil, err
	}
	values := make([]scope.Datum, len(names))
	for i, n := range matched {
		if n < 0 {
			continue
		}
		if word, isBare := stmt.Args[n].Value.(*grammar.ColumnRef); isBare {
			values[i] = scope.Datum{Type: types.Of(s.Dialect()).Text, Value: value.OfText(word.Name.String())}
		} else if values[i], err = query.Constant(s.Scope, stmt.Args[n].Value); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// TextArguments is Arguments as text, with "" for NULL.
func TextArguments(s *session.Session, stmt *grammar.Exec, needed int, names ...string) ([]string, error) {
	values, err := Arguments(s, stmt, needed, names...)
	texts := make([]string, len(values))
	for i, d := range values {
		if !d.Value.IsNull() {
			texts[i] = string(convert.Display(d.Type, s.Scope.Settings)(nil, d.Value))
		}
	}
	return texts, err
}
