package script

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value"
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
}

// variables are found by key.
type variables map[string]*variable

func key(name string) string { return strings.ToUpper(strings.TrimPrefix(name, ":")) }

func (in *Interpreter) find(name string) *variable {
	name = key(name)
	for _, own := range slices.Backward(in.frame.scopes) {
		if v := own[name]; v != nil {
			return v
		}
	}
	return nil
}

func (in *Interpreter) isDeclared(name string) bool { return in.find(name) != nil }

func (in *Interpreter) variable(name string, at grammar.Node) (*variable, error) {
	if v := in.find(name); v != nil {
		return v, nil
	}
	return nil, in.undefined(name).At(at.Span())
}

func (in *Interpreter) undefined(name string) *diag.Error {
	if strings.HasPrefix(name, "$") {
		return errNoSessionVariable.New(key(name)).
			WithHint(diag.DidYouMean(name, slices.Collect(maps.Keys(in.sessionVariables))))
	}
	if in.language().foldsVariables {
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
func (in *Interpreter) Lookup(name string) (scope.Datum, bool) {
	var v *variable
	switch {
	case strings.HasPrefix(name, "@@"):
		return in.systemValue(key(name))
	case strings.HasPrefix(name, "$"):
		v = in.sessionVariables[key(name)]
	case strings.HasPrefix(name, "@"), strings.HasPrefix(name, ":"), in.inExpression:
		v = in.find(name)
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

// set converts a value to the variable's type.
func (in *Interpreter) set(v *variable, d scope.Datum) error {
	if v.refusal != nil {
		return v.refusal
	}
	d, err := in.convert(d, v.Type)
	if err == nil {
		v.Value, v.carries, v.lostLoad = d.Value.Clone(), in.blame(), false
	}
	return err
}

// hoist brings a T-SQL batch's variables into being before it runs.
// One that is not supported fails only when its DECLARE is reached, or it is set.
func (in *Interpreter) hoist(ctx context.Context, declarations []*grammar.Declaration) error {
	for _, d := range declarations {
		var err error
		switch {
		case d.Table != nil:
			err = in.declareTable(ctx, d)
		case d.Type == nil:
			err = errNoType.New(d.Name.Text).At(d.Span())
		default:
			v := &variable{}
			v.Type, err = in.resolveType(d.Type)
			in.frame.add(d.Name.Text, v)
		}
		if diag.NotSupported.Is(err) {
			in.frame.add(d.Name.Text, &variable{refusal: err})
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (in *Interpreter) declareAll(ctx context.Context, declarations []*grammar.Declaration) error {
	for _, d := range declarations {
		var err error
		switch hoisted := in.find(d.Name.Text); {
		case !in.language().hoistsVariables:
			err = in.let(ctx, d)
		case d.Cursor != nil:
			err = in.declareCursor(d)
		case hoisted != nil && hoisted.refusal != nil:
			err = hoisted.refusal
		case d.Value != nil:
			err = in.assignValue(ctx, hoisted, d.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// let declares a name in a Snowflake block.
func (in *Interpreter) let(ctx context.Context, d *grammar.Declaration) (err error) {
	if scopes := in.frame.scopes; len(scopes) > 0 && scopes[len(scopes)-1][key(d.Name.Text)] != nil {
		return errRedeclared.New(d.Name.Folded()).At(d.Name.Span())
	}
	v := &variable{isSet: d.IsResultSet}
	switch {
	case d.Cursor != nil, d.CursorOver != nil:
		v.cursor = &cursor{declaration: d, source: in.frame.source}
	case d.IsException:
		v.exception, err = in.declareException(ctx, d)
	case d.ResultSet != nil:
		v.set, err = in.resultSetOf(ctx, d.ResultSet)
	case d.IsResultSet:
	default:
		err = in.initialize(ctx, v, d)
	}
	in.frame.add(d.Name.Text, v)
	return err
}

func (in *Interpreter) firstValue(ctx context.Context, d *grammar.Declaration) (scope.Datum, error) {
	switch {
	case d.Value != nil:
		return in.eval(ctx, d.Value)
	case d.Call == nil:
		return scope.Datum{}, nil
	}
	set, err := in.resultSetOf(ctx, d.Call)
	if err != nil {
		return scope.Datum{}, err
	}
	returned := &variable{Datum: scope.Datum{Type: types.Of(in.dialect()).Text}}
	if len(set.columns) > 0 {
		returned.Type = set.columns[0].Type
	}
	err = in.setFromRow([]*variable{returned}, set)
	return returned.Datum, err
}

// initialize gives a variable with no declared type the widest of its first value's family, as Snowflake does.
func (in *Interpreter) initialize(ctx context.Context, v *variable, d *grammar.Declaration) error {
	first, err := in.firstValue(ctx, d)
	if err != nil {
		return err
	}
	switch t, usual := first.Type, types.Of(in.dialect()); {
	case d.Type != nil:
		if v.Type, err = in.resolveType(d.Type); err != nil {
			return err
		}
	case t.Kind == value.Unknown:
		return errNoType.New(d.Name.Folded()).At(d.Span())
	case t.Kind == value.Text:
		v.Type = usual.Text
	case t.Kind.IsExact() && t.Scale == 0:
		v.Type = usual.Int
	case t.Kind.IsExact():
		v.Type = usual.Float
	default:
		v.Type = t
	}
	return in.setFrom(v, first, d.Value)
}

func (in *Interpreter) assign(ctx context.Context, stmt *grammar.Assign) error {
	v, err := in.variable(stmt.Name.Text, &stmt.Name)
	if err != nil {
		return err
	}
	inner := stmt.Statement
	if subquery, ok := stmt.Value.(*grammar.Subquery); ok && v.isSet {
		inner = subquery.Query
	}
	if inner == nil {
		return in.assignValue(ctx, v, stmt.Value)
	}
	set, err := in.resultSetOf(ctx, inner)
	if err != nil {
		return err
	}
	if v.isSet {
		v.set = set
		return nil
	}
	return in.setFromRow([]*variable{v}, set)
}

func (in *Interpreter) assignValue(ctx context.Context, v *variable, x grammar.Expr) error {
	d, err := in.eval(ctx, x)
	if err != nil {
		return err
	}
	if in.language().expressionsCount {
		in.rowCount = 1
	}
	return in.setFrom(v, d, x)
}

// setFrom sets a variable to the value that an expression gave. The expression may be nil.
func (in *Interpreter) setFrom(v *variable, d scope.Datum, x grammar.Expr) error {
	lostLoad := d.Value.IsNull() && v.Type.Kind == value.Text && in.newLoadFinder().buildsLoad(x)
	err := in.set(v, d)
	v.lostLoad = lostLoad
	return in.asExpressionError(err)
}

// setFromRow sets Snowflake variables from a result's only row, or to NULL when it has none.
func (in *Interpreter) setFromRow(targets []*variable, set *resultSet) error {
	row := make([]value.Value, len(set.columns))
	switch {
	case len(set.columns) != len(targets):
		return errValueCount.New(strconv.Itoa(len(set.columns)), strconv.Itoa(len(targets)))
	case len(set.data) > 1:
		return errManyRows.New(strconv.Itoa(len(set.data)))
	case len(set.data) == 1:
		row = set.data[0]
	}
	return in.setEach(targets, set, row)
}

func (in *Interpreter) setEach(targets []*variable, set *resultSet, row []value.Value) error {
	for i, v := range targets {
		if err := in.set(v, scope.Datum{Type: set.columns[i].Type, Value: row[i]}); err != nil {
			return err
		}
	}
	return nil
}
