package script

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// variable holds a value, or in Snowflake a cursor, a result set or an exception.
type variable struct {
	scope.Datum
	cursor    *cursor
	isSet     bool
	set       *resultSet
	exception *exception
	// carries is the error that the value tells of, if any.
	carries *failure
	// lostLoad is set while the value is NULL because a part of a load's text was.
	lostLoad bool
	// refusal is set when T-SQL declares it with something that is not supported.
	refusal error
	// built has room after the text, if that was last appended to.
	built *strings.Builder
}

// variables are found by key.
type variables map[string]*variable

// variableStore finds and sets variables. It holds the session's own, and the frames hold the rest.
type variableStore struct {
	onSession
	stack  *callStack
	values *converter
	// ofSession are Snowflake's $ variables.
	ofSession variables
}

func key(name string) string { return strings.ToUpper(strings.TrimPrefix(name, ":")) }

func (f *frame) find(name string) *variable {
	name = key(name)
	for _, own := range slices.Backward(f.scopes) {
		if v := own[name]; v != nil {
			return v
		}
	}
	return nil
}

func (f *frame) isDeclared(name string) bool { return f.find(name) != nil }

func (vs *variableStore) named(name string, at grammar.Node) (*variable, error) {
	if v := vs.stack.frame.find(name); v != nil {
		return v, nil
	}
	return nil, vs.undefined(name).At(at.Span())
}

func (vs *variableStore) undefined(name string) *diag.Error {
	if strings.HasPrefix(name, "$") {
		return errNoSessionVariable.New(key(name)).
			WithHint(diag.DidYouMean(name, slices.Collect(maps.Keys(vs.session()))))
	}
	if vs.language().foldsVariables {
		name = key(name)
	}
	return errNoVariable.New(name)
}

// add puts a variable in the innermost scope.
func (f *frame) add(name string, v *variable) {
	if len(f.scopes) == 0 {
		f.scopes = []variables{nil}
	}
	own := &f.scopes[len(f.scopes)-1]
	if *own == nil {
		*own = variables{}
	}
	(*own)[key(name)] = v
}

// Lookup implements scope.Variables.
func (in *Interpreter) Lookup(name string) (scope.Datum, bool) { return in.lookup(name, false) }

// bareNames are the variables as Snowflake Scripting's own expressions see them, where a name needs no colon.
type bareNames struct{ in *Interpreter }

// Lookup implements scope.Variables.
func (b bareNames) Lookup(name string) (scope.Datum, bool) { return b.in.lookup(name, true) }

func (in *Interpreter) lookup(name string, bare bool) (scope.Datum, bool) {
	var v *variable
	switch {
	case strings.HasPrefix(name, "@@"):
		return in.systemValue(key(name))
	case strings.HasPrefix(name, "$"):
		v = in.variables.session()[key(name)]
	case strings.HasPrefix(name, "@"), strings.HasPrefix(name, ":"), bare:
		v = in.frame.find(name)
		if v == nil && in.frame.scripting {
			return in.scriptingValue(key(name))
		}
	}
	if v == nil || v.cursor != nil || v.isSet || v.exception != nil {
		return scope.Datum{}, false
	}
	if v.carries != nil {
		in.consulted = v.carries
	}
	if v.Type.Kind == value.Text && grammar.IsSecret(name, v.Value.Text()) {
		in.s.Secrets.Remember(v.Value.Text())
	}
	return v.Datum, true
}

// session gives the $ variables that the running frame sees.
func (vs *variableStore) session() variables {
	if f := vs.stack.frame.background(); f != nil {
		return f.ownSession
	}
	return vs.ofSession
}

// set converts a value to the variable's type.
func (vs *variableStore) set(v *variable, d scope.Datum) error {
	if v.refusal != nil {
		return v.refusal
	}
	d, err := vs.values.convert(d, v.Type)
	if err == nil {
		v.Value, v.carries, v.lostLoad = d.Value.Clone(), vs.stack.blame(), false
	}
	return err
}

// setFromRow sets Snowflake variables from a result's only row, or to NULL when it has none.
func (vs *variableStore) setFromRow(targets []*variable, set *resultSet) error {
	if len(set.columns) != len(targets) {
		return errValueCount.New(strconv.Itoa(len(set.columns)), strconv.Itoa(len(targets)))
	}
	row, err := set.only()
	if err != nil {
		return err
	}
	return vs.setEach(targets, set, row)
}

func (vs *variableStore) setEach(targets []*variable, set *resultSet, row []value.Value) error {
	for i, v := range targets {
		if err := vs.set(v, scope.Datum{Type: set.columns[i].Type, Value: row[i]}); err != nil {
			return err
		}
	}
	return nil
}

func (vs *variableStore) unset(stmt *grammar.UnsetVariables) (*session.Result, error) {
	for _, name := range stmt.Names {
		delete(vs.session(), "$"+key(name.Text))
	}
	return vs.s.Status(session.Executed), nil
}

func (vs *variableStore) show() (*session.Result, error) {
	text := types.Of(vs.dialect()).Text
	var data [][]value.Value
	for _, name := range slices.Sorted(maps.Keys(vs.session())) {
		v := vs.session()[name]
		shown, err := vs.values.convert(v.Datum, text)
		if err != nil {
			return nil, err
		}
		if !shown.Value.IsNull() {
			shown.Value = value.OfText(vs.s.Secrets.MaskVariable(name, shown.Value.Text()))
		}
		data = append(data, []value.Value{value.OfText(name[1:]), shown.Value, value.OfText(v.Type.Name)})
	}
	columns := []rows.Column{{Name: "name", Type: text}, {Name: "value", Type: text}, {Name: "type", Type: text}}
	return session.Table(columns, data...), nil
}
