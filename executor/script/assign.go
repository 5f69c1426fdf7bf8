package script

import (
	"context"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/ddl"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// hoist brings a T-SQL batch's variables into being before it runs.
// One that is not supported fails only when its DECLARE is reached, or it is set.
func (in *Interpreter) hoist(ctx context.Context, declarations []*grammar.Declaration) error {
	for i, d := range declarations {
		var err error
		switch {
		case d.Table != nil:
			err = in.declareTable(ctx, d)
		case d.Type == nil:
			err = errNoType.New(d.Name.Text).At(d.Span())
		case in.s.Scope.TableType(d.Type) == nil:
			v := &variable{}
			v.Type, err = in.values.resolveType(d.Type)
			in.frame.add(d.Name.Text, v)
		case d.Value != nil:
			err = ddl.ErrTableValue.New(d.Name.Text).At(d.Span())
		default:
			err = in.declareOfType(ctx, d.Name.Text, in.s.Scope.TableType(d.Type), nil)
		}
		if diag.NotSupported.Is(err) {
			in.frame.add(d.Name.Text, &variable{refusal: err})
		} else if err != nil {
			return scope.Numbered(err, i+1)
		}
	}
	return nil
}

func (in *Interpreter) declareAll(ctx context.Context, declarations []*grammar.Declaration) error {
	for _, d := range declarations {
		var err error
		switch hoisted := in.frame.find(d.Name.Text); {
		case !in.language().hoistsVariables:
			err = in.let(ctx, d)
		case d.Cursor != nil:
			err = in.cursors.declare(d)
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
	err = in.variables.setFromRow([]*variable{returned}, set)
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
		if v.Type, err = in.values.resolveType(d.Type); err != nil {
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
	v, err := in.variables.named(stmt.Name.Text, &stmt.Name)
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
	return in.variables.setFromRow([]*variable{v}, set)
}

func (in *Interpreter) assignValue(ctx context.Context, v *variable, x grammar.Expr) error {
	isAppended := in.appendTo(ctx, v, x)
	var d scope.Datum
	if !isAppended {
		var err error
		if d, err = in.eval(ctx, x); err != nil {
			return err
		}
	}
	if in.language().expressionsCount {
		in.rowCount = 1
	}
	if isAppended {
		return nil
	}
	return in.setFrom(v, d, x)
}

// setFrom sets a variable to the value that an expression gave. The expression may be nil.
func (in *Interpreter) setFrom(v *variable, d scope.Datum, x grammar.Expr) error {
	lostLoad := d.Value.IsNull() && v.Type.Kind == value.Text && in.setbacks.newLoadFinder().buildsLoad(x)
	err := in.variables.set(v, d)
	v.lostLoad = lostLoad
	return in.asExpressionError(err)
}
